"""The default scorer's accuracy from 250 grades, and its speed.

python -m benchmarks.scorer DATA/asap_sas [--runs 10] [--encoder none]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import fmean, median

import numpy as np

from benchmarks.graded_sets import arguments, print_row, questions, scorer_for
from marutsuke.engine.evaluation import evaluate
from marutsuke.engine.forecast import forecast
from marutsuke.engine.planner import plan
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.simulation import Simulation
from marutsuke.engine.snapshot import PAPER_SAMPLE, Policy


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def resized(sets: list[GradedSet], units: int) -> GradedSet:
    """That many real answers, of whichever questions. Past the supply they repeat, numbered."""
    texts = [text for graded in sets for text in graded.pool.texts]
    levels = np.concatenate([graded.levels for graded in sets])
    texts += [f"{texts[unit % len(texts)]} {unit}" for unit in range(len(texts), units)]
    return GradedSet(
        rubric=max((graded.rubric for graded in sets), key=lambda rubric: rubric.total.maximum),
        pool=replace(sets[0].pool, texts=texts[:units]),
        levels=levels[np.arange(units) % len(levels)],
        unit_of=np.arange(units),
    )


def print_speed(graded: GradedSet, args: argparse.Namespace, grade_counts: list[int]) -> None:
    start = time.perf_counter()
    scorer = scorer_for(graded, args)
    print_row(["features", graded.answers, time.perf_counter() - start])
    rng = np.random.default_rng(0)
    order = rng.permutation(graded.answers)
    for count in grade_counts:
        grades = graded.grades_on(order[:count])
        taken = seconds(partial(scorer.score, graded.rubric, grades))
        print_row([f"train on {count} and score all", graded.answers, taken])
    snapshot = Simulation(graded, scorer, Policy(), 0).snapshot
    grades = graded.grades_on(order[: grade_counts[0]])
    snapshot = replace(snapshot, graded=grades, predictions=scorer.score(graded.rubric, grades))
    for name, work in {
        "plan": partial(plan, snapshot, rng),
        "forecast 12 targets": partial(forecast, snapshot, np.linspace(0.03, 0.25, 12).tolist()),
    }.items():
        print_row([name, graded.answers, median(seconds(work) for _ in range(5))])


def main() -> None:
    parser = arguments(__doc__, runs=10)
    parser.add_argument("--train-size", type=int, default=PAPER_SAMPLE)
    parser.add_argument("--speed", type=int, metavar="ANSWERS", help="time a pool of this size")
    args = parser.parse_args()
    sets = dict(questions(args))
    if args.speed:
        counts = [PAPER_SAMPLE, args.speed // 2, args.speed * 11 // 20]
        print_speed(resized(list(sets.values()), args.speed), args, counts)
        return
    print_row(["question", "QWK", "RMSE", "coverage at 0.10"])
    rows = []
    for name, graded in sets.items():
        scorer = scorer_for(graded, args)
        runs = [evaluate(graded, scorer, args.train_size, seed) for seed in range(args.runs)]
        rows.append(np.mean([(run.qwk, run.rmse, run.coverage[0.10]) for run in runs], axis=0))
        print_row([name, *rows[-1]])
    print_row(["mean", *map(fmean, zip(*rows, strict=True))])


if __name__ == "__main__":
    main()
