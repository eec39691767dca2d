"""The pictures in the teachers' guide: one synthetic class, from its upload to its feedback sheets.

python -m docs.screenshots.teachers
"""

import csv
import io

from docs.screenshots.studio import Studio, studios
from marutsuke.demo.questions import english_question, japanese_question
from marutsuke.demo.seed import question_body, true_scores

STUDENTS = 300
DEMOS = {"en": english_question, "ja": japanese_question}
WORDS = {
    "en": {
        "course": "Science",
        "exam": "Final exam",
        "headers": ("ID", "Answer"),
        "grounds": "It says the same thing in other words.",
        "reply": "You are right. Your wording earns the point.",
    },
    "ja": {
        "course": "現代文",
        "exam": "期末試験",
        "headers": ("生徒番号", "解答"),
        "grounds": "言い方は違いますが、同じ内容を書いています。",
        "reply": "申し立てのとおりです。この表現でも得点になります。",
    },
}


def upload(studio: Studio, course: int, rows) -> None:
    file = io.StringIO()
    csv.writer(file).writerows([WORDS[studio.language]["headers"], *rows])
    studio.page.goto(f"/courses/{course}/upload")
    content = {"name": "exam.csv", "mimeType": "text/csv", "buffer": file.getvalue().encode()}
    studio.page.set_input_files("[name=file]", content)
    studio.page.wait_for_selector("#import")
    studio.shoot("upload")


def walk(studio: Studio) -> None:
    api, page, words = studio.api, studio.page, WORDS[studio.language]
    course = api.post("/courses", name=words["course"])["id"]
    demo = DEMOS[studio.language](STUDENTS)
    upload(studio, course, [(answer.external_id, answer.text) for answer in demo.answers])

    body = question_body(demo, course)
    question = api.post("/questions", **body.model_dump(exclude_unset=True), target_rmse=0.25)
    truth = {answer.text.strip(): true_scores(answer, body) for answer in demo.answers}
    answers = [answer.model_dump(include={"external_id", "text"}) for answer in demo.answers]
    for answer in answers[: STUDENTS // 2]:
        answer["scores"] = truth[answer["text"].strip()] if answer["text"] else None
    batch = api.upload(question, answers, title=words["exam"])
    api.mark(batch, truth, limit=50)
    exam = f"/exams/{api.batch(batch)['exam_id']}"
    for name, path in {"exam": exam, "insights": f"/batches/{batch}/insights"}.items():
        page.goto(path)
        studio.shoot(name)

    by_model = api.results(batch, source="model", max_total=question["max_points"] - 1)
    result = max(by_model.values(), key=lambda each: (not each["broken_rules"], each["total"]))
    answer = f"/answers/{result['answer_id']}"
    page.goto(answer)
    studio.shoot("answer")

    api.post(f"{exam}/release")
    appeal = f"/appeals/{api.post(f'{answer}/appeals', grounds=words['grounds'])['id']}"
    page.goto(appeal)
    page.select_option("[name=outcome]", "upheld")
    for item in question["items"]:
        page.select_option(f"[name='scores.{item['key']}']", str(float(item["max_points"])))
    page.fill("[name=reply]", words["reply"])
    page.click(".decision .primary")
    page.wait_for_selector("#related")
    page.evaluate("scrollTo(0, 0)")
    studio.shoot("appeal")
    page.goto(f"{exam}/feedback?student={result['external_id']}")
    studio.shoot("feedback", of=".sheet")


if __name__ == "__main__":
    for studio in studios():
        walk(studio)
