"""Decisions per 100 answers when a batch is marked by hand, in groups.

python -m benchmarks.group_grading FOLDER [--graders score,score2]

FOLDER has a CSV file for each question, with an `answer` column and a column of 0 and 1 for each
grader, and a meta.json with the reference answers. A scripted marker works through the API as the
screen does, with the next grid fetched ahead. They give a grid its commonest score and pull out the
rest. A grid, a pull-out and an answer that comes alone are one decision each.
"""

import argparse
import csv
import json
import random
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

from benchmarks.graded_sets import print_row
from marutsuke.engine.grids import LARGEST_GRID
from marutsuke.settings import Settings
from tests.support.site import Site

MANY_IDENTICAL = 10  # From here on the screen asks once more.
SHUFFLES = 100


def pull_outs(scores):
    return len(scores) - max(Counter(scores).values())


def mark_in_groups(marker, batch, truth):
    def claim(held):
        reply = marker.post(f"/batches/{batch}/groups", have=[task["id"] for task in held])
        return reply["tasks"]

    tally, seen = Counter(), []
    grid = claim([])
    while grid:
        ahead = claim(grid)
        scores = [truth[task["text"]] for task in grid]
        commonest = Counter(scores).most_common(1)[0][0]
        for task, score in zip(grid, scores, strict=True):
            marker.grade(task, {"score": score}, in_group=score == commonest)
        many = {task["id"] for task in grid if task["count"] >= MANY_IDENTICAL}
        alone = many & {task["id"] for task in grid if truth[task["text"]] != commonest}
        tally.update(grids=1, pulled=pull_outs(scores), asked=len(alone) + bool(many - alone))
        seen += [task["text"] for task in grid]
        grid = ahead
    assert sorted(seen) == sorted(truth), "Every text is to be seen, once"
    return tally


def pull_outs_at_random(truth):
    scores, rng = list(truth.values()), random.Random(0)
    starts = range(0, len(scores), LARGEST_GRID)
    orders = (rng.sample(scores, len(scores)) for _ in range(SHUFFLES))
    return fmean(sum(pull_outs(each[at : at + LARGEST_GRID]) for at in starts) for each in orders)


def run_question(site, path, grader):
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    texts = [row["answer"].strip() for row in rows]
    truth = {}  # Identical answers take the first one's score.
    for text, row in zip(texts, rows, strict=True):
        if text:
            truth.setdefault(text, float(row[grader]))
    about = json.loads((path.parent / "meta.json").read_text())["questions"][path.stem]
    teacher = site.person("teacher")
    question = teacher.question(
        [{"key": "score", "max_points": 1}],
        target_rmse=None,
        reference_answers=about["reference_answers"],
    )
    batch = teacher.upload(question, texts)
    site.work()
    tally = mark_in_groups(teacher, batch, truth)
    assert teacher.totals(batch) == [truth.get(text, 0) for text in texts]
    return tally + Counter(answers=len(texts), at_random=pull_outs_at_random(truth))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--graders", default="score", help="columns, separated by commas")
    args = parser.parse_args()
    print_row(["grader", "grids", "pull-outs", "at random", "decisions per 100", "asked again"])
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Settings(data_dir=folder, database_url=None, encoder="none"))
        with site.http:
            for grader in args.graders.split(","):
                paths = sorted(args.folder.glob("*.csv"))
                tally = sum((run_question(site, path, grader) for path in paths), Counter())
                decisions = 100 * (tally["grids"] + tally["pulled"]) / tally["answers"]
                counts = tally["grids"], tally["pulled"], round(tally["at_random"])
                print_row([grader, *counts, decisions, tally["asked"]])
        site.database.engine.dispose()


if __name__ == "__main__":
    main()
