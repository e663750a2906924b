"""An asset is a row and a blob."""

import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from secrets import token_hex
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, exists, select, update
from sqlalchemy.exc import IntegrityError

from compositor.assets.source import ID_PATTERN
from compositor.assets.source import asset_id as id_of
from compositor.errors import Conflict, DamagedFile, MissingFile, NotFound, Unavailable
from compositor.messages.records import Asset, Upload
from compositor.store.blobs import Blobs, missing
from compositor.store.database import Database
from compositor.store.loose import LooseBlobs, loosen, unlist
from compositor.store.tables import assets, job_uses, link_uses, uses

_ASSET_ID = re.compile(ID_PATTERN)
# How far `last_used` may lag. It spares most uses a write, and is well short of the least age to collect.
_LAG = timedelta(hours=6)


class AssetStore:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
        self._blobs = blobs
        self._loose = LooseBlobs(database, blobs)

    def __contains__(self, asset_id: str) -> bool:
        return self._sound_row(asset_id) is not None

    def get(self, asset_id: str) -> tuple[Asset, int]:
        """The asset and its size in bytes. One that is known to be damaged is not there, so callers send it again."""
        if (row := self._sound_row(asset_id)) is None:
            raise _not_found(asset_id)
        return Asset.model_validate(row, from_attributes=True), row.bytes

    def read(self, asset_id: str) -> bytes:
        """Its bytes, once their hash has been checked."""
        if (row := self._row(asset_id)) is None:
            raise missing(asset_id)
        data = self._blobs.get(row.blob)
        sound = data is not None and id_of(data) == asset_id
        if row.damaged == sound:
            this = update(assets).where(assets.c.id == asset_id, assets.c.blob == row.blob)
            with suppress(Unavailable), self._database.transaction() as connection:
                connection.execute(this.values(damaged=not sound))
        if data is None:
            raise missing(asset_id)
        if not sound:
            raise DamagedFile(f"the stored copy of {asset_id} is damaged: upload the file again")
        return data

    def is_intact(self, asset_id: str) -> bool:
        """It reads the whole blob."""
        with suppress(MissingFile, DamagedFile):
            self.read(asset_id)
            return True
        return False

    def add(self, upload: Upload) -> None:
        self.touch([upload.asset.id])  # First, so that `collect` does not take the copy that is found.
        if not self.is_intact(upload.asset.id):
            with self.adding([upload]):
                pass

    @contextmanager
    def adding(self, uploads: Collection[Upload]) -> Iterator[Connection]:
        """A transaction in which the uploads are assets. Unless it commits, their blobs are deleted again."""
        self._database.claim(sum(len(upload.data) for upload in uploads))
        named = {f"{upload.asset.id.removeprefix('sha256:')}-{token_hex(8)}": upload for upload in uploads}
        with (
            self._loose.putting({name: [upload.data] for name, upload in named.items()}) as maybe_loose,
            self._database.transaction() as connection,
        ):
            for name in sorted(named):  # One order of locks.
                maybe_loose += self._adopt(connection, name, named[name])
            yield connection

    def touch(self, asset_ids: Collection[str]) -> None:
        """Note a use, which keeps `collect` off. A full disk must not fail a call that only reads."""
        now = datetime.now(UTC)
        stale = assets.c.id.in_(filter(_ASSET_ID.fullmatch, asset_ids)) & (assets.c.last_used < now - _LAG)
        with suppress(Unavailable), self._database.transaction() as connection:
            if connection.scalar(select(exists().where(stale))):
                connection.execute(update(assets).where(stale).values(last_used=now))

    def delete(self, asset_id: str) -> None:
        """Earlier revisions do not hold it back, unless a link draws one."""
        try:
            if not _ASSET_ID.fullmatch(asset_id) or not self._delete(asset_id):
                raise _not_found(asset_id)
        except IntegrityError:
            raise Conflict(
                "a stored scene or a job uses this asset, or a link to one that still works"
            ) from None

    def unused(self, since: datetime) -> dict[str, int]:
        """The sizes, by id, of the assets that no revision, link or job needs and nobody has used since then."""
        with self._database.transaction() as connection:
            rows = connection.execute(select(assets.c.id, assets.c.bytes).where(_is_unused(since)))
            return {row.id: row.bytes for row in rows}

    def collect(self, since: datetime, dry_run: bool = False) -> dict[str, int]:
        """Delete those, but for any that is used meanwhile, and the blobs that crashes have left.

        Returns the sizes of all that went, by asset id or blob name.
        """
        self._database.make_room()
        left_over, unused = self._loose.left_over(), self.unused(since)
        if dry_run:
            return unused | left_over
        self._loose.discard(left_over)
        deleted = {}
        for asset_id, size in unused.items():
            with suppress(IntegrityError):
                if self._delete(asset_id, _is_unused(since)):
                    deleted[asset_id] = size
        return deleted | left_over

    def _adopt(self, connection: Connection, name: str, upload: Upload) -> list[str]:
        """Make the blob the asset's, unless that has a sound one. Returns the blobs that it has replaced."""
        asset, size, now = upload.asset, len(upload.data), datetime.now(UTC)
        new = self._database.insert(assets).values(
            **asset.model_dump(exclude={"depth"}), bytes=size, last_used=now, blob=name
        )
        upsert = new.on_conflict_do_update(index_elements=["id"], set_={"last_used": now})
        blob, damaged = connection.execute(upsert.returning(assets.c.blob, assets.c.damaged)).one()
        if damaged:
            connection.execute(update(assets).where(assets.c.id == asset.id).values(blob=name, damaged=False))
            loosen(connection, blob, size)
        if damaged or blob == name:
            unlist(connection, name)
        return [blob] if damaged else []

    def _delete(self, asset_id: str, *conditions: ColumnElement[bool]) -> bool:
        self._database.make_room()
        # An update locks the row in both kinds of database.
        lock = update(assets).where(assets.c.id == asset_id, *conditions).values(damaged=assets.c.damaged)
        with self._database.transaction() as connection:
            if (row := connection.execute(lock.returning(assets.c.blob, assets.c.bytes)).first()) is None:
                return False
            connection.execute(
                delete(uses).where(uses.c.asset_id == asset_id, uses.c.dropped_in.is_not(None))
            )
            connection.execute(delete(link_uses).where(link_uses.c.asset_id == asset_id, ~_link_works()))
            connection.execute(delete(assets).where(assets.c.id == asset_id))
            loosen(connection, row.blob, row.bytes)
        self._loose.discard([row.blob])
        return True

    def _sound_row(self, asset_id: str) -> Any:
        row = self._row(asset_id)
        return row if row and not row.damaged and self._blobs.size(row.blob) == row.bytes else None

    def _row(self, asset_id: str) -> Any:
        if not _ASSET_ID.fullmatch(asset_id):
            return None
        with self._database.transaction() as connection:
            return connection.execute(select(assets).where(assets.c.id == asset_id)).first()


def _link_works() -> ColumnElement[bool]:
    return link_uses.c.until > int(time.time())


def _is_unused(since: datetime) -> ColumnElement[bool]:
    named = exists().where(uses.c.asset_id == assets.c.id)
    linked = exists().where(link_uses.c.asset_id == assets.c.id, _link_works())
    in_job = exists().where(job_uses.c.asset_id == assets.c.id)
    return (assets.c.last_used < since) & ~named & ~linked & ~in_job


def _not_found(asset_id: str) -> NotFound:
    return NotFound(f"there is no asset {asset_id[:100]!r}")
