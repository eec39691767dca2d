"""An answer with a grade of its own, beside its unit's, under a rubric that changes."""

A, B = {"key": "a", "max_points": 2}, {"key": "b", "max_points": 1}
WITHOUT_THE_MIDDLE = A | {"levels": [0, 2]}


def edit(site, teacher, question, *items):
    teacher.patch(f"/questions/{question['id']}", items=items, old_grades="keep")
    site.work()


def mark_again(site, teacher, batch, scores):
    (task,) = teacher.claim(batch, 5)
    assert task["items"] == list(scores)
    teacher.grade(task, scores)
    site.work()
    assert teacher.batch(batch)["state"] == "done"


def test_imported_copies_of_a_deleted_level_take_the_new_mark(site, teacher):
    question = teacher.question([A])
    batch = teacher.upload(question, [{"text": "same", "scores": {"a": 1}}] * 2)
    edit(site, teacher, question, WITHOUT_THE_MIDDLE)
    mark_again(site, teacher, batch, {"a": 2})
    assert teacher.totals(batch) == [2, 2]


def test_a_correction_to_a_deleted_level_does_not_fall_back_on_the_mark_it_overruled(site, teacher):
    question = teacher.question([A, B])
    batch = teacher.upload(question, [{"text": "mine", "scores": {"a": 0, "b": 0}}])
    teacher.correct(teacher.results(batch)["s0"], {"a": 1, "b": 1}, identical=False)
    edit(site, teacher, question, WITHOUT_THE_MIDDLE, B)
    assert teacher.totals(batch) == [None]
    mark_again(site, teacher, batch, {"a": 2})
    assert teacher.totals(batch) == [3]


def test_a_new_item_is_asked_if_it_counts_for_a_corrected_answer_alone(site, teacher):
    question = teacher.question([A])
    batch = teacher.upload(question, [{"text": "same", "scores": {"a": 0}}, "same"])
    teacher.correct(teacher.results(batch)["s1"], {"a": 2}, identical=False)
    edit(site, teacher, question, A, B | {"requires": ["a"]})
    mark_again(site, teacher, batch, {"b": 1})
    assert teacher.totals(batch) == [0, 3]


def test_an_item_that_a_correction_skipped_is_asked_once_its_condition_goes(site, teacher):
    question = teacher.question([A, B | {"requires": ["a"]}])
    batch = teacher.upload(question, ["mine"])
    teacher.correct(teacher.results(batch)["s0"], {"a": 0}, identical=False)
    edit(site, teacher, question, A, B)
    mark_again(site, teacher, batch, {"a": 2, "b": 1})
    assert teacher.totals(batch) == [1]
