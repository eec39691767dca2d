from playwright.sync_api import expect


def test_a_real_rubric_is_written_in_the_editor(page, api):
    course = api.post("/courses", name="国語")["id"]
    page.goto(f"/courses/{course}/questions/new")
    page.get_by_label("Title").fill("問一")
    page.get_by_label("What this item marks").fill("原因")
    page.get_by_role("button", name="Add a deduction").click()
    page.keyboard.type("誤字")
    page.get_by_label("How often").select_option("true")
    page.get_by_label("Up to, in all").fill("2")
    page.get_by_role("button", name="Add an item").click()
    second = page.locator("fieldset").nth(1)
    second.get_by_text("Aspect and condition").click()
    second.get_by_label("Aspect").fill("読解")
    second.get_by_label("原因").check()
    page.get_by_role("button", name="Add a rule").click()
    page.get_by_label("Length").fill("40")
    page.get_by_role("combobox", name="Then").select_option("zero")
    page.get_by_role("button", name="Add a rule").click()
    page.get_by_label("If the answer").last.select_option("ending")
    page.get_by_label("Any of these endings").last.fill("「〜から」、ため　ので")
    expect(page.locator("#maximum")).to_have_text("2")
    page.get_by_role("button", name="Save").click()
    page.wait_for_url("**/upload")

    (question,) = api.get(f"/courses/{course}/questions")
    _, dependent, deduction = question["items"]
    assert (dependent["requires"], dependent["aspect"]) == (["A"], "読解")
    assert (deduction["title"], [level["points"] for level in deduction["levels"]]) == (
        "誤字",
        [0, -1, -2],
    )
    assert [(rule["penalty"], rule["length"], rule["endings"]) for rule in question["rules"]] == [
        ("zero", 40, []),
        (1, None, ["から", "ため", "ので"]),
    ]

    page.goto(f"/questions/{question['id']}/edit")
    page.get_by_role("button", name="Save").click()
    page.wait_for_url(f"/questions/{question['id']}")
    assert api.get(f"/questions/{question['id']}") == question


def test_an_edit_is_shown_before_it_is_saved(page, api):
    question = api.question()
    batch = api.upload(question, [{"text": "no <b>stop</b>", "scores": {"score": 2}}])
    page.goto(f"/questions/{question['id']}/edit")
    page.get_by_role("button", name="Add a rule").click()
    page.get_by_label("If the answer").select_option("full_stop")

    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Totals that go down: 1")).to_be_visible()
    expect(page.locator("#preview tbody td")).to_have_text(
        ["no <b>stop</b>No final full stop: −1", "2", "1"]
    )
    page.keyboard.press("Escape")
    assert api.totals(batch) == [2]

    page.get_by_role("button", name="Save").click()
    page.get_by_text("Apply these changes").click()
    page.wait_for_url(f"/questions/{question['id']}")
    assert api.totals(batch) == [1]
