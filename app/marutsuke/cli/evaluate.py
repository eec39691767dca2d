"""`marutsuke evaluate`: a scorer's accuracy on a graded file."""

import json
from statistics import fmean
from typing import Annotated

import typer

from marutsuke.cli import graded_file as shared
from marutsuke.engine.scoring import Progress, ScorerChoice
from marutsuke.engine.snapshot import PAPER_SAMPLE


def evaluate(
    file: shared.GradedPath,
    scorer: shared.ScorerOption = "kernel",
    train_size: Annotated[
        int, typer.Option(min=2, help="How many distinct answers the model learns from.")
    ] = PAPER_SAMPLE,
    runs: shared.Runs = 1,
    seed: shared.Seed = 0,
    items: shared.Items = None,
    outside: shared.Outside = None,
    language: shared.Language = None,
    confidence: shared.Confidence = None,
    encoder: shared.Encoder = None,
    epochs: shared.Epochs = None,
    learning_rate: shared.LearningRate = None,
    as_json: shared.AsJson = False,
) -> None:
    """Train on a random sample of a graded file, and measure on the rest."""
    from marutsuke.engine import evaluation

    graded = shared.load_graded_set(file, items, language, outside)
    evaluation.require_test_answers(graded, train_size)
    choice = ScorerChoice(scorer, confidence, encoder, epochs, learning_rate, seed)
    model = shared.load_scorer(choice, graded.pool)
    with shared.progress_bar("Training") as progress:

        def progress_of(run: int) -> Progress:
            return lambda share: progress((run + share) / runs)

        results = [
            evaluation.evaluate(graded, model, train_size, seed + run, progress_of(run))
            for run in range(runs)
        ]

    qwk, rmse = fmean(run.qwk for run in results), fmean(run.rmse for run in results)
    coverage = {
        f"{target:.2f}": fmean(run.coverage[target] for run in results)
        for target in evaluation.TARGETS
    }
    if as_json:
        typer.echo(json.dumps({"qwk": qwk, "rmse": rmse, "coverage": coverage}))
        return
    typer.echo(f"QWK   {qwk:.3f}\nRMSE  {rmse:.3f}")
    for target, share in coverage.items():
        typer.echo(f"Coverage at target {target}  {share:6.1%}")
