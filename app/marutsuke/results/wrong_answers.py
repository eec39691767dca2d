"""The common kinds of wrong answer: which items they miss, and what they typically say."""

import numpy as np
from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.engine.typical import typical
from marutsuke.exams.models import Unit
from marutsuke.fields import Reply
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.results.columns import Rows

_MOST_KINDS = 6
_EXAMPLES = 12  # In all, shared between the kinds.
_MOST_SAMPLED = 300  # Likewise.
_COMPARED = 300  # Characters of a text.


class Example(Reply):
    answer_id: int
    text: str
    count: int = Field(description="The answers of this kind that read much like it.")


class Miss(Reply):
    key: str
    name: str
    points: float
    max_points: float
    label: str


class WrongKind(Reply):
    misses: list[Miss]
    count: int
    sampled: bool = Field(description="The examples' counts are estimated from a sample.")
    examples: list[Example]


def wrong_kinds(session: Session, rubric: StoredRubric, judged: Rows) -> list[WrongKind]:
    """Answers are of one kind if they have the same points on every item. Commonest first."""
    best = [item.max_points for item in rubric.items]
    wrong = judged[(judged["scores"] < best).any(axis=1) & (judged["unit_id"] > 0)]
    wrong = wrong[wrong["total"] < rubric.max_points]  # Under a cap, full marks need not all items.
    # One number for each pattern, since sorting whole rows is many times slower.
    patterns = (wrong["scores"] * np.random.default_rng(0).random(len(best))).sum(axis=1)
    kinds, counts = np.unique(patterns, return_counts=True)
    commonest = kinds[np.argsort(-counts, kind="stable")[:_MOST_KINDS]]
    return [_kind(session, rubric, wrong[patterns == kind], len(commonest)) for kind in commonest]


def _kind(session: Session, rubric: StoredRubric, rows: Rows, kinds: int) -> WrongKind:
    sample = rows[:: -(-len(rows) * kinds // _MOST_SAMPLED)]
    unit_ids, first, sizes = np.unique(sample["unit_id"], return_index=True, return_counts=True)
    stored = select(Unit.id, Unit.text).where(Unit.id.in_(unit_ids.tolist()))
    text_of = dict(session.execute(stored).all())
    texts = [text_of.get(unit_id, "") for unit_id in unit_ids.tolist()]
    examples = [
        Example(
            answer_id=sample["answer_id"][first[row]],
            text=texts[row],
            count=round(size * len(rows) / len(sample)),
        )
        for row, size in typical([text[:_COMPARED] for text in texts], sizes, _EXAMPLES // kinds)
    ]
    misses = [
        Miss(
            key=item.key,
            name=item.name,
            points=points,
            max_points=item.max_points,
            label=next(level.label for level in item.levels if level.points == points),
        )
        for item, points in zip(rubric.items, rows["scores"][0], strict=True)
        if points < item.max_points
    ]
    sampled = len(sample) < len(rows)
    return WrongKind(misses=misses, count=len(rows), sampled=sampled, examples=examples)
