import re

from playwright.sync_api import expect

from tests.support.browsing import download_csv

ANSWERS = {"The sun heats the sea.": 2, "Clouds drink the sea.": 0, "Clouds drink the lake.": 0}


def test_from_an_override_through_an_appeal_to_the_printed_sheets(page, api):
    question = api.question(target_rmse=None)
    graded = [{"text": text, "scores": {"score": points}} for text, points in ANSWERS.items()]
    batch = api.upload(question, [*graded, graded[1]])
    results = f"/batches/{batch}/results"

    page.goto(results)
    page.get_by_label("Total from").fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("1 of 4 answers")
    page.get_by_role("link", name="s0").click()
    page.select_option("[name='scores.score']", index=1)
    page.get_by_label("Reason").fill("It never mentions vapour")
    page.keyboard.press("Enter")
    expect(page.locator(".history tr").first).to_contain_text("It never mentions vapour")

    api.mark(batch, {})
    api.post(f"/batches/{batch}/release")
    page.goto(results)
    page.get_by_role("link", name="s1").click()
    page.get_by_label("What the student objects to").fill("It is a metaphor")
    page.get_by_role("button", name="Log an appeal").click()
    page.get_by_label("Outcome").select_option("upheld")
    page.select_option("[name='scores.score']", index=1)
    page.get_by_label("Reply to the student").fill("Half a mark for the idea")
    page.get_by_role("button", name="Save the decision").click()
    expect(page.locator("#related")).to_contain_text("Clouds drink the lake.")
    page.get_by_role("button", name="Give them the same mark").click()
    expect(page.get_by_role("link", name="s3")).to_have_count(0)

    page.goto(results)
    assert [row["Total"] for row in download_csv(page)] == ["1", "1", "0", "1"]
    page.locator(".crumbs a").last.click()
    page.get_by_role("link", name="Print feedback sheets").click()
    expect(page.locator(".sheet").nth(1)).to_contain_text("Half a mark for the idea")
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 4
    page.emulate_media(media="print")
    expect(page.locator(".tabs")).to_be_hidden()
