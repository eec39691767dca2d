"""What the commands that use the database share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from marutsuke.db import Database
    from marutsuke.settings import Settings

HOST, PORT = "127.0.0.1", 8000


def open_database(settings: "Settings") -> "Database":
    """Connect, and bring the schema up to date."""
    from sqlalchemy.exc import ArgumentError, OperationalError

    from marutsuke.db import Database
    from marutsuke.errors import UserError
    from marutsuke_migrations import migrate

    try:
        database = Database(settings)
        migrate(database.engine)
    except (ArgumentError, OperationalError, OSError) as error:
        reason = getattr(error, "orig", error)
        raise UserError("The database cannot be opened: {reason}", reason=reason) from None
    return database
