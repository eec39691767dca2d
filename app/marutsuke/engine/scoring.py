"""What every scorer takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Protocol

from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.engine.presets import NO_ENCODER
from marutsuke.engine.rubric import TOTAL, Part, Rubric
from marutsuke.errors import InputError

ScorerName = Literal["kernel", "bert", "bert-gp"]
ConfidenceName = Literal["expected-loss", "posterior", "trust", "variance"]

CONFIDENCES: Mapping[ScorerName, tuple[ConfidenceName, ...]] = {
    "kernel": ("expected-loss",),
    "bert": ("posterior", "trust"),
    "bert-gp": ("variance",),
}
"""The confidences that each scorer offers, its default first."""

Progress = Callable[[float], None]
"""Told the share of the work that is done. It may raise, which cancels the work."""


def ignore_progress(share: float) -> None:
    """The `Progress` of a caller who is not watching."""


@dataclass(frozen=True)
class ScorerChoice:
    """A scorer and its settings. None stands for the default that suits the language."""

    name: ScorerName = "kernel"
    confidence: ConfidenceName | None = None
    encoder: str | None = None
    """A hub name, a local folder, or "none" for n-grams alone."""
    epochs: int | None = None
    learning_rate: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.confidence not in (None, *CONFIDENCES[self.name]):
            raise InputError(
                "The {scorer} scorer has no confidence “{confidence}”. It has: {offered}.",
                scorer=self.name,
                confidence=self.confidence,
                offered=", ".join(CONFIDENCES[self.name]),
            )
        if self.encoder == NO_ENCODER and self.name != "kernel":
            raise InputError("The scorer “{scorer}” needs an encoder to tune.", scorer=self.name)

    @property
    def confidence_in_use(self) -> ConfidenceName:
        return self.confidence or CONFIDENCES[self.name][0]

    @property
    def training(self) -> "ScorerChoice":
        """Equal for the choices that one trained model serves."""
        return self if self.name == "kernel" else replace(self, name="bert", confidence=None)

    @property
    def cheap_to_refit(self) -> bool:
        return self.name == "kernel"

    @property
    def forecasts_loss(self) -> bool:
        """Whether it gives level probabilities, and one minus the expected loss as confidence."""
        return self.name == "kernel"


@dataclass(frozen=True)
class Runtime:
    """Where models run and keep their files."""

    device: str = "auto"
    embeddings: Path | None = None
    """A folder in which embeddings are kept, by encoder and text hash."""


@dataclass(frozen=True)
class Pool:
    """A question's distinct, non-blank answers, graded or not. All arrays follow their order."""

    texts: Sequence[str]
    language: str
    prompt: str = ""
    outside: Floats | None = None
    """Other graders' scores, shaped (units, graders), with NaN for a gap."""


@dataclass(frozen=True)
class Predictions:
    """A scorer's decisions on a whole pool. Confidences run from 0 to 1; higher is surer."""

    levels: Ints  # (units, items)
    confidence: Floats  # (units, items)
    total_confidence: Floats  # (units,)
    graded: Bools
    """(units, items): the decisions that people had made when the scorer ran."""
    held_out: Bools
    """(units,): graded rows whose own grade had no part in their prediction."""
    odd: Bools
    """(units,): rows that go to a person whatever their confidence."""
    forecasts_loss: bool
    """Whether one minus a confidence is an expected loss."""
    probabilities: Sequence[Floats] = field(default=())
    """For each item, (units, levels); empty if the scorer gives none."""

    def confidence_in(self, part: Part) -> Floats:
        return self.total_confidence if part.key == TOTAL else self.confidence[:, part.columns[0]]


class Scorer(Protocol):
    """Made for one pool, so that whatever depends on the texts alone is computed once."""

    def score(
        self, rubric: Rubric, graded: Ints, progress: Progress = ignore_progress
    ) -> Predictions:
        """Learn from `graded`, shaped (units, items), and predict every unit."""
        ...
