from collections.abc import Callable

from marutsuke.fields import Reply
from marutsuke.jobs.models import Job, JobKind, JobState


class JobOut(Reply):
    id: int
    kind: JobKind
    state: JobState
    progress: float
    error: str | None

    @classmethod
    def of(cls, job: Job, gettext: Callable[[str], str]) -> "JobOut":
        return cls(
            id=job.id,
            kind=job.kind,
            state=job.state,
            progress=1.0 if job.state == "done" else job.progress,
            error=job.failure.error.translated(gettext) if job.failure else None,
        )
