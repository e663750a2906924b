"""The stores that share one database."""

from sqlalchemy import select

from compositor.settings import Settings
from compositor.store.assets import AssetStore
from compositor.store.blobs import Blobs
from compositor.store.database import Database
from compositor.store.scenes import SceneStore
from compositor.store.secrets import LinkSecret
from compositor.store.tables import scenes


class Store:
    def __init__(self, settings: Settings, blobs: Blobs) -> None:
        self.database = Database(settings)
        self.assets = AssetStore(self.database, blobs)
        self.scenes = SceneStore(self.database, self.assets)
        self.link_secret = LinkSecret(self.database)

    def check(self) -> None:
        """Raise `Unavailable` unless the database answers."""
        with self.database.transaction() as connection:
            connection.execute(select(scenes.c.id).limit(1))
