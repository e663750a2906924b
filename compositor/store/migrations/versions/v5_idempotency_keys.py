"""The key of the request that stored a revision."""

from alembic import op
from sqlalchemy import Column, Text

revision = "5"
down_revision = "4"


def upgrade() -> None:
    op.add_column("revisions", Column("idempotency_key", Text))
