from playwright.sync_api import expect

from tests.sheets.exports import SYSTEMS, as_csv
from tests.support.clients import read_csv


def choose(page, rows):
    page.set_input_files(
        "[name=file]", {"name": "中間.csv", "mimeType": "", "buffer": as_csv(rows)}
    )


def test_a_moodle_export_becomes_an_exam_and_is_uploaded_again(page, api):
    course = api.post("/courses", name="Science")["id"]
    rows = SYSTEMS["moodle_quiz"]({"0429": ["cold", "dry"], "0430": ["", ""]}, "en")
    retake = [*rows[1][:5], "14 April 2026 9:00 AM", *rows[1][6:10], "<b>colder</b>", *rows[1][11:]]
    page.goto(f"/courses/{course}/upload")
    choose(page, [*rows, retake])
    expect(page.get_by_label("Recognised as")).to_have_value("moodle_quiz")
    expect(page.locator("#left-out")).to_contain_text("Another attempt counts, in row 4")
    page.get_by_label("Use row 2").check()
    expect(page.locator("#left-out")).to_contain_text("Another attempt counts, in row 2")
    page.get_by_label("Full marks").first.fill("4")
    page.get_by_label("Full marks").last.fill("6")
    page.get_by_label("Points for △").last.fill("1")
    page.click("#import")
    page.wait_for_url("/exams/*")
    exam = page.url.rpartition("/")[2]
    questions = api.get(f"/courses/{course}/questions")
    assert [[it["points"] for it in q["items"][0]["levels"]] for q in questions] == [
        [0, 2, 4],
        [0, 1, 6],
    ]

    page.goto(f"/exams/{exam}/upload")
    retake[2] = "429"
    choose(page, [rows[0], retake])
    expect(page.locator("#import")).to_be_disabled()
    page.get_by_label("Ids that nearly match").select_option("same")
    expect(page.locator(".difference tbody td")).to_have_text(["0429", "cold", "<b>colder</b>"])
    page.click("#import")
    page.wait_for_url(f"/exams/{exam}")

    page.goto(f"/exams/{exam}/lms")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").first.click()
    marks = read_csv(download.value.path().read_bytes())
    assert marks == [{"Email address": "s1@example.org", "中間": "0"}]
