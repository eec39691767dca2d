"""The one way in which grades are written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import bindparam, exists, insert, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.db import now
from marutsuke.errors import InputError
from marutsuke.exams.models import Batch
from marutsuke.jobs import service as jobs
from marutsuke.jobs.models import Job
from marutsuke.questions.models import rubric_of
from marutsuke.questions.rubrics import Decisions, RubricItem, StoredRubric
from marutsuke.review.models import PLANNED, Grade, GradeSelection, Task

_MOST_NAMED = 1000

_INSERT = insert(Grade.__table__).returning(Grade.id)  # type: ignore[arg-type]
_UNPLANNED = select(Batch.id).where(
    Batch.question_id == bindparam("question"),
    Batch.released_rubric.is_(None) | (Batch.id == bindparam("batch")),
    ~exists().where(Job.batch_id == Batch.id, Job.kind == "plan", Job.state == "queued"),
)
_TASKS = (
    select(Task)
    .join(Batch)
    .where(Batch.question_id == bindparam("question"), Batch.era == bindparam("era"))
    .where(Task.state != "superseded", Task.check_id.is_(None))
    .with_for_update(of=Task)
)
_TASKS_ON_UNITS = _TASKS.where(Task.unit_id.in_(bindparam("units", expanding=True)))


@dataclass(frozen=True)
class NewGrade:
    unit_id: int | None
    answer_id: int | None
    decisions: Decisions
    shared: bool = True
    comment: str = ""
    aided: bool = False
    created_at: datetime = field(default_factory=now)


def decide(
    rubric: StoredRubric, scores: Mapping[str, float], needed: Sequence[RubricItem]
) -> Decisions:
    decisions = rubric.decide(scores)
    settled = rubric.scores(decisions)
    for item in needed:
        if item.key not in settled:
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
    if grades:
        append(session, grader.id, batch, selection, grades)
        supersede(session, batch, selection, grades)


def append(
    session: Session,
    grader_id: int,
    batch: Batch,
    selection: GradeSelection,
    grades: Sequence[NewGrade],
) -> int:
    """Write grades, ask for new plans, and return the last id. `supersede` has to follow."""
    context = {
        "question_id": batch.question_id,
        "batch_id": batch.id,
        "era": batch.era,
        "selection": selection,
        "grader_id": grader_id,
        "rubric_version": batch.rubric_version,
    }
    ids = session.scalars(_INSERT, [context | vars(grade) for grade in grades]).all()
    affected = {"question": batch.question_id, "batch": batch.id}
    for batch_id in session.scalars(_UNPLANNED, affected).all():
        jobs.request_plan(session, batch.question_id, batch_id)
    return max(ids)


def supersede(
    session: Session,
    batch: Batch,
    selection: GradeSelection,
    grades: Sequence[NewGrade],
    among: Sequence[Task] | None = None,
) -> None:
    """Close the tasks that these grades answer, so that no late save overwrites them."""
    decided = {grade.unit_id: grade for grade in grades if grade.shared}
    if not decided:
        return
    if among is None:
        query = _TASKS_ON_UNITS if len(decided) <= _MOST_NAMED else _TASKS
        values = {"question": batch.question_id, "era": batch.era, "units": list(decided)}
        among = session.scalars(query, values).all()
    rubric = rubric_of(session, batch.question)
    for task in among:
        grade = decided.get(task.unit_id)
        if grade is None or not _reaches(batch, selection, grade, task):
            continue
        settled = rubric.scores(grade.decisions)
        if all(item.key in settled for item in task.asked(rubric)):
            task.state, task.claimed_until = "superseded", None


def _reaches(batch: Batch, selection: GradeSelection, grade: NewGrade, task: Task) -> bool:
    if task.check_id:
        return False
    if selection == "appeal" or task.first_grade_id:
        return task.batch_id == batch.id
    if task.selection == "audit" and task.state == "open":
        return selection in PLANNED and not grade.aided
    return True
