"""The home page, and a course's list of past exams."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from sqlalchemy import Select, exists, select
from sqlalchemy.orm import Session

from marutsuke.accounts import courses
from marutsuke.accounts.api import LedCourse
from marutsuke.accounts.auth import Caller
from marutsuke.accounts.models import Course, User
from marutsuke.exams.exam_progress import exam_status
from marutsuke.exams.exam_schemas import ExamOut
from marutsuke.exams.models import Batch, Exam
from marutsuke.questions.models import Question
from marutsuke.results.appeals import count_open
from marutsuke.web.dependencies import Db
from marutsuke.web.templates import render

router = APIRouter()

_RECENT = 3
_UNFINISHED = exists().where(Batch.exam_id == Exam.id, Batch.released_rubric.is_(None))


@dataclass(frozen=True)
class _CourseCard:
    course: Course
    leads: bool
    open_appeals: int
    under_way: list[ExamOut]
    released: Sequence[Exam]
    unasked: Sequence[Question]
    """Questions that have no answers yet."""


@router.get("/")
def home(request: Request, session: Db, user: Caller) -> Response:
    cards = [_card(session, user, course) for course in courses.courses_of(session, user)]
    return render(request, "questions/home.html", cards=cards)


@router.get("/courses/{course_id}/exams")
def past_exams(request: Request, course: LedCourse, session: Db) -> Response:
    released = session.scalars(_newest_first(course).where(~_UNFINISHED)).all()
    return render(request, "exams/past.html", course=course, released=released)


def _card(session: Session, user: User, course: Course) -> _CourseCard:
    exams = _newest_first(course)
    under_way = [
        exam_status(session, user, exam) for exam in session.scalars(exams.where(_UNFINISHED))
    ]
    appeals = count_open(session, user, course.id)
    if courses.role_in(session, user, course.id) != "teacher":
        theirs = [exam for exam in under_way if exam.batches]
        return _CourseCard(course, False, appeals, theirs, [], [])
    released = session.scalars(exams.where(~_UNFINISHED).limit(_RECENT)).all()
    asked = exists().where(Batch.question_id == Question.id)
    unasked = select(Question).filter_by(course_id=course.id).where(~asked).order_by(Question.id)
    return _CourseCard(course, True, appeals, under_way, released, session.scalars(unasked).all())


def _newest_first(course: Course) -> Select[Exam]:
    return select(Exam).filter_by(course_id=course.id).order_by(Exam.id.desc())
