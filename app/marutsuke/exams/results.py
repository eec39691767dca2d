"""Each answer's final score, derived from grades, rules and accepted predictions in that order."""

from collections import defaultdict
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from marutsuke.exams.ledger import AnswerRow, Ledger
from marutsuke.exams.schemas import Source, Status
from marutsuke.questions.rubrics import WAIVER, Marks
from marutsuke.questions.text_rules import TextRule
from marutsuke.review.gradebook import GradeRow
from marutsuke.review.models import BLIND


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


_OPEN = Score(None, None, None, "in_review")
_ABSENT = Score(None, "rule", None, "absent")
_WITHDRAWN = Score(None, "rule", None, "withdrawn")


class Scoresheet:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._items = [item.key for item in ledger.rubric.items]
        self._predicted = _standing_predictions(ledger)
        # Any grade can complete the audit, or reopen it, and so change every model score.
        times = [grade.created_at for grade in ledger.gradebook.grades[-1:]]
        self._last_change = max([ledger.batch.revised_at, *times])

    @cached_property
    def _conflicts(self) -> set[int]:
        return _conflicts(self._ledger)  # The status, which pages poll, has no use for them.

    def score(self, answer: AnswerRow) -> Score:
        if answer.withdrawn:
            return _WITHDRAWN
        gradebook = self._ledger.gradebook
        own, unit = gradebook.answers.get(answer.id), gradebook.units.get(answer.unit_id)
        rubric, decisions = self._ledger.rubric, self._ledger.decisions(answer)
        broken = self._ledger.broken.get(answer.unit_id, ()) if answer.unit_id else None
        marks = rubric.tally(rubric.indices(decisions), broken, decisions.get(WAIVER))
        if marks.zeroed:
            return Score(marks, "rule", 1.0, "final")
        if marks.complete:
            seen = own or (unit and answer.id in unit.seen)
            return Score(marks, "human" if seen else "duplicate", 1.0, "final")
        if answer.absent:
            return _ABSENT
        if answer.unit_id is None:
            scores = dict.fromkeys(self._items, 0.0) | marks.scores
            return Score(marks._replace(scores=scores, complete=True), "rule", 1.0, "final")
        predicted, confidence = self._predicted.get(answer.unit_id, ({}, 0.0))
        marks = rubric.tally(rubric.indices(predicted | decisions), broken, decisions.get(WAIVER))
        if not marks.complete:
            return _OPEN
        status: Status = "final" if self._ledger.batch.released else "provisional"
        return Score(marks, "model", confidence, status)

    def result(self, answer: AnswerRow) -> Result:
        score = self.score(answer)
        latest = self._ledger.gradebook.latest(answer.id, answer.unit_id)
        updated_at = self._ledger.batch.revised_at
        if score.source in ("model", None):
            updated_at = self._last_change
        elif latest:
            updated_at = max(updated_at, latest.created_at)
        return Result(
            answer.id,
            answer.external_id,
            score.total,
            score.scores,
            *score[1:],
            conflict=answer.unit_id in self._conflicts,
            comment=_comment(latest, answer),
            revision=latest.id if latest else 0,
            updated_at=updated_at,
            subtotals=score.marks.subtotals if score.marks else {},
            broken_rules=score.marks.broken_rules if score.marks else (),
        )


def results_of(ledger: Ledger) -> list[Result]:
    return list(map(Scoresheet(ledger).result, ledger.answers))


def _comment(grade: GradeRow | None, answer: AnswerRow) -> str:
    """A marker comments on a text. A teacher who corrects it knows the student, and may say so."""
    if grade and (grade.selection in BLIND or grade.answer_id == answer.id):
        return grade.comment
    return ""


def _standing_predictions(ledger: Ledger) -> dict[int, tuple[dict[str, str], float]]:
    """By unit: the model's points, and its confidence in the least sure part of them."""
    predicted: dict[int, tuple[dict[str, str], float]] = {}
    for accepted in ledger.accepted if ledger.scores_stand else ():
        columns = [(column, ledger.rubric.items[column]) for column in accepted.part.columns]
        for unit_id, levels, confidence in accepted.predictions():
            scores, least = predicted.get(unit_id, ({}, 1.0))
            scores |= {item.key: item.levels[levels[column]].id for column, item in columns}
            predicted[unit_id] = scores, min(least, confidence)
    return {unit_id: each for unit_id, each in predicted.items() if unit_id not in ledger.outgrown}


def _conflicts(ledger: Ledger) -> set[int]:
    """Units in which an imported grade disagrees with another."""
    gradebook = ledger.gradebook
    opinions: defaultdict[tuple[int, str], set[str]] = defaultdict(set)
    for own in gradebook.answers.values():
        unit_id = own.latest.unit_id
        if unit_id is not None and own.latest.selection in ("imported", "dev"):
            unit = gradebook.units.get(unit_id)
            for key, level in (*own.decisions.items(), *(unit.decisions.items() if unit else ())):
                opinions[unit_id, key].add(level)
    return {unit_id for (unit_id, _), levels in opinions.items() if len(levels) > 1}
