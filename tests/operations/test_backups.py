import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from marutsuke.cli import app
from marutsuke.errors import UserError
from marutsuke.operations.backups import back_up, restore
from marutsuke.operations.copying import tables
from marutsuke.settings import Settings
from tests.support.audits import Auditing
from tests.support.furnished import furnish
from tests.support.servers import environment_for
from tests.support.site import Site


def moved(site, folder, database_url):
    back_up(site.settings, site.database, folder.with_suffix(".zip"))
    new = Site(Settings(data_dir=folder, database_url=database_url, encoder="none"))
    restore(new.settings, new.database, folder.with_suffix(".zip"))
    return new


def rows(site):
    with site.database.engine.connect() as connection:
        return {t.name: connection.execute(select(t).order_by(t.c.id)).all() for t in tables()}


def test_a_site_moves_to_postgres_and_back_with_identical_exports(
    site, teacher, postgres_url, tmp_path
):
    audit = Auditing(site, teacher)
    audit.finish()
    question, batch = audit.question, audit.batch
    ids = furnish(site, teacher)
    deleted = teacher.upload(question, ["deleted"])
    teacher.call("DELETE", f"/batches/{deleted}")
    site.work()
    paths = [f"/batches/{each}/export?format=csv" for each in (batch, ids["released_batch_id"])]
    paths += [f"/batches/{batch}", f"/answers/{ids['answer_id']}/history"]
    exports, stored = [teacher.send("GET", path).content for path in paths], rows(site)

    on_postgres = moved(site, tmp_path / "cluster", postgres_url)
    back_again = moved(on_postgres, tmp_path / "embedded", None)

    for new in (on_postgres, back_again):
        with new.http:
            teacher.http = new.http
            assert rows(new) == stored
            assert [teacher.send("GET", path).content for path in paths] == exports
            assert any(new.settings.question_folder("models", question["id"]).iterdir())
            assert teacher.upload(question, ["new"]) > deleted
        new.database.engine.dispose()


def test_a_restore_never_overwrites_and_names_a_bad_file(site, teacher, tmp_path):
    backup = tmp_path / "backup.zip"
    back_up(site.settings, site.database, backup)
    with pytest.raises(UserError, match="already has data"):
        restore(site.settings, site.database, backup)
    assert teacher.get("/courses") == []

    empty = Site(Settings(data_dir=tmp_path / "empty", database_url=None))
    backup.write_bytes(backup.read_bytes()[:-100])
    with pytest.raises(UserError, match="not a backup"):
        restore(empty.settings, empty.database, backup)


def test_the_commands(site, teacher, tmp_path):
    backup, runner = str(tmp_path / "backup.zip"), CliRunner()
    teacher.post("/courses", name="Biology")
    for folder, *command in (
        (site.settings.data_dir, "backup", backup),
        (tmp_path / "new", "restore", backup),
        (tmp_path / "new", "token", "add", teacher.email, "--course", "1"),
    ):
        ran = runner.invoke(app, command, env=environment_for(data_dir=folder))
        assert ran.exit_code == 0, ran.exception
    wrong_folder = environment_for(data_dir=tmp_path / "typo")
    assert "no site" in str(runner.invoke(app, ["backup", "x.zip"], env=wrong_folder).exception)
