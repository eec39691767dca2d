"""Records of how graders worked."""

import sqlalchemy as sa
from alembic import op

revision = "r008"
down_revision = "r007"


def upgrade() -> None:
    op.create_table(
        "dwell_courses",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["course_id"], ["courses.id"], name=op.f("fk_dwell_courses_course_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dwell_courses")),
    )
    op.create_index(op.f("ix_dwell_courses_course_id"), "dwell_courses", ["course_id"])

    op.create_table(
        "traces",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("grader_id", sa.Integer(), nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("shown_at", sa.Double(), nullable=False),
        sa.Column("duration", sa.Double(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("choices", sa.JSON(), nullable=False),
        sa.Column("symbols", sa.JSON(), nullable=False),
        sa.Column("dwells", sa.JSON(), nullable=False),
        sa.Column("gaze", sa.JSON(), nullable=False),
        sa.Column("layouts", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name=op.f("fk_traces_course_id")),
        sa.ForeignKeyConstraint(["grader_id"], ["users.id"], name=op.f("fk_traces_grader_id")),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name=op.f("fk_traces_task_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_traces")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_traces_course_id_grader_id_shown_at"),
        "traces",
        ["course_id", "grader_id", "shown_at"],
    )
    op.create_index(op.f("ix_traces_task_id"), "traces", ["task_id"])
