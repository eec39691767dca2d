"""`marutsuke compare`: which scorer suits the answers in a graded file."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from marutsuke.cli.graded_file import (
    AsJson,
    Epochs,
    GradedPath,
    Items,
    Language,
    LearningRate,
    Outside,
    load_graded_set,
    progress_bar,
)
from marutsuke.engine.scoring import ScorerChoice


def compare(
    file: GradedPath,
    target: Annotated[float, typer.Option(min=0, max=1, help="The RMSE for coverage.")] = 0.1,
    answers: Annotated[int, typer.Option(min=1, help="How many answers to use, at most.")] = 250,
    items: Items = None,
    outside: Outside = None,
    language: Language = None,
    encoder: Annotated[str | None, typer.Option(help="The kernel scorer's encoder.")] = None,
    bert: Annotated[str | None, typer.Option(help="The model to fine-tune.")] = None,
    epochs: Epochs = None,
    learning_rate: LearningRate = None,
    seed: Annotated[int, typer.Option(min=0, help="For the sample and for training.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Compare the scorers and confidences on a graded file, out of sample, and recommend one."""
    import numpy as np
    from rich.console import Console
    from rich.table import Table

    from marutsuke.engine.models import comparison
    from marutsuke.settings import Settings

    settings = Settings()
    graded = load_graded_set(file, items, language, outside)
    sample = graded.grades_on(np.random.default_rng(seed).permutation(len(graded.levels))[:answers])
    choices = comparison.every_choice(
        kernel=settings.with_encoder(ScorerChoice(encoder=encoder, seed=seed)),
        tuned=ScorerChoice(encoder=bert, epochs=epochs, learning_rate=learning_rate, seed=seed),
    )
    with progress_bar("Training on five folds") as progress:
        trials = comparison.compare(
            choices, graded.pool, graded.rubric, sample, target, settings.runtime, progress
        )
    best = comparison.recommend(trials).choice
    if as_json:
        typer.echo(json.dumps({"trials": list(map(asdict, trials)), "recommended": asdict(best)}))
        return
    table = Table("Scorer", "Confidence", "QWK", "RMSE", f"Coverage at {target:g}", box=None)
    for trial in trials:
        figures = f"{trial.qwk:.3f}", f"{trial.rmse:.3f}", f"{trial.coverage:.0%}"
        table.add_row(trial.choice.name, trial.choice.confidence, *figures)
    Console().print(table)
    typer.echo(
        f"\nRecommended, from {trials[0].answers} answers: "
        f"--scorer {best.name} --confidence {best.confidence}"
    )
