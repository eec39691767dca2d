from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from marutsuke.db import Base, now


class EarlierText(Base):
    """What an answer said before it was sent again with another text."""

    __tablename__ = "earlier_texts"

    answer_id: Mapped[int] = mapped_column(ForeignKey("answers.id", ondelete="CASCADE"), index=True)
    text: Mapped[str | None]
    unit_id: Mapped[int | None] = mapped_column(
        ForeignKey("units.id", ondelete="SET NULL"), index=True
    )
    replaced_at: Mapped[datetime] = mapped_column(default=now)
