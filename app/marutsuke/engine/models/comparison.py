"""Which scorer suits a question: cross-validation on the answers that its teacher has graded."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from marutsuke.engine.arrays import Ints
from marutsuke.engine.metrics import qwk, rmse
from marutsuke.engine.models.scorers import make_scorer
from marutsuke.engine.progress import stage
from marutsuke.engine.protocol import FOLDS, dev_sets
from marutsuke.engine.rubric import UNJUDGED, Rubric
from marutsuke.engine.scoring import (
    CONFIDENCES,
    Pool,
    Predictions,
    Progress,
    Runtime,
    ScorerChoice,
    ignore_progress,
)
from marutsuke.engine.threshold import fit_threshold
from marutsuke.errors import InputError

LEAST_ANSWERS = 50
LEAST_GAIN = 0.05
"""The coverage that a scorer must add to be worth its training time and its fixed model."""
_SPLIT_SEED = 0

_Learner = Callable[[Ints, Progress], Sequence[Predictions]]
"""Learns once from some grades, and predicts for each of the choices that share that model."""


@dataclass(frozen=True)
class Trial:
    """A choice's figures on answers' totals, each scored by a model that had not seen it."""

    choice: ScorerChoice
    qwk: float
    rmse: float
    """With every answer scored by the model."""
    coverage: float
    """The largest share that its confidence could accept within the target."""
    answers: int


def every_choice(kernel: ScorerChoice, tuned: ScorerChoice) -> list[ScorerChoice]:
    """Each scorer with each of its confidences; the fine-tuned ones with `tuned`'s settings."""
    return [
        replace(kernel if name == "kernel" else tuned, name=name, confidence=confidence)
        for name, confidences in CONFIDENCES.items()
        for confidence in confidences
    ]


def compare(
    choices: Sequence[ScorerChoice],
    pool: Pool,
    rubric: Rubric,
    graded: Ints,
    target: float,
    runtime: Runtime,
    progress: Progress = ignore_progress,
) -> list[Trial]:
    """Try the choices on the same five folds of the fully graded rows. Most coverage first."""
    rows = np.flatnonzero(rubric.total.judged(graded)).tolist()
    if len(rows) < LEAST_ANSWERS:
        raise InputError(
            "Comparing scorers needs at least {least} graded answers, but there are {count}.",
            least=LEAST_ANSWERS,
            count=len(rows),
        )
    outside = None if pool.outside is None else pool.outside[rows]
    pool = replace(pool, texts=[pool.texts[row] for row in rows], outside=outside)

    by_model: dict[ScorerChoice, list[ScorerChoice]] = defaultdict(list)
    for choice in choices:
        by_model[choice.training].append(choice)

    trials = []
    # Fine-tuning takes nearly all of the time, so a kernel's steps do not move the bar.
    slow = [model for model in by_model if not model.cheap_to_refit] or list(by_model)
    for model in sorted(by_model, key=lambda model: not model.cheap_to_refit):
        share = stage(progress, slow.index(model), len(slow)) if model in slow else _idle(progress)
        learner = _learner(model, by_model[model], pool, rubric, runtime)
        trials += _cross_validate(learner, by_model[model], rubric, graded[rows], target, share)
    return sorted(trials, key=lambda trial: (-trial.coverage, trial.rmse))


def recommend(trials: Sequence[Trial]) -> Trial:
    """The best kernel scorer, unless another covers clearly more and scores no worse."""
    ranked = sorted(trials, key=lambda trial: (-trial.coverage, trial.rmse))
    cheap = next((trial for trial in ranked if trial.choice.cheap_to_refit), ranked[0])
    # 1/√n is two standard errors of a share near one half.
    needed = cheap.coverage + max(LEAST_GAIN, cheap.answers**-0.5)
    return next((t for t in ranked if t.coverage >= needed and t.rmse <= cheap.rmse), cheap)


def _idle(progress: Progress) -> Progress:
    return lambda _: progress(0.0)


def _learner(
    model: ScorerChoice,
    choices: Sequence[ScorerChoice],
    pool: Pool,
    rubric: Rubric,
    runtime: Runtime,
) -> _Learner:
    if model.name == "kernel":
        kernel = make_scorer(model, pool, runtime)
        return lambda training, progress: [kernel.score(rubric, training, progress)] * len(choices)

    from marutsuke.engine.models.bert import BertScorer

    bert, confidences = BertScorer(model, pool, runtime), [c.confidence_in_use for c in choices]
    return lambda training, progress: bert.score_each_way(rubric, training, confidences, progress)


def _cross_validate(
    learner: _Learner,
    choices: Sequence[ScorerChoice],
    rubric: Rubric,
    graded: Ints,
    target: float,
    progress: Progress,
) -> list[Trial]:
    levels = np.empty((len(choices), *graded.shape), dtype=int)
    confidence = np.empty((len(choices), len(graded)))
    for fold, dev in enumerate(dev_sets(np.arange(len(graded)), _SPLIT_SEED)):
        training = graded.copy()
        training[dev] = UNJUDGED
        for index, predictions in enumerate(learner(training, stage(progress, fold, FOLDS))):
            levels[index, dev] = predictions.levels[dev]
            confidence[index, dev] = predictions.total_confidence[dev]
        progress((fold + 1) / FOLDS)

    total, trials = rubric.total, []
    for choice, predicted, sureness in zip(choices, levels, confidence, strict=True):
        loss = total.loss(predicted, graded)
        kappa = qwk(total.points(predicted), total.points(graded))
        coverage = fit_threshold(sureness, loss, target).coverage
        trials.append(Trial(choice, kappa, rmse(loss.sum(), len(loss)), coverage, len(loss)))
    return trials
