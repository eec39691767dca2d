"""Where somebody looked while deciding, as the symbols of the annotation-error paper's Table 3."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple, TypeVar

MARGIN_MS = 1000.0
"""How long before and after a decision the looks still count. The paper does not give its own."""

Kind = Literal["P", "Q", "A", "B", "T"]
"""The target, another target, the choice, a rival to it; and, in grading, the answer's text."""

Thing = TypeVar("Thing")


class Place(NamedTuple):
    sentence: int
    position: int


@dataclass(frozen=True)
class Period:
    """When a decision was being made, in milliseconds."""

    start: float
    end: float

    def looks(
        self, looks: Sequence[tuple[float, Thing]], margin: float = MARGIN_MS
    ) -> Iterator[tuple[str, Thing]]:
        """Of `looks`, sorted by time, those within the margin: each with "-", "" or "+"."""
        first = bisect_left(looks, self.start - margin, key=lambda look: look[0])
        last = bisect_right(looks, self.end + margin, key=lambda look: look[0])
        for at, thing in looks[first:last]:
            yield "-" if at < self.start else "+" if at > self.end else "", thing


def symbol(kind: Kind, place: Place, target: Place) -> str:
    """N or S for an earlier or later sentence, W or E within the target's own; then the kind."""
    if kind == "P":
        return kind
    if place.sentence != target.sentence:
        return ("N" if place.sentence < target.sentence else "S") + kind
    return ("W" if place.position < target.position else "E") + kind


def ngrams(*sequences: Sequence[str]) -> Counter[str]:
    """How often each symbol occurs, and each pair of neighbours, written with a space between."""
    return Counter(
        gram for symbols in sequences for gram in (*symbols, *map(" ".join, pairwise(symbols)))
    )
