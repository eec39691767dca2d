"""How much grading each target will take. A large batch's forecast is kept, model by model."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from marutsuke.calibration.models import KeptForecast
from marutsuke.calibration.schemas import Forecast, ForecastPoint
from marutsuke.calibration.snapshots import View, view_of
from marutsuke.calibration.store import ModelStore
from marutsuke.engine.forecast import forecast
from marutsuke.exams.models import Batch
from marutsuke.exams.tallies import QUICK_ROWS
from marutsuke.questions.models import lock_question

TARGETS = (0.0, 0.02, 0.04, 0.06, 0.08, 0.10, 0.125, 0.15, 0.175, 0.20, 0.25, 0.30)


def forecast_of(session: Session, store: ModelStore, batch: Batch) -> Forecast:
    kept = session.scalar(select(KeptForecast).filter_by(batch_id=batch.id))
    if kept and (batch.released or kept.basis == batch.revised_at):
        return Forecast.model_validate(kept.forecast)
    return _forecast(view_of(session, store, batch))


def keep_forecast(session: Session, view: View) -> None:
    """Made again if the batch or its model has changed. It takes the question's lock last."""
    batch = view.ledger.batch
    model_id = view.model.id if view.model else 0
    made_from = {"batch_id": batch.id, "basis": batch.revised_at, "model_id": model_id}
    kept = select(KeptForecast.id).filter_by(**made_from)
    if view.ledger.size <= QUICK_ROWS or session.scalar(kept):
        return
    fresh = KeptForecast(**made_from, forecast=_forecast(view).model_dump())
    lock_question(session, batch.question_id)
    if session.get(Batch, batch.id):
        session.execute(delete(KeptForecast).filter_by(batch_id=batch.id))
        session.add(fresh)


def _forecast(view: View) -> Forecast:
    batch = view.ledger.batch
    target = batch.policy.target
    targets = sorted({*TARGETS, target or 0.0})
    points = {
        workload.target: ForecastPoint(
            target_rmse=workload.target,
            target_points=workload.target * view.ledger.rubric.max_points,
            likely=workload.likely,
            low=workload.low,
            high=workload.high,
        )
        for workload in forecast(view.snapshot, targets)
    }
    return Forecast(
        answers=view.ledger.size,
        rough=not batch.outlook.taus,
        at_target=None if target is None else points[target],
        curve=list(points.values()),
    )
