"""Whether highlights are faithful: what deleting them does to the default scorer's expected score.

python -m benchmarks.highlights DATA/asap_sas [--answers 40] [--runs 3] [--encoder none]

The scorer learns from 250 grades. Of answers that it has not seen graded and gives some points,
the highlighted words are deleted, or as many random words (`--runs` times), and it scores again.
"""

from dataclasses import replace

import numpy as np

from benchmarks.graded_sets import arguments, print_row, questions
from marutsuke.cli.graded_file import load_scorer
from marutsuke.engine.highlights import Highlighter, Sample, expected_levels, pieces, words_in
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.engine.snapshot import PAPER_SAMPLE
from marutsuke.results.highlights import sampled_rows


def without(text: str, words) -> str:
    return "".join(pieces(text, sorted(word[:2] for word in words))[::2])


def deletions(graded: GradedSet, choice: ScorerChoice, answers: int, runs: int, grades: int):
    """The share of words highlighted, and the points lost without them and without random ones."""
    rng = np.random.default_rng(0)
    pool, rubric = graded.pool, graded.rubric
    order = rng.permutation(len(pool.texts))
    given = graded.grades_on(order[:grades])
    predictions = load_scorer(choice, pool).score(rubric, given)
    rows = sampled_rows(len(pool.texts))
    sample = Sample([pool.texts[row] for row in rows], pool.language)
    highlighter = Highlighter(sample, expected_levels(predictions.probabilities[0])[rows])

    unseen = order[grades:]
    chosen = unseen[predictions.levels[unseen, 0] > 0][:answers]
    versions, shares = [], []
    for row in chosen:
        text = pool.texts[row]
        words, spans = list(words_in(text, pool.language)), highlighter.spans(text)
        marked = [word for word in words if any(start <= word.start < end for start, end in spans)]
        drawn = [rng.choice(len(words), len(marked), replace=False) for _ in range(runs)]
        versions.append([without(text, marked)])
        versions[-1] += [without(text, [words[index] for index in draw]) for draw in drawn]
        shares.append(len(marked) / len(words))

    # A scorer's features come from its whole pool, so every version joins the originals in one.
    added = [text for each in versions for text in each]
    scorer = load_scorer(choice, replace(pool, texts=[*pool.texts, *added]))
    rescored = scorer.score(rubric, np.vstack([given, rubric.unjudged(len(added))]))
    points = rescored.probabilities[0] @ np.array(rubric.items[0].points)
    lost = points[chosen, None] - points[len(pool.texts) :].reshape(len(chosen), -1)
    return float(np.mean(shares)), float(lost[:, 0].mean()), float(lost[:, 1:].mean())


def main() -> None:
    parser = arguments(__doc__, runs=3)
    parser.add_argument("--answers", type=int, default=40)
    args = parser.parse_args()
    print_row(["question", "share of words", "lost without them", "without random ones", "ratio"])
    rows = []
    for name, graded in questions(args):
        choice = ScorerChoice(encoder=args.encoder)
        rows.append(deletions(graded, choice, args.answers, args.runs, PAPER_SAMPLE))
        print_row([name, *rows[-1], rows[-1][1] / rows[-1][2]])
    means = np.mean(rows, axis=0).tolist()
    print_row(["mean", *means, means[1] / means[2]])


if __name__ == "__main__":
    main()
