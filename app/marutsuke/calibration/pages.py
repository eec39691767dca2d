from fastapi import APIRouter, Request, Response

from marutsuke.calibration import requests, versions
from marutsuke.calibration.chart import workload_chart
from marutsuke.calibration.forecasts import forecast_of
from marutsuke.calibration.store import ModelStore
from marutsuke.engine.presets import PRESETS
from marutsuke.engine.scoring import CONFIDENCES
from marutsuke.exams import progress
from marutsuke.exams.api import LedBatch
from marutsuke.jobs.schemas import JobOut
from marutsuke.questions import service as questions
from marutsuke.questions.api import LedQuestion
from marutsuke.web.dependencies import Db, SiteSettings
from marutsuke.web.language import Gettext
from marutsuke.web.templates import render

router = APIRouter()
MODELS_SHOWN = 10


@router.get("/batches/{batch_id}/target")
def target(request: Request, batch: LedBatch, session: Db, settings: SiteSettings) -> Response:
    return render(
        request,
        "calibration/target.html",
        question=batch.question,
        batch=progress.status(session, batch),
        forecast=forecast_of(session, ModelStore(settings), batch),
    )


@router.get("/batches/{batch_id}/target.svg")
def chart(batch: LedBatch, session: Db, settings: SiteSettings, gettext: Gettext) -> Response:
    svg = workload_chart(forecast_of(session, ModelStore(settings), batch), gettext)
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return Response(svg, media_type="image/svg+xml", headers=policy)


@router.get("/questions/{question_id}/settings")
def advanced(request: Request, question: LedQuestion, session: Db, gettext: Gettext) -> Response:
    comparison = requests.latest_comparison(session, question)
    return render(
        request,
        "calibration/settings.html",
        question=questions.describe(session, question),
        confidences=CONFIDENCES,
        presets=PRESETS,
        models=versions.list_models(session, question.id, MODELS_SHOWN),
        comparison=comparison,
        comparing=comparison and JobOut.of(comparison.job, gettext),
    )
