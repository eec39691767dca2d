"""Each answer's final score, derived from rules, grades and accepted predictions in that order."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from sqlalchemy.orm import Session

from marutsuke.exams.ledger import (
    AnswerRow,
    Extract,
    answers_in,
    load_extract,
    load_ledger,
    scores_stand,
)
from marutsuke.exams.models import Batch
from marutsuke.exams.schemas import Source, Status
from marutsuke.questions.rubrics import WAIVER, Decisions, Marks
from marutsuke.questions.text_rules import TextRule
from marutsuke.review.gradebook import GradeRow
from marutsuke.review.models import ANONYMOUS

_MOST_LOOKED_UP = 10_000  # Beyond this it is quicker to read the whole batch.


class Score(NamedTuple):
    marks: Marks | None
    source: Source | None
    confidence: float | None
    status: Status

    @property
    def total(self) -> float | None:
        return self.marks.total if self.marks else None

    @property
    def scores(self) -> dict[str, float] | None:
        return self.marks.scores if self.marks else None


class Result(NamedTuple):
    answer_id: int
    external_id: str
    total: float | None
    scores: dict[str, float] | None
    source: Source | None
    confidence: float | None
    status: Status
    conflict: bool
    comment: str
    revision: int
    updated_at: datetime
    subtotals: dict[str, float]
    broken_rules: tuple[TextRule, ...]
    decisions: Decisions
    """The level of each item as it counts; empty if there is no score, or a rule gave it."""
    unit_id: int | None
    grader_id: int | None
    """Who had the last word, if a person did."""


_OPEN = Score(None, None, None, "in_review")
_ABSENT = Score(None, "rule", None, "absent")
_WITHDRAWN = Score(None, "rule", None, "withdrawn")


class Scoresheet:
    """Works out each unit once, and each combination of levels once."""

    def __init__(self, ledger: Extract) -> None:
        self._ledger = ledger
        self._gradebook = ledger.gradebook
        self._tally = cache(ledger.rubric.tally)
        self._nothing = tuple(ledger.rubric.indices({}))
        self._predicted = _standing_predictions(ledger)
        self._by_unit: dict[int, Score] = {}
        self._revised_at = revised_at = ledger.batch.revised_at
        self._model_status: Status = "final" if ledger.batch.released else "provisional"
        # Any grade can complete the audit, or reopen it, and so change every model score.
        graded_at = None if ledger.batch.released else ledger.last_graded_at
        self._last_change = max(revised_at, graded_at or revised_at)

    @cached_property
    def _unit_graded_at(self) -> dict[int | None, datetime]:
        """The grade with the last word need not be the newest that fills in an item."""
        return {each.unit_id: each.created_at for each in self._gradebook.grades if each.shared}

    @cached_property
    def _conflicts(self) -> set[int]:
        return _conflicts(self._ledger)  # The status, which pages poll, has no use for them.

    def score(self, answer: AnswerRow) -> Score:
        if answer.withdrawn:
            return _WITHDRAWN
        if answer.unit_id is None or answer.id in self._gradebook.answers:
            return self._work_out(answer, graded_as="human")
        if (score := self._by_unit.get(answer.unit_id)) is None:
            score = self._by_unit[answer.unit_id] = self._work_out(answer, graded_as="duplicate")
        if score.source == "duplicate" and answer.id in self._gradebook.units[answer.unit_id].seen:
            return Score(score.marks, "human", 1.0, "final")
        return score

    def result(self, answer: AnswerRow) -> Result:
        marks, source, confidence, status = self.score(answer)
        latest = self._gradebook.latest(answer.id, answer.unit_id)
        updated_at = self._last_change if source in ("model", None) else self._revised_at
        if latest:
            unit_graded_at = self._unit_graded_at.get(answer.unit_id, updated_at)
            updated_at = max(updated_at, latest.created_at, unit_graded_at)
        return Result(
            answer_id=answer.id,
            external_id=answer.external_id,
            total=marks.total if marks else None,
            scores=marks.scores if marks else None,
            source=source,
            confidence=confidence,
            status=status,
            conflict=answer.unit_id in self._conflicts,
            comment=_comment(latest, answer),
            revision=latest.id if latest else 0,
            updated_at=updated_at,
            subtotals=marks.subtotals if marks else {},
            broken_rules=marks.broken_rules if marks else (),
            decisions=marks.decisions if marks else {},
            unit_id=answer.unit_id,
            grader_id=latest.grader_id if latest and source in ("human", "duplicate") else None,
        )

    def _work_out(self, answer: AnswerRow, graded_as: Source) -> Score:
        rubric, decisions = self._ledger.rubric, self._ledger.decisions(answer)
        graded = tuple(rubric.indices(decisions)) if decisions else self._nothing
        broken = self._ledger.broken.get(answer.unit_id, ()) if answer.unit_id else None
        marks = self._tally(graded, broken, decisions.get(WAIVER))
        if marks.complete:
            return Score(marks, "rule" if marks.zeroed else graded_as, 1.0, "final")
        if answer.absent:
            return _ABSENT
        if answer.unit_id is None:
            scores = {item.key: marks.scores.get(item.key, 0.0) for item in rubric.items}
            return Score(marks._replace(scores=scores, complete=True), "rule", 1.0, "final")
        if answer.unit_id not in self._predicted:
            return _OPEN
        levels, confidence = self._predicted[answer.unit_id]
        if decisions:
            levels = tuple(rubric.indices(rubric.decisions(levels) | marks.decisions))
        marks = self._tally(levels, broken, decisions.get(WAIVER))
        return Score(marks, "model", confidence, self._model_status) if marks.complete else _OPEN


def results_of(ledger: Extract) -> list[Result]:
    return list(map(Scoresheet(ledger).result, ledger.answers))


def results_for(
    session: Session,
    batch: Batch,
    *,
    answer_ids: Collection[int] = (),
    unit_ids: Collection[int] = (),
    stand: bool | None = None,
) -> list[Result]:
    """The batch's answers with these ids or in these units, in order, without reading the others.

    A caller that has just asked `scores_stand` can pass its answer on as `stand`.
    """
    if len(answer_ids) + len(unit_ids) > _MOST_LOOKED_UP:
        ledger, ids, units = load_ledger(session, batch), set(answer_ids), set(unit_ids)
        answers = [each for each in ledger.answers if each.id in ids or each.unit_id in units]
        return list(map(Scoresheet(ledger).result, answers))
    answers = answers_in(session, batch, answer_ids=answer_ids, unit_ids=unit_ids)
    stand = scores_stand(session, batch) if stand is None else stand
    return list(map(Scoresheet(load_extract(session, batch, answers, stand)).result, answers))


def _comment(grade: GradeRow | None, answer: AnswerRow) -> str:
    """A marker comments on a text. A teacher who corrects it knows the student, and may say so."""
    if grade and (grade.selection in ANONYMOUS or grade.answer_id == answer.id):
        return grade.comment
    return ""


def _standing_predictions(ledger: Extract) -> dict[int, tuple[tuple[int, ...], float]]:
    """By unit: the model's levels, and its confidence in the least sure part of them."""
    if not ledger.scores_stand:
        return {}
    units = np.unique(np.concatenate([rows.units for _, rows in ledger.frozen]))
    levels, confidence = ledger.rubric.engine.unjudged(len(units)), np.ones(len(units))
    for part, rows in ledger.frozen:
        at = np.searchsorted(units, rows.units)
        levels[at[:, None], part.columns] = rows.levels[:, part.columns]
        confidence[at] = np.minimum(confidence[at], rows.confidence)
    kept = ~np.isin(units, list(ledger.outgrown))
    predicted = zip(map(tuple, levels[kept].tolist()), confidence[kept].tolist(), strict=True)
    return dict(zip(units[kept].tolist(), predicted, strict=True))


def _conflicts(ledger: Extract) -> set[int]:
    """Units in which an imported grade disagrees with another."""
    gradebook = ledger.gradebook
    opinions: defaultdict[tuple[int, str], set[float]] = defaultdict(set)
    for own in gradebook.answers.values():
        unit_id = own.latest.unit_id
        if unit_id is not None and own.latest.selection in ("imported", "dev"):
            for standing in filter(None, (own, gradebook.units.get(unit_id))):
                for key, points in ledger.rubric.scores(standing.decisions).items():
                    opinions[unit_id, key].add(points)
    return {unit_id for (unit_id, _), points in opinions.items() if len(points) > 1}
