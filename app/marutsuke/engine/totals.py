"""From the errors of a rubric's parts to the error of its total."""

from collections.abc import Iterable

from marutsuke.engine.rubric import Part


def bound_on_total(bounds: Iterable[tuple[Part, float]]) -> float:
    """In points, the error of a sum is at most the sum of its parts' errors (Minkowski)."""
    pairs = list(bounds)
    maximum = sum(part.maximum for part, _ in pairs)
    return sum(part.maximum * bound for part, bound in pairs) / maximum if pairs else 0.0
