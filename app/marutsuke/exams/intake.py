"""Taking answers in, replacing and withdrawing them. One bad answer stops the whole upload."""

from collections.abc import Sequence

from sqlalchemy import func, insert, select, update
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.calibration import planning
from marutsuke.calibration.store import ModelStore
from marutsuke.db import now
from marutsuke.errors import ConflictError, InputError, TooLargeError
from marutsuke.exams.difference import (
    Difference,
    Stored,
    answer_ids,
    compare,
    near_matches,
    students_in,
)
from marutsuke.exams.imported_grades import Scored, imported_grades
from marutsuke.exams.intake_models import EarlierText
from marutsuke.exams.models import Answer, Batch
from marutsuke.exams.schemas import MOST_OUTSIDE_SCORES, AnswerIn, BatchIn
from marutsuke.exams.service import create_exam
from marutsuke.exams.units import units_for
from marutsuke.fields import located
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import Question, lock_question, rubric_of
from marutsuke.questions.rubrics import Decisions, StoredRubric
from marutsuke.review import grades
from marutsuke.sheets.table import MAX_ROWS


def add_batch(
    session: Session, store: ModelStore, user: User, question: Question, body: BatchIn
) -> Batch:
    """An exam of this one question."""
    _, (batch,) = create_exam(session, body.title, [question], body.target_rmse)
    add_answers(session, store, user, batch, body)
    return batch


def add_answers(
    session: Session, store: ModelStore, user: User, batch: Batch, body: BatchIn
) -> None:
    """Store new students' answers and open their first tasks, so that grading can start at once."""
    _lock(session, batch)
    refuse_matches(session, batch, body.answers, exact=True)
    _put(session, user, batch, body.answers, body.random_sample)
    planning.carry_out(session, planning.draft(session, store, batch))


def put_answers(
    session: Session,
    user: User,
    batch: Batch,
    answers: Sequence[AnswerIn],
    random_sample: bool = False,
) -> Difference:
    """Add answers, or replace those that have the same external id. Planning is left to a job.

    An answer keeps its row when its text is replaced. Its grades stay with the old text, and if
    the batch's scores are frozen, a person grades the new one.
    """
    _lock(session, batch)
    difference = _put(session, user, batch, answers, random_sample)
    if difference.added or difference.changed:
        jobs.request_plan(session, batch.question_id, batch.id)
    return difference


def refuse_matches(
    session: Session, batch: Batch, answers: Sequence[AnswerIn], *, exact: bool
) -> None:
    """Stop at an id that is nearly one of the batch's, and with `exact` at one that it has."""
    sent, known = [answer.external_id for answer in answers], students_in(session, batch)
    matches = {each: each for each in sent if exact and each in known}
    if matches := matches or near_matches(sent, known):
        external_id, match = next(iter(matches.items()))
        raise InputError(
            "The id “{id}” cannot be added: the batch already has “{match}”.",
            id=external_id,
            match=match,
        )


def set_withdrawn(session: Session, batch: Batch, answer: Answer, withdrawn: bool) -> None:
    _lock(session, batch)
    answer.withdrawn, batch.revised_at = withdrawn, now()
    jobs.request_plan(session, batch.question_id, batch.id)


def check_unreleased(batch: Batch) -> None:
    if batch.released:
        raise ConflictError("This batch has been released. Reopen it to change its answers.")


def _lock(session: Session, batch: Batch) -> None:
    lock_question(session, batch.question_id)
    check_unreleased(batch)


def _put(
    session: Session, user: User, batch: Batch, answers: Sequence[AnswerIn], random_sample: bool
) -> Difference:
    decisions = _check(answers, rubric_of(session, batch.question))
    difference = compare(session, batch, answers)
    fresh = [*difference.added, *(answer for _, answer in difference.changed)]
    unit_ids = units_for(session, batch.question, [answer.text for answer in fresh])
    units = {answer.external_id: unit_id for answer, unit_id in zip(fresh, unit_ids, strict=True)}
    _insert(session, batch, difference.added, units)
    _replace_texts(session, difference.changed, units)
    _update_details(session, difference.unchanged)
    if fresh:
        batch.revised_at = now()
    if decisions:
        ids = answer_ids(session, batch, decisions)
        kept = {old.external_id: old.unit_id for old, _ in difference.unchanged}
        units |= kept
        scored = [
            Scored(ids[who], units[who], decisions[who], who not in kept) for who in decisions
        ]
        imported = imported_grades(session, batch, scored)
        grades.record(session, user, batch, "dev" if random_sample else "imported", imported)
    return difference


def _insert(
    session: Session, batch: Batch, answers: Sequence[AnswerIn], units: dict[str, int | None]
) -> None:
    if not answers:
        return
    held = session.scalars(select(func.count()).where(Answer.batch_id == batch.id)).one()
    if held + len(answers) > MAX_ROWS:
        raise TooLargeError("A batch can hold {count} answers at most.", count=f"{MAX_ROWS:,}")
    rows = [
        {
            "batch_id": batch.id,
            "external_id": answer.external_id,
            "name": answer.name,
            "text": answer.text,
            "unit_id": units[answer.external_id],
            "outside": answer.outside_scores or None,
        }
        for answer in answers
    ]
    session.connection().execute(insert(Answer), rows)


def _replace_texts(
    session: Session, changed: Sequence[tuple[Stored, AnswerIn]], units: dict[str, int | None]
) -> None:
    if not changed:
        return
    earlier = [
        {"answer_id": old.id, "text": old.text, "unit_id": old.unit_id} for old, _ in changed
    ]
    session.connection().execute(insert(EarlierText), earlier)
    rows = [
        {
            "id": old.id,
            "name": new.name or old.name,
            "text": new.text,
            "unit_id": units[new.external_id],
            "outside": new.outside_scores or None,
            "resubmissions": old.resubmissions + 1,
        }
        for old, new in changed
    ]
    session.execute(update(Answer), rows)


def _update_details(session: Session, unchanged: Sequence[tuple[Stored, AnswerIn]]) -> None:
    rows = []
    for old, new in unchanged:
        name, outside = new.name or old.name, new.outside_scores or old.outside
        if (name, outside) != (old.name, old.outside):
            rows.append({"id": old.id, "name": name, "outside": outside})
    if rows:
        session.execute(update(Answer), rows)


def _check(answers: Sequence[AnswerIn], rubric: StoredRubric) -> dict[str, Decisions]:
    """The decisions of the answers that have scores, by external id."""
    first_use: dict[str, int] = {}
    decisions = {}
    for index, answer in enumerate(answers):
        try:
            if (first := first_use.setdefault(answer.external_id, index)) != index:
                raise InputError(
                    "The external_id “{id}” is already that of answers[{first}].",
                    id=answer.external_id,
                    first=first,
                )
            if answer.scores:
                decisions[answer.external_id] = rubric.decide(answer.scores)
        except InputError as error:
            raise located(f"answers[{index}]", error) from None
    if len({name for answer in answers for name in answer.outside_scores}) > MOST_OUTSIDE_SCORES:
        raise InputError(
            "A batch can carry {count} kinds of outside score at most.", count=MOST_OUTSIDE_SCORES
        )
    return decisions
