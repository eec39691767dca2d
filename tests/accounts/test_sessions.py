import re

import pytest
from sqlalchemy import select, update

from marutsuke.accounts import credentials
from marutsuke.accounts.auth import COOKIE
from marutsuke.accounts.models import Credential
from marutsuke.db import now

EMAIL, PASSWORD = "new@example.org", "a long enough password"


def from_page(site, method, path, **body):
    token = re.search(r'name="csrf-token" content="(\w+)"', site.http.get("/sign-in").text)[1]
    return site.http.request(method, f"/api/v1{path}", json=body, headers={"X-CSRF-Token": token})


def use_link(site, link, **body):
    kind, secret = link.rpartition("/")[2].split("#")
    return from_page(site, "POST", f"/session/{kind}", secret=secret, **body).status_code


@pytest.fixture
def link(site):
    return site.person("admin").post("/users", email=EMAIL, role="teacher")["link"]


def test_a_link_sets_the_password_once_and_survives_a_short_one(site, link):
    assert use_link(site, link, password="short") == 422
    assert use_link(site, link, password=PASSWORD) == 204
    assert use_link(site, link, password="another long password") == 422
    assert site.http.get("/api/v1/courses").status_code == 200


def test_an_expired_link_is_refused(site, link):
    site.execute(update(Credential).filter_by(kind="password-link").values(expires_at=now()))
    assert use_link(site, link, password=PASSWORD) == 422


def test_signing_in_changes_the_cookie_and_signing_out_kills_it(site, link):
    use_link(site, link, password=PASSWORD)
    site.http.cookies.clear()
    assert from_page(site, "POST", "/session", email=EMAIL, password="wrong").status_code == 401
    before = site.http.cookies[COOKIE]
    assert from_page(site, "POST", "/session", email=EMAIL.upper(), password=PASSWORD).is_success
    cookie = site.http.cookies[COOKIE]
    assert cookie != before
    assert cookie not in site.rows(select(Credential.digest))

    from_page(site, "DELETE", "/session")

    reply = site.http.get("/api/v1/courses", headers={"Cookie": f"{COOKIE}={cookie}"})
    assert reply.status_code == 401


def test_a_cookie_alone_changes_nothing(site, link):
    use_link(site, link, password=PASSWORD)
    for headers in ({}, {"X-CSRF-Token": "guess"}, {"Authorization": "Basic eA=="}):
        reply = site.http.post("/api/v1/courses", json={"name": "Forged"}, headers=headers)
        assert reply.status_code == 403
    assert from_page(site, "POST", "/courses", name="Real").status_code == 201


def test_guessing_passwords_is_slowed_down(site, link):
    guesses = [from_page(site, "POST", "/session", email=EMAIL, password="x") for _ in range(11)]
    assert [guess.status_code for guess in guesses] == [401] * 10 + [429]


def test_the_setup_link_makes_only_the_first_admin(site):
    with site.database.transaction() as session:
        first, second = (credentials.issue_link(session, "setup-link", None, "") for _ in range(2))
    assert use_link(site, first, email=EMAIL, password=PASSWORD) == 204
    assert site.http.get("/api/v1/users").json()[0]["role"] == "admin"
    assert use_link(site, second, email="other@example.org", password=PASSWORD) == 409


def test_a_token_is_revoked_only_by_its_owner(site, teacher):
    token = teacher.get("/tokens")[0]["id"]
    site.person("teacher").call("DELETE", f"/tokens/{token}")
    assert teacher.get("/courses") == []
    teacher.call("DELETE", f"/tokens/{token}")
    teacher.refused(401, "GET", "/courses")


def test_behind_a_proxy_cookies_and_links_are_for_https(site):
    assert "Secure" not in site.http.get("/sign-in").headers["set-cookie"]
    site.http.cookies.clear()
    site.reconfigure(public_url="https://marks.example.org")

    headers = site.http.get("/sign-in", headers={"Host": "marks.example.org"}).headers

    assert "Secure" in headers["set-cookie"]
    assert "max-age" in headers["strict-transport-security"]
    link = site.person("admin").post("/users", email=EMAIL, role="teacher")["link"]
    assert link.startswith("https://marks.example.org/")
