"""All that is stored about a batch, read once. Results, states and plans are derived from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.calibration.freezes import Accepted, load_accepted
from marutsuke.exams.models import Answer, Batch
from marutsuke.questions.models import rubric_of
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.review.gradebook import Gradebook, load_gradebook


class AnswerRow(NamedTuple):
    id: int
    external_id: str
    unit_id: int | None
    absent: bool


@dataclass(frozen=True)
class Ledger:
    batch: Batch
    rubric: StoredRubric
    answers: list[AnswerRow]
    gradebook: Gradebook
    accepted: list[Accepted]
    """The frozen predictions that still hold, one entry for each part."""

    @cached_property
    def size(self) -> int:
        """The N that errors are averaged over. Absent students would only flatter it."""
        return sum(not answer.absent for answer in self.answers)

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
    rubric = rubric_of(session, batch.question, batch.released_rubric)
    answers = session.execute(
        select(Answer.id, Answer.external_id, Answer.unit_id, Answer.text.is_(None))
        .filter_by(batch_id=batch.id)
        .order_by(Answer.id)
    )
    rows = list(map(AnswerRow._make, answers))
    gradebook = load_gradebook(session, batch)
    return Ledger(batch, rubric, rows, gradebook, load_accepted(session, batch, rubric, gradebook))
