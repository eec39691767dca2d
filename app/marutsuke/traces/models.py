from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from marutsuke.db import FRESH_IDS, Base, Document
from marutsuke.engine.slips.behaviour import Choice, changes_of_mind
from marutsuke.traces.schemas import Chosen, Layout, Look


class DwellCourse(Base):
    """A course that has turned on the recording of dwell."""

    __tablename__ = "dwell_courses"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"), index=True)


class Trace(Base):
    """One grader's visit to one answer. It holds none of the answer's text."""

    __tablename__ = "traces"
    __table_args__ = (Index(None, "course_id", "grader_id", "shown_at"), FRESH_IDS)

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"))
    grader_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id", ondelete="CASCADE"), index=True)
    shown_at: Mapped[float]
    """In milliseconds since 1970 by the browser's clock, which an eye tracker can share."""
    duration: Mapped[float]
    seconds: Mapped[float]
    """How long the answer was in sight."""
    choices: Mapped[list[Chosen]] = mapped_column(Document(list[Chosen]))
    symbols: Mapped[dict[str, list[str]]] = mapped_column(JSON)
    dwells: Mapped[list[Look]] = mapped_column(Document(list[Look]))
    gaze: Mapped[list[Look]] = mapped_column(Document(list[Look]))
    layouts: Mapped[list[Layout]] = mapped_column(Document(list[Layout]), deferred=True)

    @property
    def changes(self) -> int:
        return changes_of_mind(plain(self.choices))


def plain(choices: list[Chosen], start: float = 0) -> list[Choice]:
    return [Choice(start + each.at, each.item, each.level) for each in choices]
