from dataclasses import replace

import numpy as np
import pytest

from marutsuke.engine.planner import plan
from marutsuke.engine.rubric import TOTAL, UNJUDGED
from marutsuke.engine.simulation import Simulation
from marutsuke.engine.snapshot import Policy
from tests.engine.synthetic import question, refitted, scorer_for, uploaded, with_grades

UNITS = 800
QUESTION = question(UNITS, slips=0.02)
SCORER = scorer_for(QUESTION)


def ask(snapshot):
    return plan(snapshot, np.random.default_rng(0))


def units_of(step):
    return [request.unit for request in step.requests]


def selections(step):
    return {request.selection for request in step.requests}


def trained(count=100, **policy):
    snapshot = with_grades(uploaded(QUESTION, **policy), QUESTION, np.arange(count), random=True)
    return refitted(snapshot, SCORER)


def ready_to_freeze(**policy):
    simulation = Simulation(QUESTION, SCORER, Policy(**policy), seed=0)
    next(step for step in simulation.steps() if step.frozen)
    return replace(simulation.snapshot, frozen={})


def test_it_starts_with_a_random_sample_and_a_refit():
    snapshot = uploaded(QUESTION)
    step = ask(snapshot)
    assert step.refit
    assert selections(step) == {"random"}
    assert units_of(step) == np.argsort(snapshot.lottery)[:62].tolist()


def test_without_a_model_a_fast_grader_runs_out_of_answers():
    snapshot = uploaded(QUESTION)
    step = ask(with_grades(snapshot, QUESTION, units_of(ask(snapshot)), random=True))
    assert (step.requests, step.refit) == ([], True)


@pytest.mark.parametrize("count", [0, 5, 29])
def test_a_model_with_few_grades_is_not_trusted(count):
    step = ask(trained(count, target=0.9, audit=False))
    assert selections(step) == {"random"}
    assert (step.refit, step.frozen) == (False, {})


def test_nothing_freezes_while_all_grades_are_the_same():
    snapshot = uploaded(QUESTION, target=0.9, audit=False)
    snapshot.graded[:200] = 1
    step = ask(refitted(snapshot, SCORER))
    assert selections(step) == {"random"}
    assert (step.refit, step.frozen) == (False, {})


def test_review_takes_the_least_confident_first_and_keeps_pace_with_the_model():
    snapshot = trained(target=0.06, audit=False)
    step = ask(snapshot)
    confidence = snapshot.predictions.total_confidence
    assert units_of(step) == (100 + np.argsort(confidence[100:]))[:30].tolist()
    assert step.queued > 60
    paces = [
        ask(with_grades(snapshot, QUESTION, units_of(step)[:count])) for count in (0, 14, 15, 30)
    ]
    assert [(len(pace.requests), pace.refit) for pace in paces] == [
        (30, False),
        (16, False),
        (15, True),
        (0, True),
    ]


def test_prefetched_claims_leave_room_for_others_but_hoarding_does_not():
    snapshot = trained(target=0.06, audit=False)
    snapshot.held[units_of(ask(snapshot))] = True
    offered = units_of(ask(snapshot))
    assert len(offered) == 60
    snapshot.held[offered] = True
    assert sorted(units_of(ask(snapshot))) == sorted(offered)


def test_earlier_grades_need_no_teaching_and_are_never_asked_for():
    snapshot = trained(200, target=0.05, audit=False)
    snapshot.sizes[:300] = 0
    step = ask(replace(snapshot, answers=UNITS - 300))
    assert "random" not in selections(step)
    assert min(units_of(step)) >= 300


def test_stale_predictions_never_freeze():
    snapshot = ready_to_freeze()
    step = ask(with_grades(snapshot, QUESTION, ask(snapshot).frozen[TOTAL].units[:1]))
    assert step.refit
    assert not step.frozen


def test_odd_and_held_units_go_to_people():
    snapshot = ready_to_freeze(audit=False)
    unit = int(ask(snapshot).frozen[TOTAL].units[0])
    snapshot.predictions.odd[unit] = True
    step = ask(snapshot)
    assert [(request.unit, request.selection) for request in step.requests] == [(unit, "odd")]
    assert not step.frozen
    snapshot.held[unit] = True
    step = ask(snapshot)
    assert units_of(step) == [unit]
    assert unit not in step.frozen[TOTAL].units


def test_known_decisions_are_not_asked_again_and_override_the_model():
    snapshot = trained(target=0.5, audit=False)
    snapshot.graded[500, 0] = 1 - snapshot.predictions.levels[500, 0]
    snapshot = refitted(snapshot, SCORER)
    snapshot.predictions.odd[:] = False
    frozen = ask(snapshot).frozen[TOTAL]
    assert frozen.levels[frozen.units == 500, 0] == snapshot.graded[500, 0]
    snapshot.predictions.odd[500] = True
    assert [(request.unit, request.columns) for request in ask(snapshot).requests] == [(500, (1,))]


def test_the_first_draws_come_with_the_freeze_and_need_no_predictions():
    snapshot = ready_to_freeze()
    step = ask(snapshot)
    frozen = step.frozen[TOTAL]
    assert selections(step) == {"audit"}
    assert units_of(step) == frozen.units[frozen.audit.draws].tolist()
    assert 10 <= len(step.requests) <= 25
    # A grade that was not blind leaves the draw waiting.
    snapshot = with_grades(snapshot, QUESTION, units_of(step)[:1])
    again = ask(replace(snapshot, frozen=step.frozen, predictions=None))
    assert again.requests == step.requests
    assert not again.refit


