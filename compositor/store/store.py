"""The stores that share one database."""

from compositor.settings import Settings
from compositor.store.assets import AssetStore
from compositor.store.blobs import Blobs
from compositor.store.database import Database
from compositor.store.history import History
from compositor.store.jobs import JobStore
from compositor.store.links import LinkStore
from compositor.store.scenes import SceneStore
from compositor.store.webhooks import WebhookStore


class Store:
    def __init__(self, settings: Settings, blobs: Blobs) -> None:
        self.database = Database(settings)
        self.assets = AssetStore(self.database, blobs)
        self.scenes = SceneStore(self.database, self.assets, History(settings.max_revisions))
        self.jobs = JobStore(self.database, blobs, settings)
        self.webhooks = WebhookStore(self.database)
        self.links = LinkStore(self.database)
