"""Which of a frozen unit's grades the audit may use."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from marutsuke.calibration.models import Freeze
from marutsuke.engine.arrays import Ints
from marutsuke.engine.audit import Audit
from marutsuke.engine.rubric import Part
from marutsuke.questions.rubrics import Decisions, StoredRubric
from marutsuke.review.gradebook import Gradebook, GradeRow
from marutsuke.review.models import PLANNED


def evidence(
    gradebook: Gradebook,
    rubric: StoredRubric,
    part: Part,
    freeze: Freeze,
    units: Sequence[tuple[int, int]],
    predicted: Ints,
    audit_with: Callable[[Ints], Audit],
) -> Ints:
    """The levels that count for each frozen unit, given as its id and size; UNJUDGED if none yet.

    A unit counts only once people's grade has replaced the prediction for all its answers, and a
    draw only once it has been graded blind. Of several grades, the one that is furthest from the
    prediction counts: people look again at disagreements more than at agreements, so letting
    corrections lower the loss would flatter the model.
    """
    position_of = {
        unit_id: position
        for position, (unit_id, _) in enumerate(units)
        if unit_id in gradebook.units and _is_replaced(gradebook, rubric, part, unit_id)
    }
    not_yet_blind = set(compress(freeze.taken, freeze.drawn))
    standing: defaultdict[int, Decisions] = defaultdict(dict)
    positions, opinions, settlements = [], [], []
    for grade in gradebook.grades:
        position = position_of.get(grade.unit_id or 0)
        if position is None or not _speaks_for_unit(grade, freeze, size=units[position][1]):
            continue
        standing[position] |= grade.decisions
        if grade.id > freeze.last_grade_id and grade.selection == "settled":
            settlements.append((position, rubric.indices(standing[position])))
        elif grade.id > freeze.last_grade_id:
            positions.append(position)
            opinions.append(rubric.indices(standing[position]))
            if _is_blind(grade) and any(item.key in grade.decisions for item in part.items):
                not_yet_blind.discard(position)

    counted = rubric.engine.unjudged(len(units))
    if opinions:
        loss = np.nan_to_num(part.loss(predicted[positions], np.array(opinions)), nan=-1)
        for index in np.argsort(loss, kind="stable"):
            if positions[index] not in not_yet_blind:
                counted[positions[index]] = opinions[index]
    return _with_settlements(counted, settlements, part, predicted, audit_with)


def _with_settlements(
    counted: Ints,
    settlements: Sequence[tuple[int, list[int]]],
    part: Part,
    predicted: Ints,
    audit_with: Callable[[Ints], Audit],
) -> Ints:
    """Let in each that raises the loss, unless it would lower the bound.

    It can: loss that is found late, or outside the draws, leaves less of a proven total unfound.
    """
    bound = None
    for position, levels in settlements:
        old, new = part.loss(predicted[[position] * 2], np.array([counted[position], levels]))
        if new > old:
            raised = counted.copy()
            raised[position] = levels
            bound = audit_with(counted).rmse_bound() if bound is None else bound
            if (raised_bound := audit_with(raised).rmse_bound()) >= bound:
                counted, bound = raised, raised_bound
    return counted


def _is_blind(grade: GradeRow) -> bool:
    return grade.selection in PLANNED and not grade.aided


def _is_replaced(gradebook: Gradebook, rubric: StoredRubric, part: Part, unit_id: int) -> bool:
    scores = rubric.scores(gradebook.units[unit_id].decisions)
    return all(item.key in scores for item in part.items)


def _speaks_for_unit(grade: GradeRow, freeze: Freeze, size: int) -> bool:
    """A correction of one answer alone does too, if the batch has no other like it."""
    corrects = grade.batch_id == freeze.batch_id and grade.selection in ("correction", "appeal")
    return grade.shared or (corrects and size == 1)
