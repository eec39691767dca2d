"""The arithmetic of rubrics, on random ones."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marutsuke.engine.totals import total_moments
from marutsuke.questions.rubric_edits import build_rubric
from marutsuke.questions.schemas import QuestionChange
from marutsuke.questions.text_rules import TextRule

TEXT = "an answer"
quickly = settings(max_examples=60, derandomize=True, deadline=None, database=None)
halves = st.integers(1, 6).map(lambda count: count / 2)


def rubric(items, **fields):
    return build_rubric(QuestionChange(items=items, **fields))


@st.composite
def rubrics(draw):
    items, earning = [], []
    for key in "ABCD"[: draw(st.integers(1, 4))]:
        item = {"key": key, "aspect": draw(st.sampled_from(["", "x", "y"]))}
        if earning:
            item["requires"] = sorted(draw(st.sets(st.sampled_from(earning))))
            item["requires_any"] = draw(st.booleans())
        if earning and draw(st.booleans()):
            each = draw(halves)
            item |= {"deduction": each, "per_occurrence": draw(st.booleans())}
            item["max_deduction"] = each + draw(st.sampled_from([0, 0.5, 1]))
        else:
            item["levels"] = [
                0,
                *draw(st.sets(halves.map(lambda points: points + 1), min_size=1, max_size=2)),
            ]
            earning.append(key)
        items.append(item)
    cap = draw(st.sampled_from([None, 1.5, 4]))
    return rubric(items, cap=cap, floor=draw(st.sampled_from([0, 1])))


def every_grade(stored):
    return np.array(list(itertools.product(*(range(len(item.levels)) for item in stored.items))))


def totals(stored, levels):
    return np.array([stored.mark(stored.decisions(row), TEXT).total for row in levels.tolist()])


@quickly
@given(rubrics())
def test_the_audit_and_the_student_see_the_same_total(stored):
    levels, total = every_grade(stored), stored.engine.total
    marked = totals(stored, levels)
    assert total.points(levels) == pytest.approx(marked)
    assert stored.floor <= total.minimum <= marked.min()
    assert marked.max() == stored.max_points


@quickly
@given(rubrics(), st.sampled_from([0.5, 2, "zero"]))
def test_no_real_error_exceeds_the_audited_one_or_the_worst_case(stored, penalty):
    levels, total = every_grade(stored), stored.engine.total
    real = totals(replace(stored, rules=(TextRule("full_stop", penalty),)), levels)
    predicted, graded = np.indices((len(levels), len(levels))).reshape(2, -1)
    audited = total.loss(levels[predicted], levels[graded])
    assert (((real[predicted] - real[graded]) / stored.max_points) ** 2 <= audited + 1e-12).all()
    assert (audited <= total.worst_loss(levels[predicted]) + 1e-12).all()


@quickly
@given(rubrics())
def test_marks_come_back_from_their_own_scores(stored):
    for row in every_grade(stored).tolist():
        marks = stored.mark(stored.decisions(row), TEXT)
        assert stored.mark(stored.decide(marks.scores), TEXT) == marks
        tagged = [marks.scores[item.key] for item in stored.items if item.aspect]
        assert sum(marks.subtotals.values()) == sum(tagged)


@quickly
@given(rubrics())
def test_a_gap_is_closed_only_if_no_judgement_of_it_could_matter(stored):
    for row in every_grade(stored).tolist():
        decisions = stored.decisions(row)
        for item in stored.items:
            rest = {key: level for key, level in decisions.items() if key != item.key}
            if (marks := stored.mark(rest, TEXT)).complete:
                assert marks == stored.mark(decisions, TEXT)


@quickly
@given(rubrics())
def test_the_forecast_of_a_total_is_exact_for_independent_items(stored):
    total = replace(stored, items=tuple(replace(i, requires=()) for i in stored.items)).engine.total
    rng, levels = np.random.default_rng(0), every_grade(stored)
    chances = [rng.dirichlet(np.ones(len(item.levels)), 3) for item in stored.items]
    joint = np.prod([each[:, column] for each, column in zip(chances, levels.T, strict=True)], 0)
    mean, variance = total_moments(total, chances)
    assert mean == pytest.approx(joint @ total.points(levels))
    assert variance + mean**2 == pytest.approx(joint @ total.points(levels) ** 2)


def test_the_order_is_conditions_cap_rules_floor():
    items = [
        {"key": "A", "max_points": 4, "aspect": "content"},
        {"key": "B", "max_points": 4, "aspect": "content", "requires": ["A"]},
        {"key": "typo", "deduction": 1, "per_occurrence": True, "aspect": "form"},
    ]
    stored = rubric(items, cap=6, floor=1, rules=[{"kind": "full_stop", "penalty": 2}])

    def mark(a, b, typo, text):
        return stored.mark(stored.decide({"A": a, "B": b, "typo": typo}), text)

    assert mark(4, 4, -1, "Yes.").total == 6
    assert mark(4, 4, 1, "Yes")[:2] == (4, {"A": 4, "B": 4, "typo": -1})
    assert mark(4, 4, 1, "Yes").subtotals == {"content": 8, "form": -1}
    assert mark(0, 4, 0, "Yes.")[:2] == (1, {"A": 0, "B": 0, "typo": 0})
    assert mark(2, 0, -3, "Yes").total == 1
    assert mark(0, 0, 0, " ").total == 0


def test_the_signature_follows_what_a_judgement_earns():
    a, b = {"key": "a", "levels": [0, 2, 4]}, {"key": "b", "max_points": 1}
    plain = rubric([a, b]).signature
    assert plain == "58c9dc00dfcfb84a"  # As the first release computed it.
    rules = [{"kind": "full_stop", "penalty": 1}]
    assert rubric([b, a | {"aspect": "x"}], cap=5, rules=rules).signature == plain
    changed = [rubric([a, b], cap=4), rubric([a, b], floor=1), rubric([a, b | {"requires": ["a"]}])]
    assert len({plain, *(each.signature for each in changed)}) == 4
