"""Whether a model can save any work on a batch."""

from dataclasses import replace

import numpy as np

from marutsuke.engine.calibration import accept, is_trained, prospect_of
from marutsuke.engine.metrics import budget
from marutsuke.engine.rubric import UNJUDGED, Part
from marutsuke.engine.snapshot import LEAST_DEV_ANSWERS, ByHand, Snapshot

TYPICAL_WORST_LOSS = 0.75

_FIRST_SAMPLE_SHARE, _LARGEST_FIRST_SAMPLE = 0.03, 50
_WORTHWHILE_SHARE = 0.1
_WORTHWHILE_UNITS = 10  # Nobody would wait for a new model in order to save fewer.
# Nothing is too hard before the model has seen this many grades, and this share of the batch.
_PATIENCE, _PATIENCE_SHARE = 150, 0.4
_HOPELESS_SHARE = 0.02
_OPTIMISM = np.array([0.6])  # On the expected losses.


def reason_for_hand(snapshot: Snapshot) -> ByHand | None:
    """Why people should grade everything, if they should. Grading on never changes the reason."""
    if snapshot.policy.target is None:
        return "no-target"
    if snapshot.frozen or snapshot.policy.collecting:
        return None
    if all(too_small(snapshot, part, snapshot.policy.target_of(part)) for part in snapshot.parts):
        return "too-small"
    if all(_too_hard(snapshot, part) for part in snapshot.parts):
        return "too-hard"
    return None


def sample_size(snapshot: Snapshot) -> int:
    """The grades that a model needs before it is used. For `dev`, only random ones count."""
    if snapshot.policy.method == "forecast":
        share = int(_FIRST_SAMPLE_SHARE * (snapshot.sizes > 0).sum())
        return min(max(share, LEAST_DEV_ANSWERS), _LARGEST_FIRST_SAMPLE)
    half = int(((snapshot.sizes > 0) | snapshot.random).sum()) // 2
    earlier = int(((snapshot.sizes == 0) & snapshot.random).sum())
    return max(snapshot.policy.least_dev_size, min(snapshot.policy.dev_size, max(half, earlier)))


def sample_left(snapshot: Snapshot, part: Part, *, earlier_only: bool = False) -> int:
    """How many of the `sample_size` grades are still to come."""
    counted = part.judged(snapshot.graded)
    if snapshot.policy.method == "dev":
        counted = counted & snapshot.random
    if earlier_only:
        counted = counted & (snapshot.sizes == 0)
    return max(sample_size(snapshot) - int(counted.sum()), 0)


def too_small(snapshot: Snapshot, part: Part, target: float) -> bool:
    """Whether even a model that made no errors would save next to nothing."""
    sizes = snapshot.sizes[snapshot.sizes > 0]
    teaching = sample_left(snapshot, part, earlier_only=True)
    if len(sizes) <= teaching:
        return True
    saved = float(len(sizes) - teaching)
    if snapshot.policy.audit:
        time = -np.log(snapshot.delta) / max(budget(target, snapshot.answers), 1e-9)
        saved *= np.exp(-TYPICAL_WORST_LOSS * sizes * time).mean()
    return saved < max(_WORTHWHILE_SHARE * len(sizes), _WORTHWHILE_UNITS if teaching else 0)


def _too_hard(snapshot: Snapshot, part: Part) -> bool:
    """Judged as of the last refit. Trying on costs people nothing, so this gives up late."""
    if snapshot.predictions is None:
        return False
    seen, in_batch = snapshot.seen_in(part), snapshot.sizes > 0
    then = replace(
        snapshot,
        graded=np.where(snapshot.predictions.graded, snapshot.graded, UNJUDGED),
        held=np.zeros_like(snapshot.held),
    )
    target, units = snapshot.policy.target_of(part), int(in_batch.sum())
    if snapshot.policy.method == "dev":
        return not sample_left(then, part) and accept(then, part, target)[0].tau is None
    if seen.sum() < _PATIENCE or seen[in_batch].sum() < _PATIENCE_SHARE * units:
        return False
    if not is_trained(then, part):
        return False
    _, spared = prospect_of(then, part).best_split(target, int(seen.sum()), _OPTIMISM)
    return bool(spared[0] < _HOPELESS_SHARE * then.open_in(part).sum())
