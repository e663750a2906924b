"""Scenes, assets, and which uses which."""

from alembic import op
from sqlalchemy import BigInteger, Column, DateTime, ForeignKey, Integer, String, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "assets",
        Column("id", String(71), primary_key=True),
        Column("media_type", String(64), nullable=False),
        Column("width", Integer),
        Column("height", Integer),
        Column("bytes", BigInteger, nullable=False),
        Column("last_used", DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "scenes",
        Column("id", String(64), primary_key=True),
        Column("revision", BigInteger, nullable=False),
        Column("width", Integer, nullable=False),
        Column("height", Integer, nullable=False),
        Column("updated", DateTime(timezone=True), nullable=False),
        Column("document", Text, nullable=False),
    )
    op.create_table(
        "uses",
        Column("scene_id", String(64), ForeignKey("scenes.id", ondelete="CASCADE"), primary_key=True),
        Column("asset_id", String(71), ForeignKey("assets.id"), primary_key=True, index=True),
    )