def test_an_abandoned_draw_stays_first_and_does_not_drain_the_batch():
    snapshot = ready_to_freeze()
    step = ask(snapshot)
    abandoned = step.requests[0]
    while len(step.requests) > 1:
        audit = step.frozen[TOTAL].audit
        audit.loss[audit.waiting[1:]] = 0
        step = ask(replace(snapshot, frozen=step.frozen))
    assert step.requests == [abandoned]
    assert len(audit.draws) < len(audit.loss) / 2
    audit.loss[audit.waiting] = 0
    assert audit.rmse_bound() <= 0.1
    assert not ask(replace(snapshot, frozen=step.frozen)).requests


def test_a_late_answer_is_graded_outside_the_audit():
    snapshot = ready_to_freeze()
    late = ask(snapshot).frozen[TOTAL].units[0]
    snapshot.sizes[late] = 0
    frozen = ask(snapshot).frozen
    snapshot.sizes[late] = 1
    last = ask(replace(snapshot, frozen=frozen)).requests[-1]
    assert (last.unit, last.selection) == (late, "chosen")


def test_items_split_delta_and_are_asked_for_alone():
    policy = {"scope": "item", "target": 0.15, "item_targets": {"water": 0.3}}
    step = ask(ready_to_freeze(**policy))
    assert [frozen.audit.delta for frozen in step.frozen.values()] == pytest.approx([0.025] * 2)
    assert {(0,), (1,)} <= {request.columns for request in step.requests}
    assert len(set(units_of(step))) == len(step.requests)
    assert step.frozen["light"].estimated_rmse <= 0.15


def test_dev_trains_once_when_its_sample_is_complete():
    simulation = Simulation(QUESTION, SCORER, Policy(method="dev", dev_size=120), seed=0)
    refits, taus = [], set()
    for step in simulation.steps():
        taus.update(step.taus.values())
        if step.refit:
            refits.append(int(simulation.snapshot.random.sum()))
    assert refits == [120]
    assert len(taus) == 1
    assert len(simulation.snapshot.frozen[TOTAL].units) > 0


def test_dev_asks_a_small_batch_for_less_and_counts_earlier_random_grades():
    assert len(ask(uploaded(question(200), method="dev", audit=False)).requests) == 100
    snapshot = replace(trained(200, method="dev"), predictions=None)
    snapshot.sizes[:200] = 0
    assert len(ask(snapshot).requests) == 50


@pytest.mark.parametrize(
    ("count", "policy", "reason"),
    [
        (300, {"target": None}, "no-target"),
        (100, {}, "too-small"),
        (300, {"target": 0.03}, "too-small"),
        (35, {"audit": False}, "too-small"),
    ],
)
def test_by_hand_asks_for_everything_at_once(count, policy, reason):
    step = ask(uploaded(question(count), **policy))
    assert (step.by_hand, step.refit) == (reason, False)
    assert sorted(units_of(step)) == list(range(count))


def test_earlier_grades_make_a_small_batch_worth_a_model():
    snapshot = replace(trained(300, audit=False), answers=20, predictions=None)
    snapshot.sizes[:-20] = 0
    assert ask(snapshot).refit
    snapshot.graded[:] = UNJUDGED
    assert ask(snapshot).by_hand == "too-small"


def test_a_hopeless_question_is_given_up_late_and_for_good():
    hopeless = question(400, slips=0.5)
    simulation = Simulation(hopeless, scorer_for(hopeless), Policy(0.02, audit=False), seed=0)
    step = next(step for step in simulation.steps() if step.by_hand)
    assert step.by_hand == "too-hard"
    assert 0 < len(step.requests) <= 240
    later = with_grades(simulation.snapshot, hopeless, units_of(step)[:-3])
    assert ask(later).by_hand == "too-hard"


@pytest.mark.parametrize("scope", ["total", "item"])
def test_hasty_graders_out_of_order_and_a_slow_model_need_about_the_same_work(scope):
    # One audit's length is largely luck: a single error drawn early can double it.
    policy, seeds = Policy(0.15, scope=scope), range(3)
    hasty = [hasty_run(policy, seed) for seed in seeds]
    calm = [Simulation(QUESTION, SCORER, policy, seed).finish() for seed in seeds]
    assert all(run.rmse <= run.rmse_bound <= 0.15 for run in hasty)
    reviewed = [[run.human_grades - run.audit_grades for run in runs] for runs in (hasty, calm)]
    assert np.mean(reviewed[0]) < np.mean(reviewed[1]) + 0.1 * UNITS


def hasty_run(policy, seed):
    rng = np.random.default_rng(seed)
    simulation = Simulation(QUESTION, SCORER, policy, seed)
    claims, training = {}, None
    while True:
        held = np.isin(range(UNITS), [u for u, c in claims.items() if c.selection != "audit"])
        snapshot = replace(simulation.snapshot, held=held)
        step = plan(snapshot, rng)
        if not (step.requests or step.refit or claims):
            break
        if step.refit and training is None:
            training = SCORER.score(snapshot.rubric, snapshot.graded)
        elif training is not None and rng.random() < 0.2:
            snapshot, training = replace(snapshot, predictions=training), None
        simulation.snapshot = replace(snapshot, frozen=step.frozen)
        for request in [r for r in step.requests if r.unit not in claims][: 20 - len(claims)]:
            claims[request.unit] = request
        simulation.grade([claims.pop(unit) for unit in list(claims) if rng.random() < 0.5])
    return simulation.finish()
