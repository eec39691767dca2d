from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.audit_validity import ADVERSARIES, DELTA, failure_rate
from marutsuke.engine.audit import STAKES, Audit

RUNS = 400
# One adversary fails at very nearly δ, so allow for chance, but not for δ tripled.
MOST_FAILURES = binom.ppf(0.99, RUNS, DELTA) / RUNS


@pytest.mark.parametrize("adversary", ADVERSARIES)
def test_the_bound_is_rarely_ever_below_the_truth(adversary):
    assert failure_rate(ADVERSARIES[adversary], DELTA, RUNS) <= MOST_FAILURES


@pytest.mark.parametrize("adversary", ["rarely wrong, by the maximum", "wrong on one large group"])
def test_that_check_fails_if_delta_is_tripled(adversary):
    assert failure_rate(ADVERSARIES[adversary], 3 * DELTA, RUNS) > MOST_FAILURES


def drawn(count, units=400, seed=0):
    audit = Audit.begin(units, DELTA, np.ones(units), np.zeros(units))
    return audit.draw(count, np.random.default_rng(seed))


def graded(audit, positions, loss=0.0):
    losses = audit.loss.copy()
    losses[positions] = loss
    return replace(audit, loss=losses)


def test_the_wealth_of_a_worked_case():
    audit = Audit(
        answers=10,
        delta=DELTA,
        worst=np.array([1.0, 2.0, 1.0, 1.0]),
        weight=np.array([2.0, 2.0, 4.0, 2.0]),
        loss=np.array([0.25, 0.0, np.nan, np.nan]),
        taken=np.array([0, 1]),
        drawn=np.array([True, True]),
    )
    # Against a total of 2. First draw: X = 0.25 / 0.2 and U = 10. Second: X = 0, U = 8, m = 1.75.
    gains = np.array([(2 - 1.25) / (10 - 2), 1.75 / (8 - 1.75)])
    wealth = np.mean([np.prod(1 + stake * gains) for stake in STAKES])
    assert audit.evidence(np.array([1.75])) == pytest.approx(np.log(wealth))


def test_the_bound_runs_from_the_worst_case_to_zero():
    audit = drawn(400)
    bounds = [graded(audit, audit.draws[:count]).rmse_bound() for count in range(0, 401, 50)]
    assert bounds[0] == 1
    assert bounds[-1] == 0
    assert bounds == sorted(bounds, reverse=True)


def test_an_ungraded_draw_holds_back_all_later_evidence():
    audit = drawn(100)
    assert graded(audit, audit.draws[1:]).rmse_bound() == pytest.approx((301 / 400) ** 0.5)
    assert graded(audit, audit.draws).rmse_bound() < 0.2


def test_grades_given_outside_the_audit_are_no_evidence():
    audit = graded(drawn(0), np.arange(300)).draw(5, np.random.default_rng(0))
    assert audit.draws.min() >= 300
    assert audit.rmse_bound() == pytest.approx(0.5)


def test_a_withdrawn_grade_has_to_be_given_again():
    audit = graded(drawn(0), [7]).draw(1, np.random.default_rng(0))
    assert graded(audit, [7], np.nan).waiting.tolist() == [7, *audit.draws]


def test_a_later_error_takes_back_no_proof():
    audit = drawn(101)
    before = graded(audit, audit.draws[:100])
    assert graded(before, audit.draws[100], 1.0).rmse_bound() <= before.rmse_bound()


def test_proves_agrees_with_the_bound():
    audit = drawn(120)
    audit = graded(graded(audit, audit.draws), audit.draws[::30], 0.25)
    assert audit.proves(audit.rmse_bound() + 1e-9)
    assert not audit.proves(audit.rmse_bound() - 1e-9)


def test_draws_follow_the_weights():
    audit = Audit.begin(3, DELTA, np.array([1.0, 2.0, 2.0]), np.array([0.0, 0.0, 1.0]))
    rng = np.random.default_rng(0)
    firsts = [audit.draw(1, rng).draws[0] for _ in range(3000)]
    assert np.bincount(firsts) / 3000 == pytest.approx([0.1, 0.2, 0.7], abs=0.025)
