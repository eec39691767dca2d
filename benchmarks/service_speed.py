"""How long everything takes at each size, from starting the server on. Linux only, for the memory.

python -m benchmarks.service_speed FILE [--sizes 40 2000 10000 100000] [--words N] [--encoder none]

The batches are the file's answers, each joined to the start of another to make them all different.
A tenth come graded, 1,000 at most. Every page and every GET of the API is timed.
"""

import argparse
import re
import statistics
import tempfile
import time
import tomllib
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.graded_sets import print_row
from benchmarks.service import class_of, enlarged, fresh_server, peak_megabytes
from tests.support.servers import wait_for

ROUTES = Path(__file__).parents[1] / "tests" / "accounts" / "routes.toml"


def seconds(call, repeats=1):
    def once():
        started = time.perf_counter()
        call()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(repeats))


def addresses(ids):
    """By route, for those that need no other ids than these."""
    for routes in tomllib.loads(ROUTES.read_text(encoding="utf-8")).values():
        for route in (each for each in routes if re.match("/(?!static)|GET ", each)):
            with suppress(KeyError):
                yield route, route.replace("GET ", "/api/v1").replace(":path", "").format(**ids)


def measure(server, api, students):
    question = api.question(**students.question)
    answers = students.answers(graded=min(len(students.texts) // 10, 1000))
    yield "Upload and store", seconds(lambda: api.upload(question, answers))
    (status,) = api.get(f"/questions/{question['id']}/batches")
    batch = status["id"]

    def scored():
        time.sleep(0.5)
        return (status := api.batch(batch))["by_hand"] or (status["taus"] and not status["behind"])

    yield "Encode, train and score", seconds(lambda: wait_for(scored, 3600))
    yield "Claim 20 answers", seconds(lambda: api.claim(batch, 20), 3)
    task, *tasks = api.claim(batch, 20)

    def save():
        api.grade(task := tasks.pop(), students.truth[task["text"]])

    yield "Save a grade", seconds(save, len(tasks))
    time.sleep(2 + len(answers) / 5000)  # The workers catch up.
    ids = {"course_id": question["course_id"], "question_id": question["id"], "user_id": 1}
    ids |= {"exam_id": status["exam_id"], "batch_id": batch, "task_id": task["id"]}
    for route, address in addresses(ids | {"answer_id": len(answers), "external_id": "s1"}):
        fetch = partial(api.http.get, address, headers=api.headers)
        first = seconds(fetch)
        again = seconds(fetch, 3 if first < 1 else 1)
        yield f"`{route}`", again
        if first > max(2 * again, 0.3):
            yield f"`{route}`, the first time", first
    yield "All results, page by page", seconds(lambda: api.results(batch))
    with tempfile.TemporaryDirectory() as folder:
        Path(file := f"{folder}/answers.csv").write_bytes(students.csv())
        for command in (["--help"], ["inspect", file, "--json"], ["backup", f"{folder}/site.zip"]):
            yield f"`marutsuke {command[0]}`", seconds(partial(server.cli, *command))
    yield "Largest process, in GB", peak_megabytes(server.process.pid) / 1000


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[40, 2_000, 10_000, 100_000])
    parser.add_argument("--words", type=int, help="Cut the answers short, to encode them sooner.")
    parser.add_argument("--encoder", default="", help="By default the default one.")
    parser.add_argument("--slower-than", type=float, default=0.1, help="Leave out quicker routes.")
    options = parser.parse_args()
    rows = defaultdict(dict)
    for size in options.sizes:
        students = enlarged(class_of(options.file), size, options.words)
        with fresh_server(encoder=options.encoder) as (server, api):
            server.kill()
            rows["Start the server"][size] = seconds(server.start)
            for name, figure in measure(server, api, students):
                rows[name][size] = figure
    print_row(["Seconds", *(f"{size:,} answers" for size in options.sizes)])
    for name, row in rows.items():
        if not re.match("`(/|GET )", name) or max(row.values()) > options.slower_than:
            print_row([name, *(row.get(size, "") for size in options.sizes)])


if __name__ == "__main__":
    main()
