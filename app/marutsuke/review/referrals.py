"""What waits for a batch's lead: answers that were passed on, and differences to settle."""

from collections import Counter
from collections.abc import Sequence

from pydantic import Field
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.exams.models import Batch, Unit
from marutsuke.fields import Reply
from marutsuke.questions.models import rubric_of
from marutsuke.review.models import SECOND_OPINIONS, Grade, Task


class OpinionOut(Reply):
    grader: str
    scores: dict[str, float]
    total: float
    comment: str


class Referral(Reply):
    id: int = Field(description="A task's: grade it with `POST /tasks/{id}/grade`.")
    version: int
    text: str
    items: list[str]
    count: int
    passed_by: str | None
    note: str
    opinions: list[OpinionOut] = Field(description="Of a difference: the first, then the second.")


class Waiting(Reply):
    passed: int
    differences: int
    second_opinions: int


def referred(batch: Batch) -> Select[Task]:
    return select(Task).filter_by(batch_id=batch.id, state="open", for_lead=True)


def waiting(session: Session, batch: Batch) -> Waiting:
    rows = session.execute(
        select(Task.selection, Task.for_lead, func.count())
        .filter_by(batch_id=batch.id, state="open")
        .where(Task.for_lead | Task.first_grade_id.is_not(None))
        .group_by(Task.selection, Task.for_lead)
    )
    counts: Counter[str] = Counter()
    for selection, for_lead, count in rows:
        counts[selection if selection == "settled" else "passed" if for_lead else "second"] += count
    return Waiting(
        passed=counts["passed"], differences=counts["settled"], second_opinions=counts["second"]
    )


def describe(session: Session, batch: Batch, tasks: Sequence[Task]) -> list[Referral]:
    """A passed answer comes with no score of any kind: it may have to be graded blind."""
    rubric = rubric_of(session, batch.question)
    units = select(Unit.id, Unit.text).where(Unit.id.in_([task.unit_id for task in tasks]))
    texts = dict(session.execute(units).all())
    disputed = [task.first_grade_id for task in tasks if task.selection == "settled"]
    looks = select(Task.first_grade_id, Task.grade_id).where(Task.first_grade_id.in_(disputed))
    looks = looks.where(Task.selection.in_(SECOND_OPINIONS), Task.grade_id.is_not(None))
    second_of = dict(session.execute(looks).all())
    found = session.scalars(select(Grade).where(Grade.id.in_([*second_of, *second_of.values()])))
    grades: dict[int | None, Grade] = {grade.id: grade for grade in found}
    people = {grade.grader_id for grade in grades.values()} | {task.passed_by for task in tasks}
    users = session.scalars(select(User).where(User.id.in_(people)))
    names: dict[int | None, str] = {user.id: user.label for user in users}

    def opinions_on(task: Task) -> list[OpinionOut]:
        first = task.first_grade_id
        opinions = []
        for grade in (grades[first], grades[second_of[first]]) if first in second_of else ():
            marks = rubric.mark(grade.decisions, texts[task.unit_id])
            opinions.append(
                OpinionOut(
                    grader=names[grade.grader_id],
                    scores=rubric.scores(grade.decisions),
                    total=marks.total,
                    comment=grade.comment,
                )
            )
        return opinions

    return [
        Referral(
            id=task.id,
            version=task.version,
            text=texts[task.unit_id],
            items=[item.key for item in task.asked(rubric)],
            count=task.size,
            passed_by=names.get(task.passed_by),
            note=task.note,
            opinions=opinions_on(task) if task.selection == "settled" else [],
        )
        for task in tasks
    ]
