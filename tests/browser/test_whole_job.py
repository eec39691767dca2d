"""From an empty course to a released export: two graders at once, by keyboard alone."""

import re
import time

from playwright.sync_api import expect

from tests.support.browsing import (
    activate,
    answer_now,
    check_accessibility,
    download_csv,
    signed_in,
    tab_to,
    type_into,
    type_scores,
)
from tests.support.classes import synthetic_class


def write_question(page, items):
    type_into(page, page.get_by_label("Course name"), "Science\n")
    tab_to(page, page.locator("section", has_text="Science").get_by_text("New question"))
    page.keyboard.press("Enter")
    type_into(page, page.get_by_label("Title"), "The cold can")
    course = page.url.split("/")[4]
    for index, item in enumerate(items):
        if index:
            activate(page, "button", "Add an item")
        card = page.locator("fieldset").nth(index)
        for place, level in enumerate(item["levels"]):
            if place > 1:
                activate(page, "button", "Add a level")
            type_into(page, card.get_by_label("Points").nth(place), f"{level['points']:g}")
    activate(page, "button", "Save")
    page.wait_for_url("**/upload")
    return course


def upload_answers(page, content):
    with page.expect_file_chooser() as chooser:  # Early: Chromium is slow to start listening.
        tab_to(page, page.locator("[name=file]"))
        page.keyboard.press("Space")
    chooser.value.set_files({"name": "class.csv", "mimeType": "", "buffer": content})
    target = page.locator("[name=target_rmse]")
    type_into(page, target, f"{2 * float(target.input_value()):g}")
    activate(page, "button", "Upload these answers")
    page.wait_for_url("/batches/*")


def mark_together(pages, truth):
    """Each takes a turn whenever they have an answer. Returns the texts that each one marked."""
    marked = {page: [] for page in pages}
    while (answers := [answer_now(page) for page in pages]) != [{}] * len(pages):
        for page, answer in zip(pages, answers, strict=True):
            if answer:
                marked[page].append(type_scores(page, answer, truth))
        if not any(answers):
            time.sleep(0.1)
    return marked.values()


def test_two_graders_take_a_question_from_nothing_to_a_release(page, browser, server, api):
    students, errors = synthetic_class("en", 320), []
    user = api.post("/users", email="marker@example.org", role="reviewer")
    marker = signed_in(browser, server, user["link"])
    for each in (page, marker):
        each.on("console", lambda note: note.type == "error" and errors.append(note.text))
    marker.on("pageerror", errors.append)

    course = write_question(page, students.question["items"])
    upload_answers(page, students.csv())
    api.post(f"/courses/{course}/members", email="marker@example.org", role="reviewer")
    marker.reload()
    for each in (page, marker):
        activate(each, "link", "Mark answers")
        expect(each.locator("#answer")).to_be_visible()
    check_accessibility(marker)

    truth = {text: dict(zip("AB", s.values(), strict=True)) for text, s in students.truth.items()}
    first, second = mark_together([page, marker], truth)
    marker.context.close()
    page.keyboard.press("Enter")  # The way on has the focus.
    activate(page, "button", "Release the marks")
    expect(page.locator("h1")).to_contain_text(re.compile(r"Released\s+Certified"))

    rows = download_csv(page)
    students.check_export(rows)
    assert min(len(first), len(second)) > 10
    marked = first + second
    assert len(marked) == len(set(marked)) == sum(row["Source"] == "human" for row in rows)
    assert any(row["Source"] == "model" for row in rows)
    activate(page, "link", "Certificate")
    expect(page.locator(".draws li").first).to_be_visible()
    assert errors == []
