"""An asset is a row and a blob. The blob is written and deleted while the row is locked, so they agree."""

from datetime import UTC, datetime
from importlib import import_module
from typing import Any

from sqlalchemy import Connection, delete, select
from sqlalchemy.exc import IntegrityError

from compositor.errors import Conflict, NotFound
from compositor.records import Asset, Upload
from compositor.store.blobs import Blobs
from compositor.store.database import Database
from compositor.store.tables import assets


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
        insert = import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert
        row = insert(assets).values(**asset.model_dump(), bytes=len(data), uploaded=now)
        connection.execute(row.on_conflict_do_update(index_elements=["id"], set_={"uploaded": now}))
        if asset.id not in self._blobs:
            self._blobs.put(asset.id, data)

    def get(self, asset_id: str) -> tuple[Asset, int]:
        """The asset and its size in bytes."""
        if (row := self._row(asset_id)) is None:
            raise _not_found(asset_id)
        return Asset.model_validate(row, from_attributes=True), row.bytes

    def delete(self, asset_id: str) -> None:
        try:
            with self._database.transaction() as connection:
                if not connection.execute(delete(assets).where(assets.c.id == asset_id)).rowcount:
                    raise _not_found(asset_id)
                self._blobs.delete(asset_id)
        except IntegrityError:
            raise Conflict("a stored scene uses this asset") from None

    def _row(self, asset_id: str) -> Any:
        """A crash can leave a blob or a row alone. Neither counts, and uploading again mends both."""
        if asset_id not in self._blobs:
            return None
        with self._database.transaction() as connection:
            return connection.execute(select(assets).where(assets.c.id == asset_id)).first()


def _not_found(asset_id: str) -> NotFound:
    return NotFound(f"there is no asset {asset_id[:100]!r}")
