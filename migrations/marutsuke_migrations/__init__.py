"""The database schema, as Alembic revisions."""

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, Engine

_FIRST = {
    # SQLite alters a table by copying it and dropping the old one, which must not cascade.
    "sqlite": ("PRAGMA foreign_keys = OFF", "BEGIN IMMEDIATE"),
    "postgresql": ("SELECT pg_advisory_xact_lock(20270102)",),
}


def migrate(engine: Engine) -> None:
    """All or nothing, and safe when several processes start at once."""
    with engine.begin() as connection:
        connection.detach()  # So that its settings never come back out of the pool.
        for statement in _FIRST[connection.dialect.name]:
            connection.exec_driver_sql(statement)
        command.upgrade(config_for(connection), "head")


def config_for(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "marutsuke_migrations:")
    return config
