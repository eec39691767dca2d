"""What the planner is told about a batch, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.engine.audit import Audit
from marutsuke.engine.protocol import FOLDS
from marutsuke.engine.rubric import Part, Rubric, Scope
from marutsuke.engine.scoring import Predictions, ScorerChoice

Method = Literal["forecast", "dev"]
Selection = Literal["random", "chosen", "odd", "audit"]
ByHand = Literal["no-target", "too-small", "too-hard"]

DEFAULT_TARGET = 0.10
DEFAULT_CONFIDENCE_LEVEL = 0.95
PAPER_SAMPLE = 250
LEAST_DEV_ANSWERS = 30


@dataclass(frozen=True)
class Policy:
    """What the teacher asked for."""

    target: float | None = DEFAULT_TARGET
    """None leaves every answer to people."""
    confidence_level: float = DEFAULT_CONFIDENCE_LEVEL
    audit: bool = True
    method: Method = "forecast"
    dev_size: int = PAPER_SAMPLE
    """The random grades after which the `dev` method fixes its model and τ."""
    scope: Scope = "total"
    item_targets: Mapping[str, float] = field(default_factory=dict)
    """In the `item` scope, the items whose target differs from `target`."""
    least_dev_size: int = LEAST_DEV_ANSWERS
    """Even a small batch needs this many: fewer would leave too few that the model has not seen."""
    collecting: bool = False
    """More answers are to come, so nothing is frozen, and the batch's size says nothing yet."""

    def for_scorer(self, scorer: ScorerChoice) -> "Policy":
        """A fine-tuned scorer trains once, and keeps only one fold of its sample for τ."""
        if scorer.cheap_to_refit:
            return self
        return replace(self, method="dev", least_dev_size=LEAST_DEV_ANSWERS * FOLDS)

    def target_of(self, part: Part) -> float:
        return self.item_targets.get(part.key, self.target or 0.0)


@dataclass(frozen=True)
class Frozen:
    """The predictions accepted for one part. They never change. Arrays follow `units`."""

    tau: float | None
    units: Ints
    """Rows of the snapshot. May be empty: the model was given nothing."""
    sizes: Ints
    levels: Ints
    """(units, items of the whole rubric), with people's decisions in place where they had any."""
    confidence: Floats
    estimated_rmse: float
    audit: Audit
    """Has no draws while the policy asks for no audit. The driver keeps its `loss` up to date."""


@dataclass(frozen=True)
class Snapshot:
    """One batch at one moment. Rows are the units of the scorer's pool."""

    rubric: Rubric
    policy: Policy
    answers: int
    """The size of the batch, blanks included."""
    sizes: Ints
    """How many of the batch's answers hang on each unit; 0 for one from another batch."""
    graded: Ints
    """(units, items): people's decisions so far."""
    random: Bools
    """Units that were graded as a random sample, or that a teacher declared to be one."""
    held: Bools
    """Units that a grader has claimed outside an audit. They will be graded, so never freeze."""
    lottery: Floats
    """A number drawn uniformly from (0, 1) for each unit, once: the source of random order."""
    predictions: Predictions | None = None
    frozen: Mapping[str, Frozen] = field(default_factory=dict)
    """By part key."""

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.rubric.parts(self.policy.scope)

    @property
    def delta(self) -> float:
        """Each part's even share of the risk that the teacher allows."""
        return (1 - self.policy.confidence_level) / len(self.parts)

    def open_in(self, part: Part) -> Bools:
        """The batch's units that lack a decision in this part."""
        return (self.sizes > 0) & ~part.judged(self.graded)

    def seen_in(self, part: Part) -> Bools:
        """The graded rows that the predictions have learnt this part from."""
        if self.predictions is None:
            return np.zeros(len(self.sizes), bool)
        return self.predictions.graded[:, part.columns].all(axis=1) & part.judged(self.graded)


@dataclass(frozen=True)
class Request:
    """A unit that a person should grade."""

    unit: int
    columns: tuple[int, ...]
    selection: Selection


@dataclass(frozen=True)
class Plan:
    requests: Sequence[Request]
    """What should be on offer now, most wanted first, at most one per unit, held ones included."""
    refit: bool
    """Whether the scorer should run on the grades so far, and the planner be asked again."""
    frozen: Mapping[str, Frozen]
    """The snapshot's frozen parts with any new draws, and the parts that freeze now."""
    taus: Mapping[str, float | None]
    """The present τ of each part that has one yet."""
    queued: int
    """How many units people would have to grade before the audit, if the model learnt no more."""
    by_hand: ByHand | None = None
    """Why everything goes to people, if it does."""


@dataclass(frozen=True)
class Workload:
    """How many grades people will have given in all, at one target, once the batch is done."""

    target: float
    likely: int
    low: int
    high: int
