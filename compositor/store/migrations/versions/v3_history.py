"""Scenes' names and revisions, what links need, and which blobs are this database's."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, DateTime, ForeignKey, String, Text, false, text

from compositor.scene.upgrades import from_first_format

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("assets", Column("blob", String(96), nullable=False, server_default=""))
    op.add_column("assets", Column("damaged", Boolean, nullable=False, server_default=false()))
    op.execute("UPDATE assets SET blob = substr(id, 8)")
    op.create_table(
        "loose_blobs",
        Column("name", String(96), primary_key=True),
        Column("bytes", BigInteger, nullable=False),
        Column("since", DateTime(timezone=True), nullable=False),
    )

    op.create_table(
        "revisions",
        Column("scene_id", String(64), ForeignKey("scenes.id", ondelete="CASCADE"), primary_key=True),
        Column("revision", BigInteger, primary_key=True),
        Column("created", DateTime(timezone=True), nullable=False),
        Column("linked_until", BigInteger, nullable=False, server_default="0"),
        Column("base", BigInteger, nullable=False),
        Column("text", Text, nullable=False),
    )
    op.execute(
        "INSERT INTO revisions (scene_id, revision, created, base, text) "
        "SELECT id, revision, updated, revision, document FROM scenes"
    )
    _keep_depth_maps_readable()
    op.drop_column("scenes", "document")
    op.add_column("scenes", Column("name", Text))
    op.add_column("scenes", Column("folded_name", Text))
    op.add_column("uses", Column("dropped_in", BigInteger))

    op.create_table(
        "link_uses",
        Column("scene_id", String(64), ForeignKey("scenes.id", ondelete="CASCADE"), primary_key=True),
        Column("asset_id", String(71), ForeignKey("assets.id"), primary_key=True, index=True),
        Column("until", BigInteger, nullable=False),
    )


def _keep_depth_maps_readable() -> None:
    connection = op.get_bind()
    rows = connection.execute(text("""SELECT id FROM scenes WHERE document LIKE '%"map"%'"""))
    for (scene_id,) in rows.all():
        old = connection.scalar(text("SELECT document FROM scenes WHERE id = :id"), {"id": scene_id})
        new = from_first_format(old)
        connection.execute(
            text("UPDATE revisions SET text = :new WHERE scene_id = :id"), {"new": new, "id": scene_id}
        )
