"""`marutsuke migrate`, `backup`, `restore` and `check`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from marutsuke.cli.site import HEARTBEAT, PORT, Port, open_database, read_settings
from marutsuke.errors import UserError

_LONGEST_SILENCE_SECONDS = 60


def migrate() -> None:
    """Bring the database up to date. Every command that opens it does this too."""
    open_database(read_settings())


def backup(file: Annotated[Path, typer.Argument(dir_okay=False)]) -> None:
    """Write the whole site to one zip file. The site can keep running."""
    from marutsuke.db import SQLITE_FILE
    from marutsuke.operations.backups import back_up

    settings = read_settings()
    if not (settings.database_url or (settings.data_dir / SQLITE_FILE).exists()):
        raise UserError("There is no site in {folder}.", folder=settings.data_dir)
    if file.exists():
        raise UserError("{name} exists already. Choose another name.", name=file)
    try:
        back_up(settings, open_database(settings, upgrade=False), file)
    except OSError as error:
        raise UserError("{name} cannot be written: {why}.", name=file, why=error.strerror) from None


def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Fill an empty site from a backup, on SQLite or Postgres, whichever it came from."""
    from marutsuke.operations import backups

    settings = read_settings()
    backups.restore(settings, open_database(settings), file)


def check(part: Literal["web", "worker"], port: Port = PORT) -> None:
    """Fail unless that part is working on this machine. For a container's health check."""
    import time
    from http.client import HTTPConnection

    try:
        if part == "web":
            web = HTTPConnection("127.0.0.1", port, timeout=10)
            web.request("GET", "/healthz")
            working = web.getresponse().status == 200
        else:
            working = time.time() - HEARTBEAT.stat().st_mtime < _LONGEST_SILENCE_SECONDS
    except OSError:
        working = False
    if not working:
        raise UserError("The {part} is not working.", part=part)
