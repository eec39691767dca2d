from typing import Annotated

from fastapi import APIRouter, Depends

from marutsuke.accounts.auth import Caller
from marutsuke.db import find
from marutsuke.jobs import service
from marutsuke.jobs.models import Job
from marutsuke.jobs.schemas import JobOut
from marutsuke.questions.models import lock_question
from marutsuke.questions.service import open_question
from marutsuke.web.dependencies import Db, PathId
from marutsuke.web.language import Gettext

router = APIRouter(tags=["jobs"])


def _led_job(job_id: PathId, session: Db, user: Caller) -> Job:
    job = find(session, Job, job_id)
    open_question(session, user, job.question_id, "teacher")
    return job


LedJob = Annotated[Job, Depends(_led_job)]


@router.post("/jobs/{job_id}/cancel", status_code=204)
def cancel_job(job: LedJob, session: Db) -> None:
    """Stop a job. After cancelled training the previous model serves, or else people grade."""
    job_id = job.id
    lock_question(session, job.question_id)
    if unfinished := session.get(Job, job_id):
        service.cancel(session, unfinished)


@router.get("/jobs/{job_id}")
def get_job(job: LedJob, gettext: Gettext) -> JobOut:
    """Training that succeeded leaves no job behind: see the question's models."""
    return JobOut.of(job, gettext)
