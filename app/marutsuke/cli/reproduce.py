"""`marutsuke reproduce`: the experiment of Funayama et al. 2022 on graded files."""

import json
from pathlib import Path
from typing import Annotated

import typer

from marutsuke.cli.graded_file import (
    AsJson,
    Epochs,
    Language,
    LearningRate,
    load_graded_set,
    progress_bar,
)
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.errors import InputError


def reproduce(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="A graded file for each question.")
    ],
    items: Annotated[
        list[str] | None,
        typer.Option(help="The items' score columns, comma-separated: once, or once per file."),
    ] = None,
    language: Language = None,
    encoder: Annotated[
        str | None, typer.Option(help="The model to fine-tune. By default the language's BERT.")
    ] = None,
    epochs: Epochs = None,
    learning_rate: LearningRate = None,
    seed: Annotated[int, typer.Option(min=0, help="For the splits and for training.")] = 0,
    folds: Annotated[int, typer.Option(min=1, max=5, help="Run only the first folds.")] = 5,
    chart: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Draw Table 1 into this SVG file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run the paper's protocol with its three confidences, and print its Tables 1 to 3."""
    from marutsuke.cli.paper_report import Report
    from marutsuke.engine.progress import stage
    from marutsuke.engine.protocol import draw_rows
    from marutsuke.settings import Settings

    # Training can take hours, so everything that could be refused is checked before it.
    if items and len(items) not in (1, len(files)):
        raise InputError("Give --items once, or once for each of {count} files.", count=len(files))
    if chart and not chart.parent.is_dir():
        raise InputError("The chart's folder {folder} does not exist.", folder=chart.parent)
    questions = []
    for index, file in enumerate(files):
        try:
            graded = load_graded_set(file, items[index % len(items)] if items else None, language)
            draw_rows(len(graded.levels), seed)
        except InputError as error:
            raise InputError("{file}: {problem}", file=file, problem=error) from error
        questions.append(graded)

    from marutsuke.engine.models import reproduction

    choice = ScorerChoice("bert", None, encoder, epochs, learning_rate, seed)
    with progress_bar("Fine-tuning") as progress:
        outcomes = [
            reproduction.reproduce(
                graded, choice, Settings().runtime, folds, stage(progress, index, len(files))
            )
            for index, graded in enumerate(questions)
        ]
    report = Report([file.stem for file in files], outcomes)
    typer.echo(json.dumps(report.as_dict(), ensure_ascii=False) if as_json else report.as_text())
    if chart:
        report.draw(chart)
