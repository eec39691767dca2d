"""Conditions, deductions and text rules through the API, and edits to them mid-way."""

import pytest

A = {"key": "A", "levels": [0, 3], "aspect": "内容"}
B = {"key": "B", "levels": [0, 2], "aspect": "内容", "requires": ["A"]}
TYPOS = {"key": "T", "deduction": 1, "per_occurrence": True, "max_deduction": 2, "aspect": "表記"}
TOO_LONG = {"kind": "max_length", "length": 8, "penalty": "zero"}
ENDING = {"kind": "ending", "endings": ["から"], "penalty": 1}
LONG = "とてもとても寒いから。"
TRUTH = {
    "寒いから。": {"A": 3, "B": 2, "T": 0},
    "さむい。": {"A": 3, "B": 0, "T": -1},
    "寒いいいから。": {"A": 3, "B": 2, "T": -2},
    "暑いから。": {"A": 0, "T": 0},
}


class Marked:
    """A small batch, graded by hand."""

    def __init__(self, site, teacher):
        self.site, self.teacher = site, teacher
        self.question = teacher.question([A, B, TYPOS], rules=[TOO_LONG, ENDING], target_rmse=None)
        self.path = f"/questions/{self.question['id']}"
        self.batch = teacher.upload(self.question, [*TRUTH, LONG, ""])
        self.tasks = {task["text"]: task for task in teacher.claim(self.batch, 10)}
        for text, task in self.tasks.items():
            teacher.post(f"/tasks/{task['id']}/grade", scores=TRUTH[text], version=task["version"])

    @property
    def totals(self):
        return self.teacher.totals(self.batch)

    def edit(self, **change):
        """The counts in the edit's preview, and the items that it sends back to people."""
        before = self.totals
        batches = self.teacher.post(f"{self.path}/preview", **change)["batches"]
        assert self.totals == before
        self.teacher.patch(self.path, **change)
        self.site.work()
        effects = ("raised", "lowered", "zeroed", "settled", "requeued", "withdrawn")
        counts = {name: batch[name] for batch in batches for name in effects if batch[name]}
        return counts, {task["text"]: task["items"] for task in self.teacher.claim(self.batch, 10)}


@pytest.fixture
def marked(site, teacher):
    return Marked(site, teacher)


@pytest.mark.both_databases
def test_results_follow_the_whole_rubric(teacher, marked):
    results = list(teacher.results(marked.batch).values())
    assert marked.totals == [5, 1, 3, 0, 0, 0]
    assert [result["source"] for result in results] == ["human"] * 4 + ["rule"] * 2
    assert results[1]["subtotals"] == {"内容": 3, "表記": -1}
    assert [rule["kind"] for rule in results[1]["broken_rules"]] == ["ending"]
    assert results[3]["scores"] == {"A": 0, "B": 0, "T": 0}
    assert marked.tasks.keys() == TRUTH.keys()
    assert marked.tasks["さむい。"]["broken_rules"][0]["label"] == "Does not end in “から”: −1"
    assert teacher.get(f"/answers/{results[1]['answer_id']}/grades")[0]["total"] == 1
    assert [row["Total"] for row in teacher.export(marked.batch)] == list("513000")


def test_a_question_can_be_sent_back_as_it_was_read(teacher, marked):
    read = {name: marked.question[name] for name in ("items", "rules", "cap", "floor")}
    assert teacher.patch(marked.path, **read) == marked.question
    assert (marked.question["max_points"], marked.question["aspects"]) == (
        5,
        {"内容": 5, "表記": 0},
    )


def test_a_dependent_item_is_needed_once_its_condition_holds(teacher):
    (task,) = teacher.claim(teacher.upload(teacher.question([A, B]), ["text"]))
    path = f"/tasks/{task['id']}/grade"
    assert "“B”" in teacher.refused(422, "POST", path, scores={"A": 3}, version=task["version"])


def test_a_teacher_overrides_a_rule(teacher, marked):
    def correct(student, **body):
        teacher.correct(teacher.results(marked.batch)[student], {"A": 3, "B": 2, "T": 0}, **body)
        result = teacher.results(marked.batch)[student]
        return result["total"], result["source"]

    assert correct("s4") == (5, "human")
    assert correct("s4", waive_rules=False) == (0, "rule")
    assert correct("s1") == (4, "human")
    assert correct("s1", waive_rules=True) == correct("s1") == (5, "human")


def test_new_amounts_need_no_new_judgement(marked):
    items = [A, B, TYPOS | {"deduction": 2, "max_deduction": 4}]
    assert marked.edit(items=items, cap=4, rules=[TOO_LONG]) == ({"lowered": 2}, {})
    assert marked.totals == [4, 1, 1, 0, 0, 0]


