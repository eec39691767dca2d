"""Cursor paging. A cursor is the id of the last row seen, so new rows never shift a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, Field
from sqlalchemy import Select
from sqlalchemy.orm import Session

from marutsuke.db import Row
from marutsuke.fields import LARGEST_ID

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: Sequence[Item]
    next_cursor: str | None = Field(description="Send it as `cursor`. Null on the last page.")


@dataclass(frozen=True)
class Window:
    cursor: Annotated[str, Query(pattern=r"^[0-9]{0,10}$")] = ""
    limit: Annotated[int, Query(ge=1, le=1000)] = 100

    def page(
        self, session: Session, query: Select[Row], describe: Callable[[Row], Item]
    ) -> Page[Item]:
        """The query's next rows, oldest first."""
        row_id = query.column_descriptions[0]["entity"].id
        after = query.where(row_id > min(int(self.cursor or 0), LARGEST_ID))
        rows = session.scalars(after.order_by(row_id).limit(self.limit + 1)).all()
        cursor = str(rows[-2].id) if len(rows) > self.limit else None
        return Page(items=[describe(row) for row in rows[: self.limit]], next_cursor=cursor)


Paging = Annotated[Window, Depends()]
