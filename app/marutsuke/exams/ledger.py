"""What is stored about a batch, or about some of its answers. Results and plans derive from it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from marutsuke.calibration.freezes import Accepted, load_accepted, load_audits, valid_freezes
from marutsuke.calibration.frozen_rows import FrozenRows, frozen_rows
from marutsuke.engine.rubric import UNJUDGED, Part
from marutsuke.exams.models import Answer, Batch
from marutsuke.exams.rule_checks import Broken, broken_among, broken_in
from marutsuke.questions.models import rubric_of
from marutsuke.questions.rubrics import WAIVER, Decisions, StoredRubric, in_force
from marutsuke.review.gradebook import Gradebook, counts_for, load_gradebook
from marutsuke.review.models import Grade


class AnswerRow(NamedTuple):
    id: int
    external_id: str
    unit_id: int | None
    absent: bool
    withdrawn: bool


@dataclass(frozen=True)
class Extract:
    """Enough to score some answers. It has all the answers of each frozen unit that it names."""

    batch: Batch
    rubric: StoredRubric
    answers: list[AnswerRow]
    gradebook: Gradebook
    broken: Broken
    frozen: list[tuple[Part, FrozenRows]]
    scores_stand: bool
    """Whether the model's scores count yet. Until then nobody sees them: the audit is blind."""
    last_graded_at: datetime | None

    def decisions(self, answer: AnswerRow) -> Decisions:
        """People's. An answer's own come before its unit's.

        One that the rubric has no level for gives way, but not to the mark that it overruled.
        """
        own, unit = self.gradebook.answers.get(answer.id), self.gradebook.units.get(answer.unit_id)
        decisions = (unit.decisions if unit else {}) | (own.decisions if own else {})
        if own and unit:
            for key in self.rubric.lapsed(own.decisions):
                if unit.decided_by.get(key, 0) > own.decided_by[key]:
                    decisions[key] = unit.decisions[key]
        return decisions

    @cached_property
    def unit_sizes(self) -> Counter[int | None]:
        """How many answers take their score from each unit, not from their own grade or a rule."""
        settled = {
            answer_id
            for answer_id, own in self.gradebook.answers.items()
            if UNJUDGED not in self.rubric.indices(own.decisions)
        }
        if any(rule.penalty == "zero" for rule in self.rubric.rules):
            settled.update(answer.id for answer in self.answers if self._is_zeroed(answer))
        return Counter(a.unit_id for a in self.answers if not (a.withdrawn or a.id in settled))

    @cached_property
    def outgrown(self) -> set[int]:
        """Frozen units that late answers have joined. No audit covers those, so a person must."""
        sizes = self.unit_sizes
        return {
            unit_id
            for _, rows in self.frozen
            for unit_id, size in zip(rows.units.tolist(), rows.sizes.tolist(), strict=True)
            if sizes.get(unit_id, 0) > size
        }

    def _is_zeroed(self, answer: AnswerRow) -> bool:
        broken = self.broken.get(answer.unit_id)
        rules = in_force(broken, self.decisions(answer).get(WAIVER)) if broken else ()
        return any(rule.penalty == "zero" for rule in rules)


@dataclass(frozen=True)
class Ledger(Extract):
    """The whole batch."""

    accepted: list[Accepted]
    """The frozen predictions that still hold, one entry for each part."""
    size: int
    """The N that errors are averaged over. Absent and withdrawn answers would only flatter it."""

    def gaps_apart(self) -> dict[int, set[int]]:
        """By unit: the columns to ask for the sake of an unfinished answer that differs from it.

        What the planner does about the unit, and what an audit proves of it, would pass that by.
        """
        gaps: defaultdict[int, set[int]] = defaultdict(set)
        for answer in self.answers:
            if answer.id not in self.gradebook.answers or answer.withdrawn or not answer.unit_id:
                continue
            levels = self.rubric.indices(self.decisions(answer))
            if UNJUDGED not in levels or self._is_zeroed(answer):
                continue
            unit = self.gradebook.units.get(answer.unit_id)
            if levels != (shared := self.rubric.indices(unit.decisions if unit else {})):
                both = enumerate(zip(levels, shared, strict=True))
                gaps[answer.unit_id].update(column for column, pair in both if UNJUDGED in pair)
        return gaps


def load_ledger(session: Session, batch: Batch) -> Ledger:
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    answers = _answers(session, Answer.batch_id == batch.id)
    return ledger_from(session, batch, rubric, answers, load_gradebook(session, batch))


