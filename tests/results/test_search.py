from datetime import timedelta

import pytest
from sqlalchemy import select

from marutsuke.results import columns, search
from marutsuke.results.models import StoredColumns
from tests.results.conftest import BOTH, SONG

FULL = {"light": 2, "water": 1}


@pytest.mark.both_databases
def test_results_are_found_by_text_score_source_and_grader(marked, page):
    teacher = marked.teacher
    teacher.correct(marked.result("s5"), {"light": 1, "water": 0})
    for filters, students in [
        ({"search": "DARK"}, "234"),
        ({"search": "ｓ１"}, "1"),
        ({"search": "山田 花子"}, "6"),
        ({"search": "%"}, ""),
        ({"min_total": 1, "max_total": 2}, "15"),
        ({"max_total": 0, "search": "soil"}, "23"),
        ({"source": "duplicate"}, "3"),
        ({"source": "rule", "min_total": ""}, "67"),
        ({"grader_id": teacher.id}, "5"),
        ({"grader_id": marked.marker.id, "item": "water", "item_points": 0}, "1234"),
    ]:
        expected = [f"s{digit}" for digit in students]
        assert list(teacher.results(marked.batch, limit=2, **filters)) == expected
        html = page(teacher, f"/batches/{marked.batch}/results", **filters)
        assert [f"s{n}" for n in range(8) if f">s{n}</a>" in html] == expected


def test_a_filter_on_an_unknown_item_names_the_items(marked):
    path = f"/batches/{marked.batch}/results?item=heat&item_points=0"
    assert "light, water" in marked.teacher.refused(422, "GET", path)


@pytest.mark.both_databases
def test_polling_from_the_watermark_gets_each_change_and_nothing_else(marked, monkeypatch):
    monkeypatch.setattr(search, "_CLOCK_SKEW", timedelta(0))
    teacher, path = marked.teacher, f"/batches/{marked.batch}/results"
    since = teacher.get(path)["next_updated_since"]

    def changes():
        nonlocal since
        changed = teacher.results(marked.batch, updated_since=since, limit=1)
        since = teacher.get(path)["next_updated_since"]
        return list(changed)

    assert changes() == []
    teacher.correct(marked.result("s2"), FULL)
    assert changes() == ["s2", "s3"]
    teacher.correct(marked.result("s6"), FULL)
    assert changes() == ["s6"]
    marked.release()
    assert len(changes()) == 8
    assert changes() == []


def test_filters_follow_every_kind_of_change(site, marked):
    teacher = marked.teacher

    def full_marks():
        found = list(teacher.results(marked.batch, min_total=3))
        everyone = teacher.results(marked.batch).items()
        assert found == [student for student, each in everyone if (each["total"] or 0) >= 3]
        return found

    assert full_marks() == ["s0"]
    other = teacher.upload(marked.question, [BOTH, "A new text"])
    teacher.post(f"/batches/{marked.batch}/answers", answers=[{"external_id": "x", "text": BOTH}])
    assert full_marks() == ["s0", "x"]
    teacher.patch(marked.answer("s0"), withdrawn=True)
    assert full_marks() == ["x"]
    teacher.post(f"/batches/{other}/answers", answers=[{"external_id": "y", "text": SONG}])
    teacher.correct(marked.result("s3"), FULL, identical=False)
    assert full_marks() == ["s3", "x"]
    items = teacher.get(f"/questions/{marked.question['id']}")["items"]
    items[0]["levels"][-1]["points"] = items[0]["max_points"] = 5
    teacher.patch(f"/questions/{marked.question['id']}", items=items)
    assert full_marks() == ["s1", "s3", "x"]


@pytest.mark.both_databases
def test_another_process_starts_from_the_stored_columns(site, mark_class, monkeypatch):
    monkeypatch.setattr(columns, "QUICK_ROWS", 0)
    marked = mark_class()
    assert len(site.rows(select(StoredColumns))) == 1
    marked.teacher.correct(marked.result("s2"), FULL)
    columns._copies.clear()
    monkeypatch.delattr(columns, "load_ledger")
    assert list(marked.teacher.results(marked.batch, min_total=3)) == ["s0", "s2", "s3"]
