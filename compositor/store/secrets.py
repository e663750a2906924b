"""The secret that signs links. It is read each time, so that replacing it counts at once on every replica."""

from secrets import token_urlsafe

from sqlalchemy import select, update

from compositor.store.database import Database
from compositor.store.tables import secrets

_FOR_LINKS = secrets.c.name == "links"


class LinkSecret:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self) -> str:
        with self._database.transaction() as connection:
            return str(connection.execute(select(secrets.c.value).where(_FOR_LINKS)).scalar_one())

    def replace(self) -> None:
        with self._database.transaction() as connection:
            connection.execute(update(secrets).where(_FOR_LINKS).values(value=token_urlsafe(32)))
