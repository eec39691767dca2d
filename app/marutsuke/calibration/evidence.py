"""Which of a frozen unit's grades the audit may use."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from marutsuke.calibration.frozen_rows import FrozenRows
from marutsuke.calibration.models import Freeze
from marutsuke.engine.arrays import Ints
from marutsuke.engine.audit import Audit
from marutsuke.engine.rubric import UNJUDGED, Part
from marutsuke.questions.rubrics import Decisions, StoredRubric
from marutsuke.review.gradebook import Gradebook, GradeRow
from marutsuke.review.models import PLANNED


def evidence(
    gradebook: Gradebook,
    rubric: StoredRubric,
    part: Part,
    freeze: Freeze,
    rows: FrozenRows,
    answers: int,
) -> tuple[Ints, Audit]:
    """The levels that count for each frozen unit, UNJUDGED if none yet, and the audit on them.

    A unit's first grade counts, and for a draw the first blind one. People look again at
    disagreements more than at agreements, so no other may lower the loss or the bound.
    """
    draws = set(compress(freeze.taken, freeze.drawn))
    first: dict[int, list[int]] = {}
    others = []
    for position, grade, levels in _opinions(gradebook, rubric, part, freeze, rows):
        if position not in first and (position not in draws or _is_blind(grade, part)):
            first[position] = levels
        elif position in draws:  # Elsewhere, more loss could only lower the bound.
            others.append((position, levels))
    counted = rubric.engine.unjudged(len(rows.units))
    if first:
        counted[list(first)] = list(first.values())
    audit = Audit(
        answers=answers,
        delta=freeze.delta,
        worst=part.worst_loss(rows.levels) * rows.sizes,
        weight=rows.weight,
        loss=part.loss(rows.levels, counted) * rows.sizes,
        taken=np.array(freeze.taken, int),
        drawn=np.array(freeze.drawn, bool),
    )
    return _raised_by(others, counted, audit, part, rows)


def _opinions(
    gradebook: Gradebook, rubric: StoredRubric, part: Part, freeze: Freeze, rows: FrozenRows
) -> Iterator[tuple[int, GradeRow, list[int]]]:
    """Each grade since the freeze, with its unit's position and the levels that it left standing.

    A unit has none until people's grade has replaced the prediction for all its answers.
    """

    def is_whole(levels: Sequence[int]) -> bool:
        return all(levels[column] != UNJUDGED for column in part.columns)

    graded = np.flatnonzero(np.isin(rows.units, [unit_id or 0 for unit_id in gradebook.units]))
    position_of = {
        unit_id: position
        for position, unit_id in zip(graded.tolist(), rows.units[graded].tolist(), strict=True)
        if is_whole(rubric.indices(gradebook.units[unit_id].decisions))
    }
    standing: defaultdict[int, Decisions] = defaultdict(dict)
    for grade in gradebook.grades:
        position = position_of.get(grade.unit_id)
        if position is None or not _speaks_for_unit(grade, freeze, rows.sizes[position]):
            continue
        standing[position] |= grade.decisions
        levels = rubric.indices(standing[position])
        if grade.id > freeze.last_grade_id and is_whole(levels):
            yield position, grade, levels


def _raised_by(
    opinions: Sequence[tuple[int, list[int]]],
    counted: Ints,
    audit: Audit,
    part: Part,
    rows: FrozenRows,
) -> tuple[Ints, Audit]:
    """Let in each that raises a draw's loss, unless it would lower the bound.

    It can: loss that is found after the best bet leaves less of a proven total unfound.
    """
    for position, levels in opinions:
        (loss,) = part.loss(rows.levels[[position]], np.array([levels])) * rows.sizes[position]
        if loss > audit.loss[position]:
            raised = replace(audit, loss=audit.loss.copy())
            raised.loss[position] = loss
            if raised.rmse_bound() >= audit.rmse_bound():
                counted[position], audit = levels, raised
    return counted, audit


def _is_blind(grade: GradeRow, part: Part) -> bool:
    about_part = any(item.key in grade.decisions for item in part.items)
    return about_part and grade.selection in PLANNED and not grade.aided


def _speaks_for_unit(grade: GradeRow, freeze: Freeze, size: int) -> bool:
    """A correction of one answer alone does too, if the batch has no other like it."""
    corrects = grade.batch_id == freeze.batch_id and grade.selection in ("correction", "appeal")
    return grade.shared or (corrects and size == 1)
