"""Wrong pass/fail decisions with and without the check of borderline students, and its cost.

python -m benchmarks.pass_marks DATA/asap_sas --encoder none [--runs 2]

The folder's questions make one exam. Each is marked through the real planner and audit. Students
are then put together from one answer to each question, so that good answers tend to go together.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from benchmarks.graded_sets import arguments, print_row, questions, scorer_for
from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.pass_marks import Scale, Sitting, next_to_grade, scale_of, variance_of
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.rubric import TOTAL
from marutsuke.engine.scoring import Scorer
from marutsuke.engine.simulation import Simulation
from marutsuke.engine.snapshot import Policy

TARGETS = (0.10, 0.15)
CLASSES_PER_RUN = 10
SHARES_THAT_FAIL = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Marked:
    """A finished batch, by unit. One more unit at the end stands for the blanks."""

    scale: Scale
    unit_of: Ints
    truth: Floats
    points: Floats
    variance: Floats
    human_share: float


def mark(graded: GradedSet, scorer: Scorer, target: float, seed: int) -> Marked:
    simulation = Simulation(graded, scorer, Policy(target), seed)
    run, total = simulation.finish(), graded.rubric.total
    truth = np.append(total.points(graded.levels), 0)
    points, variance = truth.copy(), np.zeros(len(truth))
    if frozen := simulation.snapshot.frozen.get(TOTAL):
        kept = ~total.judged(simulation.snapshot.graded[frozen.units])
        points[frozen.units[kept]] = total.points(frozen.levels)[kept]
        variance[frozen.units[kept]] = variance_of(frozen, total)[kept]
    return Marked(scale_of(graded.rubric), graded.unit_of, truth, points, variance, run.human_share)


def seat(batches: list[Marked], rng: np.random.Generator) -> Ints:
    """(students, questions): units, lined up by their score plus as much noise."""
    count, columns = min(len(batch.unit_of) for batch in batches), []
    for batch in batches:
        units = rng.permutation(batch.unit_of)[:count] % len(batch.truth)
        scores = batch.truth[units]
        columns.append(units[np.argsort(scores + rng.normal(0, scores.std(), count))])
    return np.column_stack(columns)


def sit(batches: list[Marked], units: Ints, share_that_fails: float) -> list[float]:
    """Wrong decisions before and after the check, and its grades."""
    truth, points, variance = (
        np.column_stack([getattr(b, name)[units[:, at]] for at, b in enumerate(batches)])
        for name in ("truth", "points", "variance")
    )
    totals = truth.sum(axis=1).round(9)
    cut = np.quantile(totals, share_that_fails, method="nearest")
    sitting = Sitting([batch.scale for batch in batches], points, variance)

    def wrong() -> int:
        return int(((points.sum(axis=1).round(9) >= cut) != (totals >= cut)).sum())

    before, grades = wrong(), 0
    while len((cells := next_to_grade(sitting, [cut]))[0]):
        for question in range(len(batches)):
            asked = np.unique(units[cells][cells[1] == question])
            settled = np.isin(units[:, question], asked), question
            points[settled], variance[settled] = truth[settled], 0
            grades += len(asked)
    return [before, wrong(), grades]


def main() -> None:
    args = arguments(__doc__, runs=2).parse_args()
    exams: dict[tuple[float, int], list[Marked]] = defaultdict(list)
    for _, graded in questions(args):
        scorer = scorer_for(graded, args)
        for target in TARGETS:
            for seed in range(args.runs):
                exams[target, seed].append(mark(graded, scorer, target, seed))

    print_row(
        [
            "target",
            "students",
            "wrong without",
            "wrong with",
            "extra grades",
            "human share",
            "with the check",
            "exams not halved",
        ]
    )
    for target in TARGETS:
        outcomes, shares = [], []
        for seed in range(args.runs):
            batches, rng = exams[target, seed], np.random.default_rng(seed)
            shares += [batch.human_share for batch in batches]
            for _ in range(CLASSES_PER_RUN):
                units = seat(batches, rng)
                outcomes += [sit(batches, units, share) for share in SHARES_THAT_FAIL]
        before, after, grades = np.mean(outcomes, axis=0)
        missed = f"{sum(left > was / 2 for was, left, _ in outcomes)} of {len(outcomes)}"
        figures = f"{before:.1f}", f"{after:.1f}", f"{grades:.0f}"
        share = np.mean(shares)
        print_row([target, len(units), *figures, share, share + grades / units.size, missed])


if __name__ == "__main__":
    main()
