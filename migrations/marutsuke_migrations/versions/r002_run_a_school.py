"""Scoped tokens, webhooks, single answers and chunked encoding."""

import sqlalchemy as sa
from alembic import op

revision = "r002"
down_revision = "r001"

FRESH_IDS = {"sqlite_autoincrement": True}


def upgrade() -> None:
    op.add_column("jobs", sa.Column("not_before", sa.DateTime()))
    op.create_table(
        "kept_replies",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_kept_replies")),
        sa.UniqueConstraint("key", name=op.f("uq_kept_replies_key")),
    )
    with op.batch_alter_table("kept_replies") as batch_op:
        batch_op.create_index(batch_op.f("ix_kept_replies_created_at"), ["created_at"])

    op.create_table(
        "webhooks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("events", sa.JSON(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name=op.f("fk_webhooks_course_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_webhooks")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("webhooks") as batch_op:
        batch_op.create_index(batch_op.f("ix_webhooks_course_id"), ["course_id"])

    op.create_table(
        "closings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("closes_at", sa.DateTime(), nullable=False),
        sa.Column("every_hours", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=op.f("fk_closings_question_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_closings")),
        sa.UniqueConstraint("question_id", name=op.f("uq_closings_question_id")),
    )
    with op.batch_alter_table("closings") as batch_op:
        batch_op.create_index(batch_op.f("ix_closings_closes_at"), ["closes_at"])

    op.create_table(
        "known_batches",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("collecting", sa.Boolean(), nullable=False),
        sa.Column("done", sa.Boolean(), nullable=False),
        sa.Column("released_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["batch_id"], ["batches.id"], name=op.f("fk_known_batches_batch_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_known_batches")),
        sa.UniqueConstraint("batch_id", name=op.f("uq_known_batches_batch_id")),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("webhook_id", sa.Integer(), nullable=False),
        sa.Column("answer_id", sa.Integer(), nullable=True),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.JSON(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["answer_id"], ["answers.id"], name=op.f("fk_deliveries_answer_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["webhook_id"],
            ["webhooks.id"],
            name=op.f("fk_deliveries_webhook_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_deliveries")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("deliveries") as batch_op:
        batch_op.create_index(batch_op.f("ix_deliveries_answer_id"), ["answer_id"])
        batch_op.create_index(batch_op.f("ix_deliveries_state_due_at"), ["state", "due_at"])
        batch_op.create_index(batch_op.f("ix_deliveries_webhook_id"), ["webhook_id"])

    op.create_table(
        "known_results",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("answer_id", sa.Integer(), nullable=False),
        sa.Column("marks", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["answer_id"],
            ["answers.id"],
            name=op.f("fk_known_results_answer_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_known_results")),
        sa.UniqueConstraint("answer_id", name=op.f("uq_known_results_answer_id")),
    )
    op.create_table(
        "kept_forecasts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("basis", sa.DateTime(), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("forecast", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["batch_id"],
            ["batches.id"],
            name=op.f("fk_kept_forecasts_batch_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_kept_forecasts")),
        sa.UniqueConstraint("batch_id", name=op.f("uq_kept_forecasts_batch_id")),
    )
    with op.batch_alter_table("credentials", table_kwargs=FRESH_IDS) as batch_op:
        batch_op.add_column(sa.Column("course_id", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("access", sa.Text(), server_default="write", nullable=False))
        batch_op.create_foreign_key(
            batch_op.f("fk_credentials_course_id"), "courses", ["course_id"], ["id"]
        )

    with op.batch_alter_table("jobs") as batch_op:
        batch_op.add_column(sa.Column("first_unit_id", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("last_unit_id", sa.Integer(), nullable=True))

    if op.get_bind().dialect.name == "sqlite":
        for table in ("courses", "questions"):  # They can now be deleted.
            with op.batch_alter_table(table, recreate="always", table_kwargs=FRESH_IDS):
                pass
