from marutsuke.accounts import credentials
from marutsuke.calibration.store import ModelStore
from marutsuke.demo.seed import seed_demo
from tests.support.clients import Client


def test_the_demo_is_a_whole_exam_that_can_be_marked_at_once(site):
    with site.database.transaction() as session:
        user = seed_demo(session, ModelStore(site.settings))
        assert seed_demo(session, ModelStore(site.settings)) is user
        teacher = Client(site.http, credentials.issue(session, "token", user))

    exam = teacher.get("/exams/1")

    assert 0 < exam["cut_scores"][0] < exam["max_points"]
    assert [len(teacher.claim(batch["id"])) for batch in exam["batches"]] == [1, 1]
    graded = [row["marks"][0] for row in teacher.get("/exams/1/gradebook")["items"]]
    assert {mark["scores"]["誤字"] for mark in graded} >= {0, -1}
    assert all(len(mark["subtotals"]) == 2 for mark in graded if mark["standing"] == "scored")
