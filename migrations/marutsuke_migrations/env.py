"""Alembic runs this file. Its caller brings the connection."""

from typing import Literal

from alembic import context
from sqlalchemy import TypeDecorator

from marutsuke.db import Base
from marutsuke.features import modules_ending_in


def render_item(kind: str, item: object, _context: object) -> str | Literal[False]:
    """Revisions name plain column types, so that they never depend on today's classes."""
    if kind == "type" and isinstance(item, TypeDecorator):
        return f"sa.{type(item.impl_instance).__name__}()"
    return False


modules_ending_in("models")
context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_item=render_item,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