def ledger_from(
    session: Session,
    batch: Batch,
    rubric: StoredRubric,
    answers: list[AnswerRow],
    gradebook: Gradebook,
) -> Ledger:
    """As it would be under this rubric."""
    size = sum(not (row.absent or row.withdrawn) for row in answers)
    accepted = load_accepted(session, batch, rubric, gradebook, size)
    return Ledger(
        batch=batch,
        rubric=rubric,
        answers=answers,
        gradebook=gradebook,
        broken=broken_in(session, batch.question, rubric),
        frozen=[(each.part, each.rows) for each in accepted],
        scores_stand=_stand(batch, rubric, accepted),
        last_graded_at=gradebook.grades[-1].created_at if gradebook.grades else None,
        accepted=accepted,
        size=size,
    )


def load_extract(
    session: Session, batch: Batch, answers: Sequence[AnswerRow], stand: bool
) -> Extract:
    """For up to some thousand answers. `stand` is from `scores_stand`."""
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    units = {answer.unit_id for answer in answers if answer.unit_id}
    blanks = [answer.id for answer in answers if not answer.unit_id]
    frozen = [
        (part, frozen_rows(session, freeze, rubric).among(units))
        for part, freeze in (valid_freezes(session, batch, rubric) if stand else ())
    ]
    frozen_units = {unit_id for _, rows in frozen for unit_id in rows.units.tolist()}
    members = answers_in(session, batch, unit_ids=frozen_units) if frozen_units else []
    about = select(Grade.id).where(Grade.unit_id.in_(units) | Grade.answer_id.in_(blanks))
    last = select(Grade.created_at).where(counts_for(batch)).order_by(Grade.id.desc()).limit(1)
    return Extract(
        batch=batch,
        rubric=rubric,
        answers=sorted({*answers, *members}),
        gradebook=load_gradebook(session, batch, Grade.id.in_(about)),
        broken=broken_among(session, rubric, units),
        frozen=frozen,
        scores_stand=stand,
        last_graded_at=session.scalar(last),
    )


def answers_in(
    session: Session,
    batch: Batch,
    *,
    answer_ids: Collection[int] = (),
    unit_ids: Collection[int] = (),
) -> list[AnswerRow]:
    # Written so that the database looks the ids up, instead of going through the batch.
    ours = Answer.batch_id + 0 == batch.id
    return _answers(session, Answer.id.in_(answer_ids) | Answer.unit_id.in_(unit_ids), ours)


def scores_stand(session: Session, batch: Batch) -> bool:
    """The ledger's, without reading the ledger."""
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    frozen = _all_frozen(batch, rubric, len(valid_freezes(session, batch, rubric)))
    if not frozen or _needs_no_proof(batch):
        return frozen
    return _stand(batch, rubric, audits_of(session, batch))


def audits_of(session: Session, batch: Batch) -> list[Accepted]:
    """The ledger's `accepted`, without reading the ledger."""
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    return load_audits(session, batch, rubric, size_of(session, batch))


def size_of(session: Session, batch: Batch) -> int:
    """The ledger's, without reading the ledger."""
    present = (Answer.batch_id == batch.id, Answer.text.is_not(None), ~Answer.withdrawn)
    return session.scalars(select(func.count()).where(*present)).one()


def _stand(batch: Batch, rubric: StoredRubric, accepted: Sequence[Accepted]) -> bool:
    proofs = (each.frozen.audit.proves(batch.policy.target_of(each.part)) for each in accepted)
    return _all_frozen(batch, rubric, len(accepted)) and (_needs_no_proof(batch) or all(proofs))


def _all_frozen(batch: Batch, rubric: StoredRubric, parts: int) -> bool:
    return batch.policy.target is not None and parts == len(rubric.engine.parts(batch.policy.scope))


def _needs_no_proof(batch: Batch) -> bool:
    return batch.released or not batch.policy.audit


def _answers(session: Session, *which: ColumnElement[bool]) -> list[AnswerRow]:
    absent = Answer.text.is_(None)
    query = select(Answer.id, Answer.external_id, Answer.unit_id, absent, Answer.withdrawn)
    session.flush()
    # The connection's rows skip the ORM's work on each, which would double the time.
    rows = session.connection().execute(query.where(*which).order_by(Answer.id))
    return list(map(AnswerRow._make, rows.all()))
