"""How many answers people will have to grade, for each target that a teacher might choose."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from marutsuke.engine.arrays import Floats
from marutsuke.engine.audit import Audit
from marutsuke.engine.calibration import accept, is_trained, prospect_of
from marutsuke.engine.effort import Prospect, expected_draws
from marutsuke.engine.rubric import UNJUDGED, Part
from marutsuke.engine.snapshot import Frozen, Snapshot, Workload
from marutsuke.engine.worth import sample_left, sample_size, too_small

_TYPICAL_LOSS = 0.05
"""The mean loss of a model with `_TYPICAL_GRADES` grades, for a question of unknown difficulty."""
_TYPICAL_GRADES = 100
_TYPICAL_WORST_LOSS = 0.75
_BLIND_SCALES = np.array([1.0, 0.2, 2.0])  # On the expected loss, for likely, low and high.
_SPREAD = 4.0
_AUDIT_SCALES = np.array([1.0, 0.6, 1.5])


def forecast(snapshot: Snapshot, targets: Sequence[float]) -> list[Workload]:
    """Each target stands in for the policy's; items with a target of their own keep it."""
    in_batch = snapshot.sizes > 0
    given = int((in_batch & (snapshot.graded != UNJUDGED).all(axis=1)).sum())
    waiting = int(in_batch.sum()) - given
    workloads = []
    for target in targets:
        policy = replace(snapshot.policy, target=target)
        spared = [_spared(snapshot, part, policy.target_of(part)) for part in snapshot.parts]
        # A unit is spared if every part spares it. Parts tend to spare the same units, so that
        # lies between their being independent and their agreeing entirely.
        shares = np.minimum(np.array(spared) / max(waiting, 1), 1)
        left = waiting * (1 - np.sqrt(shares.prod(axis=0) * shares.min(axis=0)))
        totals = [given + round(float(count)) for count in left]
        workloads.append(Workload(target, totals[0], min(totals), max(totals)))
    return workloads


def _spared(snapshot: Snapshot, part: Part, target: float) -> Floats:
    """The open units that nobody will grade in this part: likely, at best and at worst."""
    if part.key in snapshot.frozen:
        return _spared_when_frozen(snapshot, snapshot.frozen[part.key], target)
    if too_small(snapshot, part, target):
        return np.zeros(3)
    if not is_trained(snapshot, part):
        return _spared_unseen(snapshot, part, target)
    grades = int(snapshot.seen_in(part).sum())
    scales = np.exp(np.array([0, -1, 1]) * (0.1 + _SPREAD / grades**0.5))
    if snapshot.policy.method == "dev":
        return _after_audit(prospect_of(snapshot, part, accept(snapshot, part, target)[1]), target)
    prospect = prospect_of(snapshot, part)
    return np.array([np.subtract(*prospect.best_split(target, grades, s)) for s in scales])


def _spared_unseen(snapshot: Snapshot, part: Part, target: float) -> Floats:
    """Before there is a model, take the question to be like others."""
    units = np.flatnonzero(snapshot.open_in(part))
    teaching = sample_left(snapshot, part)
    units = units[np.argsort(snapshot.lottery[units])][teaching:]
    grades = max(int(part.judged(snapshot.graded).sum()) + teaching, sample_size(snapshot))
    sizes = snapshot.sizes[units]
    loss = np.linspace(0, 2 * _TYPICAL_LOSS, len(units)) * (_TYPICAL_GRADES / grades) ** 0.25
    order = np.argsort(loss * sizes)
    prospect = Prospect(
        units=units[order],
        worst=_TYPICAL_WORST_LOSS * sizes[order],
        expected=(loss * sizes)[order],
        answers=snapshot.answers,
        delta=snapshot.delta if snapshot.policy.audit else None,
    )
    return np.array([np.subtract(*prospect.best_split(target, grades, s)) for s in _BLIND_SCALES])


def _after_audit(kept: Prospect, target: float) -> Floats:
    if kept.delta is None:
        return np.full(3, float(len(kept.units)))
    return _undrawn(Audit.begin(kept.answers, kept.delta, kept.worst, kept.expected), target)


def _spared_when_frozen(snapshot: Snapshot, frozen: Frozen, target: float) -> Floats:
    if snapshot.policy.audit and not frozen.audit.proves(target):
        return _undrawn(frozen.audit, target)
    return np.full(3, float(np.isnan(frozen.audit.loss).sum()))


def _undrawn(audit: Audit, target: float) -> Floats:
    ungraded = np.full(3, np.isnan(audit.loss).sum())
    return ungraded - expected_draws(audit, target, ungraded, _AUDIT_SCALES)
