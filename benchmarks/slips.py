"""How many of two raters' disagreements a second look at 10% of the grades finds, over chance.

Only the first rater's scores are ranked. A disagreement is another score from the second.
cleanlab ranks from the same leave-one-out probabilities: pip install ".[benchmarks]"

python -m benchmarks.slips DATA/asap_sas DATA/powergrading
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
from cleanlab.rank import get_label_quality_scores

from benchmarks.graded_sets import print_row
from marutsuke.cli.graded_file import load_graded_file, load_scorer
from marutsuke.engine.arrays import Bools, Floats
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.engine.slips.ranking import Grades, rank
from marutsuke.engine.slips.replay import grades_in

SHARE = 0.1
OTHER_SHARES = np.linspace(0.05, 0.2, 16)
ROUNDS = 5
CLEANLAB = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")


def looked_at(suspicion: Floats, looks: float) -> Floats:
    """How much of a look each grade gets. Ties share, so that the file's order is no help."""
    edge = np.sort(suspicion)[::-1][int(looks)]
    above, tied = suspicion > edge, suspicion == edge
    return above + tied * (looks - above.sum()) / tied.sum()


def lift(suspicion: Floats, differs: Bools, share: float = SHARE) -> float:
    return float(looked_at(suspicion, share * len(differs)) @ differs / (share * differs.sum()))


def lift_with_learning(grades: Grades, differs: Bools) -> float:
    """The same looks in rounds, each ranked with what the earlier ones found."""
    wrong = np.full(len(differs), np.nan)
    ties = np.random.default_rng(0).random(len(differs))
    for size in map(len, np.array_split(np.arange(round(SHARE * len(differs))), ROUNDS)):
        chance = np.where(np.isnan(wrong), rank(replace(grades, wrong=wrong)).chance, -1)
        chosen = np.lexsort([ties, chance])[-size:]
        wrong[chosen] = differs[chosen]
    return float(np.nanmean(wrong) / differs.mean())


def measure(path: Path, encoder: str | None) -> list[float]:
    rows, graded = load_graded_file(path, "score")
    differs = rows.points[:, 0] != load_graded_file(path, "score2")[0].points[:, 0]
    scorer = load_scorer(ScorerChoice(encoder=encoder), graded.pool)
    grades = grades_in(
        graded, rows.points, scorer.score(graded.rubric, graded.levels).probabilities
    )
    labels, probabilities = grades.levels[:, 0], grades.probabilities[0][grades.units]
    ours = rank(grades).chance
    theirs = [-get_label_quality_scores(labels, probabilities, method=name) for name in CLEANLAB]
    return [
        differs.mean(),
        ours.mean(),
        lift(ours, differs),
        lift_with_learning(grades, differs),
        *(lift(each, differs) for each in theirs),
        *(
            fmean(lift(each, differs, share) for share in OTHER_SHARES)
            for each in (ours, theirs[0])
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="CSV files: answer, score, score2")
    parser.add_argument("--encoder")
    args = parser.parse_args()
    wider = [f"{name}, 5% to 20%" for name in ("marutsuke", CLEANLAB[0])]
    print_row(["question", "disagree", "mean chance", "marutsuke", "learning", *CLEANLAB, *wider])
    for folder in args.folders:
        results = []
        for path in sorted(folder.glob("*.csv")):
            results.append(measure(path, args.encoder))
            print_row([f"{folder.name} {path.stem}", *results[-1]])
        print_row([f"{folder.name} mean", *np.mean(results, axis=0)])


if __name__ == "__main__":
    main()
