from dataclasses import replace

import numpy as np
import pytest

from marutsuke.engine.forecast import forecast
from marutsuke.engine.replay import BLANK
from marutsuke.engine.rubric import TOTAL
from marutsuke.engine.simulation import Simulation
from marutsuke.engine.snapshot import Policy
from tests.engine.synthetic import question, scorer_for, uploaded

QUESTION = question(800, slips=0.02)
SCORER = scorer_for(QUESTION)
POLICIES = [
    Policy(),
    Policy(audit=False),
    Policy(method="dev"),
    Policy(0.2, scope="item"),
    Policy(0.2, scope="item", method="dev", audit=False),
]


@pytest.mark.parametrize("policy", POLICIES)
def test_every_decision_is_made_by_a_person_or_frozen(policy):
    simulation = Simulation(QUESTION, SCORER, policy, seed=0)
    run = simulation.finish()
    snapshot = simulation.snapshot
    for part in snapshot.parts:
        assert np.isin(
            np.flatnonzero(snapshot.open_in(part)), snapshot.frozen[part.key].units
        ).all()
    assert run.human_share < 0.8
    assert (run.audit_grades > 0) == policy.audit
    if policy.audit:
        assert run.rmse <= run.rmse_bound <= policy.target


def test_groups_are_graded_once_and_weigh_by_their_size():
    unit_of = np.r_[QUESTION.unit_of.repeat(2), np.zeros(300, int), np.full(100, BLANK)]
    grouped = replace(QUESTION, unit_of=unit_of)
    simulation = Simulation(grouped, SCORER, Policy(), seed=0)
    run, frozen = simulation.finish(), simulation.snapshot.frozen[TOTAL]
    judged = grouped.rubric.total.judged(simulation.snapshot.graded)
    final = grouped.levels.copy()
    final[frozen.units] = np.where(judged[frozen.units, None], final[frozen.units], frozen.levels)
    loss = grouped.rubric.total.loss(final, grouped.levels)[unit_of[unit_of != BLANK]]
    assert judged[0]
    assert run.human_share == judged.sum() / 2000
    assert run.rmse == pytest.approx((loss.sum() / 2000) ** 0.5)


def test_the_audit_catches_a_scorer_that_is_sure_and_wrong():
    class Boastful:
        def score(self, rubric, graded):
            honest = SCORER.score(rubric, graded)
            levels = honest.levels.copy()
            levels[::10] = 1 - levels[::10]
            return replace(honest, levels=levels, total_confidence=np.ones(800))

    assert Simulation(QUESTION, Boastful(), Policy(audit=False), seed=0).finish().missed
    assert not Simulation(QUESTION, Boastful(), Policy(), seed=0).finish().missed


def test_the_forecast_at_upload_falls_with_the_target():
    workloads = forecast(uploaded(QUESTION), [0, 0.02, 0.1, 0.15, 0.3])
    likely = [workload.likely for workload in workloads]
    assert likely[:2] == [800, 800]
    assert likely[1] > likely[2] > likely[3] > likely[4] >= 30
    assert workloads[2].low < likely[2] < workloads[2].high <= 800


@pytest.mark.parametrize("policy", POLICIES[:4])
def test_the_forecast_closes_in_on_the_work_done(policy):
    simulation = Simulation(QUESTION, SCORER, policy, seed=0)
    told = [forecast(simulation.snapshot, [policy.target])[0] for _ in simulation.steps()]
    done = (simulation.snapshot.graded >= 0).any(axis=1).sum()
    first, late, last = told[0], told[len(told) * 3 // 4], told[-1]
    assert late.high - late.low < (first.high - first.low) / 2
    assert abs(late.likely - done) < 80
    assert (last.low, last.high) == pytest.approx(
        (done, done), abs=0 if policy.scope == "total" else 20
    )
