"""`marutsuke simulate`: what grading a file with the model would have cost, and how it ends."""

import json
from dataclasses import asdict
from statistics import fmean
from typing import Annotated

import typer

from marutsuke.cli import graded_file as shared
from marutsuke.engine.rubric import Scope
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.engine.snapshot import DEFAULT_CONFIDENCE_LEVEL, DEFAULT_TARGET, Method, Policy
from marutsuke.errors import InputError


def simulate(
    file: shared.GradedPath,
    target: Annotated[
        float, typer.Option(min=0, max=1, help="The RMSE allowed, as a share of the maximum.")
    ] = DEFAULT_TARGET,
    confidence_level: Annotated[
        float, typer.Option(min=0.5, max=0.9999, help="How sure the audit's bound is.")
    ] = DEFAULT_CONFIDENCE_LEVEL,
    audit: Annotated[bool, typer.Option(help="Prove the bound, or only estimate it.")] = True,
    method: Annotated[
        Method | None, typer.Option(help="How τ is set. By default forecast, if the scorer can.")
    ] = None,
    scope: Annotated[
        Scope, typer.Option(help="One target on the total, or one per item.")
    ] = "total",
    runs: shared.Runs = 1,
    seed: shared.Seed = 0,
    items: shared.Items = None,
    outside: shared.Outside = None,
    language: shared.Language = None,
    scorer: shared.ScorerOption = "kernel",
    confidence: shared.Confidence = None,
    encoder: shared.Encoder = None,
    epochs: shared.Epochs = None,
    learning_rate: shared.LearningRate = None,
    as_json: shared.AsJson = False,
) -> None:
    """Replay a graded file through the whole flow, with its scores as the teacher."""
    from marutsuke.engine.simulation import Simulation

    if method == "forecast" and not ScorerChoice(scorer).cheap_to_refit:
        raise InputError("The {scorer} scorer trains once, so its method is dev.", scorer=scorer)
    choice = ScorerChoice(scorer, confidence, encoder, epochs, learning_rate, seed)
    policy = Policy(target, confidence_level, audit, method or "forecast", scope=scope)
    policy = policy.for_scorer(choice)
    graded = shared.load_graded_set(file, items, language, outside)
    model = shared.load_scorer(choice, graded.pool)
    results = []
    with shared.progress_bar("Replaying") as progress:
        for run in range(runs):
            results.append(Simulation(graded, model, policy, seed + run).finish())
            progress((run + 1) / runs)

    human_share = fmean(run.human_share for run in results)
    rmse = fmean(run.rmse for run in results)
    misses = sum(run.missed for run in results)
    if as_json:
        summary = {
            "answers": graded.answers,
            "human_share": human_share,
            "miss_rate": misses / runs,
            "rmse": rmse,
            "runs": [asdict(run) for run in results],
        }
        typer.echo(json.dumps(summary))
        return
    typer.echo(f"Answers      {graded.answers} ({len(graded.levels)} distinct)")
    typer.echo(f"Human share  {human_share:.1%}")
    typer.echo(
        f"RMSE         {rmse:.3f} (target {target:g}, {'certified' if audit else 'estimated'})"
    )
    typer.echo(f"Over target  {misses} of {runs} runs")
