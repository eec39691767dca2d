"""A teacher's smaller errands in Chromium."""

from playwright.sync_api import expect

from tests.support.browsing import PASSWORD, download_csv, next_answer

HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=1</script> {{7*7}} {count}'


def test_the_upload_page_names_a_bad_cell_and_takes_grades_once_confirmed(page, api):
    page.goto(f"/questions/{api.question()['id']}/upload")

    def choose(text):
        file = {"name": "答案.csv", "mimeType": "", "buffer": text.encode("cp932")}
        page.set_input_files("[name=file]", file)
        page.get_by_label("These are real grades").check()

    choose("学籍番号,解答,点数\n0429,光合成をするから,２\n0430,わからない,7\n")
    expect(page.locator("#problem")).to_contain_text("Row 3, column “点数”")
    expect(page.locator("#import")).to_be_disabled()
    choose("学籍番号,解答,点数\n0429,光合成をするから,２\n0430,わからない,0\n")
    page.click("#import")
    page.get_by_role("link", name="Results").click()

    assert [(r["ID"], r["Total"]) for r in download_csv(page)] == [("0429", "2"), ("0430", "0")]


def test_new_wording_asks_about_old_grades(page, api):
    question = api.question(prompt="Why?")
    batch = api.upload(question, [{"text": "because", "scores": {"score": 2}}])
    page.goto(f"/questions/{question['id']}/edit")
    page.get_by_label("Question text").fill("How?")
    page.get_by_label("Points").nth(2).fill("5")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Yes, keep using them").click()
    page.get_by_text("Apply these changes").click()
    page.wait_for_url(f"/questions/{question['id']}")
    assert api.totals(batch) == [5]


def test_targets_and_settings_are_saved_in_points(page, api):
    question = api.question([{"key": "a", "max_points": 4}, {"key": "b.1", "max_points": 1}])
    batch = api.upload(question, ["one"])
    page.goto(f"/batches/{batch}/target")
    assert page.locator(".chart").evaluate("image => image.naturalWidth") > 0
    page.get_by_role("spinbutton").fill("0.75")
    with page.expect_navigation():
        page.get_by_role("button", name="Save").click()
    assert api.batch(batch)["target_rmse"] == 0.15

    api.patch(f"/questions/{question['id']}", scope="item")
    page.goto(f"/questions/{question['id']}/settings")
    for form, fill_in in enumerate(
        [
            lambda: page.get_by_label("b.1").fill("0.25"),
            lambda: page.select_option("[name=scorer]", label="Fine-tuned BERT · Trust score"),
        ]
    ):
        fill_in()
        with page.expect_navigation():
            page.get_by_role("button", name="Save").nth(form).click()
    saved = api.get(f"/questions/{question['id']}")
    assert (saved["item_targets"], saved["scorer"]["confidence"]) == ({"b.1": 0.25}, "trust")


def test_users_text_stays_text_on_every_page(page, api):
    item = {"key": HOSTILE, "description": HOSTILE, "max_points": 1}
    question = api.question([item], title=HOSTILE, prompt=HOSTILE)
    batch = api.upload(question, [{"external_id": HOSTILE, "text": HOSTILE}], title=HOSTILE)
    page.goto(f"/batches/{batch}/grade")
    assert next_answer(page)["text"] == HOSTILE
    page.keyboard.press("1")
    expect(page.get_by_text("This batch is marked")).to_be_visible(timeout=30_000)

    paths = ["/", f"/answers/{api.results(batch)[HOSTILE]['answer_id']}"]
    paths += [f"/questions/{question['id']}{tab}" for tab in ("", "/edit", "/upload", "/settings")]
    paths += [f"/batches/{batch}{tab}" for tab in ("", "/target", "/results", "/certificate")]
    for path in paths:
        page.goto(path)
        expect(page.locator("body")).to_contain_text(HOSTILE)
        expect(page.locator("body script, img[src=x]")).to_have_count(0)

    page.goto(paths[1])
    page.select_option("select", label="0")
    page.get_by_label("Reason").fill(HOSTILE)
    with page.expect_navigation():
        page.get_by_role("button", name="Save").click()
    assert api.totals(batch) == [0]


def test_signing_in_returns_to_the_page_in_the_chosen_language(page):
    page.goto("/account")
    email = page.locator("h1 small").inner_text()
    page.get_by_text("Sign out").click()
    page.wait_for_url("/sign-in")
    page.goto("/users")
    with page.expect_navigation():
        page.get_by_text("日本語").click()
    page.get_by_label("メールアドレス").fill(email)
    page.get_by_label("パスワード").fill("not the password")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("パスワードが違います")
    page.get_by_label("パスワード").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("利用者")


def test_the_api_manual_needs_no_other_host(page):
    page.goto("/docs")
    expect(page.get_by_text("Claim Tasks")).to_be_visible(timeout=30_000)
