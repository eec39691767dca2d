"""`marutsuke verify`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from marutsuke.errors import InputError


def verify(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Recompute a certificate's bound from its JSON alone. Fails if it states anything else."""
    from pydantic import ValidationError

    from marutsuke.quality import certificate

    try:
        # json.loads also reads the UTF-16 and byte-order marks that Windows tools leave.
        stated = certificate.Certificate.model_validate(json.loads(file.read_bytes()))
    except ValidationError as invalid:
        error = invalid.errors()[0]
        field = ".".join(map(str, error["loc"]))
        raise _unreadable(file, f"{field}: {error['msg']}") from None
    except ValueError as error:
        raise _unreadable(file, error) from None
    bound = certificate.verify(stated)
    draws = sum(step.drawn for audit in stated.audits for step in audit.draws)
    typer.echo(
        f"Verified from {draws:,} draws: with {stated.confidence_level * 100:g}% confidence, the "
        f"RMSE over {stated.answers:,} answers is at most {certificate.rounded_up(bound, 4)} "
        f"of the maximum, or {certificate.rounded_up(stated.bound_points)} points."
    )


def _unreadable(file: Path, reason: object) -> InputError:
    return InputError("{file} is not a certificate. {reason}", file=file, reason=reason)
