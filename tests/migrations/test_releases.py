"""What a release stored opens whole.

Each zip is a data folder of synthetic answers that its release wrote, with a released batch and an
appeal, an audit under way, and a batch half marked by hand. `seen.json` is what it replied.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from sqlalchemy import MetaData, create_engine, text

from marutsuke.cli.site import open_database
from marutsuke.db import SQLITE_FILE
from marutsuke.errors import UserError
from marutsuke.quality.certificate import Certificate, verify
from marutsuke.settings import Settings
from marutsuke_migrations import migrate
from tests.support.clients import Client
from tests.support.site import Site

RELEASES = sorted(Path(__file__).parent.glob("release-*.zip"))


def move_unchanged(sqlite_file, postgres_url):
    """The same rows in the release's own schema, as if it had run on Postgres."""
    source, target, schema = (
        create_engine(f"sqlite:///{sqlite_file}"),
        create_engine(postgres_url),
        MetaData(),
    )
    with source.connect() as old:
        migrate(target, old.scalar(text("SELECT version_num FROM alembic_version")))
        schema.reflect(old, only=lambda name, _: name != "alembic_version")
        with target.begin() as new:
            for table in schema.sorted_tables:
                for column in table.columns:
                    column.type.none_as_null = True
                if rows := [dict(row) for row in old.execute(table.select()).mappings()]:
                    new.execute(table.insert(), rows)
                new.execute(text(f"SELECT setval('{table.name}_id_seq', 10000)"))
    source.dispose()
    target.dispose()


def check_holds(new, old, where):
    """Everything that was there is still there. More may have been added."""
    if isinstance(old, dict):
        for key in old.keys() - {"updated_at"}:  # An upper bound, which may become tighter.
            check_holds(new[key], old[key], (where, key))
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            check_holds(*pair, where)
    else:
        assert new == (pytest.approx(old) if isinstance(old, float) else old), where


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_site_of_an_earlier_release_carries_on(request, tmp_path, release, database):
    with ZipFile(release) as archive:
        archive.extractall(tmp_path)
    seen = json.loads((tmp_path / "seen.json").read_text(encoding="utf-8"))
    url = request.getfixturevalue("postgres_url") if database == "postgres" else None
    if url:
        move_unchanged(tmp_path / SQLITE_FILE, url)
    settings = Settings(data_dir=tmp_path, database_url=url, encoder="none")
    with pytest.raises(UserError, match="another release"):
        open_database(settings, upgrade=False)

    site = Site(settings)

    with site.http:
        teacher = Client(site.http, seen["token"], when_idle=site.work)
        for path, reply in seen["replies"].items():
            check_holds(teacher.get(path), reply, path)
        for batch, rows in seen["exports"].items():
            check_holds(teacher.export(batch), rows, batch)
        certificate = Certificate.model_validate(seen["certificate"])
        assert verify(certificate) <= certificate.rmse_bound * (1 + 1e-9)
        teacher.mark(seen["in_audit"], seen["truth"])
        assert teacher.post(f"/batches/{seen['in_audit']}/release")["assurance"] == "certified"
        assert teacher.upload({"id": 1}, ["new"]) > seen["deleted"]
    site.database.engine.dispose()
