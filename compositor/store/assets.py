"""An asset is a row and a blob, and a row always has its blob.

A blob is written before its row is committed and deleted after its row has gone, both times under the row's
lock. So whoever races or crashes, the worst that is left is a blob alone, which `collect` finds.
"""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, exists, select, update
from sqlalchemy.exc import IntegrityError

from compositor.errors import Conflict, NotFound, Unavailable
from compositor.sdk.records import Asset, Upload
from compositor.store.blobs import Blobs, is_well_formed
from compositor.store.database import Database
from compositor.store.tables import assets, uses

# How far `last_used` may lag. It spares most uses a write, and is well short of the least age to collect.
_LAG = timedelta(hours=6)


class AssetStore:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
        self._blobs = blobs

    def __contains__(self, asset_id: str) -> bool:
        return self._row(asset_id) is not None

    def add(self, upload: Upload) -> None:
        with self._database.transaction() as connection:
            self.add_within(connection, upload)

    def add_within(self, connection: Connection, upload: Upload) -> None:
        asset, data = upload
        now = datetime.now(UTC)
        row = self._database.insert(assets).values(**asset.model_dump(), bytes=len(data), last_used=now)
        connection.execute(row.on_conflict_do_update(index_elements=["id"], set_={"last_used": now}))
        if asset.id not in self._blobs:
            self._blobs.put(asset.id, data)

    def get(self, asset_id: str) -> tuple[Asset, int]:
        """The asset and its size in bytes."""
        if (row := self._row(asset_id)) is None:
            raise _not_found(asset_id)
        return Asset.model_validate(row, from_attributes=True), row.bytes

    def touch(self, asset_ids: Collection[str]) -> None:
        """Note a use, which keeps `collect` off. A full disk must not fail a call that only reads."""
        now = datetime.now(UTC)
        stale = assets.c.id.in_(filter(is_well_formed, asset_ids)) & (assets.c.last_used < now - _LAG)
        with suppress(Unavailable), self._database.transaction() as connection:
            if connection.scalar(select(exists().where(stale))):
                connection.execute(update(assets).where(stale).values(last_used=now))

    def delete(self, asset_id: str) -> None:
        try:
            if not is_well_formed(asset_id) or not self._delete(asset_id):
                raise _not_found(asset_id)
        except IntegrityError:
            raise Conflict("a stored scene uses this asset") from None

    def unused(self, since: datetime) -> dict[str, int]:
        """The sizes, by id, of the assets that no scene names and nobody has used since then."""
        named = exists().where(uses.c.asset_id == assets.c.id)
        query = select(assets.c.id, assets.c.bytes).where(assets.c.last_used < since, ~named)
        with self._database.transaction() as connection:
            return {row.id: row.bytes for row in connection.execute(query)}

    def collect(self, since: datetime) -> dict[str, int]:
        """Delete those, but for any that is used meanwhile, and what crashes have left. Returns what went."""
        with self._database.transaction() as connection:
            known = set(connection.scalars(select(assets.c.id)))
        deleted = {}
        for asset_id, size in self.unused(since).items():
            with suppress(IntegrityError):
                if self._delete(asset_id, assets.c.last_used < since):
                    deleted[asset_id] = size
        if known:  # An empty database is more likely the wrong one than the owner of no blob at all.
            for asset_id in self._blobs.sweep(since):
                if asset_id not in known:
                    self._discard_blob(asset_id)
        return deleted

    def _delete(self, asset_id: str, *conditions: ColumnElement[bool]) -> bool:
        with self._database.transaction() as connection:
            if not connection.execute(delete(assets).where(assets.c.id == asset_id, *conditions)).rowcount:
                return False
        self._discard_blob(asset_id)
        return True

    def _discard_blob(self, asset_id: str) -> None:
        """Unless it has a row again. A stand-in row, which nobody else sees, holds an upload of it back."""
        stand_in = self._database.insert(assets).values(
            id=asset_id, media_type="", bytes=0, last_used=datetime.now(UTC)
        )
        with self._database.transaction() as connection:
            if connection.scalar(stand_in.on_conflict_do_nothing().returning(assets.c.id)):
                self._blobs.delete(asset_id)
            connection.rollback()

    def _row(self, asset_id: str) -> Any:
        """A row whose blob someone has removed by hand does not count, so that uploading again mends it."""
        if asset_id not in self._blobs:
            return None
        with self._database.transaction() as connection:
            return connection.execute(select(assets).where(assets.c.id == asset_id)).first()


def _not_found(asset_id: str) -> NotFound:
    return NotFound(f"there is no asset {asset_id[:100]!r}")
