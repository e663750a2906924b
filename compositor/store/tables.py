"""The schema. A change here needs a migration; a test compares the two."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    false,
)

metadata = MetaData()

assets = Table(
    "assets",
    metadata,
    Column("id", String(71), primary_key=True),
    Column("media_type", String(64), nullable=False),
    Column("width", Integer),
    Column("height", Integer),
    Column("bytes", BigInteger, nullable=False),
    Column("last_used", DateTime(timezone=True), nullable=False),
    Column("blob", String(96), nullable=False, server_default=""),
    Column("damaged", Boolean, nullable=False, server_default=false()),
)

# Blobs that are not an asset's or a job's yet, or are one's no longer.
loose_blobs = Table(
    "loose_blobs",
    metadata,
    Column("name", String(96), primary_key=True),
    Column("bytes", BigInteger, nullable=False),
    Column("since", DateTime(timezone=True), nullable=False),
)

scenes = Table(
    "scenes",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("updated", DateTime(timezone=True), nullable=False),
    Column("name", Text),
    Column("folded_name", Text),  # To search in. SQLite knows the case of ASCII letters only.
)

# `text` is a whole document or, as JSON, the splices that make it from the revision before.
revisions = Table(
    "revisions",
    metadata,
    Column("scene_id", ForeignKey("scenes.id", ondelete="CASCADE"), primary_key=True),
    Column("revision", BigInteger, primary_key=True),
    Column("created", DateTime(timezone=True), nullable=False),
    Column("linked_until", BigInteger, nullable=False, server_default="0"),  # In seconds since 1970.
    Column("base", BigInteger, nullable=False),  # The last revision whose `text` is a whole document.
    Column("text", Text, nullable=False),
    Column("idempotency_key", Text),
)

# The foreign keys of these two are what keeps an asset in use from being deleted, whoever races whom.
uses = Table(
    "uses",
    metadata,
    Column("scene_id", ForeignKey("scenes.id", ondelete="CASCADE"), primary_key=True),
    Column("asset_id", ForeignKey("assets.id"), primary_key=True, index=True),
    Column("dropped_in", BigInteger),  # Set where only the revisions before this one name the asset.
)

link_uses = Table(
    "link_uses",
    metadata,
    Column("scene_id", ForeignKey("scenes.id", ondelete="CASCADE"), primary_key=True),
    Column("asset_id", ForeignKey("assets.id"), primary_key=True, index=True),
    Column("until", BigInteger, nullable=False),  # In seconds since 1970.
)

secrets = Table(
    "secrets",
    metadata,
    Column("name", String(32), primary_key=True),
    Column("value", String(128), nullable=False),
)

# A job is run by whoever holds its lease. It outlives its scene. Doubles are seconds since 1970.
jobs = Table(
    "jobs",
    metadata,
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
    Column("stalls", Integer, nullable=False),  # Runs that have broken off since a picture was last stored.
    Column("webhook", Text),
    Column("notify_at", Double, index=True),
    Column("notify_tries", Integer, nullable=False),
)


def _job_id() -> Column[str]:
    return Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)


job_inputs = Table(
    "job_inputs",
    metadata,
    _job_id(),
    Column("document", Text, nullable=False),
    Column("request", Text, nullable=False),
    Column("rows", LargeBinary, nullable=False),
)

job_uses = Table(
    "job_uses", metadata, _job_id(), Column("asset_id", ForeignKey("assets.id"), primary_key=True, index=True)
)

job_files = Table(
    "job_files",
    metadata,
    _job_id(),
    Column("name", Text, primary_key=True),
    Column("row", BigInteger),  # Only a picture has one.
    Column("blob", String(96), nullable=False),
    Column("start", BigInteger, nullable=False),
    Column("bytes", BigInteger, nullable=False),
    Column("crc", BigInteger, nullable=False),
    Column("look", Text),
    Column("annotations", LargeBinary),
)

job_failures = Table(
    "job_failures",
    metadata,
    _job_id(),
    Column("row", BigInteger, primary_key=True),
    Column("problem", Text, nullable=False),
)
