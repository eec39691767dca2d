"""Replays a graded set through the real planner, with its scores as the teacher."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from marutsuke.engine.metrics import rmse
from marutsuke.engine.planner import plan
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.rubric import Part
from marutsuke.engine.scoring import Scorer
from marutsuke.engine.snapshot import ByHand, Plan, Policy, Request, Snapshot

_GRADES_BETWEEN_PLANS = 10


@dataclass(frozen=True)
class Run:
    """How one batch ended. With a target per item, errors and bounds are the worst item's."""

    seed: int
    human_grades: int
    audit_grades: int
    human_share: float
    rmse: float
    rmse_bound: float | None
    missed: bool
    """Whether the true error is above the target."""
    by_hand: ByHand | None


class Simulation:
    """One batch, from upload to finish."""

    def __init__(self, graded: GradedSet, scorer: Scorer, policy: Policy, seed: int) -> None:
        self._truth, self._scorer, self._seed = graded, scorer, seed
        self._rng = np.random.default_rng(seed)
        self._grades = self._audit_grades = 0
        self._by_hand: ByHand | None = None
        units = len(graded.levels)
        self.snapshot = Snapshot(
            rubric=graded.rubric,
            policy=policy,
            answers=graded.answers,
            sizes=graded.sizes,
            graded=graded.rubric.unjudged(units),
            random=np.zeros(units, bool),
            held=np.zeros(units, bool),
            lottery=self._rng.random(units),
        )

    def steps(self) -> Iterator[Plan]:
        """Yield each plan, then carry it out. The caller may look at `snapshot` in between."""
        while True:
            step = plan(self.snapshot, self._rng)
            self.snapshot = replace(self.snapshot, frozen=step.frozen)
            self._by_hand = step.by_hand
            yield step
            if step.refit:
                predictions = self._scorer.score(self.snapshot.rubric, self.snapshot.graded)
                self.snapshot = replace(self.snapshot, predictions=predictions)
            elif step.requests:
                self.grade(step.requests[: None if step.by_hand else _GRADES_BETWEEN_PLANS])
            else:
                return

    def finish(self) -> Run:
        for _ in self.steps():
            pass
        snapshot, policy = self.snapshot, self.snapshot.policy
        errors = {part: self._error(part) for part in snapshot.parts}
        bounds = [frozen.audit.rmse_bound() for frozen in snapshot.frozen.values()]
        return Run(
            seed=self._seed,
            human_grades=self._grades,
            audit_grades=self._audit_grades,
            human_share=self._grades / snapshot.answers,
            rmse=max(errors.values()),
            rmse_bound=max(bounds, default=0.0) if policy.audit else None,
            missed=any(error > policy.target_of(part) + 1e-9 for part, error in errors.items()),
            by_hand=self._by_hand,
        )

    def grade(self, requests: Sequence[Request]) -> None:
        """Answer these requests as the teacher, and tell the audits what was found."""
        graded, random = self.snapshot.graded.copy(), self.snapshot.random.copy()
        for request in requests:
            cells = request.unit, request.columns
            graded[cells] = self._truth.levels[cells]
            random[request.unit] |= request.selection == "random"
            self._audit_grades += request.selection == "audit"
        self._grades += len(requests)
        frozen = dict(self.snapshot.frozen)
        for part in self.snapshot.parts:
            if kept := frozen.get(part.key):
                loss = part.loss(kept.levels, graded[kept.units]) * kept.sizes
                frozen[part.key] = replace(kept, audit=replace(kept.audit, loss=loss))
        self.snapshot = replace(self.snapshot, graded=graded, random=random, frozen=frozen)

    def _error(self, part: Part) -> float:
        kept = self.snapshot.frozen.get(part.key)
        if kept is None:
            return 0.0
        loss = part.loss(kept.levels, self._truth.levels[kept.units]) * kept.sizes
        return rmse(float(loss[np.isnan(kept.audit.loss)].sum()), self.snapshot.answers)
