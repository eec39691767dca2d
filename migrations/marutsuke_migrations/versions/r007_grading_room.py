"""Saved comments and groups."""

revision = "r007"
down_revision = "r006"


def upgrade() -> None:
    pass
