"""Which predictions to accept: τ by the paper's `dev` method, or by the `forecast` of the loss."""

import numpy as np

from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.engine.effort import Prospect
from marutsuke.engine.metrics import budget
from marutsuke.engine.rubric import UNJUDGED, Part
from marutsuke.engine.scoring import Predictions
from marutsuke.engine.snapshot import LEAST_DEV_ANSWERS, Snapshot
from marutsuke.engine.threshold import Threshold, fit_threshold
from marutsuke.errors import InputError

_NOTHING = Threshold(None, 0.0, 0.0)


def calibrate(snapshot: Snapshot, part: Part, target: float) -> Threshold:
    """The τ that the policy's method gives for this target.

    Its coverage and error are those of the dev answers (`dev`), or of the batch (`forecast`).
    """
    count = int(_evidence(snapshot, part).sum())
    if count < LEAST_DEV_ANSWERS:
        raise InputError(
            "Calibration needs at least {least} graded dev answers, and has {count}.",
            least=LEAST_DEV_ANSWERS,
            count=count,
        )
    return accept(snapshot, part, target)[0]


def is_trained(snapshot: Snapshot, part: Part) -> bool:
    """Whether the predictions rest on enough grades, and on grades that are not all the same."""
    if _evidence(snapshot, part).sum() < LEAST_DEV_ANSWERS:
        return False
    seen = snapshot.graded[snapshot.seen_in(part)]
    return any(len(np.unique(column[column != UNJUDGED])) > 1 for column in seen.T)


def accept(snapshot: Snapshot, part: Part, target: float) -> tuple[Threshold, Ints]:
    """τ, and the open units that the model would keep if it learnt no more."""
    predictions = snapshot.predictions
    if predictions is None or not is_trained(snapshot, part):
        return _NOTHING, np.empty(0, int)
    confidence = predictions.confidence_in(part)
    units = np.flatnonzero(_eligible(snapshot, predictions, part))
    if snapshot.policy.method == "dev":
        dev = _evidence(snapshot, part)
        loss = part.loss(predictions.levels[dev], snapshot.graded[dev])
        threshold = fit_threshold(confidence[dev], loss, target)
    else:
        units = _without_heavy_groups(snapshot, units, 1 - confidence[units], target)
        sure = confidence[units]
        threshold = fit_threshold(sure, 1 - sure, target, snapshot.sizes[units], snapshot.answers)
    return threshold, units[threshold.accepts(confidence[units])]


def prospect_of(snapshot: Snapshot, part: Part, units: Ints | None = None) -> Prospect:
    """What the model stands to lose on these units; by default on all that it may keep."""
    predictions = snapshot.predictions
    assert predictions is not None
    if units is None:
        units = np.flatnonzero(_eligible(snapshot, predictions, part))
    confidence = predictions.confidence_in(part)
    loss = 1 - confidence[units]
    if not predictions.forecasts_loss and len(units):
        like = _evidence(snapshot, part) & (confidence >= confidence[units].min())
        observed = part.loss(predictions.levels[like], snapshot.graded[like])
        loss = np.full(len(units), observed.sum() / max(len(observed), 1))
    order = np.argsort(loss * snapshot.sizes[units], kind="stable")
    units, loss = units[order], loss[order]
    return Prospect(
        units=units,
        worst=part.worst_loss(decided_levels(snapshot, units)) * snapshot.sizes[units],
        expected=loss * snapshot.sizes[units],
        answers=snapshot.answers,
        delta=snapshot.delta if snapshot.policy.audit else None,
    )


def decided_levels(snapshot: Snapshot, units: Ints) -> Ints:
    """The predicted levels, with people's decisions in their place wherever there are any."""
    assert snapshot.predictions is not None
    graded = snapshot.graded[units]
    return np.where(graded == UNJUDGED, snapshot.predictions.levels[units], graded)


def _evidence(snapshot: Snapshot, part: Part) -> Bools:
    """The graded rows on which the policy's method may rest."""
    seen = snapshot.seen_in(part)
    if snapshot.policy.method == "dev" and snapshot.predictions is not None:
        return seen & snapshot.random & snapshot.predictions.held_out
    return seen


def _eligible(snapshot: Snapshot, predictions: Predictions, part: Part) -> Bools:
    return snapshot.open_in(part) & ~snapshot.held & ~predictions.odd


def _without_heavy_groups(snapshot: Snapshot, units: Ints, loss: Floats, target: float) -> Ints:
    """One grade settles a whole group of identical answers, so a large one is a bargain."""
    sizes = snapshot.sizes[units]
    order = np.argsort(loss * sizes, kind="stable")
    beyond = np.empty(len(units), bool)
    beyond[order] = (loss * sizes)[order].cumsum() > budget(target, snapshot.answers)
    return units[~(beyond & (sizes > 1))]
