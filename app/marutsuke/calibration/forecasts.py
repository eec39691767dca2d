"""How much grading each target will take. A large batch's forecast is kept, model by model."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from marutsuke.calibration.models import KeptForecast
from marutsuke.calibration.planning import Draft
from marutsuke.calibration.schemas import Forecast, ForecastPoint
from marutsuke.calibration.snapshots import View, view_of
from marutsuke.calibration.store import ModelStore
from marutsuke.calibration.versions import newest_model
from marutsuke.engine.forecast import forecast
from marutsuke.exams.models import Batch
from marutsuke.exams.tallies import QUICK_ROWS
from marutsuke.questions.models import lock_question

TARGETS = (0.0, 0.02, 0.04, 0.06, 0.08, 0.10, 0.125, 0.15, 0.175, 0.20, 0.25, 0.30)


def forecast_of(session: Session, store: ModelStore, batch: Batch) -> Forecast:
    kept = session.scalar(select(KeptForecast).filter_by(batch_id=batch.id))
    if kept and (batch.released or kept.basis == batch.revised_at):
        return Forecast.model_validate(kept.forecast)
    return _forecast(batch, view_of(session, store, batch))


def keep_forecast(session: Session, batch_id: int, drafted: Draft) -> None:
    """Made again if the batch or its model has changed. It takes the question's lock last."""
    batch = session.get(Batch, batch_id) if drafted.view.ledger.size > QUICK_ROWS else None
    if batch is None:
        return
    model = newest_model(session, batch) if drafted.view.model else None
    made_from = {"basis": drafted.tally.stamp.revised_at, "model_id": model.id if model else 0}
    if session.scalar(select(KeptForecast.id).filter_by(batch_id=batch_id, **made_from)):
        return
    curve = _forecast(batch, drafted.view).model_dump()
    fresh = KeptForecast(batch_id=batch_id, forecast=curve, **made_from)
    lock_question(session, batch.question_id)
    if session.get(Batch, batch_id):
        session.execute(delete(KeptForecast).filter_by(batch_id=batch_id))
        session.add(fresh)


def _forecast(batch: Batch, view: View) -> Forecast:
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
