"""How a grader worked on one answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from marutsuke.engine.slips.symbols import Kind, Period, Place, symbol

_PASSING_MS = 500


@dataclass(frozen=True)
class Behaviour:
    seconds: float
    changes: int = 0
    """How often a level that had been chosen was replaced by another."""
    symbols: Sequence[Sequence[str]] = ()
    """One sequence for each decision; empty where looks were not recorded."""


class Choice(NamedTuple):
    at: float
    item: str
    level: str


class Spot(NamedTuple):
    """A part of the grading screen: a level, an item outside its levels, or else the answer."""

    item: str | None = None
    level: str | None = None


def changes_of_mind(choices: Sequence[Choice]) -> int:
    """Levels passed on the way to another, by arrow keys or by typing 10, were never held."""
    changes = 0
    for item in {choice.item for choice in choices}:
        own = [choice for choice in choices if choice.item == item]
        held = [this.level for this, then in pairwise(own) if then.at - this.at >= _PASSING_MS]
        changes += sum(first != second for first, second in pairwise([*held, own[-1].level]))
    return changes


def symbols_by_item(
    items: Sequence[str], choices: Sequence[Choice], looks: Sequence[tuple[float, Spot]]
) -> dict[str, list[str]]:
    """Each decided item's symbols. Choices and looks are in order of time, from 0 when shown.

    The screen is read as a text whose first sentence is the answer, and whose others are the
    items, each a heading followed by its levels.
    """
    sentences: dict[str | None, int] = {key: row for row, key in enumerate([None, *items])}
    final = {choice.item: choice for choice in choices if choice.item in sentences}
    return {
        item: [
            phase
            + symbol(_kind(spot, choice), Place(sentences[spot.item], 1), Place(sentences[item], 0))
            for phase, spot in _period(choice, choices).looks(looks)
            if spot.item in sentences
        ]
        for item, choice in final.items()
    }


def _period(final: Choice, choices: Sequence[Choice]) -> Period:
    """From the choice before the item's first, or from the start, until the item's last."""
    first = next(index for index, choice in enumerate(choices) if choice.item == final.item)
    return Period(choices[first - 1].at if first else 0, final.at)


def _kind(spot: Spot, choice: Choice) -> Kind:
    if spot.item is None:
        return "T"
    if spot.item != choice.item:
        return "Q"
    if spot.level is None:
        return "P"
    return "A" if spot.level == choice.level else "B"
