import pytest

from tests.support.classes import synthetic_class

NO_HELP = {"similar": [], "suggestions": []}
GRADED = [
    {"text": "water boils in the pot", "scores": {"score": 2}},
    {"text": "the water leaks from the pot", "scores": {"score": 0}},
    {"text": "magnetism", "scores": {"score": 1}},
]


@pytest.fixture
def question(teacher):
    return teacher.question(target_rmse=None)


@pytest.fixture
def batch(site, teacher, question):
    batch = teacher.upload(question, [*GRADED, "water cools in the pot"])
    site.work()
    return batch


def help_with(grader, task):
    return grader.get(f"/tasks/{task['id']}/help")


def similar(grader, task):
    return [(each["pieces"], each["total"]) for each in help_with(grader, task)["similar"]]


@pytest.mark.both_databases
def test_the_closest_graded_answers_come_with_their_standing_scores(teacher, batch):
    (task,) = teacher.claim(batch)
    teacher.correct(teacher.results(batch)["s0"], {"score": 1}, identical=True, comment="Slip")
    closest, other = similar(teacher, task)
    assert closest == (["water ", "boils", " in the pot"], 1)
    assert other[1] == 0


def test_a_check_answers_score_is_not_given_away(teacher, question, batch):
    teacher.post(f"/questions/{question['id']}/check-answers", **GRADED[0])
    (task,) = teacher.claim(batch)
    assert [total for _, total in similar(teacher, task)] == [0]


def test_a_blind_task_and_somebody_elses_get_no_help(site, teacher, question, batch):
    (task,) = teacher.claim(batch)
    assert help_with(site.marker(teacher, question), task) == NO_HELP

    teacher.call("DELETE", f"/batches/{batch}/claims")
    teacher.patch(f"/questions/{question['id']}/marking", double_share=1)
    site.work()
    (task,) = teacher.claim(batch)
    assert task["blind"]
    assert help_with(teacher, task) == NO_HELP


def test_suggestions_wait_for_the_teachers_word_and_stop_at_the_spot_check(site, teacher):
    students = synthetic_class("en", 300)
    question = teacher.question(**students.question, target_rmse=0.2)
    batch = teacher.upload(question, students.answers(graded=60))
    marker, setting = site.marker(teacher, question), f"/questions/{question['id']}/help"
    site.work()
    (task,) = marker.claim(batch)
    assert help_with(marker, task)["suggestions"] == []

    marker.refused(403, "PUT", setting, suggestions=True)
    teacher.call("PUT", setting, json={"suggestions": True})
    suggestions = help_with(marker, task)["suggestions"]
    assert [each["key"] for each in suggestions] == task["items"]
    assert {"".join(each["pieces"]) for each in suggestions} == {task["text"]}

    teacher.patch(f"/batches/{batch}", target_rmse=0.5)
    site.work()
    while teacher.batch(batch)["state"] != "auditing":
        for other in teacher.claim(batch, 50):
            teacher.grade(other, students.truth[other["text"]])
        site.work()
    assert help_with(marker, task)["suggestions"] == []
    reply = teacher.post(f"/batches/{batch}/groups")
    assert (reply["together"], help_with(teacher, reply["tasks"][0])) == (0, NO_HELP)


def test_saved_comments_are_shared_and_removed_by_their_author_or_a_teacher(
    site, teacher, question
):
    author, other = site.marker(teacher, question), site.marker(teacher, question)
    path = f"/questions/{question['id']}/saved-comments"
    for text in ("Say why.", " Say why. ", "単位を書こう"):
        author.post(path, text=text)
    author.refused(422, "POST", path, text=" ")
    first, second = other.get(path)
    assert (first["text"], first["removable"]) == ("Say why.", False)

    other.refused(403, "DELETE", f"/saved-comments/{first['id']}")
    author.call("DELETE", f"/saved-comments/{first['id']}")
    teacher.call("DELETE", f"/saved-comments/{second['id']}")
    assert other.get(path) == []
