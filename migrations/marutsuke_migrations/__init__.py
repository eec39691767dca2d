"""The database schema, as Alembic revisions."""

from collections.abc import Iterator
from contextlib import contextmanager

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine, text


def migrate(engine: Engine, revision: str = "head") -> None:
    """All or nothing, and safe when several processes start at once."""
    exclusive = _exclusive_sqlite if engine.dialect.name == "sqlite" else _exclusive_postgres
    with engine.begin() as connection, exclusive(connection):
        command.upgrade(config_for(connection), revision)


def is_current(engine: Engine) -> bool:
    with engine.connect() as connection:
        newest = ScriptDirectory.from_config(config_for(connection)).get_current_head()
        return MigrationContext.configure(connection).get_current_revision() == newest


def config_for(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "marutsuke_migrations:")
    return config


@contextmanager
def _exclusive_postgres(connection: Connection) -> Iterator[None]:
    connection.exec_driver_sql("SELECT pg_advisory_xact_lock(20270102)")
    yield


@contextmanager
def _exclusive_sqlite(connection: Connection) -> Iterator[None]:
    """SQLite alters a table by copying it and dropping the old one.

    The drop must not cascade, nor make it forget which ids it has given out.
    """
    connection.detach()  # So that the pragma never comes back out of the pool.
    run = connection.exec_driver_sql
    run("PRAGMA foreign_keys = OFF")
    run("BEGIN IMMEDIATE")
    counts = run("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'").first()
    given_out = run("SELECT name, seq FROM sqlite_sequence").mappings().all() if counts else []
    yield
    for row in given_out:
        keep = "UPDATE sqlite_sequence SET seq = :seq WHERE name = :name AND seq < :seq"
        connection.execute(text(keep), dict(row))
