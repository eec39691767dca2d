"""Scoped tokens, webhooks and single answers."""

revision = "r002"
down_revision = "r001"


def upgrade() -> None:
    pass
