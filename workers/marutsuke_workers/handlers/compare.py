"""Try every scorer on a question's graded answers."""

from sqlalchemy import select

from marutsuke.calibration.models import Candidate, Comparison
from marutsuke.engine.models.comparison import compare, every_choice, recommend
from marutsuke.engine.scoring import ScorerChoice
from marutsuke_workers.attempt import Attempt
from marutsuke_workers.training import prepare


def run(attempt: Attempt) -> None:
    request = select(Comparison).filter_by(job_id=attempt.job.id)
    with attempt.transaction() as session:
        asked = session.scalars(request).one()
    lesson = prepare(attempt)
    own = lesson.question.scorer
    kernel = attempt.settings.with_encoder(own if own.name == "kernel" else ScorerChoice())
    trials = compare(
        every_choice(kernel, attempt.settings.with_encoder(lesson.scorer)),
        lesson.pool,
        lesson.snapshot.rubric,
        lesson.snapshot.graded,
        asked.target,
        attempt.settings.runtime_for(lesson.question.id),
        attempt.report,
    )
    best = recommend(trials)
    with attempt.transaction() as session:
        attempt.finish(session)
        session.scalars(request).one().candidates = [
            Candidate(t.choice, t.qwk, t.rmse, t.coverage, t.answers, recommended=t is best)
            for t in trials
        ]
