"""A lead sets up a team, settles a difference, and sends a slip for a second look."""

from playwright.sync_api import expect

from tests.support.clients import Client

SLIP = "Plants make their food from sunlight, water and air!"
TRUTH = {SLIP[:-1] + ending: {"score": 2} for ending in (".", "", "..")} | {
    text: {"score": 0} for text in (SLIP, "It eats soil.", "No idea.")
}


def test_a_lead_runs_a_team(server, api, page):
    question = api.question(target_rmse=None)
    email = "team-marker@example.org"
    api.post("/users", email=email, role="reviewer")
    api.post(f"/courses/{question['course_id']}/members", email=email, role="reviewer")
    marker = Client(api.http, server.cli("token", "add", email))
    path = f"/questions/{question['id']}"

    page.goto(f"{path}/markers")
    page.get_by_label(email).check()
    with page.expect_navigation():
        page.locator("#assignment button").click()
    page.fill("#new-check textarea", "Leaves catch light.")
    page.select_option("#new-check select", index=2)
    with page.expect_navigation():
        page.locator("#new-check button").click()
    page.fill("[name=qualifying_answers]", "1")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert len(api.get(f"{path}/marking")["markers"]) == 1

    batch = api.upload(question, list(TRUTH))
    marker.grade(*marker.claim(batch, 9), {"score": 0})
    page.reload()
    expect(page.get_by_text("Waiting to be admitted")).to_be_visible()
    page.get_by_role("link", name="How they mark").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Admit this marker").click()
    marker.mark(batch, TRUTH)

    page.goto(f"/batches/{batch}/second-looks")
    first = page.locator("#slips tr").nth(1)
    expect(first).to_contain_text(SLIP, timeout=60_000)
    with page.expect_navigation():
        first.get_by_role("button").click()
    api.grade(*api.claim(batch), {"score": 2})

    page.goto(f"/batches/{batch}")
    page.get_by_role("link", name="Show them").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Take the second mark").click()
    assert api.totals(batch) == [2, 2, 2, 2, 0, 0]
    assert api.batch(batch)["state"] == "done"
