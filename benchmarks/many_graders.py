"""Many graders at once, each claiming and saving a grade a second, while the model retrains.

python -m benchmarks.many_graders FILE [--seconds 30]

50 of them work on Postgres, with a worker over Redis, and then 10 on the embedded site. The batch
is the file's answers, paired to make 10,000 different ones, of which a tenth come graded.
Its target is tight, so that the queue lasts.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from benchmarks.service import class_of, enlarged, fresh_cluster, fresh_server, reviewer_tokens
from tests.support.servers import wait_for

ANSWERS = 10_000


class Grader:
    """On the leanest client there is, since it shares the cores with what it measures."""

    def __init__(self, server, token):
        self.connection = HTTPConnection(server.url.removeprefix("http://"))
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.seconds, self.statuses, self.tasks = defaultdict(list), Counter(), []

    def post(self, name, path, **body):
        started = time.perf_counter()
        self.connection.request("POST", f"/api/v1{path}", json.dumps(body).encode(), self.headers)
        response = self.connection.getresponse()
        reply = json.loads(response.read())
        self.seconds[name].append(time.perf_counter() - started)
        self.statuses[response.status] += 1
        return reply

    def work(self, batch, truth, moments):
        for moment in moments:
            time.sleep(max(moment - time.monotonic(), 0))
            for task in self.post("claim", f"/batches/{batch}/claims", limit=1).get("tasks", ()):
                self.tasks.append(task["id"])
                grade = {"scores": truth[task["text"]], "version": task["version"]}
                self.post("save", f"/tasks/{task['id']}/grade", **grade)


def measure(server, api, students, count, seconds):
    question = api.question(**students.question, target_rmse=0.04)
    batch = api.upload(question, students.answers(graded=ANSWERS // 10))
    tokens = reviewer_tokens(server, question["course_id"], count)
    graders = [Grader(server, token) for token in tokens]
    wait_for(lambda: time.sleep(1) or api.batch(batch)["taus"], 900)

    def newest_model():
        return api.get(f"/questions/{question['id']}/models")[0]["id"]

    first_model, start = newest_model(), time.monotonic()
    offsets = np.random.default_rng(0).random(count)
    with ThreadPoolExecutor(count) as pool:
        for working in [
            pool.submit(grader.work, batch, students.truth, start + offset + np.arange(seconds))
            for grader, offset in zip(graders, offsets, strict=True)
        ]:
            working.result()
    took, tasks = time.monotonic() - start, [task for each in graders for task in each.tasks]
    statuses = sum((grader.statuses for grader in graders), Counter())
    figures = {
        "Grades a second": f"{len(tasks) / took:.1f}",
        "Refits": newest_model() - first_model,
    }
    for name in ("claim", "save"):
        times = [each for grader in graders for each in grader.seconds[name]]
        median, high = 1000 * np.percentile(times, [50, 95])
        figures[f"{name.title()}: median, 95th percentile"] = f"{median:.0f}, {high:.0f} ms"
    figures["Claims that found nothing"] = count * seconds - len(tasks)
    figures["State at the end"] = api.batch(batch)["state"]
    figures["Tasks given twice"] = len(tasks) - len(set(tasks))
    return figures | {"Failed calls": statuses.total() - statuses[200]}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--encoder", default="", help="By default the default one.")
    options = parser.parse_args()
    students = enlarged(class_of(options.file), ANSWERS)
    for title, site, count in (("Postgres", fresh_cluster, 50), ("SQLite", fresh_server, 10)):
        with site(encoder=options.encoder) as (server, api):
            print(f"{count} graders on {title}")
            for name, figure in measure(server, api, students, count, options.seconds).items():
                print(f"  {name}: {figure}", flush=True)


if __name__ == "__main__":
    main()
