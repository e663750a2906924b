"""Jobs, their results, and the secret that signs their webhooks."""

from base64 import b64encode
from secrets import token_bytes

from alembic import op
from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    Text,
    text,
)

revision = "4"
down_revision = "3"


def upgrade() -> None:
    op.create_table(
        "jobs",
        Column("id", String(32), primary_key=True),
        Column("scene", String(64), nullable=False),
        Column("revision", BigInteger, nullable=False),
        Column("state", String(16), nullable=False, index=True),
        Column("total", BigInteger, nullable=False),
        Column("drawn", BigInteger, nullable=False),
        Column("ignored", Text, nullable=False),
        Column("error", Text),
        Column("created", DateTime(timezone=True), nullable=False),
        Column("ended", DateTime(timezone=True)),
        Column("expires", DateTime(timezone=True), index=True),
        Column("holder", String(32)),
        Column("held_until", Double, nullable=False),
        Column("stalls", Integer, nullable=False),
        Column("webhook", Text),
        Column("notify_at", Double, index=True),
        Column("notify_tries", Integer, nullable=False),
    )
    op.create_table(
        "job_inputs",
        _job_id(),
        Column("document", Text, nullable=False),
        Column("request", Text, nullable=False),
        Column("rows", LargeBinary, nullable=False),
    )
    op.create_table(
        "job_uses",
        _job_id(),
        Column("asset_id", String(71), ForeignKey("assets.id"), primary_key=True, index=True),
    )
    op.create_table(
        "job_files",
        _job_id(),
        Column("name", Text, primary_key=True),
        Column("row", BigInteger),
        Column("blob", String(96), nullable=False),
        Column("start", BigInteger, nullable=False),
        Column("bytes", BigInteger, nullable=False),
        Column("crc", BigInteger, nullable=False),
        Column("look", Text),
        Column("annotations", LargeBinary),
    )
    op.create_table(
        "job_failures",
        _job_id(),
        Column("row", BigInteger, primary_key=True),
        Column("problem", Text, nullable=False),
    )
    secret = text("INSERT INTO secrets (name, value) VALUES ('webhooks', :value)")
    op.execute(secret.bindparams(value=f"whsec_{b64encode(token_bytes(32)).decode()}"))


def _job_id() -> Column[str]:
    return Column("job_id", String(32), ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
