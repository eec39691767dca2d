import sys

import pytest
from alembic import command

from marutsuke_migrations import config_for, migrate

pytestmark = pytest.mark.both_databases


def test_the_revisions_build_the_schema_that_the_models_describe(site, capsys):
    migrate(site.database.engine)
    with site.database.engine.begin() as connection:
        config = config_for(connection)
        config.stdout = sys.stdout
        command.check(config)
    assert "No new upgrade operations" in capsys.readouterr().out
