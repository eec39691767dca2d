import pytest
from playwright.sync_api import expect

from tests.browser.screens import Screen
from tests.support.browsing import check_accessibility, next_answer
from tests.support.classes import synthetic_class
from tests.support.servers import wait_for
from tests.support.uploads import upload_exam

MARKS = [{"points": points, "label": mark} for points, mark in ((0, "×"), (5, "△"), (10, "○"))]


def press(page, target="body", **event):
    page.dispatch_event(target, "keydown", event)


def test_keys_spell_points_and_enter_needs_every_item(page, screen):
    page.keyboard.type("34\n")
    expect(page.get_by_role("alert")).to_have_text("Score every item first.")
    page.keyboard.type(".5\n")
    assert screen.saves(4.5)


def test_undo_brings_the_answer_back_as_it_was_left(page, screen):
    page.keyboard.type("41\nu")
    expect(page.locator("#answer")).to_have_text(screen.first["text"])
    expect(page.locator("#total")).to_have_text("5")
    page.keyboard.type("0\n")
    assert screen.saves(1)


def test_keys_work_under_an_ime_and_its_enter_saves_nothing(page, screen):
    press(page, key="４", code="Digit4")
    press(page, key="Process", code="Numpad0")
    press(page, key="。", code="Period")
    press(page, key="５", code="Digit5")
    press(page, key="Enter", code="Enter", repeat=True)
    page.keyboard.type("c10")
    press(page, "#comment", key="Enter", code="Enter", isComposing=True)
    press(page, "#comment", key="Enter", code="Enter", keyCode=229)
    expect(page.locator("#answer")).to_have_text(screen.first["text"])

    page.keyboard.press("Enter")

    assert screen.saves(4.5)
    assert screen.saved()["comment"] == "10"


def test_points_are_typed_out_on_a_long_scale(page, api):
    screen = Screen(page, api, [{"key": "essay", "max_points": 20}])
    page.keyboard.type("17\n")
    assert screen.saves(17)


@pytest.mark.parametrize(
    ("levels", "keys", "totals"),
    [([0, 1, 2], "201", [2, 0, 1]), (MARKS, "mtx", [10, 5, 0]), ([0, 0.5, 1], "txm", [0.5, 0, 1])],
)
def test_an_answer_with_one_item_takes_one_key(page, api, levels, keys, totals):
    screen = Screen(page, api, [{"key": "score", "levels": levels}])
    texts = []
    for key in keys:
        texts.append(page.locator("#answer").inner_text())
        page.keyboard.press(key)
    screen.finishes(dict(zip(texts, totals, strict=True)))


def test_a_real_rubric_takes_a_key_for_each_item_that_counts_and_enter(page, api):
    items = [
        {"key": "cause", "levels": [0, 3]},
        {"key": "effect", "levels": MARKS, "requires": ["cause"]},
        {"key": "spelling", "deduction": 1, "per_occurrence": True, "max_deduction": 2},
    ]
    screen = Screen(page, api, items, rules=[{"kind": "full_stop", "penalty": 1}])
    expect(page.locator("#rules")).to_have_text("No final full stop: −1")
    expected = {}
    for keys, total in (("3m\n", 12), ("3t7\n", 5), ("0\n", 0)):
        expected[page.locator("#answer").inner_text()] = total
        page.keyboard.type(keys[:-1])
        expect(page.locator("#total")).to_have_text(str(total))
        page.keyboard.press("Enter")
    screen.finishes(expected)


def test_a_key_too_many_changes_nothing(page, screen):
    page.keyboard.type("410")
    expect(page.get_by_role("alert")).to_have_text("No score here has the key 0.")
    page.keyboard.press("Enter")
    assert screen.saves(5)


def test_a_number_that_the_scale_lacks_does_not_score_the_next_answer(page, api):
    screen = Screen(page, api, [{"key": "whole", "max_points": 5}])
    page.keyboard.type("2.5")
    expect(page.get_by_role("alert")).to_have_text("No score here has the key 5.")
    expect(page.locator("#last")).to_have_text(f"Last: 2 for “{screen.first['text']}”")


def test_a_comment_is_kept_and_used_again(page, screen):
    page.keyboard.type("41cSay why")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#saved-comments li")).to_have_count(1)
    page.keyboard.type("\n")
    second = page.locator("#answer").inner_text()
    page.keyboard.press("c")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("\n20\n")
    assert screen.saves(2, second)
    assert screen.saved(second)["comment"] == screen.saved()["comment"] == "Say why"


def test_an_answer_is_skipped_or_passed_on_with_a_note(page, api, screen):
    page.keyboard.type("s")
    passed = page.locator("#answer").inner_text()
    page.keyboard.type("pIs 2 right?\n41\n")
    expect(page.locator("#answer")).to_have_text(screen.first["text"])
    expect(page.locator("#saving")).to_have_text("All saved")
    page.goto(f"/batches/{screen.batch}/team")
    expect(page.locator("main")).to_contain_text("Is 2 right?")
    assert screen.saved(passed)["total"] is None


def test_similar_answers_are_shown_with_their_scores(page, api):
    graded = {"external_id": "graded", "text": "the water boils", "scores": {"score": 2}}
    Screen(page, api, [{"key": "score", "max_points": 2}], [graded, "the water leaks"])
    expect(page.locator("#similar li")).to_have_text("2the water boils")
    expect(page.locator("#similar mark")).to_have_text("boils")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Pass this answer to the teacher")
    page.keyboard.press("1")
    expect(page.locator("#undo")).to_be_disabled()


def test_finishing_one_question_leads_on_to_the_exams_next(page, api):
    rows = [["ID", "Question 1", "Question 2"], ["0429", "steam", "ice"]]
    exam = upload_exam(api, rows, questions=[{"max_points": 2}] * 2)
    page.goto(f"/batches/{exam['batches'][1]['id']}/grade")
    next_answer(page)
    page.keyboard.press("m")
    expect(page.get_by_role("link", name="Next question: Question 1")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_have_text("steam")


def test_the_models_suggestions_are_shown_once_the_teacher_turns_them_on(page, api):
    students = synthetic_class("en", 300)
    scorer = {"name": "kernel", "encoder": "none"}
    question = api.question(**students.question, target_rmse=0.2, scorer=scorer)
    batch = api.upload(question, students.answers(graded=60))
    assert wait_for(lambda: api.batch(batch)["state"] == "reviewing")
    page.goto(f"/batches/{batch}/grade")
    tags = page.locator(".level .badge:visible")
    expect(page.locator("#similar li").first).to_be_visible()
    expect(tags).to_have_count(0)

    with page.expect_navigation():
        page.get_by_label("Show markers the model's suggestions").click()

    expect(tags).to_have_count(len(question["items"]))
    expect(page.locator(".level[aria-checked=true]")).to_have_count(0)
    task = next_answer(page)["id"]
    for suggestion in page.request.get(f"/api/v1/tasks/{task}/help").json()["suggestions"]:
        expect(page.locator("#answer mark")).to_have_text(suggestion["pieces"][1::2])
        page.keyboard.press("ArrowDown")
    check_accessibility(page)
