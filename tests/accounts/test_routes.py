"""Every route, called by everyone who should be turned away, and by someone who should not."""

import io
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest
from fastapi.routing import iter_route_contexts

from tests.support.clients import Client
from tests.support.furnished import STUDENT, furnish

LISTS = tomllib.loads(Path(__file__).with_name("routes.toml").read_text(encoding="utf-8"))
TABLE = {route: who for who, routes in LISTS.items() for route in routes}
LET_IN = "let in"

# For an outside teacher, the teacher's token for another course, a reviewer, and the teacher.
EXPECTED = {
    "signed_in": (LET_IN, LET_IN, LET_IN, LET_IN),
    "whole_account": (LET_IN, 403, LET_IN, LET_IN),
    "any_teacher": (LET_IN, 403, 403, LET_IN),
    "admin": (403, 403, 403, 403),
    "member": (404, 404, LET_IN, LET_IN),
    "teacher": (404, 404, 403, LET_IN),
}


class Calls:
    def __init__(self, ids):
        self.ids, question = ids, {"title": "T", "items": [{"key": "a", "max_points": 1}]}
        self.requests = {
            "POST /courses": {"json": {"name": "Mine"}},
            "POST /questions": {"json": question | {"course_id": ids["course_id"]}},
            "POST /question-copies": {
                "json": {"course_id": ids["course_id"], "question_ids": [ids["question_id"]]}
            },
            "POST /questions/{question_id}/saved-comments": {"json": {"text": "Good."}},
            "POST /tasks/{task_id}/grade": {"json": {"scores": {"score": 1}, "version": 1}},
            "POST /appeals/{appeal_id}/decision": {"json": {"outcome": "rejected", "reply": "No."}},
            "POST /batches/{batch_id}/traces": {"json": {"traces": []}},
            "POST /courses/{course_id}/fixations": {"json": {"space": "screen", "fixations": []}},
            "GET /courses/{course_id}/results": {"params": {"student": ids["external_id"]}},
        }

    def send(self, caller, route, **other_ids):
        method, _, path = route.replace(":path", "").rpartition(" ")
        path = path.format(**self.ids | other_ids)
        caller.http.cookies.clear()
        if method:
            return caller.send(method, path, **self.requests.get(route, {"json": {}}))
        return caller.http.get(path, headers=caller.headers, follow_redirects=False)

    def outcome(self, caller, route):
        status = self.send(caller, route).status_code
        return status if status in (303, 401, 403, 404) or status >= 500 else LET_IN


@pytest.fixture
def calls(site, teacher):
    return Calls(furnish(site, teacher))


def test_the_table_has_every_route_once(site):
    routes = [
        f"{method} {route.path.removeprefix('/api/v1')}" if "/api/" in route.path else route.path
        for route in iter_route_contexts(site.http.app.routes)
        for method in set(route.methods or ["GET"]) - {"HEAD"}
    ]
    assert sorted(routes) == sorted(route for each in LISTS.values() for route in each)


def test_each_route_lets_in_only_whom_the_table_names(site, teacher, calls, monkeypatch):
    nobody = Client(site.http, "")
    nobody.headers = {}
    reader = site.token_of(teacher, access="read")
    elsewhere = site.token_of(teacher, course_id=teacher.question()["course_id"])
    callers = (site.person("teacher"), elsewhere, calls.ids["marker"], teacher)
    admin = site.person("admin")
    site.undo_every_call(monkeypatch)
    wrong = {}
    for route, who in TABLE.items():
        if who == "anyone":
            continue
        is_page = route.startswith("/")
        reads = is_page or route.startswith("GET")
        expected = [303 if is_page else 401, *EXPECTED[who], EXPECTED[who][-1] if reads else 403]
        if route == "POST /appeals/{appeal_id}/decision":
            expected[4] = 403  # The teacher gave that mark.
        seen = [calls.outcome(caller, route) for caller in (nobody, *callers, reader)]
        if who == "admin":
            expected, seen = [*expected, LET_IN], [*seen, calls.outcome(admin, route)]
        if seen != expected:
            wrong[route] = seen
    assert wrong == {}


def test_a_reviewer_gets_no_students_identity_by_any_route(site, teacher, calls, monkeypatch):
    def names_a_student(reply):
        content = reply.content
        if content.startswith(b"PK"):
            with ZipFile(io.BytesIO(content)) as workbook:
                content = b"".join(map(workbook.read, workbook.namelist()))
        signs = (STUDENT["external_id"], STUDENT["name"], '"answer_id"', 'href="/answers/')
        return any(sign.encode() in content for sign in signs)

    site.undo_every_call(monkeypatch)
    routes = [route for route, who in TABLE.items() if who != "anyone"]
    for batch_id in (calls.ids["batch_id"], calls.ids["released_batch_id"]):
        replies = {r: calls.send(calls.ids["marker"], r, batch_id=batch_id) for r in routes}
        assert [route for route, reply in replies.items() if names_a_student(reply)] == []
    for route in ("/appeals/{appeal_id}", "GET /batches/{batch_id}/export"):
        assert names_a_student(calls.send(teacher, route))
