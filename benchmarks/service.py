"""What the benchmarks of the running service share: a server, and a graded file as a class."""

import re
import tempfile
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path

from marutsuke.accounts import courses, credentials, users
from marutsuke.accounts.models import Course
from marutsuke.db import Database
from marutsuke.engine.replay import BLANK, graded_set
from marutsuke.settings import Settings
from marutsuke.sheets.graded import read_graded
from tests.support.classes import Class
from tests.support.clients import Client
from tests.support.servers import MARUTSUKE, Postgres, Process, Redis, Server

_WHERE = ("data_dir", "database_url")


@contextmanager
def fresh_server(**settings):
    """`marutsuke serve` on an empty data folder, so that nothing is encoded beforehand."""
    with tempfile.TemporaryDirectory() as folder, Server(data_dir=folder, **settings) as server:
        yield server, Client.admin_of(server)


@contextmanager
def fresh_cluster(**settings):
    """The same on Postgres, which waits for the disk, with one worker over Redis."""
    with Postgres(durable=True) as postgres, Redis() as redis:
        urls = {"database_url": postgres.url, "broker_url": redis.url}
        with (
            fresh_server(**settings, **urls) as (server, api),
            Process([*MARUTSUKE, "worker"], server.environment),
        ):
            yield server, api


def peak_megabytes(pid):
    """The most memory that this process, or any one child of it, has held."""
    peaks = []
    for file in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            status = dict(re.findall(r"(Pid|PPid|VmHWM):\s*(\d+)", file.read_text()))
            if str(pid) in (status["Pid"], status["PPid"]):
                peaks.append(int(status.get("VmHWM", 0)) / 1024)
    return max(peaks)


def reviewer_tokens(server, course_id, count):
    given = {name: server.environment.get(f"MARUTSUKE_{name.upper()}") for name in _WHERE}
    with Database(Settings(**given)).transaction() as session:
        people = [users.add_user(session, f"{n}@example.org", "reviewer") for n in range(count)]
        for person in people:
            courses.set_member(session, session.get(Course, course_id), person, "reviewer")
        return [credentials.issue(session, "token", person) for person in people]


def enlarged(students, size, words=None):
    """That many different answers: each is a real one, cut to `words`, and the start of another."""
    whole = [text for text in students.truth if text]
    truth = {}
    for tail, text in product(whole, whole):
        if len(truth) == size:
            break
        truth[" ".join([*text.split()[:words], *tail.split()[:5]])] = students.truth[text]
    return Class(students.question, {f"s{n}": text for n, text in enumerate(truth)}, truth)


def class_of(path: Path) -> Class:
    file = read_graded(path)
    graded = graded_set(file.texts, file.points, file.keys, "en")
    (item,) = graded.rubric.items
    truth = {"": {item.key: 0}}
    for text, unit in zip(file.texts, graded.unit_of, strict=True):
        if unit != BLANK:
            truth[text.strip()] = {item.key: item.points[graded.levels[unit, 0]]}
    question = {"title": path.stem, "items": [{"key": item.key, "levels": item.points}]}
    return Class(question, dict(zip(file.ids, file.texts, strict=True)), truth)


def check(api, batch, students, graded):
    """Every answer is scored exactly once. Returns the human share and the true error."""
    rows, status = api.export(batch), api.batch(batch)
    students.check_export(rows)
    assert len(graded) == len(set(graded)) == status["counts"]["human"]
    totals = {row["ID"]: float(row["Total"]) for row in rows}
    return len(graded) / len(rows), students.rmse(totals, status["max_points"])
