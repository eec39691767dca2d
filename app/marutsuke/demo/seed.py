"""The demo's course, made through the same services as any other."""

from sqlalchemy.orm import Session

from marutsuke.accounts import courses, users
from marutsuke.accounts.models import User
from marutsuke.calibration.store import ModelStore
from marutsuke.demo.questions import DemoQuestion, demo_questions
from marutsuke.exams.intake import add_batch
from marutsuke.exams.schemas import AnswerIn, BatchIn
from marutsuke.questions.schemas import QuestionIn
from marutsuke.questions.service import create_question

EMAIL = "demo@marutsuke.invalid"
PRE_GRADED_SHARE = 0.15


def seed_demo(session: Session, store: ModelStore) -> User:
    """The demo's teacher. A second start finds the course as it was left."""
    if teacher := users.user_by_email(session, EMAIL):
        return teacher
    teacher = users.add_user(session, EMAIL, "teacher", "デモ Demo")
    course = courses.create_course(session, teacher, "デモ講座 / Demo course")
    for demo in demo_questions():
        question = create_question(session, teacher, question_body(demo, course.id))
        pre_graded = int(len(demo.answers) * PRE_GRADED_SHARE)
        answers = [
            AnswerIn(**answer.model_dump(exclude=None if index < pre_graded else {"scores"}))
            for index, answer in enumerate(demo.answers)
        ]
        title = "合成データ" if demo.language == "ja" else "Synthetic answers"
        add_batch(
            session,
            store,
            teacher,
            question,
            BatchIn(title=title, answers=answers, random_sample=True),
        )
    return teacher


def question_body(demo: DemoQuestion, course_id: int) -> QuestionIn:
    return QuestionIn(
        course_id=course_id,
        reference_answers=demo.references,
        **demo.model_dump(include={"title", "prompt", "language", "items"}),
    )
