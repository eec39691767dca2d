"""Human share and misses of four procedures on one scorer, and the accuracy of the forecast.

python -m benchmarks.human_share DATA/asap_sas [--runs 20]
"""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from benchmarks.graded_sets import arguments, print_row, questions, scorer_for
from marutsuke.engine.forecast import forecast
from marutsuke.engine.metrics import budget, rmse
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.scoring import Scorer
from marutsuke.engine.simulation import Simulation
from marutsuke.engine.snapshot import PAPER_SAMPLE, Policy, Workload

TARGETS = (0.10, 0.15)
POLICIES = {
    "learning, with audit": {},
    "learning, no audit": {"audit": False},
    "the paper's workflow": {"audit": False, "method": "dev"},
}
PAC_DRAWS = (200, 400, 600, 800)
PAC_STAKES = np.array([0.3, 0.5, 0.7, 0.9, 0.95])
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


def pac_labelling(graded: GradedSet, scorer: Scorer, target: float, seed: int) -> list[Outcome]:
    """Candès, Ilyas and Zrnic 2025 with an exact betting bound, for each of PAC_DRAWS."""
    rng, total = np.random.default_rng(seed), graded.rubric.total
    order = rng.permutation(len(graded.levels))
    train, rest = np.split(order, [min(PAPER_SAMPLE, len(order) // 2)])
    predictions = scorer.score(graded.rubric, graded.grades_on(train))
    rest = rest[np.argsort(-predictions.total_confidence[rest])]
    loss, sizes = total.loss(predictions.levels[rest], graded.levels[rest]), graded.sizes[rest]
    allowed = min(budget(target, graded.answers) / sizes.sum(), 0.99)
    outcomes = []
    for count in PAC_DRAWS:
        draws = rng.choice(len(rest), count, p=sizes / sizes.sum())
        times_drawn = np.bincount(draws, minlength=len(rest))
        # Keeping the first k units puts the loss of the draws among them into the bets.
        clean = np.log1p(PAC_STAKES * allowed / (1 - allowed))[:, None]
        seen = np.log1p(np.outer(PAC_STAKES, allowed - loss) / (1 - allowed))
        wealth = np.exp(count * clean + np.cumsum(times_drawn * (seen - clean), axis=1))
        kept = (wealth.mean(axis=0) >= 1 / 0.05) & (times_drawn == 0)
        error = rmse(float((loss * sizes)[kept].sum()), graded.answers)
        outcomes.append(Outcome((len(order) - int(kept.sum())) / graded.answers, error))
    return outcomes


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
            by_draws = zip(*(pac_labelling(graded, scorer, target, s) for s in seeds), strict=True)
            best = min(by_draws, key=lambda runs: fmean(run.share for run in runs))
            results["PAC labelling", target][name] = list(best)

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
