"""A question's grades as the search for slips takes them, and its ranking as a row."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from marutsuke.calibration.snapshots import pool_of
from marutsuke.calibration.store import ModelStore
from marutsuke.calibration.versions import newest_model
from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.scoring import Predictions
from marutsuke.engine.slips.ranking import Grades, rank
from marutsuke.exams.models import Batch
from marutsuke.questions.models import rubric_of
from marutsuke.questions.rubrics import Decisions, StoredRubric
from marutsuke.review import checks
from marutsuke.review.comparing import differ, levels_of
from marutsuke.review.gradebook import GradeRow, last_grade_id, load_gradebook
from marutsuke.review.models import FIRST_MARKS, SECOND_OPINIONS, Grade, SlipRanking, Suspect, Task
from marutsuke.review.second_looks import MOST_RANKED, unchecked
from marutsuke.traces.behaviour import behaviour_of


class _Mark(NamedTuple):
    grade_id: int
    unit_id: int
    grader_id: int
    decisions: Decisions
    right: Decisions | None
    """What a lead, a second marker who agreed, or a check answer has shown to be right."""


@dataclass(frozen=True)
class Search:
    batch_id: int
    last_grade_id: int
    grades: Grades
    grade_ids: list[int]
    unit_ids: Ints
    standing: Ints
    """(units, items): the levels that count now, for a model to learn from."""
    candidates: set[int]
    """The grades that may be ranked. The others only teach."""

    def with_model(self, unit_ids: Ints, predictions: Predictions) -> "Search":
        """Take the probabilities that owe nothing to the unit's own grade."""
        rows = np.searchsorted(unit_ids, self.unit_ids).clip(max=len(unit_ids) - 1)
        unseen = predictions.held_out | ~predictions.graded.any(axis=1)
        fair = (unit_ids[rows] == self.unit_ids) & unseen[rows]
        known: list[Floats] = [
            np.where(fair[:, None], levels[rows], np.nan) for levels in predictions.probabilities
        ]
        return replace(self, grades=replace(self.grades, probabilities=known))

    def ranking(self) -> SlipRanking:
        slips = rank(self.grades)
        rows = [row for row in slips.order.tolist() if self.grade_ids[row] in self.candidates]
        suspects = []
        for row in rows[:MOST_RANKED]:
            reason = slips.reason(row)
            twin = None if reason.twin is None else self.unit_ids[self.grades.units[reason.twin]]
            suspects.append(
                Suspect(
                    grade_id=self.grade_ids[row],
                    chance=round(float(slips.chance[row]), 4),
                    reason=reason.kind,
                    item=self.grades.rubric.items[reason.item].key,
                    twin_unit_id=None if twin is None else int(twin),
                )
            )
        return SlipRanking(
            batch_id=self.batch_id, last_grade_id=self.last_grade_id, suspects=suspects
        )


def prepare(session: Session, store: ModelStore, batch: Batch) -> Search:
    through = last_grade_id(session, batch.question_id)
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    gradebook = load_gradebook(session, batch)
    marks = [*_first_marks(session, batch, rubric, gradebook.grades), *_check_marks(session, batch)]
    unit_ids, units = np.unique(np.array([m.unit_id for m in marks], int), return_inverse=True)
    decided = (gradebook.units.get(unit_id) for unit_id in unit_ids.tolist())
    behaviour = behaviour_of(session, batch.question_id)
    graded = select(Task.grade_id, Task.id).join(Batch).filter_by(question_id=batch.question_id)
    task_of = dict(session.execute(graded.where(Task.grade_id.is_not(None))).all())
    search = Search(
        batch_id=batch.id,
        last_grade_id=through,
        grades=Grades(
            rubric=rubric.engine,
            pool=pool_of(session, batch, unit_ids),
            units=units,
            levels=levels_of(rubric, [mark.decisions for mark in marks]),
            graders=np.array([mark.grader_id for mark in marks], int),
            behaviour=[behaviour.get((task_of.get(m.grade_id, 0), m.grader_id)) for m in marks],
            wrong=np.array([_wrong(rubric, mark) for mark in marks], float),
        ),
        grade_ids=[mark.grade_id for mark in marks],
        unit_ids=unit_ids,
        standing=levels_of(rubric, [each.decisions if each else {} for each in decided]),
        candidates=set(session.scalars(unchecked(batch).with_only_columns(Grade.id))),
    )
    # A model that was given up on has not kept up with the grades.
    model = None if batch.released or batch.outlook.by_hand else newest_model(session, batch)
    stored = marks and model and store.find(model.question_id, model.predictions_file)
    return search.with_model(*stored) if stored else search


def keep(session: Session, ranking: SlipRanking) -> None:
    session.execute(delete(SlipRanking).filter_by(batch_id=ranking.batch_id))
    session.add(ranking)


def _first_marks(
    session: Session, batch: Batch, rubric: StoredRubric, grades: Sequence[GradeRow]
) -> list[_Mark]:
    """Going back on one's own mark replaces it. A lead's later grade is the verdict on it."""
    firsts: dict[tuple[int | None, int | None, int], GradeRow] = {}
    verdicts: defaultdict[int | None, list[GradeRow]] = defaultdict(list)
    for grade in grades:
        if grade.selection not in FIRST_MARKS:
            verdicts[grade.unit_id].append(grade)
        elif grade.shared:
            firsts[grade.batch_id, grade.unit_id, grade.grader_id] = grade
    opinions = select(Task.first_grade_id, Grade.decisions).join(Grade, Grade.id == Task.grade_id)
    opinions = opinions.where(Grade.question_id == batch.question_id)
    seconds = dict(session.execute(opinions.where(Task.selection.in_(SECOND_OPINIONS))).all())
    marks = []
    for first in firsts.values():
        agreed = rubric.indices(seconds.get(first.id, {})) == rubric.indices(first.decisions)
        right = first.decisions if agreed else None
        for later in verdicts.get(first.unit_id, ()):
            if later.id > first.id and (later.shared or later.answer_id == first.answer_id):
                right = later.decisions
        marks.append(_Mark(first.id, first.unit_id or 0, first.grader_id, first.decisions, right))
    return marks


def _check_marks(session: Session, batch: Batch) -> list[_Mark]:
    known = {each.id: each.decisions for each in checks.usable(session, batch.question)}
    rows = session.execute(
        select(Grade, Task.check_id)
        .join(Task, Task.grade_id == Grade.id)
        .where(Task.check_id.in_(known), Grade.era == batch.era)
    )
    return [
        _Mark(grade.id, grade.unit_id or 0, grade.grader_id, grade.decisions, known[check_id or 0])
        for grade, check_id in rows
    ]


def _wrong(rubric: StoredRubric, mark: _Mark) -> float:
    return np.nan if mark.right is None else float(differ(rubric, mark.decisions, mark.right))
