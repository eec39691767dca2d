"""The one way to get a scorer."""

from dataclasses import dataclass, replace
from pathlib import Path

from marutsuke.engine.arrays import Ints
from marutsuke.engine.models.encoder import embed, unload
from marutsuke.engine.models.kernel import KernelScorer
from marutsuke.engine.models.meaning import Meanings, meanings_of
from marutsuke.engine.oddness import OddnessGuard
from marutsuke.engine.presets import NO_ENCODER, default_encoder
from marutsuke.engine.rubric import Rubric
from marutsuke.engine.scoring import (
    Pool,
    Predictions,
    Progress,
    Runtime,
    Scorer,
    ScorerChoice,
    ignore_progress,
)

_LARGE_POOL = 20_000  # Its features need the memory that a loaded encoder holds.


def make_scorer(
    choice: ScorerChoice,
    pool: Pool,
    runtime: Runtime,
    *,
    weights: Path | None = None,
    progress: Progress = ignore_progress,
) -> Scorer:
    """Do the slow work that depends on the texts alone. Keep the result for every refit.

    `weights` is where a fine-tuned scorer keeps its model.
    """
    guard = OddnessGuard(pool)  # Before the features, which can then reuse its scratch space.
    scorer: Scorer
    if choice.name == "kernel":
        scorer = KernelScorer(pool, _meanings(choice, pool, runtime, progress))
    else:
        from marutsuke.engine.models.bert import BertScorer

        scorer = BertScorer(choice, pool, runtime, weights)
    progress(1.0)
    return _Guarded(scorer, guard)


def _meanings(
    choice: ScorerChoice, pool: Pool, runtime: Runtime, progress: Progress
) -> Meanings | None:
    if choice.encoder == NO_ENCODER or not len(pool.texts):
        return None
    name = choice.encoder or default_encoder(pool.language)
    meanings = meanings_of(
        pool.texts, lambda some, told: embed(some, name, runtime, told), progress
    )
    if len(pool.texts) > _LARGE_POOL:
        unload()
    return meanings


@dataclass(frozen=True)
class _Guarded:
    scorer: Scorer
    guard: OddnessGuard

    def score(
        self, rubric: Rubric, graded: Ints, progress: Progress = ignore_progress
    ) -> Predictions:
        predictions = self.scorer.score(rubric, graded, progress)
        return replace(predictions, odd=self.guard.odd(graded, predictions.levels))
