"""`python -m marutsuke_migrations "What changed"` drafts the next revision from the models."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from alembic import command
from alembic.script import ScriptDirectory

from marutsuke.db import Database
from marutsuke.settings import Settings
from marutsuke_migrations import config_for, migrate

with TemporaryDirectory() as folder:
    engine = Database(Settings(data_dir=Path(folder), database_url=None)).engine
    migrate(engine)
    with engine.begin() as connection:
        config = config_for(connection)
        number = len(list(ScriptDirectory.from_config(config).walk_revisions())) + 1
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"r{number:03}")
    engine.dispose()
