import pytest
from playwright.sync_api import expect

from tests.support.browsing import next_answer
from tests.support.servers import wait_for

HALVES = {"key": "halves", "levels": [0, 0.5, 1]}
EVENS = {"key": "evens", "levels": [0, 2, 4]}


class Screen:
    def __init__(self, page, api, items=(EVENS, HALVES)):
        self.api = api
        self.question = api.question(items, target_rmse=None)
        self.batch = api.upload(self.question, [{"external_id": t, "text": t} for t in "abc"])
        page.goto(f"/batches/{self.batch}/grade")
        self.first = next_answer(page)

    def saved(self):
        return self.api.results(self.batch)[self.first["text"]]

    def saves(self, total):
        return wait_for(lambda: self.saved()["total"] == total, seconds=30)


@pytest.fixture
def screen(page, api):
    return Screen(page, api)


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


def test_a_fraction_that_the_rubric_lacks_gives_no_score(page, api):
    Screen(page, api, [{"key": "whole", "max_points": 5}])
    page.keyboard.type("2.5\n")
    expect(page.get_by_role("alert")).to_have_text("Score every item first.")


def test_grading_goes_on_while_saves_cannot_get_through(page, screen):
    page.route("**/tasks/*/grade", lambda route: route.abort())
    page.keyboard.type("41\n00\n")
    expect(page.locator("#saving")).to_contain_text("Not saved yet: 2")
    assert screen.saved()["total"] is None

    page.unroute("**/tasks/*/grade")

    expect(page.locator("#saving")).to_have_text("All saved", timeout=30_000)
    assert screen.saved()["total"] == 5


def test_a_stale_save_comes_back_with_its_input(page, api, screen):
    doubled = [{"key": "evens", "levels": [0, 4, 8]}, HALVES]
    api.patch(f"/questions/{screen.question['id']}", items=doubled)
    page.keyboard.type("41\n")
    expect(page.locator("#refusals")).to_contain_text("was not saved", timeout=30_000)
    assert screen.saved()["total"] is None

    page.keyboard.type("00\n")
    expect(page.locator("#answer")).to_have_text(screen.first["text"])
    expect(page.locator("#total")).to_have_text("9")
    page.keyboard.press("Enter")
    assert screen.saves(9)


def test_leaving_the_page_gives_the_answers_back(page, api, screen):
    assert api.claim(screen.batch) == []
    page.goto("/account")
    assert wait_for(lambda: api.claim(screen.batch), seconds=30)
