from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from marutsuke.db import Base


class Origin(Base):
    """What a student's row in an uploaded file held that an LMS needs back with the marks."""

    __tablename__ = "origins"

    answer_id: Mapped[int] = mapped_column(
        ForeignKey("answers.id", ondelete="CASCADE"), unique=True
    )
    keys: Mapped[dict[str, str]] = mapped_column(JSON)
    """What the LMS knows the student by, such as `email`."""
    worksheet: Mapped[list[list[str]] | None] = mapped_column(JSON(none_as_null=True))
    """The headers and the student's cells, if the file itself goes back."""


class FileQuestion(Base):
    """What a batch's question was called in its file, so that the next upload finds the batch."""

    __tablename__ = "file_questions"

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"), unique=True)
    label: Mapped[str]
