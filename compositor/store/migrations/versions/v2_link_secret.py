"""The secret that signs links. Every replica of a service reads this one."""

from secrets import token_urlsafe

from alembic import op
from sqlalchemy import Column, String

revision = "2"
down_revision = "1"


def upgrade() -> None:
    secrets = op.create_table(
        "secrets",
        Column("name", String(32), primary_key=True),
        Column("value", String(128), nullable=False),
    )
    op.bulk_insert(secrets, [{"name": "links", "value": token_urlsafe(32)}])
