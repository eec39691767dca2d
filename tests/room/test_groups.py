import pytest
from sqlalchemy import select

from marutsuke.review.models import Grade
from tests.support.classes import synthetic_class

TEXTS = [f"the water {verb} at {n} degrees" for verb in ("boils", "leaks") for n in range(15)]


@pytest.fixture
def question(teacher):
    return teacher.question([{"key": "score", "max_points": 1}], target_rmse=None)


@pytest.fixture
def batch(site, teacher, question):
    batch = teacher.upload(question, TEXTS)
    site.work()
    return batch


def claim(grader, batch, **body):
    """The members of the grid, and the tasks that come alone."""
    reply = grader.post(f"/batches/{batch}/groups", **body)
    grid, alone = reply["tasks"][: reply["together"]], reply["tasks"][reply["together"] :]
    assert ["".join(cut) for cut in reply["pieces"]] == [task["text"] for task in grid]
    return grid, alone


def ids(tasks):
    return [task["id"] for task in tasks]


@pytest.mark.both_databases
def test_two_graders_get_grids_that_share_no_answer(site, teacher, question, batch):
    first, _ = claim(teacher, batch)
    second, _ = claim(teacher, batch, have=ids(first))
    third, _ = claim(site.marker(teacher, question), batch)

    assert [len(grid) for grid in (first, second, third)] == [12, 12, 6]
    assert sorted(task["text"] for task in first + second + third) == sorted(TEXTS)


def test_later_grids_follow_the_grades_so_far(site, teacher, question):
    graded = [{"text": "it boils", "scores": {"score": 1}}]
    graded += [{"text": "it leaks", "scores": {"score": 0}}]
    batch = teacher.upload(question, [*graded, *TEXTS])
    site.work()
    grid, _ = claim(teacher, batch)
    assert len({"boils" in task["text"] for task in grid}) == 1

    for task in grid:
        teacher.grade(task, {"score": 1}, in_group=True)
    assert site.rows(select(Grade.selection))[2:] == ["group"] * 12


def test_blind_tasks_never_join_a_grid(site, teacher, question, batch):
    teacher.patch(f"/questions/{question['id']}/marking", double_share=0.5)
    site.work()
    grouped, single = [], []
    while any(claimed := claim(teacher, batch, have=ids(grouped + single))):
        grouped, single = grouped + claimed[0], single + claimed[1]

    assert len(grouped) + len(single) == len(TEXTS)
    assert {task["blind"] for task in grouped} == {False}
    assert {task["blind"] for task in single} == {True}


def test_long_and_skipped_answers_come_alone(site, teacher, question):
    batch = teacher.upload(question, ["word " * 100, "short"])
    site.work()
    (short,), _ = claim(teacher, batch)
    teacher.post(f"/tasks/{short['id']}/skip")
    grid, (long,) = claim(teacher, batch)
    assert (grid, long["text"][:4]) == ([], "word")
    assert claim(teacher, batch, have=[long["id"]]) == ([], [short])


def test_the_models_random_sample_is_not_picked_over(site, teacher):
    students = synthetic_class("en", 400)
    batch = teacher.upload(
        teacher.question(**students.question, target_rmse=0.3), students.answers()
    )
    site.work(["light"])
    grid, alone = claim(teacher, batch)
    assert (len(grid), len(alone)) == (0, 1)
