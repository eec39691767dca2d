"""Arguments and loading shared by the benchmarks that replay graded files."""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

from marutsuke.cli.graded_file import load_graded_set, load_scorer
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.scoring import Scorer, ScorerChoice


def arguments(description: str | None, runs: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="one CSV file per question: id, answer, score")
    parser.add_argument("--runs", type=int, default=runs, help="seeds for each question")
    parser.add_argument("--only", help="some of the questions, as in q01,q05")
    parser.add_argument("--language")
    parser.add_argument("--encoder")
    parser.add_argument("--items")
    return parser


def questions(
    args: argparse.Namespace, outside: str | None = None
) -> Iterator[tuple[str, GradedSet]]:
    for path in sorted(args.folder.glob("*.csv")):
        if not args.only or path.stem in args.only.split(","):
            yield path.stem, load_graded_set(path, args.items, args.language, outside)


def scorer_for(graded: GradedSet, args: argparse.Namespace) -> Scorer:
    return load_scorer(ScorerChoice(encoder=args.encoder), graded.pool)


def print_row(cells: Iterable[object]) -> None:
    shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)
