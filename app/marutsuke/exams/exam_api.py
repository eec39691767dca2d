from typing import Annotated

from fastapi import APIRouter, Depends

from marutsuke.accounts.auth import Caller
from marutsuke.exams.models import Exam
from marutsuke.exams.service import open_exam
from marutsuke.web.dependencies import Db, PathId

router = APIRouter(tags=["exams"])


def _seen_exam(exam_id: PathId, session: Db, user: Caller) -> Exam:
    return open_exam(session, user, exam_id, "reviewer")


def _led_exam(exam_id: PathId, session: Db, user: Caller) -> Exam:
    return open_exam(session, user, exam_id, "teacher")


SeenExam = Annotated[Exam, Depends(_seen_exam)]
LedExam = Annotated[Exam, Depends(_led_exam)]
