from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from marutsuke.db import FRESH_IDS, Base


class SavedComment(Base):
    """A comment that a question's markers keep at hand. A grade holds a copy of its text."""

    __tablename__ = "saved_comments"
    __table_args__ = FRESH_IDS

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    text: Mapped[str]


class HelpSetting(Base):
    """What a teacher has chosen for a question's grading screen. Without a row, all is off."""

    __tablename__ = "help_settings"

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"), unique=True)
    suggestions: Mapped[bool]
