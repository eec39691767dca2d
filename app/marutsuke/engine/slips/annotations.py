"""The file that `marutsuke slips evaluate` reads: a line for each annotator's work on a text."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from marutsuke.errors import InputError
from marutsuke.fields import Name

Token = Annotated[int, Field(ge=0)]
Span = tuple[Token, Token]
"""The first token and the one after the last, counted from 0 through the whole text."""
Milliseconds = float


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class Fixation(_Record):
    at: Milliseconds
    token: Token | None
    """None for a look that fell outside the text."""


class Decision(_Record):
    target: Span
    label: Name
    chosen: Span
    right: list[Span]
    """Any of these is right. If there is none, nothing should have been chosen."""
    start: Milliseconds
    end: Milliseconds


class Annotation(_Record):
    annotator: Name
    document: str | None = None
    language: Name = "ja"
    tokens: list[list[Annotated[str, Field(min_length=1)]]]
    """Sentence by sentence."""
    targets: list[Span]
    candidates: list[Span]
    decisions: list[Decision]
    fixations: list[Fixation] = []

    @cached_property
    def sentence_of(self) -> list[int]:
        """For each token."""
        return [number for number, sentence in enumerate(self.tokens) for _ in sentence]

    @model_validator(mode="after")
    def _check(self) -> Self:
        count = len(self.sentence_of)
        for name, (first, beyond) in self._spans():
            if not first < beyond <= count:
                raise ValueError(f"{name}: [{first}, {beyond}] is no span of the {count} tokens")
        for number, fixation in enumerate(self.fixations):
            if fixation.token is not None and fixation.token >= count:
                raise ValueError(f"fixations[{number}].token: the last token is {count - 1}")
        for number, decision in enumerate(self.decisions):
            if decision.end < decision.start:
                raise ValueError(f"decisions[{number}]: it ends before it starts")
        return self

    def _spans(self) -> Iterator[tuple[str, Span]]:
        yield from (("targets", span) for span in self.targets)
        yield from (("candidates", span) for span in self.candidates)
        for number, each in enumerate(self.decisions):
            spans = each.target, each.chosen, *each.right
            yield from ((f"decisions[{number}]", span) for span in spans)


def read_annotations(text: str) -> list[Annotation]:
    annotations: dict[str, tuple[int, Annotation]] = {}
    # Not `splitlines`, which would also break at U+2028 inside a token.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            annotation = Annotation.model_validate_json(line)
        except ValidationError as error:
            problem = _described(error.errors()[0])
            raise InputError("Line {line}: {problem}.", line=number, problem=problem) from None
        # A decision that is there twice would be both trained and tested on.
        first, _ = annotations.setdefault(annotation.model_dump_json(), (number, annotation))
        if first != number:
            raise InputError("Line {line} repeats line {first}.", line=number, first=first)
    if not any(annotation.decisions for _, annotation in annotations.values()):
        raise InputError("The file holds no decisions.")
    return [annotation for _, annotation in annotations.values()]


def _described(error: Any) -> str:
    if error["type"] == "json_invalid":
        detail = error["ctx"]["error"].replace("at line 1 ", "at ")
        return f"each line must be one whole JSON object ({detail})"
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in error["loc"])
    message: str = error["msg"].removeprefix("Value error, ")
    return f"{path.lstrip('.')}: {message}" if path else message
