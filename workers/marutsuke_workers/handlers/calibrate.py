"""Fit τ for the target that a teacher asked about, and for the others on the curve."""

from dataclasses import replace

from sqlalchemy import select

from marutsuke.calibration.forecasts import TARGETS
from marutsuke.calibration.models import Calibrated, Calibration, CurvePoint
from marutsuke.engine.calibration import calibrate
from marutsuke.engine.rubric import Part
from marutsuke.engine.snapshot import Snapshot
from marutsuke_workers.attempt import Attempt
from marutsuke_workers.training import prepare, train, waits_for_chunks


def run(attempt: Attempt) -> None:
    if waits_for_chunks(attempt):
        return
    request = select(Calibration).filter_by(job_id=attempt.job.id)
    with attempt.transaction() as session:
        asked = session.scalars(request).one()
    lesson = prepare(attempt)
    trained = train(attempt, lesson)
    policy = replace(lesson.snapshot.policy, method=asked.method, target=asked.target)
    snapshot = replace(lesson.snapshot, policy=policy, predictions=trained.predictions)
    parts = {
        part.key: Calibrated(
            at_target=_point(snapshot, part, policy.target_of(part)),
            curve=[_point(snapshot, part, target) for target in sorted({*TARGETS, asked.target})],
        )
        for part in snapshot.parts
    }
    with attempt.transaction() as session:
        attempt.finish(session)
        session.add(trained.version)
        calibration = session.scalars(request).one()
        calibration.model_id, calibration.parts = trained.version.id, parts


def _point(snapshot: Snapshot, part: Part, target: float) -> CurvePoint:
    return CurvePoint(target, **vars(calibrate(snapshot, part, target)))
