"""Running a scorer on a question's grades. No transaction is open while it works."""

from dataclasses import dataclass, replace
from pathlib import Path

from cachetools import LRUCache

from marutsuke.calibration.models import ModelVersion
from marutsuke.calibration.snapshots import pool_of, pool_units, snapshot_of
from marutsuke.calibration.versions import files_in_use
from marutsuke.db import find
from marutsuke.engine.arrays import Ints
from marutsuke.engine.metrics import qwk, rmse
from marutsuke.engine.models.scorers import make_scorer
from marutsuke.engine.presets import NO_ENCODER
from marutsuke.engine.scoring import Pool, Predictions, Scorer, ScorerChoice, ignore_progress
from marutsuke.engine.snapshot import Snapshot
from marutsuke.errors import ConflictError
from marutsuke.exams.batches import empty_batch
from marutsuke.exams.ledger import Ledger, load_ledger
from marutsuke.exams.models import Batch
from marutsuke.jobs import chunks
from marutsuke.questions.models import Question
from marutsuke_workers.attempt import Attempt

_warm: LRUCache[object, Scorer] = LRUCache(maxsize=4)
"""Scorers with their features, for the batches that are being graded now."""


@dataclass(frozen=True)
class Lesson:
    scorer: ScorerChoice
    question: Question
    ledger: Ledger
    unit_ids: Ints
    pool: Pool
    snapshot: Snapshot


@dataclass(frozen=True)
class Trained:
    predictions: Predictions
    version: ModelVersion
    """Not yet stored. It serves only while its generation is the question's."""


def waits_for_chunks(attempt: Attempt) -> bool:
    """If so, the job has gone back into its queue."""
    assert attempt.job.scorer is not None
    choice = attempt.settings.with_encoder(attempt.job.scorer)
    if choice.encoder == NO_ENCODER or not choice.cheap_to_refit:
        return False
    with attempt.transaction() as session:
        if unit_ids := chunks.unshared_units(session, attempt.job):
            chunks.share_out(session, attempt.row(session), unit_ids)
    return bool(unit_ids)


def prepare(attempt: Attempt) -> Lesson:
    job = attempt.job
    assert job.scorer is not None
    with attempt.transaction() as session:
        question = find(session, Question, job.question_id)
        if question.generation != job.generation:
            raise ConflictError("The question changed before this could start. Ask again.")
        batch = find(session, Batch, job.batch_id) if job.batch_id else empty_batch(question)
        ledger = replace(load_ledger(session, batch), accepted=[])
        unit_ids = pool_units(ledger)
        snapshot = snapshot_of(ledger, job.scorer, unit_ids, None)
        pool = pool_of(session, batch, unit_ids)
        return Lesson(job.scorer, question, ledger, unit_ids, pool, snapshot)


def train(attempt: Attempt, lesson: Lesson) -> Trained:
    choice, question = attempt.settings.with_encoder(lesson.scorer), lesson.question
    ledger, snapshot = lesson.ledger, lesson.snapshot
    with attempt.transaction() as session:
        in_use = files_in_use(session, question.id)
    # A question trains once at a time, so nothing unlisted is still being written.
    attempt.store.keep_only(question.id, in_use)
    weights = None
    if not choice.cheap_to_refit:
        levels = [(item.key, [level.id for level in item.levels]) for item in ledger.rubric.items]
        trained_for = (choice.training, question.language, levels, ledger.rubric.signature)
        weights = attempt.store.weights_folder(question.id, *trained_for, ledger.batch.era)
    scorer = _scorer(attempt, lesson, choice, weights)
    predictions = scorer.score(snapshot.rubric, snapshot.graded, attempt.report)
    version = ModelVersion(
        question_id=question.id,
        batch_id=attempt.job.batch_id,
        generation=attempt.job.generation,
        rubric_version=question.rubric_version,
        scorer=lesson.scorer,
        grades=int(predictions.graded.any(axis=1).sum()),
        last_grade_id=ledger.gradebook.last_id,
        predictions_file=attempt.store.save(question.id, lesson.unit_ids, predictions),
        weights_folder=weights and weights.name,
        **_dev_figures(snapshot, predictions),
    )
    return Trained(predictions, version)


def _scorer(attempt: Attempt, lesson: Lesson, choice: ScorerChoice, weights: Path | None) -> Scorer:
    job = attempt.job
    runtime = attempt.settings.runtime_for(job.question_id)
    key = (runtime, job.batch_id, job.generation, choice, lesson.unit_ids.tobytes())
    if key in _warm:
        return _warm[key]
    progress = attempt.report if choice.cheap_to_refit else ignore_progress
    scorer = make_scorer(choice, lesson.pool, runtime, weights=weights, progress=progress)
    if choice.cheap_to_refit:
        _warm[key] = scorer
    return scorer


def _dev_figures(snapshot: Snapshot, predictions: Predictions) -> dict[str, float | None]:
    """On random answers if there are any: those that the planner chose are the hard ones."""
    total = snapshot.rubric.total
    unseen = predictions.held_out & total.judged(snapshot.graded)
    dev = unseen & snapshot.random if (unseen & snapshot.random).any() else unseen
    if not dev.any():
        return {"dev_answers": 0, "dev_qwk": None, "dev_rmse": None}
    predicted, graded = predictions.levels[dev], snapshot.graded[dev]
    return {
        "dev_answers": len(graded),
        "dev_qwk": qwk(total.points(predicted), total.points(graded)),
        "dev_rmse": rmse(float(total.loss(predicted, graded).sum()), len(graded)),
    }
