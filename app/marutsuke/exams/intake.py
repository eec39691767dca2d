"""Taking answers in, and withdrawing them. One bad answer stops the whole upload."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.calibration import planning
from marutsuke.calibration.store import ModelStore
from marutsuke.db import now
from marutsuke.errors import ConflictError, InputError, TooLargeError
from marutsuke.exams.batches import empty_batch
from marutsuke.exams.models import Answer, Batch, Exam
from marutsuke.exams.schemas import MOST_OUTSIDE_SCORES, AnswerIn, BatchIn
from marutsuke.exams.units import units_for
from marutsuke.fields import located
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import Question, lock_question, rubric_of
from marutsuke.questions.rubrics import Decisions, StoredRubric
from marutsuke.review import grades
from marutsuke.review.gradebook import load_gradebook
from marutsuke.review.grades import NewGrade
from marutsuke.sheets.table import MAX_ROWS


def add_batch(
    session: Session, store: ModelStore, user: User, question: Question, body: BatchIn
) -> Batch:
    lock_question(session, question.id)
    batch = empty_batch(question)
    batch.exam = Exam(title=body.title or now().date().isoformat())
    batch.seed = secrets.randbits(31)
    if body.target_rmse is not None:
        batch.policy = replace(batch.policy, target=body.target_rmse)
    session.add(batch)
    session.flush()
    add_answers(session, store, user, batch, body)
    return batch


def add_answers(
    session: Session, store: ModelStore, user: User, batch: Batch, body: BatchIn
) -> None:
    """Store answers and open their first tasks, so that grading can start at once."""
    _open_for_changes(session, batch)
    question = batch.question
    decisions = _check(body.answers, rubric_of(session, question))
    _check_room(body.answers, _answer_ids(session, batch))
    units = units_for(session, question, [answer.text for answer in body.answers])
    rows = [
        {
            "batch_id": batch.id,
            "external_id": answer.external_id,
            "name": answer.name,
            "text": answer.text,
            "unit_id": unit_id,
            "outside": answer.outside_scores or None,
        }
        for answer, unit_id in zip(body.answers, units, strict=True)
    ]
    session.execute(insert(Answer).execution_options(render_nulls=True), rows)
    if any(decisions):
        imported = _imported_grades(session, batch, body.answers, units, decisions)
        grades.record(session, user, batch, "dev" if body.random_sample else "imported", imported)
    planning.carry_out(session, planning.draft(session, store, batch))


def set_withdrawn(session: Session, batch: Batch, answer: Answer, withdrawn: bool) -> None:
    _open_for_changes(session, batch)
    answer.withdrawn = withdrawn
    jobs.request_plan(session, batch.question_id, batch.id)


def _open_for_changes(session: Session, batch: Batch) -> None:
    lock_question(session, batch.question_id)
    if batch.released:
        raise ConflictError("This batch has been released. Reopen it to change its answers.")
    batch.revised_at = now()


def _answer_ids(session: Session, batch: Batch) -> dict[str, int]:
    stored = session.execute(select(Answer.external_id, Answer.id).filter_by(batch_id=batch.id))
    return dict(stored.all())


def _check_room(answers: Sequence[AnswerIn], existing: Collection[str]) -> None:
    if len(answers) + len(existing) > MAX_ROWS:
        raise TooLargeError("A batch can hold {count} answers at most.", count=MAX_ROWS)
    # A spreadsheet drops leading zeros, so 429 is probably the student who is here as 0429.
    known = {external_id.lstrip("0"): external_id for external_id in existing}
    for answer in answers:
        if match := known.get(answer.external_id.lstrip("0")):
            raise InputError(
                "The id “{id}” cannot be added: the batch already has “{match}”.",
                id=answer.external_id,
                match=match,
            )


def _check(answers: Sequence[AnswerIn], rubric: StoredRubric) -> list[Decisions]:
    first_use: dict[str, int] = {}
    decisions = []
    for index, answer in enumerate(answers):
        try:
            if (first := first_use.setdefault(answer.external_id, index)) != index:
                raise InputError(
                    "The external_id “{id}” is already that of answers[{first}].",
                    id=answer.external_id,
                    first=first,
                )
            decisions.append(rubric.decide(answer.scores or {}))
        except InputError as error:
            raise located(f"answers[{index}]", error) from None
    if len({name for answer in answers for name in answer.outside_scores}) > MOST_OUTSIDE_SCORES:
        raise InputError(
            "A batch can carry {count} kinds of outside score at most.", count=MOST_OUTSIDE_SCORES
        )
    return decisions


def _imported_grades(
    session: Session,
    batch: Batch,
    answers: Sequence[AnswerIn],
    units: Sequence[int | None],
    decisions: Sequence[Decisions],
) -> list[NewGrade]:
    """Each stands for its own answer, and for its unit too if no other grade disagrees."""
    answer_ids = _answer_ids(session, batch)
    by_unit: defaultdict[int | None, list[tuple[int, Decisions]]] = defaultdict(list)
    for answer, unit_id, decided in zip(answers, units, decisions, strict=True):
        if decided:
            by_unit[unit_id].append((answer_ids[answer.external_id], decided))
    already_graded = load_gradebook(session, batch).units
    imported = []
    for unit_id, group in by_unit.items():
        agree = all(decided == group[0][1] for _, decided in group)
        shares = agree and unit_id is not None and unit_id not in already_graded
        for index, (answer_id, decided) in enumerate(group):
            imported.append(NewGrade(unit_id, answer_id, decided, shared=shares and index == 0))
    return imported
