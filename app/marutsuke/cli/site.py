"""What the commands that use the database share."""

from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from marutsuke.db import Database
    from marutsuke.settings import Settings

HOST, PORT = "127.0.0.1", 8000
HEARTBEAT = Path(gettempdir()) / "marutsuke-worker"
"""A worker touches it while it can reach the database and the broker."""

Port = Annotated[int, typer.Option(min=0, max=65535, envvar="MARUTSUKE_PORT")]


def read_settings() -> "Settings":
    from pydantic import ValidationError

    from marutsuke.errors import UserError
    from marutsuke.settings import Settings

    try:
        return Settings()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        name = f"MARUTSUKE_{error['loc'][0]}".upper()
        raise UserError("{name}: {reason}.", name=name, reason=error["msg"]) from None


def open_database(settings: "Settings", *, upgrade: bool = True) -> "Database":
    """Connect, and bring the schema up to date, or else insist that it is."""
    from alembic.util import CommandError
    from sqlalchemy.exc import ArgumentError, OperationalError

    from marutsuke.db import Database
    from marutsuke.errors import UserError
    from marutsuke_migrations import is_current, migrate

    try:
        database = Database(settings)
        if upgrade:
            migrate(database.engine)
        elif not is_current(database.engine):
            raise UserError(
                "The database is from another release, and this command will not change it. "
                "Copy the data folder, or use pg_dump; then `marutsuke migrate` upgrades it."
            )
    except (ArgumentError, CommandError, OperationalError, OSError) as error:
        reason = getattr(error, "orig", error)
        raise UserError("The database cannot be opened: {reason}", reason=reason) from None
    return database
