"""A backup is a zip of an embedded site's data folder, whichever database it came from."""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from sqlalchemy import Connection, delete

from marutsuke.db import SQLITE_FILE, Database
from marutsuke.errors import ConflictError, InputError
from marutsuke.jobs.models import Job
from marutsuke.operations.copying import copy_rows, tables
from marutsuke.settings import Settings
from marutsuke_migrations import migrate


def back_up(settings: Settings, database: Database, path: Path) -> None:
    """Safe while the site runs. `path` appears once it is whole, for its owner alone to read."""
    with TemporaryDirectory(dir=path.parent) as name:
        folder = Path(name)
        with database.engine.connect() as source, _embedded(folder) as target:
            copy_rows(source, target)
        draft = folder / "backup.zip"
        draft.touch(0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(folder / SQLITE_FILE, SQLITE_FILE)
            for file in (settings.data_dir / "models").rglob("*"):
                with suppress(FileNotFoundError):  # A newer model has taken its place.
                    archive.write(file, file.relative_to(settings.data_dir))
        draft.replace(path)


def restore(settings: Settings, database: Database, path: Path) -> None:
    """Into an empty site, all or nothing. A backup of an earlier release is migrated first."""
    with TemporaryDirectory(dir=settings.data_dir) as name, database.engine.begin() as target:
        folder = Path(name)
        _require_empty(target)
        try:
            with ZipFile(path) as archive:
                archive.getinfo(SQLITE_FILE)
                archive.extractall(folder)
        except (BadZipFile, KeyError, EOFError, zlib.error):
            raise InputError("{name} is damaged, or is not a backup.", name=path.name) from None
        with _embedded(folder) as source:
            copy_rows(source, target)
        target.execute(delete(Job).filter_by(kind="encode"))  # What they encoded is not here.
        if (folder / "models").exists():
            shutil.copytree(folder / "models", settings.data_dir / "models", dirs_exist_ok=True)


def _require_empty(target: Connection) -> None:
    for table in tables():
        if table.name == "credentials":
            target.execute(table.delete())  # A site that was merely started has its set-up link.
        elif target.scalar(table.select().limit(1)):
            raise ConflictError(
                "This site already has data. Restore into a new data folder or an empty database."
            )


@contextmanager
def _embedded(folder: Path) -> Iterator[Connection]:
    engine = Database(Settings(data_dir=folder, database_url=None)).engine
    try:
        migrate(engine)
        with engine.begin() as connection:
            yield connection
    finally:
        engine.dispose()
