"""What another grader's scores save, with the file's second rater standing in for that grader.

    python -m benchmarks.outside_scores DATA/asap_sas [--runs 4] [--column score2]

The weaker grader is synthetic: the second rater, with a share of the scores shuffled.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.graded_sets import arguments, print_row, questions, scorer_for
from marutsuke.engine.evaluation import evaluate
from marutsuke.engine.metrics import qwk
from marutsuke.engine.simulation import Simulation
from marutsuke.engine.snapshot import PAPER_SAMPLE, Policy

SHUFFLED = {"pure noise": 1.0, "weaker grader": 0.25, "second rater": 0.0}


def main() -> None:
    parser = arguments(__doc__, runs=4)
    parser.add_argument("--column", default="score2")
    args = parser.parse_args()
    results = defaultdict(list)
    for _, graded in questions(args, args.column):
        rng, rater = np.random.default_rng(0), graded.pool.outside
        graders = {"none": None} | {
            name: np.where(rng.random(rater.shape) < share, rng.permutation(rater), rater)
            for name, share in SHUFFLED.items()
        }
        for name, scores in graders.items():
            helped = replace(graded, pool=replace(graded.pool, outside=scores))
            scorer, truth = scorer_for(helped, args), graded.rubric.total.points(graded.levels)
            alone = np.nan if scores is None else qwk(scores[:, 0], truth)
            for seed in range(args.runs):
                run = Simulation(helped, scorer, Policy(), seed).finish()
                together = evaluate(helped, scorer, PAPER_SAMPLE, seed).qwk
                results[name].append((alone, together, run.human_share, run.missed))
    print_row(["outside grader", "its QWK", "scorer's QWK", "human share at 0.10", "miss rate"])
    for name, rows in results.items():
        print_row([name, *np.mean(rows, axis=0)])


if __name__ == "__main__":
    main()
