import uuid

import pytest

from tests.support.browsing import chromium, signed_in
from tests.support.clients import Client
from tests.support.servers import Server


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(data_dir=tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def api(server):
    return Client.admin_of(server)


@pytest.fixture
def page(browser, server, api):
    """An admin's page, which must raise no error and load nothing from another host."""
    link = api.post("/users", email=f"{uuid.uuid4().hex}@example.org", role="admin")["link"]
    page = signed_in(browser, server, link)
    faults = []

    def foreign(url):
        if not url.startswith("data:"):
            faults.append(url)

    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda note: "Content Security" in note.text and faults.append(note.text))
    page.on("request", lambda sent: sent.url.startswith(server.url) or foreign(sent.url))
    yield page
    page.context.close()
    assert faults == []
