"""A teacher's requests to calibrate τ or to compare scorers. Workers answer them."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.calibration.models import Calibration, Comparison
from marutsuke.calibration.schemas import CalibrationIn, ComparisonIn, DevAnswer
from marutsuke.engine.snapshot import DEFAULT_TARGET
from marutsuke.errors import InputError
from marutsuke.exams.batches import empty_batch, unreleased_batches
from marutsuke.exams.units import units_for
from marutsuke.fields import located
from marutsuke.jobs import service as jobs
from marutsuke.jobs.models import Job
from marutsuke.questions.models import Question, lock_question, rubric_of
from marutsuke.questions.schemas import QuestionChange, ScorerIn
from marutsuke.questions.service import change_question, scorer_choice
from marutsuke.review import grades
from marutsuke.review.gradebook import load_gradebook
from marutsuke.review.grades import NewGrade


def request_calibration(
    session: Session, user: User, question: Question, body: CalibrationIn
) -> Calibration:
    """Also makes the target and method the question's own, so that its open batches follow."""
    lock_question(session, question.id)
    own = question.policy.for_scorer(question.scorer)
    method = body.method or ("dev" if body.answers is not None else own.method)
    if method == "forecast" and not question.scorer.forecasts_loss:
        raise InputError("The forecast method needs the kernel scorer. Use the dev method.")
    batches = unreleased_batches(session, question.id)
    if method == "forecast" and not batches:
        raise InputError("The forecast method needs a batch to forecast. Upload one first.")
    _record_dev_answers(session, user, question, body.answers or [])
    gradebook = load_gradebook(session, empty_batch(question))
    usable = gradebook.units.keys() & gradebook.random_units if method == "dev" else gradebook.units
    _require_grades(len(usable), own.least_dev_size)
    change = QuestionChange(target_rmse=body.target_rmse, method=method)
    if method == "dev":
        change.dev_size = len(usable)
    change_question(session, user, question, change)
    newest = batches[0].id if batches else None
    job = jobs.enqueue(session, "calibrate", question.id, newest, question.scorer)
    calibration = Calibration(job=job, target=body.target_rmse, method=method)
    session.add(calibration)
    session.flush()
    return calibration


def request_comparison(
    session: Session, user: User, question: Question, body: ComparisonIn
) -> Comparison:
    lock_question(session, question.id)
    settings = ScorerIn(name="bert", **body.model_dump(exclude={"target_rmse"}))
    tuned = scorer_choice(user, settings, question.scorer)
    target = question.policy.target if body.target_rmse is None else body.target_rmse
    comparison = Comparison(
        job=jobs.enqueue(session, "compare", question.id, scorer=tuned),
        target=DEFAULT_TARGET if target is None else target,
    )
    session.add(comparison)
    session.flush()
    return comparison


def latest_comparison(session: Session, question: Question) -> Comparison | None:
    query = select(Comparison).join(Job).where(Job.question_id == question.id)
    return session.scalar(query.order_by(Comparison.id.desc()).limit(1))


def _require_grades(count: int, least: int) -> None:
    if count < least:
        raise InputError(
            "Too few dev answers: {least} different graded answers are needed, and there are "
            "{count}. Send more in “answers”, or grade more first.",
            least=least,
            count=count,
        )


def _record_dev_answers(
    session: Session, user: User, question: Question, answers: Sequence[DevAnswer]
) -> None:
    """Identical answers take their commonest score. A grade that students already have stays."""
    rubric = rubric_of(session, question)
    votes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    units = units_for(session, question, [answer.text for answer in answers])
    for index, (answer, unit_id) in enumerate(zip(answers, units, strict=True)):
        try:
            decisions = grades.decide(rubric, answer.scores, rubric.items)
        except InputError as error:
            raise located(f"answers[{index}]", error) from None
        if unit_id:
            votes[unit_id][json.dumps(decisions, sort_keys=True)] += 1
    batch = empty_batch(question)
    graded = load_gradebook(session, batch).units
    new = [
        NewGrade(unit_id, None, json.loads(cast.most_common(1)[0][0]), shared=unit_id not in graded)
        for unit_id, cast in votes.items()
    ]
    grades.record(session, user, batch, "dev", new)
