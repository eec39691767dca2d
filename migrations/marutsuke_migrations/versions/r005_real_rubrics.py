"""Real rubrics."""

revision = "r005"
down_revision = "r004"


def upgrade() -> None:
    pass
