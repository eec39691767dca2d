"""The one way in which grades are written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.errors import InputError
from marutsuke.exams.batches import unreleased_batches
from marutsuke.exams.models import Batch
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import rubric_of
from marutsuke.questions.rubrics import Decisions, RubricItem, StoredRubric
from marutsuke.review.models import BLIND, Grade, GradeSelection, Task


@dataclass(frozen=True)
class NewGrade:
    unit_id: int | None
    answer_id: int | None
    decisions: Decisions
    shared: bool = True
    comment: str = ""


def decide(
    rubric: StoredRubric, scores: Mapping[str, float], needed: Sequence[RubricItem]
) -> Decisions:
    decisions = rubric.decide(scores)
    for item in needed:
        if item.key not in decisions:
            raise InputError("The score for item “{key}” is missing.", key=item.key)
    return decisions


def record(
    session: Session,
    grader: User,
    batch: Batch,
    selection: GradeSelection,
    grades: Sequence[NewGrade],
) -> None:
    """Append grades to the history. The caller holds the question's lock."""
    if not grades:
        return
    context = {
        "question_id": batch.question_id,
        "batch_id": batch.id,
        "era": batch.era,
        "selection": selection,
        "grader_id": grader.id,
        "rubric_version": batch.rubric_version,
    }
    session.execute(insert(Grade.__table__), [context | vars(grade) for grade in grades])  # type: ignore[arg-type]
    _supersede_tasks(session, batch, selection, grades)
    for affected in unreleased_batches(session, batch.question_id):
        jobs.request_plan(session, batch.question_id, affected.id)


def _supersede_tasks(
    session: Session, batch: Batch, selection: GradeSelection, grades: Sequence[NewGrade]
) -> None:
    """Close the tasks that these grades answer, so that no late save overwrites them."""
    decided = {grade.unit_id: grade.decisions for grade in grades if grade.shared}
    query = (
        select(Task)
        .where(Task.state != "superseded")
        .join(Batch)
        .filter_by(question_id=batch.question_id, era=batch.era)
        .with_for_update(of=Task)
    )
    if len(decided) == 1:
        query = query.where(Task.unit_id.in_(decided))
    if selection == "appeal":
        query = query.where(Task.batch_id == batch.id)
    rubric = rubric_of(session, batch.question)
    for task in session.scalars(query) if decided else ():
        needs_blind = task.selection == "audit" and task.state == "open"
        answered = all(item.key in decided.get(task.unit_id, ()) for item in task.asked(rubric))
        if answered and (selection in BLIND or not needs_blind):
            task.state, task.claimed_until = "superseded", None
