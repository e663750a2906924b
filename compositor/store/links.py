"""The secret that signs links, and what they need in order to be drawn."""

from collections.abc import Collection
from secrets import token_urlsafe

from sqlalchemy import case, delete, select, update
from sqlalchemy.exc import IntegrityError

from compositor.errors import MissingFile, NotFound
from compositor.store.database import Database
from compositor.store.tables import link_uses, revisions, secrets

_FOR_LINKS = secrets.c.name == "links"
_SECRET = select(secrets.c.value).where(_FOR_LINKS)
_FOR_EVER = 2**62


class LinkStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def secret(self) -> str:
        """It is read each time, so that replacing it counts at once on every replica."""
        if row := self._database.peek("SELECT value FROM secrets WHERE name = 'links'"):
            return str(row[0])
        with self._database.transaction() as connection:
            return str(connection.execute(_SECRET).scalar_one())

    def keep(
        self, scene_id: str, revision: int | None, asset_ids: Collection[str], expires: int | None
    ) -> None:
        """Until then, or until the links are revoked or the scene is deleted."""
        until = _FOR_EVER if expires is None else min(max(expires, 0), _FOR_EVER)
        later = case((revisions.c.linked_until < until, until), else_=revisions.c.linked_until)
        pin = update(revisions).where(revisions.c.scene_id == scene_id, revisions.c.revision == revision)
        hold = self._database.insert(link_uses).on_conflict_do_update(
            index_elements=["scene_id", "asset_id"], set_={"until": until}, where=link_uses.c.until < until
        )
        try:
            with self._database.transaction() as connection:
                if revision and not connection.execute(pin.values(linked_until=later)).rowcount:
                    raise NotFound(f"the scene has no revision {revision} any more")
                for asset_id in sorted(asset_ids):  # One order of locks.
                    connection.execute(hold, {"scene_id": scene_id, "asset_id": asset_id, "until": until})
        except IntegrityError:
            raise MissingFile("an asset that the link needs has been deleted: upload it again") from None

    def revoke(self) -> None:
        """Replace the secret, and let go of all that was kept."""
        self._database.make_room()
        with self._database.transaction() as connection:
            connection.execute(update(secrets).where(_FOR_LINKS).values(value=token_urlsafe(32)))
            connection.execute(update(revisions).where(revisions.c.linked_until > 0).values(linked_until=0))
            connection.execute(delete(link_uses))
