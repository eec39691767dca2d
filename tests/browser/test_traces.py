from playwright.sync_api import expect

from tests.support.browsing import next_answer

ITEMS = [{"key": "light", "levels": [0, 1, 2]}, {"key": "water", "levels": [0, 1]}]
TEXT = "葉が日光を受け取るから"
CENTRE_OF_TEXT = """wanted => {
    const node = document.createTreeWalker(document.getElementById("answer"), 4).nextNode();
    const range = new Range();
    range.setStart(node, node.data.indexOf(wanted));
    range.setEnd(node, node.data.indexOf(wanted) + wanted.length);
    const { x, y, width, height } = range.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
}"""
WATCH_POINTER = """addEventListener("pointermove", ({ screenX, screenY }) => {
    window.seen = [screenX / screen.width, screenY / screen.height];
})"""


class Marker:
    """At the grading screen, with a clock that moves only when the test says so."""

    def __init__(self, page, api, dwell):
        self.page = page
        question = api.question(ITEMS, target_rmse=None, language="ja")
        self.course = f"/courses/{question['course_id']}"
        batch = api.upload(question, [TEXT])
        if dwell:
            page.goto(f"{self.course}/recording")
            page.get_by_label("Also record where markers point and look").check()
            with page.expect_navigation():
                page.get_by_role("button", name="Save").click()
        page.clock.install()
        with page.expect_response("**/api/v1/courses/*/recording"):
            page.goto(f"/batches/{batch}/grade")
        next_answer(page)
        expect(page.get_by_text("So is where your pointer")).to_be_visible(visible=dwell)
        page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))

    def rest(self, point, milliseconds=400):
        self.page.mouse.move(*point)
        self.page.clock.run_for(milliseconds)

    def word(self, text):
        return self.page.evaluate(CENTRE_OF_TEXT, text)

    def level(self, item, index):
        box = self.page.locator(f".item[data-key={item}] .level").nth(index).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def press(self):
        self.page.mouse.down()
        self.page.mouse.up()

    def finish(self):
        self.page.keyboard.press("Enter")
        with self.page.expect_response("**/traces"):
            self.page.clock.fast_forward(30_000)
        return self.trace()

    def trace(self):
        (trace,) = self.page.request.get(f"/api/v1{self.course}/traces/mine").json()["items"]
        return trace


def test_pointer_movement_becomes_the_expected_symbols(page, api):
    marker = Marker(page, api, dwell=True)
    marker.rest(marker.word("葉"))
    marker.rest(marker.word("日光"))
    marker.rest(marker.level("light", 0), 50)  # Only passing over it.
    for index in 2, 1, 2:
        marker.rest(marker.level("light", index))
    marker.press()
    page.clock.run_for(150)
    marker.rest(marker.level("water", 0), 1500)
    marker.rest(marker.level("water", 1))
    marker.press()

    trace = marker.finish()
    assert [look["word"] for look in trace["dwells"] if look["word"] is not None] == [0, 2]
    assert trace["symbols"] == {
        "light": ["NT", "NT", "EA", "EB", "EA", "+SQ"],
        "water": ["-NQ", "-NQ", "EB", "EA"],
    }

    page.get_by_role("link", name="See or delete your records").click()
    expect(page.get_by_text("NT NT EA EB EA")).to_be_visible()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete my records").click()
    expect(page.get_by_text("Nothing is recorded about you")).to_be_visible()


def test_fixations_find_the_words_in_the_layout_that_the_page_recorded(page, api):
    marker = Marker(page, api, dwell=True)
    page.evaluate(WATCH_POINTER)
    fixations = []
    for point in marker.level("light", 0), marker.word("日光"), marker.level("light", 2):
        marker.rest(point)
        x, y = page.evaluate("seen")
        fixations.append({"at": page.evaluate("Date.now()"), "duration": 200, "x": x, "y": y})
    page.clock.run_for(100)
    page.keyboard.type("2")
    page.clock.run_for(2000)
    page.keyboard.type("1")
    assert marker.finish()["symbols"]["water"][-1] == "P"  # The focus rested on it.

    token = page.locator("meta[name=csrf-token]").get_attribute("content")
    body = {"space": "screen", "fixations": fixations}
    page.request.post(
        f"/api/v1{marker.course}/fixations", data=body, headers={"X-CSRF-Token": token}
    )
    trace = marker.trace()
    assert trace["symbols"]["light"] == ["EB", "NT", "EA"]
    assert trace["gaze"][1]["word"] == 2


def test_by_default_the_page_sends_time_and_choices_alone(page, api):
    marker = Marker(page, api, dwell=False)
    sent = []
    page.on("request", lambda each: each.url.endswith("/traces") and sent.append(each))
    for item, index in ("light", 0), ("light", 2), ("water", 1):
        marker.rest(marker.level(item, index), 1000)
        marker.press()

    trace = marker.finish()
    assert (trace["changes"], trace["seconds"] >= 3) == (1, True)
    (visit,) = sent[0].post_data_json["traces"]
    assert visit["dwells"] == visit["layouts"] == []
