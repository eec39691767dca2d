from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response
from sqlalchemy import func, select

from marutsuke.accounts.auth import Caller
from marutsuke.accounts.courses import role_in
from marutsuke.exams.models import Batch
from marutsuke.questions.models import Question
from marutsuke.review.models import Task
from marutsuke.traces import service
from marutsuke.traces.api import SeenCourse
from marutsuke.traces.models import Trace
from marutsuke.web.dependencies import Db
from marutsuke.web.templates import render

router = APIRouter()

_SHOWN = 30


@router.get("/courses/{course_id}/recording")
def what_is_recorded(request: Request, course: SeenCourse, session: Db, user: Caller) -> Response:
    mine = service.traces_of(course.id, user)
    latest = (
        mine.add_columns(Question.title)
        .join(Task, Task.id == Trace.task_id)
        .join(Batch, Batch.id == Task.batch_id)
        .join(Question, Question.id == Batch.question_id)
        .order_by(Trace.shown_at.desc())
        .limit(_SHOWN)
    )
    return render(
        request,
        "traces/recording.html",
        course=course,
        dwell=service.records_dwell(session, course.id),
        leads=role_in(session, user, course.id) == "teacher",
        count=session.scalar(select(func.count()).select_from(mine.subquery())),
        visits=[
            (trace, title, datetime.fromtimestamp(trace.shown_at / 1000, UTC))
            for trace, title in session.execute(latest)
        ],
    )
