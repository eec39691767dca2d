"""Reading the history of grades: which decisions stand now."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session

from marutsuke.exams.models import Answer, Batch
from marutsuke.questions.rubrics import Decisions
from marutsuke.review.models import OPINIONS, Grade, GradeSelection

# An answer's own grade was given to one text, and says nothing about the one that replaced it.
_TEXT_REPLACED = (
    exists()
    .where(Answer.id == Grade.answer_id, Answer.unit_id.is_distinct_from(Grade.unit_id))
    .correlate(Grade)
)


class GradeRow(NamedTuple):
    id: int
    batch_id: int | None
    unit_id: int | None
    answer_id: int | None
    shared: bool
    decisions: Decisions
    comment: str
    selection: GradeSelection
    grader_id: int
    created_at: datetime
    aided: bool = False


@dataclass
class Standing:
    """What the grades on one unit or one answer add up to: the latest word on each item."""

    latest: GradeRow
    decisions: Decisions = field(default_factory=dict)
    decided_by: dict[str, int] = field(default_factory=dict)
    """By item key: the id of the grade that had that word."""
    seen: set[int | None] = field(default_factory=set)
    """The answers that people had in front of them."""


class Gradebook:
    """The grades that count for one batch, its question's earlier ones included."""

    def __init__(self, grades: Sequence[GradeRow], batch_id: int) -> None:
        self.grades = grades
        self.units: dict[int | None, Standing] = {}
        self.random_units = _random_units(grades)
        own: defaultdict[int | None, dict[int | None, Standing]] = defaultdict(dict)
        # The batch's own grades come last: what happens in another batch never overrules them.
        for grade in sorted(grades, key=lambda grade: grade.batch_id == batch_id):
            ours = grade.batch_id == batch_id
            if grade.shared:
                if ours and grade.selection == "settled":
                    _drop_copies(own[grade.unit_id], self.units.get(grade.unit_id))
                _add(self.units, grade.unit_id, grade)
                if ours and grade.selection in ("correction", "appeal"):
                    own.pop(grade.unit_id, None)  # The teacher said: the same for all of them.
            elif ours:
                _add(own[grade.unit_id], grade.answer_id, grade)
        self.answers = {answer: each for unit in own.values() for answer, each in unit.items()}

    @property
    def last_id(self) -> int:
        return self.grades[-1].id if self.grades else 0

    def latest(self, answer_id: int, unit_id: int | None) -> GradeRow | None:
        """The grade that had the last word on an answer. Its own come before its unit's."""
        standing = self.answers.get(answer_id) or self.units.get(unit_id)
        return standing.latest if standing else None


def load_gradebook(session: Session, batch: Batch, *only: ColumnElement[bool]) -> Gradebook:
    columns = [getattr(Grade, name) for name in GradeRow._fields]
    rows = session.execute(select(*columns).where(counts_for(batch), *only).order_by(Grade.id))
    return Gradebook(list(map(GradeRow._make, rows)), batch.id)


def counts_for(batch: Batch) -> ColumnElement[bool]:
    lent = Grade.selection != "appeal"
    if batch.released_through is not None:
        lent &= Grade.id <= batch.released_through
    in_era = (Grade.question_id == batch.question_id) & (Grade.era == batch.era)
    stands = Grade.shared | (Grade.selection.not_in(OPINIONS) & ~_TEXT_REPLACED)
    return in_era & (lent | (Grade.batch_id == batch.id)) & stands


def has_grades(session: Session, batch: Batch) -> bool:
    return bool(session.scalar(select(exists().where(counts_for(batch)))))


def last_grade_id(session: Session, question_id: int) -> int:
    """Grades are written under the question's lock, so none with a lower id can turn up later."""
    return session.scalar(select(func.max(Grade.id)).filter_by(question_id=question_id)) or 0


def _add(standings: dict[int | None, Standing], key: int | None, grade: GradeRow) -> None:
    standing = standings.setdefault(key, Standing(grade))
    standing.latest = grade
    standing.decisions |= grade.decisions
    standing.decided_by |= dict.fromkeys(grade.decisions, grade.id)
    standing.seen.add(grade.answer_id)


def _random_units(grades: Sequence[GradeRow]) -> set[int | None]:
    """Once grids have picked over a batch, what is left of it is no random sample."""
    units, picked_over = set(), set()
    for grade in grades:
        if grade.selection == "group":
            picked_over.add(grade.batch_id)
        elif grade.selection == "dev" or (
            grade.selection == "random" and grade.batch_id not in picked_over
        ):
            units.add(grade.unit_id)
    return units


def _drop_copies(own: dict[int | None, Standing], unit: Standing | None) -> None:
    """An import repeats a unit's grade for each of its answers. A settlement reaches those too."""
    for answer_id, each in list(own.items()):
        if (
            unit
            and each.latest.selection in ("imported", "dev")
            and each.decisions == unit.decisions
        ):
            del own[answer_id]
