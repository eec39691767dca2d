"""All that is stored about a batch, read once. Results, states and plans are derived from it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.calibration.freezes import Accepted, load_accepted
from marutsuke.engine.rubric import UNJUDGED
from marutsuke.exams.models import Answer, Batch, Unit
from marutsuke.questions.models import rubric_of
from marutsuke.questions.rubrics import WAIVER, StoredRubric
from marutsuke.questions.text_rules import TextRule
from marutsuke.review.gradebook import Gradebook, load_gradebook


class AnswerRow(NamedTuple):
    id: int
    external_id: str
    unit_id: int | None
    absent: bool
    withdrawn: bool


@dataclass(frozen=True)
class Ledger:
    batch: Batch
    rubric: StoredRubric
    answers: list[AnswerRow]
    gradebook: Gradebook
    accepted: list[Accepted]
    """The frozen predictions that still hold, one entry for each part."""
    size: int
    """The N that errors are averaged over. Absent and withdrawn answers would only flatter it."""
    broken: dict[int | None, tuple[TextRule, ...]]
    """The text rules that each unit breaks, if any."""

    @cached_property
    def unit_sizes(self) -> Counter[int | None]:
        """How many answers take their score from each unit, having no grade of their own."""
        settled = {
            answer_id
            for answer_id, own in self.gradebook.answers.items()
            if UNJUDGED not in self.rubric.indices(own.decisions)
        }
        settled |= {a.id for a in self.answers if a.unit_id in self.broken and self._zeroed(a)}
        return Counter(a.unit_id for a in self.answers if not (a.withdrawn or a.id in settled))

    def decisions(self, answer: AnswerRow) -> dict[str, str]:
        own, unit = self.gradebook.answers.get(answer.id), self.gradebook.units.get(answer.unit_id)
        return (unit.decisions if unit else {}) | (own.decisions if own else {})

    def _zeroed(self, answer: AnswerRow) -> bool:
        waiver = self.decisions(answer).get(WAIVER)
        return self.rubric.tally(
            self.rubric.indices({}), self.broken[answer.unit_id], waiver
        ).zeroed

    @cached_property
    def outgrown(self) -> set[int]:
        """Frozen units that late answers have joined. No audit covers those, so a person must."""
        return {
            unit_id
            for frozen in (each.frozen for each in self.accepted)
            for unit_id, size in zip(frozen.units.tolist(), frozen.sizes.tolist(), strict=True)
            if self.unit_sizes[unit_id] > size
        }

    @cached_property
    def scores_stand(self) -> bool:
        """Whether the model's scores count yet. Until then nobody sees them: the audit is blind."""
        policy = self.batch.policy
        if policy.target is None or len(self.accepted) < len(
            self.rubric.engine.parts(policy.scope)
        ):
            return False
        if self.batch.released or not policy.audit:
            return True
        return all(each.frozen.audit.proves(policy.target_of(each.part)) for each in self.accepted)


def load_ledger(session: Session, batch: Batch) -> Ledger:
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    absent = Answer.text.is_(None)
    answers = session.execute(
        select(Answer.id, Answer.external_id, Answer.unit_id, absent, Answer.withdrawn)
        .filter_by(batch_id=batch.id)
        .order_by(Answer.id)
    )
    rows = list(map(AnswerRow._make, answers))
    gradebook = load_gradebook(session, batch)
    size = sum(not (row.absent or row.withdrawn) for row in rows)
    accepted = load_accepted(session, batch, rubric, gradebook, size)
    texts = select(Unit.id, Unit.text).filter_by(question_id=batch.question_id)
    broken: dict[int | None, tuple[TextRule, ...]] = {
        unit_id: rules
        for unit_id, text in (session.execute(texts) if rubric.rules else ())
        if (rules := rubric.broken_by(text))
    }
    return Ledger(batch, rubric, rows, gradebook, accepted, size, broken)
