import psycopg
import pytest

from marutsuke.settings import Settings
from tests.support import servers
from tests.support.site import Site


@pytest.fixture(scope="session")
def postgres_server():
    with servers.postgres() as address:
        yield address


@pytest.fixture
def postgres_url(postgres_server):
    with psycopg.connect(postgres_server, autocommit=True) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return postgres_server


@pytest.fixture(params=["sqlite", "postgres"])
def site(request, tmp_path):
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    site = Site(Settings(data_dir=tmp_path / "data", database_url=url, encoder="none"))
    with site.http:
        yield site
    site.database.engine.dispose()


@pytest.fixture
def teacher(site):
    return site.person("teacher")
