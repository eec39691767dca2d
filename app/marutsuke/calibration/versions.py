"""Which scorer and which model serve a batch, and which files are still needed."""

from collections.abc import Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from marutsuke.calibration.models import ModelVersion
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.exams.batches import batches_of
from marutsuke.exams.models import Batch
from marutsuke.jobs import service as jobs
from marutsuke.jobs.models import ACTIVE, Job

_KEPT_PER_BATCH = 2  # The planner may still be reading the one before the newest.
_KEPT_WEIGHTS = 2  # The one before the newest serves if a new training fails.


def serving_scorer(session: Session, batch: Batch) -> ScorerChoice | None:
    """The question's own. If that has failed, the last other one that worked, or else none."""
    failed = [job.scorer for job in _unsuccessful_fits(session, batch)]
    if batch.question.scorer not in failed:
        return batch.question.scorer
    earlier = session.scalars(_newest_first(batch.question_id))
    return next((model.scorer for model in earlier if model.scorer not in failed), None)


def newest_model(session: Session, batch: Batch) -> ModelVersion | None:
    query = _newest_first(batch.question_id).limit(1)
    return session.scalar(query.filter_by(batch_id=batch.id, generation=batch.question.generation))


def training_job(session: Session, batch: Batch) -> Job | None:
    """What a teacher should know about: a failure that still matters, or else work in progress."""
    # One statement, since every grader's screen asks for it.
    found = session.scalars(select(Job).filter_by(batch_id=batch.id).order_by(Job.id)).all()
    failed = [job for job in found if job.kind == "fit" and _is_unsuccessful(job, batch)]
    stopped_plans = [job for job in found if (job.kind, job.state) == ("plan", "failed")]
    running = [job for job in found if job.kind == "fit" and job.state in ACTIVE]
    return next(iter([*failed, *stopped_plans, *running]), None)


def retry(session: Session, batch: Batch) -> None:
    """Forget the batch's failures, so that the planner asks for that work again."""
    for kind in ("plan", "encode", "fit"):
        for job in jobs.jobs_of(session, batch.id, kind, ["failed", "cancelled"]):
            session.delete(job)
    jobs.request_plan(session, batch.question_id, batch.id)


def list_models(session: Session, question_id: int, limit: int) -> Sequence[ModelVersion]:
    return session.scalars(_newest_first(question_id).limit(limit)).all()


def files_in_use(session: Session, question_id: int) -> set[str | None]:
    names: set[str | None] = set()
    newest = _newest_first(question_id)
    for batch in batches_of(session, question_id):
        for model in session.scalars(newest.filter_by(batch_id=batch.id).limit(_KEPT_PER_BATCH)):
            # A released batch is never scored again, but its highlights come from its predictions.
            names |= {model.predictions_file, None if batch.released else model.weights_folder}
    tuned = session.scalars(newest.where(ModelVersion.weights_folder.is_not(None)))
    return names.union(list(dict.fromkeys(m.weights_folder for m in tuned))[:_KEPT_WEIGHTS])


def _unsuccessful_fits(session: Session, batch: Batch) -> list[Job]:
    ended = jobs.jobs_of(session, batch.id, "fit", ["failed", "cancelled"])
    return [job for job in ended if _is_unsuccessful(job, batch)]


def _is_unsuccessful(job: Job, batch: Batch) -> bool:
    return job.state in ("failed", "cancelled") and job.generation == batch.question.generation


def _newest_first(question_id: int) -> Select[ModelVersion]:
    return select(ModelVersion).filter_by(question_id=question_id).order_by(ModelVersion.id.desc())
