from datetime import datetime

from pydantic import AwareDatetime, Field

from marutsuke.exams.schemas import ResultOut
from marutsuke.fields import Body, Reply


class Submitted(ResultOut):
    batch_id: int
    revision: int = Field(description="1 for a student's first text, and one more for each other.")


class Schedule(Body):
    closes_at: AwareDatetime | None = Field(None, description="With its time zone.")
    every_hours: int | None = Field(None, ge=1, le=366 * 24, description="It then repeats.")


class OpenBatch(Reply):
    batch_id: int | None = Field(description="Null until the next answer opens one.")
    closes_at: datetime | None
    every_hours: int | None
