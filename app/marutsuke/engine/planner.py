"""What should people grade next, and are we done? A pure function of a snapshot.

The workers and the simulation both drive it: ask, refit if told to, offer the requests, ask again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from marutsuke.engine.arrays import Bools, Ints
from marutsuke.engine.calibration import accept, is_trained, prospect_of
from marutsuke.engine.freezing import freeze, with_draws
from marutsuke.engine.rubric import UNJUDGED, Part
from marutsuke.engine.snapshot import ByHand, Frozen, Plan, Request, Selection, Snapshot
from marutsuke.engine.worth import reason_for_hand, sample_left, sample_size

_LEAST_ROUND = 15
_ROUND_SHARE = 0.1  # Of the grades so far: the more a model has seen, the less one more moves it.
_WAITING_SHARE = 0.04  # Of the batch: the further random answers on offer until the first model.
_MOST_WHILE_WAITING = 300


def plan(snapshot: Snapshot, rng: np.random.Generator) -> Plan:
    """A plan with no requests and no refit means that the batch is finished.

    `rng` makes the audit's draws, so nobody must be able to know or choose its seed.
    """
    if reason := reason_for_hand(snapshot):
        return _by_hand(snapshot, reason)
    parts = [part for part in snapshot.parts if part.key not in snapshot.frozen]
    if not _open_cells(snapshot, parts).any():
        return _audit(snapshot, snapshot.frozen, rng)
    if snapshot.policy.method == "dev":
        teaching = _dev_sample(snapshot, parts)
    else:
        teaching = _first_sample(snapshot, parts)
    return teaching or _review(snapshot, parts, rng)


def _by_hand(snapshot: Snapshot, reason: ByHand) -> Plan:
    # What a model has picked over is no longer a random sample.
    picked_over = reason == "too-hard" or bool(snapshot.frozen)
    wanted = _open_cells(snapshot, snapshot.parts)
    units = _in_random_order(snapshot, wanted)
    requests = _requests(wanted, units, "chosen" if picked_over else "random")
    return Plan(requests, False, snapshot.frozen, _frozen_taus(snapshot.frozen), len(units), reason)


def _dev_sample(snapshot: Snapshot, parts: Sequence[Part]) -> Plan | None:
    """The paper's way: one random sample, then one training."""
    seen = min((snapshot.seen_in(part) & snapshot.random).sum() for part in parts)
    if seen >= sample_size(snapshot):
        return None
    left = max(sample_left(snapshot, part) for part in parts)
    return _sample(snapshot, parts, left - int(snapshot.held.sum()), refit=not left)


def _first_sample(snapshot: Snapshot, parts: Sequence[Part]) -> Plan | None:
    """Random answers, until there is a model whose choice would be better."""
    left = max(sample_left(snapshot, part) for part in parts)
    if snapshot.predictions is None:
        return _sample(snapshot, parts, max(_room_while_waiting(snapshot), left), refit=True)
    pace = _Pace(snapshot, parts)
    if pace.seen < sample_size(snapshot):
        room = sample_size(snapshot) + _LEAST_ROUND - pace.seen - pace.unseen
        return _sample(snapshot, parts, max(room, left), refit=not left and pace.unseen > 0)
    if all(is_trained(snapshot, part) for part in parts):
        return None
    return _sample(snapshot, parts, pace.room, refit=pace.unseen >= pace.round)


def _room_while_waiting(snapshot: Snapshot) -> int:
    """Nobody should idle during a download, but a fast program must not spend the savings."""
    in_batch = snapshot.sizes > 0
    sampled = in_batch & (snapshot.random | snapshot.held)
    limit = sample_size(snapshot)
    if (snapshot.rubric.total.judged(snapshot.graded) & ~sampled).sum() < limit:
        limit += min(int(_WAITING_SHARE * in_batch.sum()), _MOST_WHILE_WAITING)
    return limit - int(sampled.sum())


def _sample(snapshot: Snapshot, parts: Sequence[Part], count: int, *, refit: bool) -> Plan:
    wanted = _open_cells(snapshot, parts)
    units = _in_random_order(snapshot, wanted)
    requests = _requests(wanted, _held_and_next(snapshot, units, count), "random")
    return Plan(requests, refit, snapshot.frozen, _frozen_taus(snapshot.frozen), len(units))


