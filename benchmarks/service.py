"""What the benchmarks of the running service share: a server, and a graded file as a class."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from marutsuke.engine.replay import BLANK, graded_set
from marutsuke.sheets.graded import read_graded
from tests.support.classes import Class
from tests.support.clients import Client
from tests.support.servers import Server


@contextmanager
def fresh_server(**settings):
    """`marutsuke serve` on an empty data folder, so that nothing is encoded beforehand."""
    with tempfile.TemporaryDirectory() as folder, Server(data_dir=folder, **settings) as server:
        yield server, Client.admin_of(server)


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
