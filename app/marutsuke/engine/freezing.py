"""The end of a batch: freezing the accepted predictions, and keeping their audit supplied."""

from dataclasses import replace

import numpy as np

from marutsuke.engine.arrays import Ints
from marutsuke.engine.audit import Audit
from marutsuke.engine.calibration import decided_levels, prospect_of
from marutsuke.engine.metrics import rmse
from marutsuke.engine.rubric import Part
from marutsuke.engine.snapshot import Frozen, Snapshot

_MOST_WAITING = 24
_DRAWS_AT_ONCE = 4


def freeze(snapshot: Snapshot, part: Part, tau: float | None, accepted: Ints) -> Frozen:
    assert snapshot.predictions is not None
    prospect = prospect_of(snapshot, part, accepted)
    units = prospect.units
    return Frozen(
        tau=tau,
        units=units,
        sizes=snapshot.sizes[units],
        levels=decided_levels(snapshot, units),
        confidence=snapshot.predictions.confidence_in(part)[units],
        estimated_rmse=rmse(float(prospect.expected.sum()), snapshot.answers),
        audit=Audit.begin(snapshot.answers, snapshot.delta, prospect.worst, prospect.expected),
    )


def with_draws(frozen: Frozen, target: float, rng: np.random.Generator) -> Frozen:
    """Draw far enough ahead for several graders, but no further than the proof could need."""
    audit = frozen.audit
    while len(audit.waiting) + _DRAWS_AT_ONCE <= _MOST_WAITING and not _may_suffice(audit, target):
        audit = audit.draw(_DRAWS_AT_ONCE, rng)
    return frozen if audit is frozen.audit else replace(frozen, audit=audit)


def _may_suffice(audit: Audit, target: float) -> bool:
    """Whether the target is proven, or will be if the waiting draws turn up no error."""
    hoped = audit.loss.copy()
    hoped[audit.waiting] = 0
    return audit.proves(target) or replace(audit, loss=hoped).proves(target)
