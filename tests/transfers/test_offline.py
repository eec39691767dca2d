"""Tasks leave as a workbook, and come back as grades."""

import csv
import io

import pytest
from sqlalchemy import select

from marutsuke.review.models import Grade, Task
from marutsuke.sheets.export import write_xlsx
from marutsuke.sheets.table import read_table
from tests.support.audits import Auditing

TEXTS = ["=1+1", "二行の\n解答", "007", "last"]
ITEMS = [{"key": "score", "title": "内容", "levels": [0, 10, 20]}]


class Workbook:
    """What a grader downloads, as rows by answer."""

    def __init__(self, grader, batch, **request):
        self.grader, self.path = grader, f"/batches/{batch}"
        grader.post(f"{self.path}/offline-tasks")
        self.data = grader.send("GET", f"{self.path}/offline-tasks", **request).content
        self.header, *rows = (row.cells for row in read_table(self.data, header_row=0).rows)
        self.rows = {row[1]: row for row in rows}

    def fill(self, scores, column=3):
        for text, score in zip(TEXTS, scores, strict=False):
            self.rows[text][column] = score
        return self

    def send(self, data=None, **fields):
        data = data or write_xlsx(self.header, self.rows.values())
        path = f"{self.path}/offline-grades"
        return self.grader.send("POST", path, files={"file": ("marks", data)}, data=fields)

    def outcome(self, **options):
        reply = self.send(**options).raise_for_status().json()
        return reply["saved"], reply["unchanged"], reply["unfilled"], reply["refused"]


@pytest.fixture
def question(teacher):
    return teacher.question(ITEMS)


@pytest.fixture
def batch(teacher, question):
    students = [{"external_id": f"id-{n}", "name": "山田", "text": t} for n, t in enumerate(TEXTS)]
    return teacher.upload(question, students)


@pytest.fixture
def book(site, teacher, question, batch):
    return Workbook(site.marker(teacher, question), batch)


@pytest.mark.both_databases
def test_scores_come_back_however_they_were_typed(site, teacher, batch, book):
    assert book.rows.keys() == set(TEXTS)
    assert not any("id-" in cell or "山田" in cell for row in book.rows.values() for cell in row)
    site.work()
    assert teacher.claim(batch) == book.grader.claim(batch) == []

    assert book.fill(["２０　", "△", "✕"]).fill(["よい"], 4).outcome() == (3, 0, 1, [])

    assert teacher.totals(batch) == [20, 10, 0, None]
    assert teacher.results(batch)["id-0"]["comment"] == "よい"
    assert {grade.grader_id for grade in site.rows(select(Grade))} == {book.grader.id}
    assert book.fill(["20", "0", "×", "10点"]).outcome() == (2, 2, 0, [])
    assert teacher.totals(batch) == [20, 0, 0, 10]
    assert teacher.batch(batch)["state"] == "done"


def test_it_may_be_rearranged_and_saved_as_japanese_csv(teacher, batch):
    book = Workbook(teacher, batch, headers={"Accept-Language": "ja"}).fill(["〇", "10", "0", "◯"])
    rows = [[*book.header, "メモ"], *sorted([*row, "①"] for row in book.rows.values())]
    file = io.StringIO()
    csv.writer(file).writerows([["期末試験", *[""] * 5], *(row[::-1] for row in rows)])

    assert book.outcome(data=file.getvalue().encode("cp932")) == (4, 0, 0, [])
    assert teacher.totals(batch) == [20, 10, 0, 20]


def test_a_row_that_cannot_be_saved_is_named_and_the_rest_are_kept(teacher, batch, book):
    teacher.correct(teacher.results(batch)["id-2"], {"score": 10})

    saved, _, _, refused = book.fill(["15", "ten", "20", "20"]).outcome()

    reasons = {list(book.rows)[each["row"] - 2]: each["reason"] for each in refused}
    assert "allows 0, 10, 20" in reasons[TEXTS[0]]
    assert "not a number" in reasons[TEXTS[1]]
    assert "Someone else has graded" in reasons[TEXTS[2]]
    assert (saved, teacher.totals(batch)) == (1, [None, None, 10, 20])


def test_late_work_counts_unless_someone_else_has_the_answer(site, teacher, batch, book):
    site.let_claims_run_out()
    graded, held = teacher.claim(batch, 2)
    teacher.grade(graded, {"score": 0})

    saved, _, _, refused = book.fill(["20"] * 4).outcome()

    assert (saved, len(refused)) == (2, 2)
    totals = dict(zip(TEXTS, teacher.totals(batch), strict=True))
    assert (totals[graded["text"]], totals[held["text"]]) == (0, None)


def test_a_changed_rubric_stops_the_file_until_its_scores_are_checked(
    teacher, question, batch, book
):
    teacher.patch(f"/questions/{question['id']}", items=[ITEMS[0] | {"description": "Stricter"}])

    stopped = book.fill(["20"] * 4).send()

    assert (stopped.status_code, stopped.json()["code"]) == (409, "RubricChanged")
    assert teacher.totals(batch) == [None] * 4
    assert book.outcome(rubric_checked="true") == (4, 0, 0, [])


def swap_codes(book):
    first, second = book.rows[TEXTS[0]], book.rows[TEXTS[1]]
    first[0], second[0] = second[0], first[0]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (swap_codes, "part of the sheet sorted"),
        (lambda book: book.rows.update(copy=book.rows["last"]), "same task code"),
        (lambda book: book.fill([""], 0), "task code is lost"),
        (lambda book: book.fill(list("abcd"), 1), "belongs to this batch"),
        (lambda book: book.header.__setitem__(0, "ID"), "no task codes"),
        (lambda book: book.header.__setitem__(3, "Points"), "[score]"),
        (lambda book: book.header.__setitem__(4, book.header[3]), "Two columns"),
    ],
)
def test_a_file_that_could_give_out_wrong_scores_saves_none(teacher, batch, book, damage, cause):
    damage(book.fill(["0", "10", "20", "20"]))

    assert cause in book.send().json()["detail"]
    assert teacher.totals(batch) == [None] * 4


def test_deductions_start_at_nothing_and_an_unmet_condition_needs_no_score(teacher):
    items = [
        {"key": "a", "max_points": 3},
        {"key": "b", "max_points": 2, "requires": ["a"]},
        {"key": "typo", "deduction": 1},
    ]
    batch = teacher.upload(teacher.question(items), TEXTS)
    book = Workbook(teacher, batch).fill(["3", "0", "3"]).fill(["2"], 4).fill(["1"], 5)

    saved, _, unfilled, (refused,) = book.outcome()

    assert (saved, unfilled, teacher.totals(batch)) == (2, 1, [4, 0, None, None])
    assert "“b” is missing" in refused["reason"]


def test_draws_of_the_audit_stay_on_the_screen(site, teacher):
    audit = Auditing(site, teacher)
    assert "on the screen" in teacher.refused(409, "POST", f"{audit.path}/offline-tasks")
    draw = teacher.claim(audit.batch)[0]
    sheet = write_xlsx(
        ["Task code", "Answer", *(f"[{key}] (0)" for key in draw["items"])],
        [[f"T{draw['id']}v1", draw["text"], *(0 for _ in draw["items"])]],
    )

    reply = teacher.call("POST", f"{audit.path}/offline-grades", files={"file": ("a", sheet)})

    assert "on the screen" in reply["refused"][0]["reason"]
    assert site.rows(select(Task.state).filter_by(id=draw["id"])) == ["open"]
