"""Each grader's agreement, severity and drift on a question, item by item."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import Field
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.db import find
from marutsuke.engine.agreement import Estimate, drift, exact_share, severity
from marutsuke.engine.arrays import Floats
from marutsuke.engine.rubric import Part
from marutsuke.exams.models import Unit
from marutsuke.fields import Reply
from marutsuke.quality.pairs import First, Pair, Second, check_marked, double_marked, step_of
from marutsuke.questions.models import Question, rubric_of
from marutsuke.questions.rubrics import Marks, StoredRubric
from marutsuke.review import checks, qualifying
from marutsuke.review.comparing import differ, levels_of


class Figures(Reply):
    item: str | None = Field(description="Null for the total.")
    answers: int
    agreement: Estimate = Field(description="The share with the same points, and a 95% interval.")
    severity: Estimate = Field(description="Mean points above the other marking. Below 0: strict.")
    drift: Estimate | None = Field(description="Severity in the later half minus the earlier.")


class GraderFigures(Reply):
    user_id: int
    name: str
    check_answers: list[Figures] = Field(description="Against the known scores.")
    double_marking: list[Figures] = Field(description="Against the other marker.")


class Miss(NamedTuple):
    text: str
    known: Marks
    given: Marks | None
    note: str


def figures_of(session: Session, question: Question, grader: User) -> GraderFigures:
    rubric = rubric_of(session, question)
    theirs = (First.grader_id == grader.id) | (Second.grader_id == grader.id)
    both = double_marked(
        session, First.question_id == question.id, First.era == question.era, theirs
    )
    doubles = [pair for sides in both for pair in sides]
    # Figures on one answer more would tell its score to a marker who can still go back on it.
    on_trial = qualifying.round_of(session, grader, question).state == "qualifying"
    return GraderFigures(
        user_id=grader.id,
        name=grader.label,
        check_answers=_by_item(rubric, grader, [] if on_trial else check_marked(session, question)),
        double_marking=_by_item(rubric, grader, doubles),
    )


def _by_item(rubric: StoredRubric, grader: User, pairs: Sequence[Pair]) -> list[Figures]:
    """The total first, then each item if there are several."""
    in_order = sorted(pair for pair in pairs if pair.grader_id == grader.id)
    given = levels_of(rubric, [pair.given for pair in in_order])
    other = levels_of(rubric, [pair.other for pair in in_order])
    total = rubric.engine.total
    rows = [_figures(total, total.points(given) - total.points(other))]
    for column, item in enumerate(total.items if len(total.items) > 1 else ()):
        points = np.array([*item.signed_points, np.nan])
        differences = points[given[:, column]] - points[other[:, column]]
        rows.append(_figures(Part(item.key, (column,), (item,)), differences))
    return [row for row in rows if row]


def _figures(part: Part, differences: Floats) -> Figures | None:
    differences = differences[~np.isnan(differences)]
    if not len(differences):
        return None
    return Figures(
        item=part.key or None,
        answers=len(differences),
        agreement=exact_share(differences),
        severity=severity(differences, step_of(part)),
        drift=drift(differences, step_of(part)),
    )


def missed_checks(session: Session, question: Question, grader: User) -> list[Miss]:
    rubric = rubric_of(session, question)
    misses = []
    for each in checks.answered_by(session, question, grader.id):
        if each.given is None or differ(rubric, each.known, each.given):
            text = find(session, Unit, each.unit_id).text
            given = None if each.given is None else rubric.mark(each.given, text)
            misses.append(Miss(text, rubric.mark(each.known, text), given, each.note))
    return misses
