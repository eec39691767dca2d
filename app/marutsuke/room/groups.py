"""Claiming a grid of answers that are likely to share a grade."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import func
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.engine.arrays import Ints
from marutsuke.engine.grids import next_grid
from marutsuke.engine.rubric import UNJUDGED
from marutsuke.exams.models import Batch, Unit
from marutsuke.questions.models import rubric_of
from marutsuke.review import claims, serving
from marutsuke.review.models import Task
from marutsuke.room.examples import decisions_on, latest_graded

LONGEST_MEMBER = 400
"""Characters. Nobody takes in longer answers side by side."""
_CANDIDATES = 600
_EXAMPLES = 600


class Claimed(NamedTuple):
    task_ids: list[int]
    together: int
    """How many of the first tasks form the grid."""


class _Candidate(NamedTuple):
    task_id: int
    text: str
    spared: list[str]


def claim_group(session: Session, user: User, batch: Batch, have: Collection[int]) -> Claimed:
    """A grid and the blind tasks that are due with it, or else the queue's next task alone."""
    # The grid is chosen before the first write, so that nobody's save waits for the arithmetic.
    candidates = _candidates(session, user, batch, have)
    grid = _choose(session, batch, candidates) if candidates else []
    if held := claims.claim_among(session, user, batch, grid):
        return Claimed(held + serving.alongside(session, user, batch, len(held)), len(held))
    return Claimed(serving.next_tasks(session, user, batch, 1, have), together=0)


def _candidates(
    session: Session, user: User, batch: Batch, have: Collection[int]
) -> list[_Candidate]:
    """The first tasks in the queue that ask for the same items."""
    query = (
        claims.groupable(user, batch)
        .with_only_columns(Task.id, Unit.text, Task.spared)
        .join(Unit)
        .where(Task.id.not_in(have), Task.skipped_by.is_distinct_from(user.id))
        .where(func.length(Unit.text) <= LONGEST_MEMBER)
    )
    if not batch.outlook.by_hand:
        query = query.where(Task.selection != "random")  # The model needs its random sample.
    rows = session.execute(query.order_by(Task.position).limit(_CANDIDATES)).all()
    return [_Candidate._make(row) for row in rows if row.spared == rows[0].spared]


def _choose(session: Session, batch: Batch, candidates: Sequence[_Candidate]) -> list[int]:
    graded, levels = _examples(session, batch, candidates[0].spared)
    rows = next_grid([each.text for each in candidates], graded, levels, batch.question.language)
    return [candidates[row].task_id for row in rows]


def _examples(session: Session, batch: Batch, spared: Sequence[str]) -> tuple[list[str], Ints]:
    """The latest graded texts, and the reference answers as examples of full marks."""
    rubric = rubric_of(session, batch.question)
    texts = latest_graded(session, batch, _EXAMPLES)
    decisions = decisions_on(session, batch, texts.keys())
    full = [0 if item.deduction else len(item.levels) - 1 for item in rubric.items]
    examples = [(text, full) for text in batch.question.reference_answers]
    examples += [(texts[unit], rubric.indices(each)) for unit, each in decisions.items()]
    asked = [column for column, item in enumerate(rubric.items) if item.key not in spared]
    levels = np.array([each for _, each in examples], int).reshape(-1, len(full))
    levels = levels[:, asked] if asked else levels
    whole = np.flatnonzero((levels != UNJUDGED).all(axis=1))
    return [examples[row][0] for row in whole], levels[whole]
