"""Which of a frozen unit's grades the audit may use."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from marutsuke.engine.arrays import Ints
from marutsuke.engine.rubric import Part
from marutsuke.questions.rubrics import Decisions, StoredRubric
from marutsuke.review.gradebook import Gradebook
from marutsuke.review.models import BLIND


def evidence(
    gradebook: Gradebook,
    rubric: StoredRubric,
    part: Part,
    units: Sequence[tuple[int, int]],
    predicted: Ints,
    drawn: Collection[int],
) -> Ints:
    """The levels that count for each frozen unit, given as its id and size; UNJUDGED if none yet.

    A draw counts only once it has been graded blind. Of several grades, the one that is furthest
    from the prediction counts: people look again at disagreements more than at agreements, so
    letting corrections lower the loss would flatter the model.
    """
    position_of = {unit_id: position for position, (unit_id, _) in enumerate(units)}
    standing: defaultdict[int, Decisions] = defaultdict(dict)
    seen_blind, positions, opinions = set(), [], []
    for grade in gradebook.grades:
        position = position_of.get(grade.unit_id or 0)
        if position is None or not (grade.shared or units[position][1] == 1):
            continue
        standing[position] |= grade.decisions
        positions.append(position)
        opinions.append(rubric.indices(standing[position]))
        if grade.selection in BLIND and any(item.key in grade.decisions for item in part.items):
            seen_blind.add(position)

    counted = rubric.engine.unjudged(len(units))
    if opinions:
        loss = np.nan_to_num(part.loss(predicted[positions], np.array(opinions)), nan=-1)
        for index in np.argsort(loss, kind="stable"):
            if positions[index] in seen_blind or positions[index] not in drawn:
                counted[positions[index]] = opinions[index]
    return counted
