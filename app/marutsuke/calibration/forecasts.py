"""How much grading each target will take."""

from sqlalchemy.orm import Session

from marutsuke.calibration.schemas import Forecast, ForecastPoint
from marutsuke.calibration.snapshots import view_of
from marutsuke.calibration.store import ModelStore
from marutsuke.engine.forecast import forecast
from marutsuke.exams.models import Batch

TARGETS = (0.0, 0.02, 0.04, 0.06, 0.08, 0.10, 0.125, 0.15, 0.175, 0.20, 0.25, 0.30)


def forecast_of(session: Session, store: ModelStore, batch: Batch) -> Forecast:
    view = view_of(session, store, batch)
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
