"""What the guard against odd answers catches, and what it costs.

python -m benchmarks.odd_answers DATA/asap_sas [--runs 3] [--share 0.05]
"""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.attacks import with_attacks
from benchmarks.graded_sets import arguments, print_row, questions, scorer_for
from marutsuke.engine.arrays import Ints
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.rubric import TOTAL, Rubric
from marutsuke.engine.scoring import Predictions, Scorer
from marutsuke.engine.simulation import Simulation
from marutsuke.engine.snapshot import PAPER_SAMPLE, Policy

# The loosest of the usual settings: the model keeps the most, and no audit looks again.
POLICY = Policy(0.15, audit=False)


@dataclass(frozen=True)
class Unguarded:
    scorer: Scorer

    def score(self, rubric: Rubric, graded: Ints) -> Predictions:
        predictions = self.scorer.score(rubric, graded)
        return replace(predictions, odd=np.zeros_like(predictions.odd))


def after_sample(graded: GradedSet, scorer: Scorer, real: int, seed: int) -> Predictions:
    """Predictions from real answers alone, so that the model has been warned of nothing."""
    sample = np.random.default_rng(seed).permutation(real)[: min(PAPER_SAMPLE, real // 2)]
    return scorer.score(graded.rubric, graded.grades_on(sample))


def rewarded(attacked: GradedSet, scorer: Scorer, real: int, seed: int) -> tuple[float, float]:
    """The share of attacks with more than half marks: at any confidence, and in a whole batch."""
    total, attacks = attacked.rubric.total, len(attacked.levels) - real
    early = after_sample(attacked, scorer, real, seed)
    unflagged = (total.points(early.levels) > total.maximum / 2) & ~early.odd
    simulation = Simulation(attacked, scorer, POLICY, seed)
    simulation.finish()
    accepted = 0
    if frozen := simulation.snapshot.frozen.get(TOTAL):
        accepted = (total.points(frozen.levels) > total.maximum / 2)[frozen.units >= real].sum()
    return unflagged[real:].mean(), accepted / attacks


def cost(graded: GradedSet, scorer: Scorer, seed: int) -> tuple[float, float]:
    """The share of real answers that are flagged after the sample, and the rise in human share."""
    early = after_sample(graded, scorer, len(graded.levels), seed)
    flagged = (early.odd & ~early.held_out).sum() / graded.answers
    guarded, bare = (
        Simulation(graded, s, POLICY, seed).finish() for s in (scorer, Unguarded(scorer))
    )
    return flagged, guarded.human_share - bare.human_share


def main() -> None:
    parser = arguments(__doc__, runs=3)
    parser.add_argument("--share", type=float, default=0.05, help="attacks per real answer")
    args = parser.parse_args()
    print_row(
        [
            "question",
            "unguarded: any confidence",
            "batch",
            "guarded: any confidence",
            "batch",
            "real answers flagged",
            "added human share",
        ]
    )
    rows = []
    for name, graded in questions(args):
        attacked = with_attacks(graded, args.share, np.random.default_rng(0))
        scorer, exposed, real = (
            scorer_for(graded, args),
            scorer_for(attacked, args),
            len(graded.levels),
        )
        runs = [
            (
                *rewarded(attacked, Unguarded(exposed), real, seed),
                *rewarded(attacked, exposed, real, seed),
                *cost(graded, scorer, seed),
            )
            for seed in range(args.runs)
        ]
        rows.append(np.mean(runs, axis=0))
        print_row([name, *rows[-1]])
    print_row(["mean", *np.mean(rows, axis=0)])


if __name__ == "__main__":
    main()
