"""How long each call takes on a small batch and on the largest.

python -m benchmarks.service_speed FILE

The batches are the file's answers, each joined with another to make them all different. A tenth
come graded. There is no encoder: encoding has a benchmark of its own.
"""

import statistics
import sys
import time
from pathlib import Path

from benchmarks.service import class_of, fresh_server
from tests.support.classes import Class
from tests.support.servers import wait_for

SIZES = (2_000, 50_000)


def enlarged(students, size):
    texts = list(students.truth)
    pairs = [(texts[n % len(texts)], texts[n // len(texts)][:40]) for n in range(size)]
    truth = {f"{text} {tail}".strip(): students.truth[text] for text, tail in pairs}
    return Class(students.question, {f"s{n}": text for n, text in enumerate(truth)}, truth)


def seconds(call, repeats=3):
    def once():
        started = time.perf_counter()
        call()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(repeats))


def measure(api, students):
    question = api.question(**students.question)
    answers = students.answers(graded=len(students.texts) // 10)
    timings = {"Upload, as JSON": seconds(lambda: api.upload(question, answers), 1)}
    batch = api.get(f"/questions/{question['id']}/batches")[0]["id"]
    path = f"/batches/{batch}"

    def page(address):
        return lambda: api.http.get(address, headers=api.headers).raise_for_status()

    def trained():
        time.sleep(0.5)
        return api.get(f"/questions/{question['id']}/models")

    timings["First model"] = seconds(lambda: wait_for(trained, 600), 1)
    wait_for(lambda: api.batch(batch)["taus"])
    for name, call in {
        "Status": lambda: api.batch(batch),
        "Forecast": lambda: api.get(f"{path}/forecast"),
        "All results": lambda: api.results(batch),
        "Results page": page(f"{path}/results"),
        "Export, CSV": page(f"/api/v1{path}/export?format=csv"),
        "Export, xlsx": page(f"/api/v1{path}/export"),
    }.items():
        timings[name] = seconds(call)
    timings["Claim 20 answers"] = seconds(lambda: api.claim(batch, 20))
    tasks = api.claim(batch, 20)
    timings["Save a grade"] = seconds(
        lambda: api.grade(task := tasks.pop(), students.truth[task["text"]]), len(tasks)
    )
    return timings


def main(file):
    columns = []
    for size in SIZES:
        with fresh_server(encoder="none") as (_, api):
            columns.append(measure(api, enlarged(class_of(file), size)))
    print(f"| Seconds | {' | '.join(f'{size:,} answers' for size in SIZES)} |")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:.3f}' for column in columns)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