def test_dropping_a_condition_asks_only_about_what_it_had_spared(marked):
    counts, asked = marked.edit(items=[A, B | {"requires": []}, TYPOS])
    assert (counts, asked) == ({"requeued": 1}, {"暑いから。": ["B"]})


def test_a_zero_sent_for_a_spared_item_is_no_judgement(teacher):
    question = teacher.question([A, B])
    scored = [{"text": f"b={b}", "scores": {"A": 0, "B": b}} for b in (0, 2)]
    batch = teacher.upload(question, scored)
    teacher.patch(f"/questions/{question['id']}", items=[A, B | {"requires": []}])
    assert teacher.totals(batch) == [None, 2]


def test_a_correction_takes_back_the_grade_of_an_item_that_it_spares(teacher, marked):
    teacher.correct(teacher.results(marked.batch)["s0"], {"A": 0, "T": 0})
    _, asked = marked.edit(items=[A, B | {"requires": []}, TYPOS])
    assert asked["寒いから。"] == ["B"]


def test_a_higher_limit_asks_only_about_those_at_the_old_one(marked):
    assert marked.edit(items=[A, B, TYPOS | {"max_deduction": 1}]) == ({"raised": 1}, {})
    counts, asked = marked.edit(items=[A, B, TYPOS | {"max_deduction": 3}])
    assert (counts, asked) == ({"requeued": 1}, {"寒いいいから。": ["T"]})


def test_a_looser_rule_sends_answers_to_people_and_a_tighter_one_keeps_their_grades(marked):
    assert marked.edit(rules=[TOO_LONG | {"length": 4}, ENDING]) == ({"zeroed": 3}, {})
    assert marked.edit(rules=[ENDING]) == ({"raised": 2, "requeued": 1}, {LONG: ["A", "B", "T"]})
    assert marked.totals == [5, 1, 3, 0, None, 0]


@pytest.mark.parametrize("with_ids", [False, True])
def test_putting_back_deleted_items_brings_back_their_grades(marked, with_ids):
    marked.edit(items=[A])
    assert marked.edit(items=marked.question["items"] if with_ids else [A, B, TYPOS])[1] == {}
    assert marked.totals == [5, 1, 3, 0, 0, 0]


def test_another_item_under_an_old_key_starts_unjudged(marked):
    marked.edit(items=[A, B])
    counts, _ = marked.edit(items=[A, B, TYPOS | {"title": "Slang"}])
    assert counts == {"requeued": 4}


def test_a_preview_gives_examples_and_warns_of_new_wording(site, teacher, marked):
    path = f"{marked.path}/preview"
    (batch,) = teacher.post(path, rules=[TOO_LONG, ENDING | {"penalty": 2}])["batches"]
    assert [(each["text"], each["before"], each["after"]) for each in batch["examples"]] == [
        ("さむい。", 1, 0)
    ]
    assert teacher.post(path, prompt="New")["needs_old_grades"]
    assert teacher.post(path, prompt="New", old_grades="regrade")["batches"][0]["requeued"] == 4
    site.marker(teacher, marked.question).refused(403, "POST", path, cap=1)


def test_a_bad_rubric_is_refused_by_name(teacher):
    course = teacher.post("/courses", name="Course")["id"]
    for fields, named in [
        ({"items": [B, A]}, "B: It can depend only on an item above it"),
        ({"items": [A, TYPOS, B | {"requires": ["T"]}]}, "“T” is not one"),
        ({"items": [A | {"levels": [1, 3]}, B]}, "a level worth 0"),
        ({"items": [TYPOS]}, "an item that earns points"),
        ({"items": [A | {"levels": [-1, 0]}]}, "Add a deduction"),
        ({"items": [A | {"per_occurrence": True}]}, "how many points"),
        ({"items": [A, TYPOS | {"deduction": 3}]}, "less than one deduction"),
        ({"items": [A, TYPOS | {"deduction": 0.01}]}, "100 times"),
        ({"floor": 3}, "highest, which is 3"),
        ({"rules": [TOO_LONG | {"length": None}]}, "needs a length"),
        ({"rules": [ENDING | {"endings": ["。"]}]}, "needs words"),
        ({"items": [A, B], "scope": "item"}, "only on its total"),
    ]:
        body = {"course_id": course, "title": "T", "items": [A]} | fields
        assert named in teacher.refused(422, "POST", "/questions", **body)


def test_targets_on_items_stand_in_the_way_of_a_deduction(teacher):
    path = f"/questions/{teacher.question([A], scope='item', rules=[ENDING])['id']}"
    assert "target on the total" in teacher.refused(422, "PATCH", path, items=[A, TYPOS])
    assert teacher.patch(path, items=[A, TYPOS], scope="total")["scope"] == "total"
