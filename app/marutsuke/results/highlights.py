"""What the model makes of an answer: its level on each item, and the words that earned it.

Whoever calls this decides whether the model's opinion may be shown.
"""

from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.calibration.models import ModelVersion
from marutsuke.calibration.store import ModelStore
from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.highlights import Highlighter, Sample, Span, expected_levels, pieces
from marutsuke.engine.scoring import Predictions
from marutsuke.exams.models import Batch, Unit
from marutsuke.fields import Reply
from marutsuke.questions.models import rubric_of
from marutsuke.questions.rubrics import Decisions, StoredRubric

SAMPLE_SIZE = 1000
_SAMPLED_CHARACTERS = 2000


class Highlight(Reply):
    key: str
    level_id: str
    points: float
    label: str
    spans: list[Span] = Field(description="Slices of the text, counted in code points.")
    pieces: list[str] = Field(description="The text, cut so that every second piece is a span.")


class Explainer:
    """One model's predictions, by unit."""

    def __init__(
        self, rubric: StoredRubric, unit_ids: Ints, levels: Ints, highlighters: list[Highlighter]
    ) -> None:
        self._rubric, self._unit_ids, self._levels = rubric, unit_ids, levels
        self._highlighters = dict(zip((i.key for i in rubric.items), highlighters, strict=True))

    def explain(
        self, rubric: StoredRubric, unit_id: int, text: str, accepted: Decisions
    ) -> list[Highlight]:
        rows = np.flatnonzero(self._unit_ids == unit_id)
        decisions = self._rubric.decisions(self._levels[rows[0]]) if len(rows) else {}
        highlights = []
        for item, index in zip(rubric.items, rubric.indices(decisions | accepted), strict=True):
            if index >= 0 and item.key in self._highlighters:
                # The lowest level is earned by nothing: the words for a higher one are missing.
                spans = self._highlighters[item.key].spans(text) if index else []
                level = item.levels[index]
                highlights.append(
                    Highlight(
                        key=item.key,
                        level_id=level.id,
                        points=level.points,
                        label=level.label,
                        spans=spans,
                        pieces=pieces(text, spans),
                    )
                )
        return highlights


def explain(
    session: Session,
    store: ModelStore,
    batch: Batch,
    unit_id: int,
    text: str,
    accepted: Decisions | None = None,
) -> list[Highlight]:
    """Empty while there is no model. `accepted` levels outrank the newest model's."""
    newest = select(ModelVersion).filter_by(batch_id=batch.id).order_by(ModelVersion.id.desc())
    if not (batch.released or accepted):  # A suggestion must come from the current grades.
        newest = newest.filter_by(generation=batch.question.generation)
    model = session.scalar(newest.limit(1))
    if model is None or not model.grades:
        return []
    try:
        explainer = _explainer(session, store, batch, model)
    except FileNotFoundError:  # A restored database can be without its model files.
        return []
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    return explainer.explain(rubric, unit_id, text, accepted or {})


@cached(LRUCache(8), key=lambda session, store, batch, model: model.predictions_file, lock=Lock())
def _explainer(session: Session, store: ModelStore, batch: Batch, model: ModelVersion) -> Explainer:
    unit_ids, predictions = store.load(model.question_id, model.predictions_file)
    rows = sampled_rows(len(unit_ids))
    sample = _sample(session, batch, tuple(unit_ids[rows].tolist()))
    highlighters = [Highlighter(sample, expected[rows]) for expected in _expected(predictions)]
    rubric = rubric_of(session, batch.question, model.rubric_version)
    return Explainer(rubric, unit_ids, predictions.levels, highlighters)


def sampled_rows(units: int) -> Ints:
    return np.linspace(0, units - 1, min(units, SAMPLE_SIZE)).astype(int)


@cached(
    LRUCache(8),
    key=lambda session, batch, unit_ids: (batch.seed, batch.question.language, unit_ids),
    lock=Lock(),
)
def _sample(session: Session, batch: Batch, unit_ids: tuple[int, ...]) -> Sample:
    texts = dict(session.execute(select(Unit.id, Unit.text).where(Unit.id.in_(unit_ids))).all())
    openings = [texts.get(unit_id, "")[:_SAMPLED_CHARACTERS] for unit_id in unit_ids]
    return Sample(openings, batch.question.language)


def _expected(predictions: Predictions) -> list[Floats]:
    """A scorer that gives no probabilities is taken at its word."""
    levels = list(predictions.levels.T.astype(float))
    return list(map(expected_levels, predictions.probabilities)) or levels
