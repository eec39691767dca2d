"""An exam from the home page to its release, marked in a workbook, and its questions reused."""

from playwright.sync_api import expect

from marutsuke.sheets.export import write_xlsx
from marutsuke.sheets.table import read_table


def choose(page, name, content):
    page.set_input_files("[name=file]", {"name": name, "mimeType": "", "buffer": content})
    page.get_by_role("button", name="Import").click()


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return download.value.path().read_bytes()


def test_an_exam_is_marked_in_a_workbook_and_released(page, api):
    question = api.question(title="Dew")
    batch = api.upload(question, ["vapour", "leak", ""], title="Spring finals")
    page.goto("/")
    page.get_by_role("link", name="Spring finals").click()
    page.get_by_label("Pass mark 1").fill("2")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Pass mark 2")).to_be_empty()

    page.get_by_role("link", name="Dew").click()
    page.get_by_role("link", name="Mark in Excel").click()
    page.get_by_role("button", name="Take answers").click()
    header, *rows = read_table(downloaded(page, "Download the workbook"), header_row=0).rows

    def filled(**marks):
        return write_xlsx(header.cells, ([*row[:3], marks[row[1]], ""] for _, row in rows))

    choose(page, "marks.xlsx", filled(vapour="○", leak="7"))
    expect(page.get_by_role("status")).to_contain_text("7 is not on the rubric")
    items = [{"key": "score", "max_points": 2, "description": "Names the vapour."}]
    api.patch(f"/questions/{question['id']}", items=items, old_grades="keep")
    choose(page, "marks.xlsx", filled(vapour="○", leak="×"))
    page.get_by_label("I have checked these scores").check()
    choose(page, "marks.xlsx", filled(vapour="○", leak="×"))
    expect(page.get_by_role("status")).to_contain_text("Saved: 1. Saved before: 1.")

    page.get_by_role("link", name="Spring finals").click()
    page.get_by_role("button", name="Release the marks").click()
    expect(page.get_by_role("heading", name="These marks are final")).to_be_visible()
    page.get_by_role("link", name="Gradebook").click()
    expect(page.locator("tbody .badge")).to_have_text(["2 or more", "Below 2", "Below 2"])
    assert api.totals(batch) == [2, 0, 0]


def test_a_question_is_copied_exported_and_imported(page, api):
    question, course = api.question(title="Frost"), api.post("/courses", name="Next year")["id"]
    page.goto(f"/courses/{question['course_id']}/questions")

    page.get_by_role("checkbox", name="Frost").check()
    page.get_by_label("Copy the ticked questions to").select_option(str(course))
    page.get_by_role("button", name="Copy").click()
    page.wait_for_url(f"/courses/{course}/questions")
    choose(page, "questions.json", downloaded(page, "Export all"))

    expect(page.get_by_role("link", name="Frost")).to_have_count(2)
