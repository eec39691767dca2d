"""Where an exam stands, from its batches."""

from typing import get_args

from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.exams import progress
from marutsuke.exams.exam_schemas import ExamOut
from marutsuke.exams.models import Exam
from marutsuke.exams.schemas import Assurance, State
from marutsuke.exams.service import batches_in
from marutsuke.review import teams
from marutsuke.web.language import Translate


def exam_status(session: Session, user: User, exam: Exam, gettext: Translate = str) -> ExamOut:
    """It lists only the batches that this user may mark."""
    rows = batches_in(session, exam.id)
    batches = [progress.status(session, batch, gettext) for batch in rows]
    theirs = {batch.id for batch in rows if teams.is_on_team(session, user, batch.question)}
    state = min((batch.state for batch in batches), key=get_args(State).index)
    assurances = {batch.assurance for batch in batches}
    weakest: Assurance = "estimated" if "estimated" in assurances else "certified"
    releases = [batch.released_at for batch in batches if batch.released_at]
    borderline = None
    if any(batch.borderline is not None for batch in batches):
        borderline = exam.pass_check.borderline.students if exam.pass_check else 0
    return ExamOut(
        id=exam.id,
        course_id=exam.course_id,
        title=exam.title,
        state=state,
        assurance=None if None in assurances else weakest,
        max_points=sum(batch.max_points for batch in batches),
        cut_scores=exam.cut_scores,
        borderline=borderline,
        batches=[batch for batch in batches if batch.id in theirs],
        created_at=exam.created_at,
        released_at=max(releases) if state == "released" else None,
    )
