import pytest

A, B = {"key": "a", "levels": [0, 2, 4]}, {"key": "b", "max_points": 1}


@pytest.fixture
def question(teacher):
    return teacher.question([A, B], prompt="Why?")


@pytest.fixture
def batch(teacher, question):
    scored = [{"text": f"worth {a}", "scores": {"a": a, "b": 1}} for a in (0, 2, 4)]
    return teacher.upload(question, scored)


def edit(teacher, question, **change):
    return teacher.patch(f"/questions/{question['id']}", **change)


@pytest.mark.parametrize(
    ("item", "points"),
    [
        ({"max_points": 3}, [0, 1, 2, 3]),
        ({"max_points": 1.5}, [0, 0.5, 1, 1.5]),
        ({"max_points": 0.25}, [0, 0.25]),
        ({"max_points": 4, "levels": [4, 0, {"points": 2, "label": "half"}]}, [0, 2, 4]),
    ],
)
def test_levels(teacher, item, points):
    levels = teacher.question([{"key": "a"} | item])["items"][0]["levels"]
    assert [level["points"] for level in levels] == points


def test_a_bad_question_is_refused_by_name(teacher):
    course = teacher.post("/courses", name="Course")["id"]
    for fields, named in [
        ({"items": []}, "items"),
        ({"items": [A, A]}, "“a”"),
        ({"items": [{"key": "a"}]}, "max_points"),
        ({"items": [{"key": "a", "levels": [1, 1]}]}, "same points"),
        ({"items": [A | {"max_points": 5}]}, "max_points is 5"),
        ({"items": [{"key": "a", "max_points": -1}]}, "items[0].max_points"),
        ({"items": [A], "target_rmse": 2}, "target_rmse"),
        ({"items": [A], "target": 0.1}, "target"),
        ({"items": [A], "prompt": "a\0b"}, "prompt"),
        ({"items": [A], "item_targets": {"z": 0.1}}, "“z”"),
        ({"items": [A], "scorer": {"name": "bert", "confidence": "variance"}}, "posterior"),
    ]:
        detail = teacher.refused(422, "POST", "/questions", course_id=course, title="T", **fields)
        assert named in detail
    assert teacher.get(f"/courses/{course}/questions") == []


def test_new_points_reach_results_and_exports(teacher, question, batch):
    edit(teacher, question, items=[{"key": "a", "levels": [0, 4, 8]}, B])
    assert teacher.totals(batch) == [1, 5, 9]
    assert [row["Total"] for row in teacher.export(batch)] == ["1", "5", "9"]


def test_older_answers_are_unjudged_on_a_new_item_and_asked_only_that(
    site, teacher, question, batch
):
    edit(teacher, question, items=[A, B, {"key": "c", "max_points": 1}])
    assert teacher.totals(batch) == [None] * 3
    site.work()
    for task in teacher.claim(batch, 10):
        assert task["items"] == ["c"]
        teacher.grade(task, {"c": 1})
    assert teacher.totals(batch) == [2, 4, 6]


def test_a_deleted_item_leaves_the_totals(teacher, question, batch):
    edit(teacher, question, items=[A])
    assert teacher.totals(batch) == [0, 2, 4]


def test_a_grade_on_a_deleted_level_is_asked_again(teacher, question, batch):
    items = [{"key": "a", "levels": [0, 4]}, B]
    assert "old_grades" in teacher.refused(
        409, "PATCH", f"/questions/{question['id']}", items=items
    )
    edit(teacher, question, items=items, old_grades="keep")
    assert teacher.totals(batch) == [1, None, 5]


def test_a_released_batch_keeps_its_rubric_until_it_is_reopened(teacher, question, batch):
    teacher.post(f"/batches/{batch}/release")
    edit(teacher, question, items=[A])
    assert teacher.totals(batch) == [1, 3, 5]
    teacher.call("DELETE", f"/batches/{batch}/release")
    assert teacher.totals(batch) == [0, 2, 4]


def test_two_teachers_cannot_overwrite_each_other(teacher, question):
    edit(teacher, question, items=[A], rubric_version=1)
    teacher.refused(409, "PATCH", f"/questions/{question['id']}", items=[B], rubric_version=1)


@pytest.mark.parametrize(
    ("old_grades", "existing", "later"),
    [("keep", 5, 5), ("retire", 5, None), ("regrade", None, None)],
)
def test_new_wording_asks_about_old_grades(teacher, question, batch, old_grades, existing, later):
    path = f"/questions/{question['id']}"
    assert "old_grades" in teacher.refused(409, "PATCH", path, prompt="How?")
    assert "old_grades" in teacher.refused(409, "PATCH", path, items=[A | {"description": "New"}])
    assert teacher.get(path)["rubric_version"] == 1

    edit(teacher, question, prompt="How?", old_grades=old_grades)

    assert teacher.totals(batch)[2] == existing
    assert teacher.totals(teacher.upload(question, ["worth 4"])) == [later]


def test_no_grade_crosses_a_retirement_either_way(teacher, question, batch):
    edit(teacher, question, old_grades="retire")
    later = teacher.upload(question, ["worth 4", {"text": "new", "scores": {"a": 0, "b": 0}}])
    teacher.post(f"/batches/{batch}/answers", answers=[{"external_id": "late", "text": "new"}])

    teacher.correct(teacher.results(batch)["s2"], {"a": 2, "b": 0})

    assert (teacher.totals(batch), teacher.totals(later)) == ([1, 3, 2, None], [None, 0])


def test_only_an_admin_names_a_model_that_is_not_a_preset(site, teacher, question):
    path, scorer = f"/questions/{question['id']}", {"encoder": "some/folder"}
    teacher.refused(403, "PATCH", path, scorer=scorer)
    assert site.person("admin").patch(path, scorer=scorer)["scorer"]["encoder"] == "some/folder"
