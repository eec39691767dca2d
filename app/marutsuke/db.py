"""The database: one code path for SQLite and Postgres."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, ClassVar, Literal, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    URL,
    Connection,
    DateTime,
    Dialect,
    Double,
    MetaData,
    Text,
    TypeDecorator,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from marutsuke.errors import NotFoundError
from marutsuke.settings import Settings

CONNECTIONS = 16
MANY_ROWS = 500
SQLITE_FILE = "marutsuke.db"
T = TypeVar("T")
Row = TypeVar("Row", bound="Base")


def now() -> datetime:
    return datetime.now(UTC)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite would hand it back without a zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Document(TypeDecorator[T]):
    """An immutable value kept as JSON. Assign a new one to change it."""

    impl = JSON
    cache_ok = True

    def __init__(self, shape: type[T]) -> None:
        super().__init__(none_as_null=True)
        self.shape = shape
        self._adapter = TypeAdapter(shape)

    def process_bind_param(self, value: T | None, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.dump_python(value, mode="json")

    def process_result_value(self, value: Any, dialect: Dialect) -> T | None:
        return None if value is None else self._adapter.validate_python(value)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {datetime: Moment, float: Double, str: Text, Literal: Text}

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


# SQLite would otherwise give a deleted row's id to the next one, and clients hold on to ids.
FRESH_IDS = {"sqlite_autoincrement": True}


def find(session: Session, table: type[Row], row_id: int) -> Row:
    row = session.get(table, row_id)
    if row is None:
        raise not_found()
    return row


def not_found() -> NotFoundError:
    return NotFoundError("This does not exist, or belongs to a course that you are not in.")


class Database:
    def __init__(self, settings: Settings) -> None:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        url = URL.create("sqlite", database=str(settings.data_dir / SQLITE_FILE))
        if settings.database_url:
            url = make_url(settings.database_url)
        self.engine = create_engine(
            url, pool_size=CONNECTIONS, pool_pre_ping=True, hide_parameters=True
        )
        if self.engine.dialect.name == "sqlite":
            event.listen(self.engine, "connect", _configure_sqlite)
        else:
            event.listen(self.engine, "before_execute", _replan_for_many_rows)

    def session(self) -> Session:
        return Session(self.engine, expire_on_commit=False)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Services never commit: the request or job that called them does, here."""
        with self.session() as session, session.begin():
            yield session


def _replan_for_many_rows(
    connection: Connection, _statement: object, rows: Sequence[object], *_: object
) -> None:
    # Postgres keeps the plans of its foreign key checks. One made while the other table was small
    # reads all of it for each new row, which takes minutes once an upload has filled it.
    if len(rows) > MANY_ROWS:
        connection.exec_driver_sql("DISCARD PLANS")


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # The driver begins a transaction only at the first write. Reads before it see what is
    # committed, as on Postgres, and the write waits for its turn instead of failing.
    connection.executescript(
        """
        PRAGMA busy_timeout = 60000;
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = FULL;
        PRAGMA foreign_keys = ON;
        PRAGMA secure_delete = ON;
        """
    )
