"""Field types that the API's request bodies share."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from marutsuke.errors import InputError

LARGEST_ID = 2**31 - 1


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("text cannot hold a NUL character")
    return text


Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]
Line = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=200), AfterValidator(_storable)
]
Name = Annotated[Line, StringConstraints(min_length=1)]
Prose = Annotated[str, StringConstraints(max_length=50_000), AfterValidator(_storable)]


class Body(BaseModel):
    """A misspelt field is refused: ignoring it would grade under settings nobody chose."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class Reply(BaseModel):
    model_config = ConfigDict(from_attributes=True)


def located(place: object, error: InputError) -> InputError:
    """The same error, saying where in the input it is."""
    return InputError("{place}: {error}", place=place, error=error)
