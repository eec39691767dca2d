"""Human share and misses of five procedures on one scorer, and the accuracy of the forecast.

python -m benchmarks.human_share DATA/asap_sas [--runs 20]
"""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from benchmarks.graded_sets import arguments, print_row, questions, scorer_for
from benchmarks.pac_labelling import BOUNDS, DRAWS, pac_labelling
from marutsuke.engine.forecast import forecast
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.scoring import Scorer
from marutsuke.engine.simulation import Simulation
from marutsuke.engine.snapshot import Policy, Workload

TARGETS = (0.10, 0.15)
POLICIES = {
    "learning, with audit": {},
    "learning, no audit": {"audit": False},
    "the paper's workflow": {"audit": False, "method": "dev"},
}
FORECAST_AFTER = (0, 100)


@dataclass(frozen=True)
class Outcome:
    share: float
    rmse: float
    bound_wrong: bool = False
    forecasts: tuple[tuple[float, bool], ...] = ()
    """At each of FORECAST_AFTER: the error in the share, and whether the range held the truth."""


def replay(graded: GradedSet, scorer: Scorer, policy: Policy, seed: int) -> Outcome:
    simulation = Simulation(graded, scorer, policy, seed)
    told: dict[int, Workload] = {}
    for _ in simulation.steps():
        grades = graded.rubric.total.judged(simulation.snapshot.graded).sum()
        for moment in FORECAST_AFTER:
            if moment not in told and grades >= moment:
                told[moment] = forecast(simulation.snapshot, [policy.target])[0]
    run = simulation.finish()
    return Outcome(
        share=run.human_share,
        rmse=run.rmse,
        bound_wrong=run.rmse_bound is not None and run.rmse_bound < run.rmse - 1e-9,
        forecasts=tuple(
            (w.likely / graded.answers - run.human_share, w.low <= run.human_grades <= w.high)
            for w in told.values()
        ),
    )


def best_pac_labelling(
    graded: GradedSet, scorer: Scorer, target: float, seeds: range
) -> dict[str, list[Outcome]]:
    """For each bound, the runs at whichever number of draws did best, in hindsight."""
    runs = [pac_labelling(graded, scorer, target, seed) for seed in seeds]
    return {
        f"PAC labelling, {bound}": min(
            ([Outcome(*run[bound, count]) for run in runs] for count in DRAWS),
            key=lambda outcomes: fmean(outcome.share for outcome in outcomes),
        )
        for bound in BOUNDS
    }


def main() -> None:
    args = arguments(__doc__, runs=20).parse_args()
    seeds = range(args.runs)
    results: dict[tuple[str, float], dict[str, list[Outcome]]] = defaultdict(dict)
    for name, graded in questions(args):
        scorer = scorer_for(graded, args)
        for target in TARGETS:
            for procedure, settings in POLICIES.items():
                policy = Policy(target, **settings)
                results[procedure, target][name] = [
                    replay(graded, scorer, policy, s) for s in seeds
                ]
            for procedure, runs in best_pac_labelling(graded, scorer, target, seeds).items():
                results[procedure, target][name] = runs

    print_row(
        ["procedure", "target", "human share", "RMSE", "over target", "bound wrong", "by question"]
    )
    for (procedure, target), by_question in results.items():
        runs = [run for runs in by_question.values() for run in runs]
        shares = " ".join(
            f"{fmean(run.share for run in runs):.2f}" for runs in by_question.values()
        )
        misses = f"{sum(run.rmse > target + 1e-9 for run in runs)} of {len(runs)}"
        means = fmean(run.share for run in runs), fmean(run.rmse for run in runs)
        print_row([procedure, target, *means, misses, sum(run.bound_wrong for run in runs), shares])

    print_row(["procedure", "target", "after grades", "within 10 points", "bias", "in range"])
    for (procedure, target), by_question in results.items():
        for index, moment in enumerate(FORECAST_AFTER):
            runs = [run for runs in by_question.values() for run in runs]
            if told := [run.forecasts[index] for run in runs if len(run.forecasts) > index]:
                close = f"{sum(abs(error) <= 0.1 for error, _ in told)} of {len(told)}"
                print_row([procedure, target, moment, close, *np.mean(told, axis=0).tolist()])


if __name__ == "__main__":
    main()
