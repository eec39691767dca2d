import sqlite3
import sys
from contextlib import closing

import pytest
from alembic import command
from sqlalchemy import ForeignKeyConstraint

from marutsuke.db import SQLITE_FILE, Base
from marutsuke.features import modules_ending_in
from marutsuke_migrations import config_for, migrate

pytestmark = pytest.mark.both_databases


def test_the_revisions_build_the_schema_that_the_models_describe(site, capsys):
    migrate(site.database.engine)
    with site.database.engine.begin() as connection:
        config = config_for(connection)
        config.stdout = sys.stdout
        command.check(config)
    assert "No new upgrade operations" in capsys.readouterr().out


def test_sqlite_never_gives_out_an_id_twice_where_the_models_forbid_it(empty_site):
    with closing(sqlite3.connect(empty_site / SQLITE_FILE)) as database:
        rows = database.execute("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'")
        assert {name for (name,) in rows} == {
            table.name for table in tables() if table.kwargs.get("sqlite_autoincrement")
        }


def test_deleting_a_row_scans_no_table_that_grows_with_the_answers():
    def is_indexed(column):
        lists = (*column.table.indexes, *column.table.constraints)
        unique = [each for each in lists if not isinstance(each, ForeignKeyConstraint)]
        return any(each.columns.values()[0] is column for each in unique if each.columns)

    many = {"answers", "units", "grades", "tasks"}
    keys = [key for table in tables() for key in table.foreign_keys]
    assert [
        str(key.parent)
        for key in keys
        if key.column.table.name in many and not is_indexed(key.parent)
    ] == []


def tables():
    modules_ending_in("models")
    return Base.metadata.sorted_tables
