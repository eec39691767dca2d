"""A graded file, without its scores, uploaded in Chromium and marked from the keyboard.

python -m benchmarks.browser_batch FILE
"""

import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.service import check, class_of, fresh_server
from tests.support.browsing import chromium, mark_by_keyboard, next_answer, signed_in, upload

PACED_ANSWERS = 150
PACE_SECONDS = 0.5  # Quicker than anyone reads.

# From the key that saves going down until the frame with another answer in it has been painted.
STOPWATCH = """() => {
    window.waits = [];
    let pressed = null;
    addEventListener("keydown", (event) => {
        pressed = event.timeStamp;
    }, true);
    new MutationObserver(() => {
        const since = pressed;
        pressed = null;
        const painted = () => waits.push(performance.now() - since);
        if (since) requestAnimationFrame(() => setTimeout(painted));
    }).observe(document.getElementById("answer"), { attributeFilter: ["data-task"] });
}"""


def main(file):
    students = class_of(file)
    with fresh_server() as (server, api), chromium() as browser:
        link = api.post("/users", email="teacher@example.org", role="admin")["link"]
        page = signed_in(browser, server, link)
        page.goto(f"/questions/{api.question(**students.question)['id']}/upload")
        started = time.perf_counter()
        upload(page, file.name, students.csv())
        batch = int(page.url.rpartition("/")[2])
        page.get_by_role("link", name="Mark answers").first.click()
        next_answer(page)
        print(f"First answer: {time.perf_counter() - started:.1f} s after choosing the file,")
        print(f"  in the state “{api.batch(batch)['state']}”")

        page.evaluate(STOPWATCH)
        marked, encoded_at = [], None
        for _ in range(PACED_ANSWERS):
            marked += mark_by_keyboard(page, students.truth, most=1)
            time.sleep(PACE_SECONDS)
            if not encoded_at and api.batch(batch)["state"] != "preparing":
                encoded_at = time.perf_counter() - started
                print(f"Encoding ended after {encoded_at:.0f} s and {len(marked)} grades")
        waits = page.evaluate("waits")
        median, high, worst = np.percentile(waits, [50, 95, 100])
        print(f"Key to next answer, {len(waits)} times: median {median:.0f} ms, ", end="")
        print(f"95th percentile {high:.0f} ms, worst {worst:.0f} ms")

        marked += mark_by_keyboard(page, students.truth)
        share, error = check(api, batch, students, marked)
        bound = api.batch(batch)["certificate"]["rmse_bound"]
        print(f"All {len(students.texts)} answers are in the export once. Human share {share:.3f},")
        print(f"  true RMSE {error:.3f}, certified bound {bound:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
