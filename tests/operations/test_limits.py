import pytest

from marutsuke.exams.schemas import LONGEST_ANSWER
from marutsuke.sheets.table import MAX_FILE_BYTES, MAX_ROWS


def test_too_many_requests_are_refused_for_that_account_alone(site, teacher):
    site.reconfigure(requests_per_minute=3)
    replies = [teacher.send("GET", "/courses") for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert 1 <= int(replies[-1].headers["Retry-After"]) <= 60
    assert site.person("teacher").get("/courses") == []


@pytest.mark.parametrize("headers", [{}, {"Idempotency-Key": "key"}])
@pytest.mark.parametrize("declared", [True, False])
def test_a_request_that_is_too_large_is_refused(teacher, headers, declared):
    path = f"/questions/{teacher.question()['id']}/batches"
    megabytes = (b" " * 2**20 for _ in range(2 * MAX_FILE_BYTES // 2**20 + 1))
    length = {"Content-Length": str(10 * MAX_FILE_BYTES)} if declared else {}
    reply = teacher.send(
        "POST", path, content=b"" if declared else megabytes, headers=headers | length
    )
    assert (reply.status_code, reply.json()["status"]) == (413, 413)


def test_too_many_answers_and_too_long_an_answer_are_refused(teacher):
    path = f"/questions/{teacher.question()['id']}"
    long = "x" * (LONGEST_ANSWER + 1)
    assert "text" in teacher.refused(422, "POST", f"{path}/answers", external_id="s", text=long)
    many = [{"external_id": "s", "text": ""}] * (MAX_ROWS + 1)
    assert str(MAX_ROWS) in teacher.refused(422, "POST", f"{path}/batches", answers=many)
