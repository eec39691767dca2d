"""How often the audit's bound is ever below the truth, against scorers made to fool it.

    python -m benchmarks.audit_validity [--runs 5000]

The tests run a short version. All data is synthetic.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np

from marutsuke.engine.arrays import Floats
from marutsuke.engine.audit import Audit

DELTA = 0.05
UNITS = 400
BUDGET = 0.15**2 * UNITS


@dataclass(frozen=True)
class Case:
    """Frozen units whose summed true loss is just above the budget."""

    worst: Floats
    expected: Floats
    loss: Floats


def _case(errors: int, size: float, expected: float, group: int = 1) -> Case:
    worst, loss = np.ones(UNITS), np.zeros(UNITS)
    worst[0] = group
    loss[:errors] = size * worst[:errors]
    assert BUDGET < loss.sum() < 1.2 * BUDGET
    # Whatever is expected of the errors, the right answers look doubtful, and so draw attention.
    return Case(worst, np.where(loss > 0, expected, 0.02) * worst, loss)


ADVERSARIES = {
    "just above budget": _case(errors=21, size=4 / 9, expected=0.02),
    "confidently wrong": _case(errors=37, size=1 / 4, expected=0.0),
    "rarely wrong, by the maximum": _case(errors=10, size=1.0, expected=0.0),
    "wrong on one large group": _case(errors=1, size=1.0, expected=0.0, group=10),
}


def bound_ever_fails(case: Case, delta: float, rng: np.random.Generator) -> bool:
    """Audit to the last unit, and look at the bound wherever it could first be wrong.

    Between errors every draw wins its bet and the truth stands still, so the bound is at its
    lowest against the truth just before an error is graded.
    """
    audit = Audit.begin(UNITS, delta, case.worst, case.expected).draw(UNITS, rng)
    for moment in np.flatnonzero(case.loss[audit.taken]):
        graded, loss = audit.taken[:moment], np.full(UNITS, np.nan)
        loss[graded] = case.loss[graded]
        truth = np.sqrt(case.loss[audit.taken[moment:]].sum() / UNITS)
        then = replace(audit, loss=loss)
        if then.proves(truth) and then.rmse_bound() < truth:
            return True
    return False


def failure_rate(case: Case, delta: float, runs: int) -> float:
    rng = np.random.default_rng(0)
    return sum(bound_ever_fails(case, delta, rng) for _ in range(runs)) / runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5000)
    runs = parser.parse_args().runs
    print(f"| scorer | δ = {DELTA} | δ tripled |")
    for name, case in ADVERSARIES.items():
        honest, tripled = (failure_rate(case, delta, runs) for delta in (DELTA, 3 * DELTA))
        print(f"| {name} | {honest:.4f} | {tripled:.4f} |", flush=True)


if __name__ == "__main__":
    main()
