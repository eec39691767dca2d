"""How long the results pages and the results API take on a large batch.

python -m benchmarks.results_speed DATA/asap_sas/q01.csv [--answers 100000]

The file's answers repeat, numbered. A third come with their scores, and the model scores the rest.
"First" is a web process that has not seen the batch; "again" is the median of five more requests.
"""

import argparse
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks.graded_sets import print_row
from benchmarks.service import class_of
from marutsuke.results import columns
from marutsuke.settings import Settings
from tests.support.site import Site


def large_batch(site, teacher, path: Path, size: int) -> int:
    students = class_of(path)
    texts = [text.strip() for text in islice(cycle(students.texts.values()), size)]
    truth = {f"{text} {number}".strip(): students.truth[text] for number, text in enumerate(texts)}
    answers = [
        {"text": text, "name": f"Student {number}"} | ({} if number % 3 else {"scores": scores})
        for number, (text, scores) in enumerate(truth.items())
    ]
    question = teacher.question(**students.question, target_rmse=0.3, audit=False)
    batch = teacher.upload(question, answers)
    site.work()
    teacher.mark(batch, truth, limit=1000)
    return batch


def milliseconds(work, clock) -> int:
    start = clock()
    work()
    return round(1000 * (clock() - start))


def measure(site, teacher, batch: int, clock) -> None:
    def visit(path):
        site.http.get(path, headers=teacher.headers).raise_for_status()

    def page(name, path):
        columns._copies.clear()
        first, *later = (milliseconds(lambda: visit(path), clock) for _ in range(6))
        print_row([name, first, median(later)])

    status, here = teacher.batch(batch), f"/batches/{batch}"
    course = f"/courses/{teacher.get('/questions/{question_id}'.format(**status))['course_id']}"
    result = teacher.get(f"{here}/results", source="model", max_total=1, limit=1)["results"][0]
    answer = f"/answers/{result['answer_id']}"
    print_row(["page", "first, ms", "again, ms"])
    page("results", f"{here}/results")
    page("results by score and source", f"{here}/results?min_total=2&source=model&page=50")
    page("results by text", f"{here}/results?search=vinegar")
    page("insights", f"{here}/insights")
    page("an answer, with highlights", answer)
    page("find a student", f"{course}/students?search=Student 77")
    page("a student's exams", f"{course}/students?student=s77")
    page("feedback sheets", f"/exams/{status['exam_id']}/feedback")

    teacher.post(f"{here}/release")
    site.work()
    since = teacher.get(f"{here}/results", limit=1)["results"][0]["updated_at"]
    appeal = f"/appeals/{teacher.post(f'{answer}/appeals', grounds='Too low')['id']}"
    scores = dict.fromkeys(result["scores"], status["max_points"])
    decided = teacher.post(f"{appeal}/decision", outcome="upheld", reply="Yes", scores=scores)
    page("an upheld appeal", appeal)
    page("API: what changed", f"/api/v1{here}/results?updated_since={decided['opened_at']}")
    for name, query in {"all": {}, "all changed": {"updated_since": since}}.items():
        taken = milliseconds(lambda q=query: teacher.results(batch, limit=1000, **q), clock)
        print_row([f"API: {name}, in pages of 1,000", taken, ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a CSV file: id, answer, score")
    parser.add_argument("--answers", type=int, default=100_000)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Settings(data_dir=Path(folder), encoder="none"))
        with site.http:
            teacher = site.person("teacher")
            batch = large_batch(site, teacher, args.file, args.answers)
            measure(site, teacher, batch, time.process_time if args.cpu else time.perf_counter)


if __name__ == "__main__":
    main()
