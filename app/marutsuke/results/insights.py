"""What a batch's results tell its teacher: who scored what, and where points were lost."""

from math import ceil

import numpy as np
from pydantic import Field
from sqlalchemy.orm import Session

from marutsuke.engine.arrays import Floats
from marutsuke.exams.models import Batch
from marutsuke.fields import Reply
from marutsuke.questions.models import rubric_of
from marutsuke.questions.rubrics import RubricItem, StoredRubric
from marutsuke.questions.text_rules import TextRule
from marutsuke.results.columns import SOURCES, columns_of
from marutsuke.results.wrong_answers import WrongKind, wrong_kinds

_MOST_BARS = 21


class Bar(Reply):
    """The totals from `low` to `high`, both included."""

    low: float
    high: float
    count: int


class LevelCount(Reply):
    points: float
    label: str
    count: int


class ItemFigures(Reply):
    key: str
    name: str
    max_points: float
    mean: float
    levels: list[LevelCount]


class AspectFigures(Reply):
    name: str
    max_points: float
    mean: float


class RuleCount(Reply):
    rule: TextRule
    count: int


class Insights(Reply):
    scored: int = Field(description="Answers with a total. Absent students have none.")
    judged: int = Field(description="Of those, the ones that no rule gave 0. Items count these.")
    blank: int
    max_points: float
    mean: float | None
    median: float | None
    standard_deviation: float | None
    distribution: list[Bar]
    items: list[ItemFigures]
    aspects: list[AspectFigures]
    broken_rules: list[RuleCount]
    wrong_kinds: list[WrongKind]


def insights_of(session: Session, batch: Batch) -> Insights:
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    rows = columns_of(session, batch)
    scored = rows[~np.isnan(rows["total"])]
    by_rule = scored["source"] == SOURCES["rule"]
    judged, totals = scored[~by_rule], scored["total"]
    given = zip(rubric.items, judged["scores"].T, strict=True)
    broken = zip(rubric.rules, scored["broken"].sum(axis=0), strict=True)
    return Insights(
        scored=len(scored),
        judged=len(judged),
        blank=np.count_nonzero(by_rule & (scored["unit_id"] == 0)),
        max_points=rubric.max_points,
        mean=totals.mean() if len(totals) else None,
        median=np.median(totals) if len(totals) else None,
        standard_deviation=totals.std() if len(totals) else None,
        distribution=distribution(totals, rubric.max_points),
        items=[_item(item, points) for item, points in given] if len(judged) else [],
        aspects=_aspects(rubric, scored["scores"]) if len(scored) else [],
        broken_rules=[RuleCount(rule=rule, count=count) for rule, count in broken],
        wrong_kinds=wrong_kinds(session, rubric, judged),
    )


def distribution(totals: Floats, maximum: float) -> list[Bar]:
    """A bar for each whole total and any other that occurs, or for each range if that is many."""
    width = ceil(maximum / (_MOST_BARS - 1))
    lows = np.union1d(totals, [*np.arange(0, maximum, width), maximum])
    if len(lows) > _MOST_BARS:
        lows = np.append(np.arange(0, maximum, width if maximum >= 5 else maximum / 10), maximum)
    bars = np.maximum(np.searchsorted(lows, totals, "right") - 1, 0)
    highs = lows.astype(float)
    np.maximum.at(highs, bars, totals)
    counts = np.bincount(bars, minlength=len(lows))
    return [
        Bar(low=low, high=high, count=count)
        for low, high, count in zip(lows, highs, counts, strict=True)
    ]


def _item(item: RubricItem, points: Floats) -> ItemFigures:
    levels = [
        LevelCount(points=each.points, label=each.label, count=np.sum(points == each.points))
        for each in item.levels
    ]
    return ItemFigures(
        key=item.key, name=item.name, max_points=item.max_points, mean=points.mean(), levels=levels
    )


def _aspects(rubric: StoredRubric, scores: Floats) -> list[AspectFigures]:
    means = scores.mean(axis=0)
    return [
        AspectFigures(
            name=name,
            max_points=maximum,
            mean=means[[item.aspect == name for item in rubric.items]].sum(),
        )
        for name, maximum in rubric.aspects.items()
    ]
