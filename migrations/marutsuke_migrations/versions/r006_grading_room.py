"""Saved comments, and whether markers see suggestions."""

import sqlalchemy as sa
from alembic import op

revision = "r006"
down_revision = "r005"


def upgrade() -> None:
    op.create_table(
        "help_settings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("suggestions", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_help_settings_question_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_help_settings")),
        sa.UniqueConstraint("question_id", name=op.f("uq_help_settings_question_id")),
    )
    op.create_table(
        "saved_comments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("author_id", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["author_id"], ["users.id"], name=op.f("fk_saved_comments_author_id")
        ),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_saved_comments_question_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_saved_comments")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_saved_comments_question_id", "saved_comments", ["question_id"])
