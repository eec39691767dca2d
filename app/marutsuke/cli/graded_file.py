"""Options and steps shared by the commands that study a fully graded file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from marutsuke.engine.scoring import (
    ConfidenceName,
    Pool,
    Progress,
    Scorer,
    ScorerChoice,
    ScorerName,
)

if TYPE_CHECKING:
    from marutsuke.engine.replay import GradedSet
    from marutsuke.sheets.graded import GradedFile

GradedPath = Annotated[
    Path, typer.Argument(metavar="FILE", help="A CSV or xlsx file: id, answer, and score or items.")
]
Items = Annotated[
    str | None, typer.Option(help="The items' score columns, comma-separated, instead of `score`.")
]
Outside = Annotated[
    str | None, typer.Option(help="Other graders' number columns, comma-separated, as features.")
]
Language = Annotated[
    str | None, typer.Option(help="ja, en, zh and so on. By default told from the script.")
]
Encoder = Annotated[
    str | None, typer.Option(help="A hub name, a local folder, or `none` for n-grams alone.")
]
ScorerOption = Annotated[ScorerName, typer.Option("--scorer", help="The model.")]
Confidence = Annotated[
    ConfidenceName | None, typer.Option(help="By default the scorer's first choice.")
]
Epochs = Annotated[int | None, typer.Option(min=1, help="For bert and bert-gp.")]
LearningRate = Annotated[float | None, typer.Option(min=0, help="For bert and bert-gp.")]
Runs = Annotated[int, typer.Option(min=1, help="How many times, each with the next seed.")]
Seed = Annotated[int, typer.Option(min=0, help="The first run's seed.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]


def load_graded_set(
    path: Path, items: str | None = None, language: str | None = None, outside: str | None = None
) -> "GradedSet":
    return load_graded_file(path, items, language, outside)[1]


def load_graded_file(
    path: Path, items: str | None = None, language: str | None = None, outside: str | None = None
) -> tuple["GradedFile", "GradedSet"]:
    from marutsuke.engine.replay import graded_set
    from marutsuke.sheets.graded import read_graded
    from marutsuke.sheets.language import language_of

    file = read_graded(path, _names(items), _names(outside))
    language = language or language_of(file.texts)
    return file, graded_set(file.texts, file.points, file.keys, language, file.outside)


def load_scorer(choice: ScorerChoice, pool: Pool) -> Scorer:
    """Make the scorer, with the settings' encoder and embedding cache."""
    from marutsuke.engine.models.scorers import make_scorer
    from marutsuke.settings import Settings

    settings = Settings()
    choice = settings.with_encoder(choice)
    with progress_bar("Reading the answers") as progress:
        return make_scorer(choice, pool, settings.runtime, progress=progress)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """A bar on stderr, which leaves stdout to the result."""
    from rich.console import Console
    from rich.progress import Progress as Bars

    console = Console(stderr=True)
    with Bars(console=console, transient=True, disable=not console.is_terminal) as bars:
        task = bars.add_task(description, total=1)
        yield lambda share: bars.update(task, completed=share)


def _names(listed: str | None) -> list[str]:
    return [name.strip() for name in (listed or "").split(",") if name.strip()]
