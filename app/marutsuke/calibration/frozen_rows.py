"""A freeze's predictions as arrays. They never change, so a process reads them once."""

import json
from collections.abc import Collection
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from sqlalchemy import Text, cast, select
from sqlalchemy.orm import Session

from marutsuke.calibration.models import Freeze, Prediction
from marutsuke.engine.arrays import Floats, Ints
from marutsuke.questions.rubrics import StoredRubric

_KEPT_BYTES = 128 * 2**20


class FrozenRows(NamedTuple):
    """In the order in which they froze. Read-only: every request shares them."""

    units: Ints
    sizes: Ints
    levels: Ints
    confidence: Floats
    weight: Floats

    def among(self, unit_ids: Collection[int]) -> "FrozenRows":
        kept = np.isin(self.units, list(unit_ids))
        return FrozenRows._make(array[kept] for array in self)


def _key(_session: Session, freeze: Freeze, rubric: StoredRubric) -> object:
    """An id alone could be another database's, or one that a rollback has freed."""
    return freeze.id, freeze.created_at, freeze.basis, tuple(item.key for item in rubric.items)


def _bytes(rows: FrozenRows) -> int:
    return 1024 + sum(array.nbytes for array in rows)


@cached(LRUCache(_KEPT_BYTES, _bytes), key=_key, lock=Lock())
def frozen_rows(session: Session, freeze: Freeze, rubric: StoredRubric) -> FrozenRows:
    columns = (Prediction.unit_id, Prediction.size, cast(Prediction.decisions, Text))
    query = select(*columns, Prediction.confidence, Prediction.weight)
    query = query.where(Prediction.freeze_id == freeze.id).order_by(Prediction.position)
    rows = session.connection().execute(query).all()
    units, sizes, decisions, confidence, weight = zip(*rows, strict=True) if rows else [()] * 5
    parsed = {each: rubric.indices(json.loads(each)) for each in set(decisions)}
    frozen = FrozenRows(
        units=np.array(units, int),
        sizes=np.array(sizes, int),
        levels=np.array([parsed[each] for each in decisions], int).reshape(-1, len(rubric.items)),
        confidence=np.array(confidence, float),
        weight=np.array(weight, float),
    )
    for array in frozen:
        array.flags.writeable = False
    return frozen
