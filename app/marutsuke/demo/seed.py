"""The demo's course and its exam, made through the same services as any other."""

from math import inf

from sqlalchemy.orm import Session

from marutsuke.accounts import courses, users
from marutsuke.accounts.models import User
from marutsuke.calibration.store import ModelStore
from marutsuke.demo.questions import DemoAnswer, DemoQuestion, demo_questions
from marutsuke.exams.intake import add_answers
from marutsuke.exams.schemas import AnswerIn, BatchIn
from marutsuke.exams.service import create_exam
from marutsuke.questions.schemas import QuestionIn
from marutsuke.questions.service import create_question

EMAIL = "demo@marutsuke.invalid"
PRE_GRADED_SHARE = 0.15
PASS_MARK = 5.0


def seed_demo(session: Session, store: ModelStore) -> User:
    """The demo's teacher. A second start finds the course as it was left."""
    if teacher := users.user_by_email(session, EMAIL):
        return teacher
    teacher = users.add_user(session, EMAIL, "teacher", "デモ Demo")
    course = courses.create_course(session, teacher, "デモ講座 / Demo course")
    demos = demo_questions()
    bodies = [question_body(demo, course.id) for demo in demos]
    questions = [create_question(session, teacher, body) for body in bodies]
    exam, batches = create_exam(session, "期末試験 / Final exam", questions)
    exam.cut_scores = [PASS_MARK]
    for demo, body, batch in zip(demos, bodies, batches, strict=True):
        pre_graded = int(len(demo.answers) * PRE_GRADED_SHARE)
        answers = [
            AnswerIn(
                external_id=answer.external_id,
                text=answer.text,
                scores=true_scores(answer, body) if index < pre_graded and answer.text else None,
            )
            for index, answer in enumerate(demo.answers)
        ]
        add_answers(session, store, teacher, batch, BatchIn(answers=answers))
    return teacher


def question_body(demo: DemoQuestion, course_id: int) -> QuestionIn:
    items = {item.key: item.model_dump() for item in demo.items}
    for key, fields in demo.full_rubric.items.items():
        items[key] = items.get(key, {"key": key}) | fields
    return QuestionIn.model_validate(
        demo.model_dump(include={"title", "prompt", "language"})
        | {"course_id": course_id, "reference_answers": demo.references}
        | {"items": list(items.values()), "rules": demo.full_rubric.rules}
    )


def true_scores(answer: DemoAnswer, question: QuestionIn) -> dict[str, float]:
    """The only deduction is the one for typos."""
    return answer.scores | {
        item.key: -min(answer.typos * item.deduction, item.max_deduction or inf)
        for item in question.items
        if item.deduction
    }
