from typing import Annotated, Literal

from pydantic import Field

from marutsuke.fields import Body, Id, Line, Reply

MOST_LOOKS = 1000
"""In one visit to an answer. The page keeps to these limits: see static/js/traces."""

Instant = Annotated[float, Field(ge=0, le=4e12, description="Milliseconds since 1970, UTC.")]
Elapsed = Annotated[float, Field(ge=0, le=1e9, description="Milliseconds.")]
Length = Annotated[float, Field(ge=-1e6, le=1e6)]
Rectangle = Annotated[tuple[Length, Length, Length, Length], Field(description="x, y, w, h")]


class Recording(Body):
    dwell: bool = Field(description="Whether pointer, focus and eye-tracker dwell are recorded.")


class Region(Body):
    """A level of an item, an item outside its levels, or a word of the answer."""

    item: Line | None = None
    level: Line | None = None
    word: int | None = Field(None, ge=0, le=100_000, description="Counted from 0.")


class Look(Region):
    at: Elapsed
    duration: Elapsed


class Box(Region):
    rectangle: Rectangle


class Layout(Body):
    """Where things were in the viewport, in CSS pixels, while nothing scrolled or moved."""

    at: Elapsed
    until: Elapsed
    screen: Rectangle
    """The whole screen, in the same pixels: its corner is above and left of the viewport's."""
    boxes: list[Box] = Field(max_length=1000)


class Chosen(Body):
    at: Elapsed
    item: Line
    level: Line


class TraceIn(Body):
    """One visit to an answer. Times within it count from `shown_at`."""

    task_id: Id
    shown_at: Instant
    duration: Elapsed
    hidden: Elapsed = Field(0, description="How much of the duration the page was out of sight.")
    choices: list[Chosen] = Field(default_factory=list, max_length=MOST_LOOKS)
    dwells: list[Look] = Field(default_factory=list, max_length=MOST_LOOKS)
    layouts: list[Layout] = Field(default_factory=list, max_length=10)


class TracesIn(Body):
    traces: list[TraceIn] = Field(max_length=100)


class TraceOut(Reply):
    id: int
    task_id: int
    shown_at: float
    seconds: float
    changes: int
    choices: list[Chosen]
    dwells: list[Look]
    gaze: list[Look]
    symbols: dict[str, list[str]] = Field(description="By item key.")


class Fixation(Body):
    at: Instant
    duration: Elapsed
    x: Length
    y: Length


Space = Literal["screen", "viewport"]


class FixationsIn(Body):
    space: Space = Field(
        description="`screen`: x and y run from 0 to 1 across the screen, from its top left. "
        "`viewport`: CSS pixels from the top left of the browser's page area."
    )
    clock_offset: float = Field(
        0, ge=-4e12, le=4e12, description="Milliseconds to add to `at` to get the browser's time."
    )
    fixations: list[Fixation] = Field(max_length=10_000)


class Mapped(Reply):
    mapped: int = Field(description="Fixations that fell on a word, an item or a level.")
    elsewhere: int = Field(description="Those that fell beside them, or while the page moved.")
    unmatched: int = Field(description="Those at a time for which no answer is recorded, yet.")
