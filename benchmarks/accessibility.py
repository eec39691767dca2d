"""Follow every link of a site in use, and check each kind of page at tablet width.

python -m benchmarks.accessibility [FOLDER]

It reports serious axe-core findings in light and dark, console errors and pages that scroll
sideways. With a folder, it saves a screenshot of each page there.
"""

import re
import sys
from pathlib import Path

from benchmarks.service import fresh_server
from tests.support.browsing import chromium, new_user, serious_findings, signed_in
from tests.support.classes import synthetic_class
from tests.support.uploads import upload_exam

TABLET = {"width": 768, "height": 1024}
LINKS = "links => links.map(link => link.getAttribute('href').split('#')[0])"
TOO_WIDE = "document.documentElement.scrollWidth > innerWidth"


def fill(api):
    """A released question with an appeal, and an exam that is being marked."""
    students = synthetic_class("ja", 300)
    question = api.question(**students.question, target_rmse=0.3)
    batch = api.upload(question, students.answers(graded=120))
    api.mark(batch, students.truth)
    api.post(f"/batches/{batch}/release")
    answer = next(iter(api.results(batch).values()))["answer_id"]
    api.post(f"/answers/{answer}/appeals", grounds="部分点はありませんか。")
    rows = [["学籍番号", "氏名", "問1", "問2"], ["0429", "生徒1", "冷えるから", "とける"]]
    exam = upload_exam(api, rows, question["course_id"], questions=[{"max_points": 4}] * 2)
    return [f"/batches/{batch}", f"/batches/{exam['batches'][0]['id']}"]


def check(page, folder, kind):
    for details in page.locator("main details:not([open])").element_handles():
        details.evaluate("details => details.open = true")
    faults = serious_findings(page)
    if page.evaluate(TOO_WIDE):
        faults.append(f"{page.url} scrolls sideways")
    if folder:
        page.emulate_media(color_scheme="dark")
        page.screenshot(path=Path(folder) / f"page{kind.replace('/', '-')}.png")
    return faults


def main(folder=None):
    with fresh_server(encoder="none") as (server, api), chromium() as browser:
        waiting, seen, faults = ["/sign-in", "/", *fill(api)], set(), []
        page = signed_in(browser, server, new_user(api, "admin"))
        page.context.add_cookies([{"name": "language", "value": "ja", "url": server.url}])
        page.set_viewport_size(TABLET)
        page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
        page.on("console", lambda n: n.type == "error" and faults.append(f"{page.url}: {n.text}"))
        while waiting:
            path = waiting.pop()
            kind = re.sub(r"\d+", "N", path.partition("?")[0])
            if not re.match("/(?!api|docs)", path) or kind in seen:
                continue
            seen.add(kind)
            page.goto(path, wait_until="networkidle")
            faults += check(page, folder, kind)
            waiting += page.eval_on_selector_all("a[href]:not([download])", LINKS)
    print(*faults, f"{len(seen)} kinds of page, {len(faults)} faults", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
