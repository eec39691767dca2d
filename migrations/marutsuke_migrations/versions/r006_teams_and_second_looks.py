"""Teams, second looks and check answers."""

revision = "r006"
down_revision = "r005"


def upgrade() -> None:
    pass
