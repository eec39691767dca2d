import shutil

import psycopg
import pytest

from marutsuke.db import Database
from marutsuke.settings import Settings
from marutsuke_migrations import migrate
from tests.support import servers
from tests.support.site import Site


@pytest.fixture(scope="session")
def postgres_server():
    with servers.Postgres() as server:
        yield server.url


@pytest.fixture
def postgres_url(postgres_server):
    with psycopg.connect(postgres_server, autocommit=True) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return postgres_server


def pytest_generate_tests(metafunc):
    everywhere = metafunc.config.getoption("--both-databases")
    marked = metafunc.definition.get_closest_marker("both_databases")
    if "site" in metafunc.fixturenames and (everywhere or marked):
        metafunc.parametrize("site", ["sqlite", "postgres"], indirect=True)


def pytest_addoption(parser):
    parser.addoption("--both-databases", action="store_true", help="Run every `site` test on both.")


@pytest.fixture(scope="session")
def empty_site(tmp_path_factory):
    """A data folder that the real migrations have built."""
    settings = Settings(data_dir=tmp_path_factory.mktemp("empty"), database_url=None)
    engine = Database(settings).engine
    migrate(engine)
    engine.dispose()
    return settings.data_dir


@pytest.fixture
def site(request, tmp_path, empty_site, caplog):
    on_postgres = getattr(request, "param", None) == "postgres"
    url = request.getfixturevalue("postgres_url") if on_postgres else None
    shutil.copytree(empty_site, tmp_path / "data")
    site = Site(Settings(data_dir=tmp_path / "data", database_url=url, encoder="none"))
    with site.http:
        yield site
    site.database.engine.dispose()
    crashes = [each.exc_info for each in caplog.get_records("call") if each.msg == "job crashed"]
    assert bool(crashes) == bool(request.node.get_closest_marker("crashes_a_job")), crashes


@pytest.fixture
def teacher(site):
    return site.person("teacher")