def _review(snapshot: Snapshot, parts: Sequence[Part], rng: np.random.Generator) -> Plan:
    """Ask for what the model cannot keep. When that is nothing, and the model is fresh, freeze."""
    predictions, policy = snapshot.predictions, snapshot.policy
    assert predictions is not None
    learning = policy.method == "forecast"
    wanted = _open_cells(snapshot, parts)
    doubt = np.zeros(len(wanted))
    taus, accepted = _frozen_taus(snapshot.frozen), {}
    for part in parts:
        threshold, accepted[part.key] = accept(snapshot, part, policy.target_of(part))
        taus[part.key] = threshold.tau
        if learning and policy.audit and not policy.collecting:
            accepted[part.key] = np.setdiff1d(accepted[part.key], _lessons_that_pay(snapshot, part))
        wanted[accepted[part.key][:, None], part.columns] = False
        doubt += (1 - predictions.confidence_in(part)) * snapshot.open_in(part)

    units = np.flatnonzero(wanted.any(axis=1))
    units = units[np.lexsort((snapshot.lottery[units], -(doubt * snapshot.sizes)[units]))]
    queued, pace = len(units), _Pace(snapshot, parts)
    if snapshot.held[units].all() and not ((learning and pace.unseen) or policy.collecting):
        new = {p.key: freeze(snapshot, p, taus[p.key], accepted[p.key]) for p in parts}
        return _audit(snapshot, {**snapshot.frozen, **new}, rng)

    if learning:
        units = _held_and_next(snapshot, units, pace.room)
    requests = [
        replace(request, selection="odd") if predictions.odd[request.unit] else request
        for request in _requests(wanted, units, "chosen")
    ]
    starved = bool(snapshot.held[units].all())
    refit = learning and pace.unseen >= (1 if starved else pace.round)
    return Plan(requests, refit, snapshot.frozen, taus, queued)


def _lessons_that_pay(snapshot: Snapshot, part: Part) -> Ints:
    """The units whose grades should spare the audit more draws than they cost."""
    prospect = prospect_of(snapshot, part)
    grades = int(snapshot.seen_in(part).sum())
    kept, _ = prospect.best_split(snapshot.policy.target_of(part), grades, np.ones(1))
    return prospect.units[kept[0] :]


def _audit(snapshot: Snapshot, frozen: Mapping[str, Frozen], rng: np.random.Generator) -> Plan:
    """Ask for the waiting draws, and for any open unit that is outside the frozen sets."""
    frozen = dict(frozen)
    outside = _open_cells(snapshot, snapshot.parts)
    drawn = np.zeros_like(outside)
    turn = np.full(len(outside), np.inf)
    for part in snapshot.parts:
        if part.key not in frozen:
            continue
        outside[frozen[part.key].units[:, None], part.columns] = False
        target = snapshot.policy.target_of(part)
        if snapshot.policy.audit and not frozen[part.key].audit.proves(target):
            frozen[part.key] = with_draws(frozen[part.key], target, rng)
            waiting = frozen[part.key].units[frozen[part.key].audit.waiting]
            # Of a partly graded unit only the rest was predicted. A graded one is asked again.
            missing = snapshot.graded[waiting[:, None], part.columns] == UNJUDGED
            drawn[waiting[:, None], part.columns] = missing | ~missing.any(axis=1, keepdims=True)
            turn[waiting] = np.minimum(turn[waiting], np.arange(len(waiting)))
    audited = np.flatnonzero(drawn.any(axis=1))
    others = _in_random_order(snapshot, outside & ~drawn.any(axis=1, keepdims=True))
    requests = _requests(drawn, audited[np.argsort(turn[audited], kind="stable")], "audit")
    requests += _requests(outside, others, "chosen")
    return Plan(requests, False, frozen, _frozen_taus(frozen), int(outside.any(axis=1).sum()))


class _Pace:
    """Keeps people within two rounds of the grades that the model has learnt from."""

    def __init__(self, snapshot: Snapshot, parts: Sequence[Part]) -> None:
        assert snapshot.predictions is not None
        columns = [column for part in parts for column in part.columns]
        news = (snapshot.graded != UNJUDGED) & ~snapshot.predictions.graded
        self.unseen = int(news[:, columns].any(axis=1).sum())
        self.seen = min(int(snapshot.seen_in(part).sum()) for part in parts)
        self.round = max(_LEAST_ROUND, int(_ROUND_SHARE * self.seen))
        # Graders prefetch, so claims get two rounds of their own before they use up the room.
        excess_claims = max(int(snapshot.held.sum()) - 2 * self.round, 0)
        self.room = 2 * self.round - self.unseen - excess_claims


def _open_cells(snapshot: Snapshot, parts: Sequence[Part]) -> Bools:
    """(units, items): the decisions of these parts that the batch still lacks."""
    in_parts = np.isin(np.arange(len(snapshot.rubric.items)), [part.columns for part in parts])
    return np.asarray((snapshot.graded == UNJUDGED) & in_parts & (snapshot.sizes > 0)[:, None])


def _in_random_order(snapshot: Snapshot, wanted: Bools) -> Ints:
    units = np.flatnonzero(wanted.any(axis=1))
    return units[np.argsort(snapshot.lottery[units])]


def _held_and_next(snapshot: Snapshot, units: Ints, count: int) -> Ints:
    held = snapshot.held[units]
    return units[held | (np.cumsum(~held) <= count)]


def _requests(wanted: Bools, units: Ints, selection: Selection) -> list[Request]:
    return [
        Request(unit, tuple(column for column, asked in enumerate(row) if asked), selection)
        for unit, row in zip(units.tolist(), wanted[units].tolist(), strict=True)
    ]


def _frozen_taus(frozen: Mapping[str, Frozen]) -> dict[str, float | None]:
    return {key: part.tau for key, part in frozen.items()}
