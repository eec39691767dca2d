import html
import re

import pytest

from marutsuke.results import student_pages


@pytest.mark.both_databases
def test_a_student_is_found_in_every_exam_of_the_course_and_no_other(marked, page):
    teacher = marked.teacher
    teacher.upload(marked.question, [{"external_id": "s1", "text": "New"}], title="Resit")
    teacher.upload(teacher.question(), [{"external_id": "s1", "text": "x", "name": "Babcock"}])
    found = teacher.get(f"{marked.course}/students", search="bab")
    assert found == [{"external_id": "s1", "name": "Baba"}]
    resit, first = teacher.get(f"{marked.course}/results", student="s1")
    assert (resit["exam_title"], resit["total"], resit["subtotals"]) == ("Resit", None, {})
    assert (first["total"], first["subtotals"]) == (2, {"Knowledge": 2, "Reasoning": 0})
    assert "Resit" in page(teacher, f"{marked.course}/students", search="bab")
    assert "Chiba" in page(teacher, f"{marked.course}/students", search="ba")
    assert "No student" in page(teacher, f"{marked.course}/students", search="nobody")


def test_each_student_gets_a_sheet_that_says_who_scored_it(marked, page):
    path = f"{marked.exam}/feedback"
    sheets = page(marked.teacher, path).split("<article")[1:]
    assert len(sheets) == 8
    assert all("Provisional" in sheet for sheet in sheets)
    for student, words in {0: "a person.", 3: "a person.", 6: "fixed rule", 7: "Absent"}.items():
        assert words in sheets[student]
    marked.release()
    (sheet,) = page(marked.teacher, path, student="s1").split("<article")[1:]
    assert "Baba" in sheet
    assert "Provisional" not in sheet
    assert "no such student" in page(marked.teacher, path, student="nobody")


def test_a_large_exam_is_printed_in_parts_that_miss_nobody(teacher, page, monkeypatch):
    monkeypatch.setattr(student_pages, "_ANSWERS_PER_PRINT", 0)
    batch = teacher.batch(teacher.upload(teacher.question(), ["<b>text</b>"] * 70))
    path = f"/exams/{batch['exam_id']}/feedback"
    first = page(teacher, path)
    second = page(teacher, path + html.unescape(re.search(r'href="(\?cursor[^"]*)', first)[1]))
    assert len(set(re.findall(r"<h2>(s\d+)", first + second))) == (first + second).count("<article")
    assert (first.count("<article"), second.count("<article")) == (50, 20)
    assert "<b>text" not in first
