"""The screenshots of the markers' guide: python -m docs.screenshots.reviewers"""

from docs.screenshots.studio import studios
from tests.support.browsing import next_answer
from tests.support.classes import synthetic_class

MARKS = [{"points": points, "label": mark} for points, mark in enumerate("×△○")]
SHORT = {
    "en": {
        "title": "Shadows (synthetic)",
        "prompt": "Why is a shadow shorter at noon than in the morning?",
        "item": "The sun's height",
        "comment": "Give the reason too.",
        "answers": "because the sun is higher|the sun is higher|because the sun is high up|"
        "because the sun is higher in the sky|the sun is higher at noon|because the sun is hotter|"
        "because the sun is at its highest|the sun gets higher|as the sun is higher up|"
        "because the sun is higher then|because the sun is not higher|since the sun is higher",
    },
    "ja": {
        "title": "影の長さ（合成データ）",
        "prompt": "正午の影が朝の影より短いのはなぜですか。",
        "item": "太陽の高さ",
        "comment": "理由まで書きましょう。",
        "answers": "太陽の位置が高いから。|太陽が高いから。|太陽の位置が高くなるから。|"
        "正午は太陽の位置が高いから。|太陽の高度が高いから。|太陽の温度が高いから。|"
        "太陽の位置がいちばん高いから。|太陽の位置が高いため。|太陽のいちが高いから。|"
        "朝より太陽の位置が高いから。|太陽の位置が低いから。|太陽の位置が高いから",
    },
}
WRONG = (5, 10)


def one_answer(studio):
    students = synthetic_class(studio.language, 200)
    question = studio.api.question(**students.question, target_rmse=None)
    comment = SHORT[studio.language]["comment"]
    studio.api.post(f"/questions/{question['id']}/saved-comments", text=comment)
    studio.page.goto(f"/batches/{studio.api.upload(question, students.answers(199))}/grade")
    answer = next_answer(studio.page)
    studio.page.keyboard.type(f"{students.truth[answer['text']][answer['asked'][0]]:g}")
    studio.page.wait_for_selector("#similar li")
    studio.shoot("marking")


def group(studio):
    short, page = SHORT[studio.language], studio.page
    answers = short["answers"].split("|")
    question = studio.api.question(
        [{"key": "A", "title": short["item"], "levels": MARKS}],
        title=short["title"],
        prompt=short["prompt"],
        language=studio.language,
        reference_answers=answers[:1],
        target_rmse=None,
    )
    page.goto(f"/batches/{studio.api.upload(question, answers + answers[:2] * 3)}/grade")
    next_answer(page)
    page.keyboard.press("g")
    for wrong in WRONG:
        page.locator(".member", has_text=answers[wrong]).click()
    page.mouse.move(0, 0)
    page.set_viewport_size({"width": 1200, "height": 425})
    studio.shoot("group")


if __name__ == "__main__":
    for each in studios():
        one_answer(each)
        group(each)
