"""Running the paper's protocol with the paper's models."""

import numpy as np

from marutsuke.engine.models.bert import BertScorer
from marutsuke.engine.progress import stage
from marutsuke.engine.protocol import (
    FOLDS,
    GRADED,
    METHODS,
    Outcomes,
    Split,
    dev_sets,
    draw_rows,
    outcome,
)
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.rubric import UNJUDGED
from marutsuke.engine.scoring import Pool, Progress, Runtime, ScorerChoice, ignore_progress


def reproduce(
    graded: GradedSet,
    choice: ScorerChoice,
    runtime: Runtime,
    folds: int = FOLDS,
    progress: Progress = ignore_progress,
) -> Outcomes:
    """With fewer than five folds, each still trains on 200 answers, and τ has fewer dev sets."""
    rows = draw_rows(len(graded.levels), choice.seed)
    pool = Pool([graded.pool.texts[row] for row in rows], graded.pool.language)
    levels = graded.levels[rows]
    split = Split(dev_sets(np.arange(GRADED), choice.seed)[:folds], np.arange(GRADED, len(rows)))
    scorer = BertScorer(choice, pool, runtime)
    by_fold = []
    for fold, dev in enumerate(split.dev):
        training = levels.copy()
        training[dev] = training[split.test] = UNJUDGED
        by_fold.append(
            scorer.score_each_way(graded.rubric, training, METHODS, stage(progress, fold, folds))
        )
    return {
        method: outcome(graded.rubric, levels, split, predictions)
        for method, predictions in zip(METHODS, zip(*by_fold, strict=True), strict=True)
    }
