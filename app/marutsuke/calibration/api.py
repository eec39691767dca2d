from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query

from marutsuke.accounts.auth import Caller
from marutsuke.calibration import requests, versions
from marutsuke.calibration.forecasts import forecast_of
from marutsuke.calibration.models import Calibration, Comparison, ModelVersion
from marutsuke.calibration.schemas import (
    CalibrationIn,
    CalibrationOut,
    ComparisonIn,
    ComparisonOut,
    Forecast,
    ModelOut,
)
from marutsuke.calibration.store import ModelStore
from marutsuke.db import find
from marutsuke.engine.rubric import TOTAL
from marutsuke.exams.api import LedBatch
from marutsuke.jobs.schemas import JobOut
from marutsuke.questions.api import LedQuestion
from marutsuke.questions.models import lock_question
from marutsuke.questions.service import open_question
from marutsuke.web.dependencies import Db, PathId, SiteSettings
from marutsuke.web.language import Gettext, Translate

router = APIRouter(tags=["calibration"])


@router.get("/batches/{batch_id}/forecast")
def get_forecast(batch: LedBatch, session: Db, settings: SiteSettings) -> Forecast:
    return forecast_of(session, ModelStore(settings), batch)


@router.post("/batches/{batch_id}/retry", status_code=204)
def retry_training(batch: LedBatch, session: Db) -> None:
    """Try again after a download or a training has failed or was cancelled."""
    lock_question(session, batch.question_id)
    versions.retry(session, batch)


@router.post("/questions/{question_id}/calibrations", status_code=202)
def calibrate(
    body: CalibrationIn, question: LedQuestion, session: Db, user: Caller, gettext: Gettext
) -> CalibrationOut:
    """Fit τ for a target. The question, and its batches that are not frozen, take that target."""
    calibration = requests.request_calibration(session, user, question, body)
    return get_calibration(calibration.id, session, user, gettext)


@router.get("/calibrations/{calibration_id}")
def get_calibration(
    calibration_id: PathId, session: Db, user: Caller, gettext: Gettext
) -> CalibrationOut:
    calibration = find(session, Calibration, calibration_id)
    question = open_question(session, user, calibration.job.question_id, "teacher")
    fields = _underway(calibration, gettext)
    session.refresh(calibration)  # Its job may have ended since it was read.
    items = dict(calibration.parts or {})
    if total := items.pop(TOTAL, None):
        fields |= vars(total.at_target) | {"curve": total.curve}
    return CalibrationOut(
        **fields,
        method=calibration.method,
        model_id=calibration.model_id,
        void=calibration.job.generation != question.generation,
        items=items,
    )


@router.post("/questions/{question_id}/comparisons", status_code=202)
def compare_scorers(
    body: ComparisonIn, question: LedQuestion, session: Db, user: Caller, gettext: Gettext
) -> ComparisonOut:
    """Try scorers on the question's graded answers, out of sample, and recommend one."""
    comparison = requests.request_comparison(session, user, question, body)
    return get_comparison(comparison.id, session, user, gettext)


@router.get("/comparisons/{comparison_id}")
def get_comparison(
    comparison_id: PathId, session: Db, user: Caller, gettext: Gettext
) -> ComparisonOut:
    comparison = find(session, Comparison, comparison_id)
    open_question(session, user, comparison.job.question_id, "teacher")
    fields = _underway(comparison, gettext)
    session.refresh(comparison)
    return ComparisonOut(**fields, candidates=comparison.candidates)


@router.get("/questions/{question_id}/models", response_model=list[ModelOut])
def list_models(
    question: LedQuestion, session: Db, limit: Annotated[int, Query(ge=1, le=1000)] = 20
) -> Sequence[ModelVersion]:
    """Newest first, with their agreement on graded answers that they had not seen."""
    return versions.list_models(session, question.id, limit)


def _underway(request: Calibration | Comparison, gettext: Translate) -> dict[str, Any]:
    job = JobOut.of(request.job, gettext).model_dump(include={"state", "progress", "error"})
    return job | {"id": request.id, "job_id": request.job_id, "target_rmse": request.target}
