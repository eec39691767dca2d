"""The share that the model scores under an audit, in random parts of each question's answers.

python -m benchmarks.batch_sizes DATA/asap_sas [--runs 6]
"""

from dataclasses import replace

import numpy as np

from benchmarks.graded_sets import arguments, print_row, questions, scorer_for
from benchmarks.human_share import TARGETS
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.simulation import Simulation
from marutsuke.engine.snapshot import Policy

SIZES = (100, 200, 400, 800, 1600)


def part_of(graded: GradedSet, size: int, seed: int) -> GradedSet:
    rows = np.random.default_rng(seed).permutation(len(graded.levels))[:size]
    pool = replace(graded.pool, texts=[graded.pool.texts[row] for row in rows])
    return GradedSet(graded.rubric, pool, graded.levels[rows], np.arange(size))


def main() -> None:
    args = arguments(__doc__, runs=6).parse_args()
    sets = [graded for _, graded in questions(args)]
    columns = ("model's share", "audit grades", "share over target")
    print_row(["answers", *(f"{column} at {target}" for target in TARGETS for column in columns)])
    for size in (size for size in SIZES if all(size <= len(each.levels) for each in sets)):
        rows = []
        for graded in sets:
            for seed in range(args.runs):
                part = part_of(graded, size, seed)
                scorer = scorer_for(part, args)
                runs = [Simulation(part, scorer, Policy(each), seed).finish() for each in TARGETS]
                rows.append([(1 - run.human_share, run.audit_grades, run.missed) for run in runs])
        print_row([size, *np.mean(rows, axis=0).ravel()])


if __name__ == "__main__":
    main()
