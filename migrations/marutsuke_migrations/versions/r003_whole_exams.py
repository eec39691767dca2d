"""Whole exams and pass marks."""

revision = "r003"
down_revision = "r002"


def upgrade() -> None:
    pass
