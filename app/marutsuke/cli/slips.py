"""`marutsuke slips`: finding the mistakes that people made."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from marutsuke.cli import graded_file as shared
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.engine.slips.symbols import MARGIN_MS
from marutsuke.errors import InputError

if TYPE_CHECKING:
    from marutsuke.engine.rubric import Rubric
    from marutsuke.engine.slips.detectors import Accuracy, Case
    from marutsuke.engine.slips.ranking import Reason

slips_commands = typer.Typer(help="Find the mistakes that people made.", no_args_is_help=True)


@slips_commands.command()
def rank(
    file: shared.GradedPath,
    top: Annotated[int, typer.Option(min=1, help="How many to list. JSON has them all.")] = 20,
    items: shared.Items = None,
    outside: shared.Outside = None,
    language: shared.Language = None,
    encoder: shared.Encoder = None,
    as_json: shared.AsJson = False,
) -> None:
    """List a graded file's answers, the likeliest slip first."""
    from marutsuke.cli.paper_report import markdown
    from marutsuke.engine.slips import ranking
    from marutsuke.engine.slips.replay import grades_in

    rows, graded = shared.load_graded_file(file, items, language, outside)
    scorer = shared.load_scorer(ScorerChoice(encoder=encoder), graded.pool)
    with shared.progress_bar("Training") as progress:
        predictions = scorer.score(graded.rubric, graded.levels, progress)
    slips = ranking.rank(grades_in(graded, rows.points, predictions.probabilities))
    order = slips.order.tolist()
    if as_json:
        ids = [rows.ids[row] for row in order]
        typer.echo(json.dumps({"ids": ids, "chances": slips.chance[order].round(4).tolist()}))
        return
    table = [
        [
            rows.ids[row],
            f"{slips.chance[row]:.0%}",
            ", ".join(f"{points:g}" for points in rows.points[row]),
            _explained(slips.reason(row), graded.rubric, rows.ids),
        ]
        for row in order[:top]
    ]
    typer.echo(markdown([["Id", "Chance", ", ".join(rows.keys), "Reason"], *table]))


@slips_commands.command()
def evaluate(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="JSON Lines, as docs/slips.md describes.")
    ],
    margin: Annotated[
        int, typer.Option(min=0, help="Milliseconds around a decision whose fixations count.")
    ] = int(MARGIN_MS),
    seed: Annotated[int, typer.Option(min=0, help="Decides the folds.")] = 0,
    as_json: shared.AsJson = False,
) -> None:
    """Measure the annotation-error paper's detectors on annotators' work: its Table 6."""
    from marutsuke.engine.slips.detectors import DETECTORS, Accuracy, cross_validate
    from marutsuke.fields import located

    cases, results = _cases_by_annotator(file, margin), {}
    with shared.progress_bar("Cross-validating") as progress:
        for annotator in sorted(cases):
            try:
                results[annotator] = cross_validate(cases[annotator], seed)
            except InputError as error:
                raise located(annotator, error) from None
            progress(len(results) / len(cases))
    mean = {
        name: Accuracy(*map(fmean, zip(*(each[name] for each in results.values()), strict=True)))
        for name in DETECTORS
    }
    if as_json:
        annotators = {annotator: _figures(each) for annotator, each in results.items()}
        typer.echo(json.dumps({"annotators": annotators, "mean": _figures(mean)}))
        return
    from marutsuke.cli.paper_report import markdown

    table = [
        [name, *(" ".join(f"{figure:.2f}" for figure in each) for each in result.values())]
        for name, result in [*results.items(), ("Mean", mean)]
    ]
    typer.echo("Table 6. Precision, recall and F of each detector, as means over ten folds\n")
    typer.echo(markdown([["Annotator", *DETECTORS], *table]))


def _cases_by_annotator(file: Path, margin: float) -> dict[str, list["Case"]]:
    from marutsuke.engine.slips.annotations import read_annotations
    from marutsuke.engine.slips.cases import cases_of
    from marutsuke.sheets.delimited import decode
    from marutsuke.sheets.grid import check_file_size
    from marutsuke.sheets.table import read_file

    data = read_file(file)
    check_file_size(len(data))
    cases: dict[str, list[Case]] = defaultdict(list)
    for annotation in read_annotations(decode(data, None)[0]):
        cases[annotation.annotator] += cases_of(annotation, margin)
    return cases


def _figures(result: dict[str, "Accuracy"]) -> dict[str, dict[str, float]]:
    return {detector: each._asdict() for detector, each in result.items()}


def _explained(reason: "Reason", rubric: "Rubric", ids: list[str]) -> str:
    item = rubric.items[reason.item]
    where = f" for {item.key}" if len(rubric.items) > 1 else ""
    points = f"{item.points[reason.level]:g}{where}"
    if reason.twin is not None:
        return f"{ids[reason.twin]} says nearly the same and got {points}"
    if reason.kind == "model":
        return f"The model would give {points}"
    return f"A close call{where}" if reason.kind == "close" else ""
