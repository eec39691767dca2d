"""Driving the pages in Chromium as a teacher would."""

import uuid
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.support.clients import read_csv
from tests.support.servers import program

PASSWORD = "a long enough password"
_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_MOST_TABS = 120
_NEXT = """last => {
    const { view } = document.getElementById("grading").dataset;
    const { dataset, textContent } = document.getElementById("answer");
    const asked = [...document.querySelectorAll(".item")].map((item) => item.dataset.key);
    if (view === "finished") return {};
    const answer = { id: dataset.task, text: textContent, asked };
    return view === "answer" && answer.id !== last && answer;
}"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program(*_BROWSERS))


def new_user(api, role):
    """The link with which they choose their password."""
    return api.post("/users", email=f"{uuid.uuid4().hex}@example.org", role=role)["link"]


def signed_in(browser, server, link):
    """A page for a new user, who has followed their link and chosen a password."""
    page = browser.new_context(base_url=server.url, locale="en").new_page()
    page.set_default_timeout(60_000)
    page.goto(link)
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url("/")
    return page


def check_accessibility(page):
    findings = serious_findings(page)
    assert not findings, "\n".join(findings)


def serious_findings(page):
    """What axe-core makes of the page as it is now, in light and in dark."""
    findings = []
    for scheme, rules in (("dark", {"runOnly": ["color-contrast"]}), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        report = Axe().run(page, options={"resultTypes": ["violations"], **rules}).response
        findings += [
            f"{page.url} ({scheme}): {violation['help']}: {node['html']}"
            for violation in report["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
    return findings


def tab_to(page, control):
    """Reach a control with the Tab key alone."""
    control.wait_for()
    for _ in range(_MOST_TABS):
        if control.evaluate("control => control === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"The keyboard cannot reach {control}")


def activate(page, role, name):
    tab_to(page, page.get_by_role(role, name=name).last)
    page.keyboard.press("Enter")


def type_into(page, field, text):
    tab_to(page, field)
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(text)


def upload(page, name, content):
    """From a question's upload page to the new batch's."""
    page.set_input_files("[name=file]", {"name": name, "mimeType": "", "buffer": content})
    page.click("#import")
    page.wait_for_url("/batches/*")


def download_csv(page):
    with page.expect_download() as download:
        activate(page, "link", "Export as CSV")
    return read_csv(download.value.path().read_bytes())


def answer_now(page):
    """The answer on the grading screen: False while it waits, and empty when all is marked."""
    return page.evaluate(_NEXT, None)


def next_answer(page, last=None):
    """The answer on the grading screen once it is not the last one; empty when all is marked."""
    return page.wait_for_function(_NEXT, arg=last and last["id"], timeout=300_000).json_value()


def mark_by_keyboard(page, truth, most=None):
    """Returns the texts that were marked."""
    marked, answer = [], None
    while len(marked) != most and (answer := next_answer(page, answer)):
        marked.append(type_scores(page, answer, truth))
    return marked


def type_scores(page, answer, truth):
    """A key for each item, and Enter if there are several. Returns the answer's text."""
    digits = "".join(f"{truth[answer['text']][key]:g}" for key in answer["asked"])
    page.keyboard.type(digits if len(answer["asked"]) == 1 else f"{digits}\n")
    if page.locator("#many").is_visible():
        page.keyboard.press("Enter")
    return answer["text"]
