"""Copying every row from one database to another, of either kind."""

from sqlalchemy import JSON, Column, Connection, MetaData, Table, TypeDecorator, text
from sqlalchemy.types import TypeEngine

from marutsuke.db import Base
from marutsuke.features import modules_ending_in

_ROWS_AT_ONCE = 5000
_ONE_MOMENT = {
    "sqlite": "BEGIN",
    "postgresql": "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
}


def tables() -> list[Table]:
    """Parents first. Their values are copied as stored, without being parsed as today's classes."""
    modules_ending_in("models")
    plain = MetaData()
    return [
        Table(table.name, plain, *(Column(c.name, _stored(c.type)) for c in table.columns))
        for table in Base.metadata.sorted_tables
    ]


def copy_rows(source: Connection, target: Connection) -> None:
    """The source as it is at one moment, however long that takes. The target must be empty."""
    source.exec_driver_sql(_ONE_MOMENT[source.dialect.name])
    for table in tables():
        query = table.select().order_by(table.c.id).execution_options(yield_per=_ROWS_AT_ONCE)
        for rows in source.execute(query).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
        _continue_after(target, table, _last_id(source, table))


def _stored(kind: TypeEngine[object]) -> TypeEngine[object]:
    kind = kind.impl_instance if isinstance(kind, TypeDecorator) else kind
    return JSON(none_as_null=True) if isinstance(kind, JSON) else kind


def _last_id(source: Connection, table: Table) -> int:
    """Deleted rows' ids included: a released batch tells later grades by their higher ids."""
    given_out = {
        "sqlite": "SELECT seq FROM sqlite_sequence WHERE name = :name",
        "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id'))",
    }
    newest = table.select().with_only_columns(table.c.id).order_by(table.c.id.desc()).limit(1)
    last = source.scalar(text(given_out[source.dialect.name]), {"name": table.name})
    return max(last or 0, source.scalar(newest) or 0)


def _continue_after(target: Connection, table: Table, last_id: int) -> None:
    statements = {
        "sqlite": (
            "DELETE FROM sqlite_sequence WHERE name = :name",
            "INSERT INTO sqlite_sequence VALUES (:name, :last)",
        ),
        "postgresql": ("SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)",),
    }
    for statement in statements[target.dialect.name] if last_id else ():
        target.execute(text(statement), {"name": table.name, "last": last_id})
