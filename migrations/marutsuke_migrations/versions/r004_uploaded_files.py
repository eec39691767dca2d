"""What exports need from uploaded files."""

revision = "r004"
down_revision = "r003"


def upgrade() -> None:
    pass
