from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from marutsuke.db import now
from marutsuke.integrations.models import KeptReply
from marutsuke_workers.chores import sweep

KEY = {"Idempotency-Key": "one"}


def create(client, name="Biology", headers=KEY):
    return client.send("POST", "/courses", json={"name": name}, headers=headers)


def test_a_repeated_call_gets_the_first_reply_and_creates_nothing(teacher):
    first, second = create(teacher), create(teacher)
    assert (second.status_code, second.json()) == (201, first.json())
    assert second.headers["Idempotent-Replayed"] == "true"
    assert len(teacher.get("/courses")) == 1


@pytest.mark.both_databases
def test_calls_that_race_create_one_thing(teacher):
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: create(teacher).json(), range(6)))
    assert replies == teacher.get("/courses") * 6


def test_a_key_belongs_to_one_request_and_one_token(site, teacher):
    create(teacher)
    assert create(teacher, "Physics").status_code == 422
    other = site.person("teacher")
    assert create(other, "Physics").json() == other.get("/courses")[0]


def test_a_refused_call_does_not_use_up_its_key(teacher):
    assert create(teacher, "").status_code == 422
    assert create(teacher).status_code == 201


def test_a_file_sent_again_is_the_same_call(teacher):
    path = f"/questions/{teacher.question()['id']}/batches"
    for _ in range(2):
        teacher.call("POST", path, files={"file": b"id,answer\n1,a\n2,b\n"}, headers=KEY)
    assert len(teacher.get(path)) == 1


def test_a_kept_reply_gives_nothing_away(site, teacher):
    program = site.token_of(teacher)
    token = program.call("POST", "/tokens", json={}, headers=KEY)["token"]
    assert token.encode() not in site.rows(select(KeptReply.sealed))[0]
    teacher.call("DELETE", f"/tokens/{teacher.get('/tokens')[1]['id']}")
    assert program.send("POST", "/tokens", json={}, headers=KEY).status_code == 401


def test_a_key_is_forgotten_after_a_day(site, teacher):
    create(teacher)
    site.execute(update(KeptReply).values(created_at=now() - timedelta(hours=25)))
    sweep(site.database)
    assert create(teacher, "Physics").status_code == 201
