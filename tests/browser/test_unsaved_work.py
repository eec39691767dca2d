"""Whatever happens to the connection, the login or the rubric, no key press is lost."""

import pytest
from playwright.sync_api import expect

from tests.browser.screens import HALVES
from tests.support.browsing import PASSWORD, new_user, next_answer
from tests.support.servers import wait_for


def cut_off(page):
    page.route("**/tasks/*/grade", lambda route: route.abort())


def test_grading_goes_on_while_saves_cannot_get_through(page, screen):
    cut_off(page)
    page.keyboard.type("41\n00\n")
    expect(page.locator("#saving")).to_have_text("Not saved yet: 2")
    assert screen.saved()["total"] is None

    page.unroute("**/tasks/*/grade")

    expect(page.locator("#saving")).to_have_text("All saved")
    assert screen.saved()["total"] == 5


@pytest.mark.parametrize("status", [200, 404], ids=["a portal's page", "a proxy's error"])
def test_a_reply_from_something_else_on_the_network_is_not_taken_for_ours(page, screen, status):
    reply = {"status": status, "content_type": "text/html", "body": "<p>Not marutsuke"}
    page.route("**/tasks/*/grade", lambda route: route.fulfill(**reply))
    page.keyboard.type("41\n")
    expect(page.locator("#saving")).to_have_text("Not saved yet: 1")

    page.unroute("**/tasks/*/grade")

    assert screen.saves(5)


def test_a_save_that_is_never_answered_is_sent_again(page, screen):
    page.clock.install()
    page.route("**/tasks/*/grade", lambda route: None, times=1)
    with page.expect_request("**/tasks/*/grade"):
        page.keyboard.type("41\n")

    page.clock.fast_forward("01:00")

    expect(page.locator("#saving")).to_have_text("All saved")
    assert screen.saved()["total"] == 5


def test_a_grade_and_its_correction_outlive_the_page(page, screen):
    cut_off(page)
    page.keyboard.type("41\nu21\n")
    expect(page.locator("#saving")).to_have_text("Not saved yet: 1")
    address, later = page.url, page.context.new_page()
    page.close()

    later.goto(address)

    assert screen.saves(3)
    assert next_answer(later)["text"] != screen.first["text"]
    expect(later.locator("#refusals")).to_be_empty()


def test_grades_wait_for_their_own_marker_to_sign_in_again(page, api, screen):
    other_tab = page.context.new_page()
    other_tab.goto("/account")
    email = other_tab.locator("h1 small").inner_text()
    page.context.clear_cookies()
    page.keyboard.type("41\n")
    expect(page.get_by_role("link", name="Sign in again")).to_be_visible()

    other_tab.goto(new_user(api, "admin"))
    other_tab.fill("[name=password]", PASSWORD)
    other_tab.keyboard.press("Enter")
    other_tab.wait_for_url("/")
    with page.expect_response(page.url):
        pass
    with page.expect_response("**/tasks/*/grade") as retried:
        pass
    assert retried.value.status == 403

    page.context.clear_cookies()
    other_tab.goto("/sign-in")
    other_tab.fill("[name=email]", email)
    other_tab.fill("[name=password]", PASSWORD)
    other_tab.keyboard.press("Enter")
    assert screen.saves(5)
    expect(page.locator("#obstacle")).to_be_hidden()


def test_a_stale_save_comes_back_with_its_input(page, api, screen):
    doubled = [{"key": "evens", "levels": [0, 4, 8]}, HALVES]
    # The screen would otherwise hear of the change by itself, at its next claim.
    page.route("**/claims", lambda route: route.abort())
    api.patch(f"/questions/{screen.question['id']}", items=doubled)
    page.keyboard.type("41\n")
    expect(page.locator("#refusals")).to_contain_text("was not saved")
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
