"""The default scorer's accuracy from 250 grades and from 80% of them, and its speed.

    python -m benchmarks.scorer DATA/asap_sas [--runs 10] [--encoder none]
    python -m benchmarks.scorer DATA/asap_sas --only q05 --runs 1 --peer setfit --peer bert
    python -m benchmarks.scorer DATA/asap_sas --speed 2000

On a CPU, each fit of a peer takes from ten minutes to half an hour.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np

from benchmarks.graded_sets import arguments, print_row, questions, scorer_for
from marutsuke.cli.graded_file import load_scorer
from marutsuke.engine.arrays import Floats
from marutsuke.engine.evaluation import evaluate
from marutsuke.engine.forecast import forecast
from marutsuke.engine.planner import plan
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.scoring import Scorer, ScorerChoice
from marutsuke.engine.simulation import Simulation
from marutsuke.engine.snapshot import PAPER_SAMPLE, Policy

GRADE_COUNTS = (PAPER_SAMPLE, 1500)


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


def print_speed(graded: GradedSet, args: argparse.Namespace) -> None:
    start = time.perf_counter()
    scorer = scorer_for(graded, args)
    print_row(["features", graded.answers, time.perf_counter() - start])
    rng = np.random.default_rng(0)
    order = rng.permutation(graded.answers)
    for count in GRADE_COUNTS:
        for name, rows in {f"train on {count}": count, "one more grade": count + 1}.items():
            taken = seconds(partial(scorer.score, graded.rubric, graded.grades_on(order[:rows])))
            print_row([f"{name}, and score all", graded.answers, taken])
    snapshot = Simulation(graded, scorer, Policy(), 0).snapshot
    grades = graded.grades_on(order[:PAPER_SAMPLE])
    snapshot = replace(snapshot, graded=grades, predictions=scorer.score(graded.rubric, grades))
    for name, work in {
        "plan": partial(plan, snapshot, rng),
        "forecast 12 targets": partial(forecast, snapshot, np.linspace(0.03, 0.25, 12).tolist()),
    }.items():
        print_row([name, graded.answers, median(seconds(work) for _ in range(5))])


def peer(name: str, graded: GradedSet) -> Scorer:
    if name == "bert":
        return load_scorer(ScorerChoice("bert"), graded.pool)
    from benchmarks.setfit_peer import SetFitScorer

    return SetFitScorer(graded.pool)


def measure(graded: GradedSet, scorer: Scorer, grades: int, runs: int) -> Floats:
    rows = []
    for seed in range(runs):
        start = time.process_time()
        run = evaluate(graded, scorer, grades, seed)
        rows.append((run.qwk, run.rmse, run.coverage[0.10], time.process_time() - start))
    return np.mean(rows, axis=0)


def print_accuracy(sets: dict[str, GradedSet], args: argparse.Namespace) -> None:
    figures = ["QWK", "RMSE", "coverage at 0.10", "CPU seconds to train and score"]
    print_row(["question", "scorer", "grades", *figures])
    rows = defaultdict(list)
    for question, graded in sets.items():
        ours, few = scorer_for(graded, args), args.train_size
        trials = {("kernel", few): ours, ("kernel", "80%"): ours}
        trials |= {(name, few): peer(name, graded) for name in args.peer}
        for trial, scorer in trials.items():
            grades = few if few in trial else len(graded.levels) * 4 // 5
            rows[trial].append(measure(graded, scorer, grades, args.runs))
            print_row([question, *trial, *rows[trial][-1]])
    for trial, by_question in rows.items():
        print_row(["mean", *trial, *np.mean(by_question, axis=0)])


def main() -> None:
    parser = arguments(__doc__, runs=10)
    parser.add_argument("--train-size", type=int, default=PAPER_SAMPLE)
    parser.add_argument("--peer", action="append", choices=["bert", "setfit"], default=[])
    parser.add_argument("--speed", type=int, metavar="ANSWERS", help="time a pool of this size")
    args = parser.parse_args()
    sets = dict(questions(args))
    if args.speed:
        print_speed(resized(list(sets.values()), args.speed), args)
    else:
        print_accuracy(sets, args)


if __name__ == "__main__":
    main()
