"""Whole exams and pass marks."""

import sqlalchemy as sa
from alembic import op

revision = "r003"
down_revision = "r002"


def upgrade() -> None:
    op.add_column("exams", sa.Column("course_id", sa.Integer()))
    op.add_column("exams", sa.Column("cut_scores", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("exams", sa.Column("pass_check", sa.JSON()))
    op.add_column("batches", sa.Column("released_at", sa.DateTime()))
    op.add_column("batches", sa.Column("tally", sa.JSON()))
    op.create_index(op.f("ix_batches_exam_id"), "batches", ["exam_id"])
    # Until now every exam has had exactly one batch.
    op.execute(
        "UPDATE exams SET course_id = (SELECT course_id FROM batches"
        " JOIN questions ON questions.id = question_id WHERE exam_id = exams.id)"
    )
    op.execute(
        "UPDATE batches SET released_at = (SELECT released_at FROM exams WHERE exams.id = exam_id)"
    )
    with op.batch_alter_table("exams", table_kwargs={"sqlite_autoincrement": True}) as exams:
        exams.drop_column("released_at")
        exams.alter_column("course_id", nullable=False)
        exams.create_foreign_key(op.f("fk_exams_course_id"), "courses", ["course_id"], ["id"])
        exams.create_index(op.f("ix_exams_course_id"), ["course_id"])
    # A plan stores its batch's tally. Until it has, the status is slow, though right.
    op.execute(
        "INSERT INTO jobs"
        " (kind, queue, question_id, batch_id, generation, state, attempts, progress, created_at)"
        " SELECT 'plan', 'light', question_id, batches.id, generation, 'queued', 0, 0, revised_at"
        " FROM batches JOIN questions ON questions.id = question_id"
    )
