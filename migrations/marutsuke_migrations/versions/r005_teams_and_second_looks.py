"""Teams, second looks and check answers."""

import sqlalchemy as sa
from alembic import op

revision = "r005"
down_revision = "r004"


def upgrade() -> None:
    op.add_column("questions", sa.Column("marking", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("grades", _flag("aided"))
    op.create_index(op.f("ix_grades_question_id_grader_id"), "grades", ["question_id", "grader_id"])
    op.create_table(
        "check_answers",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("question_id", sa.Integer(), sa.ForeignKey("questions.id"), nullable=False),
        sa.Column("unit_id", sa.Integer(), _goes_with("units.id"), nullable=False, index=True),
        sa.Column("answer_id", sa.Integer(), _goes_with("answers.id"), index=True),
        sa.Column("decisions", sa.JSON(), nullable=False),
        sa.Column("era", sa.Integer(), nullable=False),
        sa.UniqueConstraint("question_id", "unit_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "slip_rankings",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("batch_id", sa.Integer(), _goes_with("batches.id"), nullable=False, unique=True),
        sa.Column("last_grade_id", sa.Integer(), nullable=False),
        sa.Column("suspects", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
    )
    _extend_tasks()
    tasks = sa.table("tasks", sa.column("blind"), sa.column("selection"))
    op.execute(tasks.update().where(tasks.c.selection == "audit").values(blind=sa.true()))


def _extend_tasks() -> None:
    with op.batch_alter_table("tasks", table_kwargs={"sqlite_autoincrement": True}) as tasks:
        tasks.add_column(_flag("blind"))
        tasks.add_column(_flag("for_lead"))
        tasks.add_column(sa.Column("note", sa.Text(), nullable=False, server_default=""))
        tasks.add_column(sa.Column("asked_at", sa.DateTime()))
        for column, table, on_delete in (
            ("passed_by", "users", None),
            ("first_grader_id", "users", None),
            ("first_grade_id", "grades", "CASCADE"),
            ("check_id", "check_answers", "CASCADE"),
        ):
            tasks.add_column(sa.Column(column, sa.Integer()))
            name = op.f(f"fk_tasks_{column}")
            tasks.create_foreign_key(name, table, [column], ["id"], ondelete=on_delete)
        for columns in (["first_grade_id"], ["check_id"], ["claimed_by", "claimed_until"]):
            tasks.create_index(op.f(f"ix_tasks_{'_'.join(columns)}"), columns)


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())


def _goes_with(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")
