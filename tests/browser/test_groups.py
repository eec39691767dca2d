from playwright.sync_api import expect

from tests.browser.screens import Screen
from tests.support.browsing import check_accessibility

ITEMS = [{"key": "score", "max_points": 1}]


def in_groups(page, api, answers):
    screen = Screen(page, api, ITEMS, answers)
    page.keyboard.press("g")
    expect(page.locator("#grid")).to_be_visible()
    return screen


def members(page):
    return page.locator(".member .text").all_text_contents()


def test_one_key_grades_a_group_and_an_answer_that_was_pulled_out_comes_alone(page, api):
    right = [f"the water boils{end}" for end in ("", " away", " off", " there")]
    screen = in_groups(page, api, [*right, "the water leaks"])
    expect(page.locator(".member mark", has_text="leaks")).to_be_visible()
    page.keyboard.press(f"Shift+{'ABCDE'[members(page).index('the water leaks')]}")
    expect(page.locator("#reach")).to_contain_text("these 4 answers")
    check_accessibility(page)

    page.keyboard.type("0u1")
    expect(page.locator("#answer")).to_have_text("the water leaks")
    page.keyboard.press("0")

    screen.finishes(dict.fromkeys(right, 1) | {"the water leaks": 0})


def test_a_grid_holds_only_what_fits_on_the_screen(page, api):
    page.set_viewport_size({"width": 768, "height": 700})
    texts = [f"{number} {'and so the water boils ' * 6}".strip() for number in range(12)]
    screen, seen = in_groups(page, api, texts), []
    while len(seen) < len(texts):
        for member in page.locator(".member:visible, #answer:visible").all():
            expect(member).to_be_in_viewport(ratio=1)
        expect(page.locator(".levels")).to_be_in_viewport(ratio=1)
        shown = page.locator(".member .text:visible, #answer:visible").all_text_contents()
        assert 0 < len(shown) < len(texts)
        seen += shown
        page.keyboard.press("1")
    assert sorted(seen) == sorted(texts)
    screen.finishes(dict.fromkeys(texts, 1))


def test_a_grade_for_many_identical_answers_asks_once_more(page, api):
    answers = [{"external_id": str(student), "text": "steam"} for student in range(10)]
    screen = Screen(page, api, ITEMS, answers)
    page.keyboard.press("0")
    expect(page.get_by_role("dialog")).to_contain_text("(0 points) to 10 students")
    page.keyboard.press("Escape")
    page.keyboard.type("1\n")
    screen.finishes(dict.fromkeys("0123456789", 1))
