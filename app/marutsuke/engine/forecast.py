"""How many answers people will have to grade, for each target that a teacher might choose."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.audit import Audit
from marutsuke.engine.calibration import accept, is_trained, prospect_of
from marutsuke.engine.effort import LEARNING_EXPONENT, Prospect, expected_draws
from marutsuke.engine.freezing import freeze
from marutsuke.engine.rubric import UNJUDGED, Part
from marutsuke.engine.snapshot import Snapshot, Workload
from marutsuke.engine.worth import TYPICAL_WORST_LOSS, sample_left, sample_size, too_small

# A question of unknown difficulty: the mean loss of a model that has had so many grades.
_TYPICAL_LOSS, _TYPICAL_GRADES = 0.07, 100
_MIDDLING_LOSS, _PRIOR_GRADES = 0.033, 30

# What the expected losses may prove to be multiplied by: likely, at best and at worst.
_BLIND_SCALES = np.array([1.0, 0.05, 3.5])
_AUDIT_SCALES = np.array([1.0, 0.5, 1.5])
_LEAST_DOUBT, _SAMPLING_DOUBT = 0.2, 5.0  # With a model, the log of that factor.


def forecast(snapshot: Snapshot, targets: Sequence[float]) -> list[Workload]:
    """Each target stands in for the policy's; items with a target of their own keep it."""
    judged = snapshot.graded[snapshot.sizes > 0] != UNJUDGED
    given, unfinished = int(judged.any(axis=1).sum()), int((~judged.all(axis=1)).sum())
    workloads = []
    for target in targets:
        policy = replace(snapshot.policy, target=target)
        needed = [
            snapshot.open_in(part).sum() - _spared(snapshot, part, policy.target_of(part))
            for part in snapshot.parts
        ]
        # A unit is spared if every part spares it. Parts tend to spare the same units, so that
        # lies between their being independent and their agreeing entirely.
        spared = 1 - np.clip(np.array(needed) / max(unfinished, 1), 0, 1)
        left = unfinished * (1 - np.sqrt(spared.prod(axis=0) * spared.min(axis=0)))
        totals = [given + round(float(count)) for count in left]
        workloads.append(Workload(target, totals[0], min(totals), max(totals)))
    return workloads


def _spared(snapshot: Snapshot, part: Part, target: float) -> Floats:
    """The open units that nobody will grade in this part: likely, at best and at worst."""
    frozen = snapshot.frozen.get(part.key)
    # Until the first draw, a new target sends the batch back to review.
    if frozen and (len(frozen.audit.draws) or target == snapshot.policy.target_of(part)):
        return _undrawn(snapshot, frozen.audit, target)
    if too_small(snapshot, part, target):
        return np.zeros(3)
    if not is_trained(snapshot, part):
        return _spared_unseen(snapshot, part, target)
    if snapshot.policy.method == "dev":
        threshold, accepted = accept(snapshot, part, target)
        return _undrawn(snapshot, freeze(snapshot, part, threshold.tau, accepted).audit, target)
    grades = int(snapshot.seen_in(part).sum())
    scales = np.exp(np.array([0, -1, 1]) * (_LEAST_DOUBT + _SAMPLING_DOUBT / grades**0.5))
    prospect = prospect_of(snapshot, part)
    prospect = _steadied(prospect, part, snapshot.sizes[prospect.units], grades)
    return prospect.best_split(target, grades, scales)[1]


def _steadied(prospect: Prospect, part: Part, sizes: Ints, grades: int) -> Prospect:
    """Correct the expected losses of a young model, by less and less as its grades grow.

    It knows their mean better than their spread, so the spread is drawn towards a typical one.
    And its priors pull them all towards a middling loss, so they are pushed back out.
    """
    if not len(sizes):
        return prospect
    loss = prospect.expected / sizes
    trust = grades / (grades + _TYPICAL_GRADES)
    loss = loss**trust * _typical_spread(loss.mean(), len(loss)) ** (1 - trust)
    middling = _MIDDLING_LOSS / len(part.items)  # A total averages over its items' priors.
    loss = np.maximum(loss + (loss - middling) * _PRIOR_GRADES / grades, 0.1 * loss)
    return replace(prospect, expected=loss * sizes)


def _typical_spread(mean_loss: float, units: int) -> Floats:
    return mean_loss * np.linspace(0.1, 1.9, units)


def _spared_unseen(snapshot: Snapshot, part: Part, target: float) -> Floats:
    """Before there is a model, take the question to be like others."""
    units = np.flatnonzero(snapshot.open_in(part))
    teaching = sample_left(snapshot, part)
    units = units[np.argsort(snapshot.lottery[units])][teaching:]
    grades = max(int(part.judged(snapshot.graded).sum()) + teaching, sample_size(snapshot))
    sizes = snapshot.sizes[units]
    mean_loss = _TYPICAL_LOSS * (_TYPICAL_GRADES / grades) ** LEARNING_EXPONENT
    loss = _typical_spread(mean_loss, len(units)) * sizes
    order = np.argsort(loss)
    prospect = Prospect(
        units=units[order],
        worst=TYPICAL_WORST_LOSS * sizes[order],
        expected=loss[order],
        answers=snapshot.answers,
        delta=snapshot.delta if snapshot.policy.audit else None,
    )
    learning = snapshot.policy.method == "forecast"
    return prospect.best_split(target, grades if learning else None, _BLIND_SCALES)[1]


def _undrawn(snapshot: Snapshot, audit: Audit, target: float) -> Floats:
    ungraded = np.full(3, np.isnan(audit.loss).sum())
    if not snapshot.policy.audit or audit.proves(target):
        return ungraded.astype(float)
    return np.asarray(ungraded - expected_draws(audit, target, ungraded, _AUDIT_SCALES))
