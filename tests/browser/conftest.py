import pytest
from playwright.sync_api import expect

from tests.browser.screens import Screen
from tests.support.browsing import chromium, new_user, signed_in
from tests.support.clients import Client
from tests.support.servers import Server

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(data_dir=tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def api(server):
    return Client.admin_of(server)


@pytest.fixture
def page(browser, server, api):
    """An admin's page, which must raise no error and load nothing from another host."""
    page = signed_in(browser, server, new_user(api, "admin"))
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


@pytest.fixture
def screen(page, api):
    return Screen(page, api)
