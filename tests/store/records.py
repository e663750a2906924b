from collections import Counter
from datetime import UTC, datetime, timedelta

from sqlalchemy import select, update

from compositor import Asset, Scene
from compositor.assets.source import asset_id
from compositor.messages.records import Upload
from compositor.store.scenes import Draft
from compositor.store.tables import assets, loose_blobs


def upload(data):
    return Upload(Asset(id=asset_id(data), width=1, height=1, media_type="image/png"), data)


def draft(*files, sending=()):
    ids = [asset_id(data) for data in files]
    scene = Scene(width=1, height=1, layers=[{"image": name} for name in ids])
    return Draft(scene, scene.model_dump_json(exclude_unset=True), Counter(ids), list(map(upload, sending)))


def blob_of(store, data):
    """The name under which it is stored."""
    with store.database.transaction() as connection:
        return connection.scalar(select(assets.c.blob).where(assets.c.id == asset_id(data)))


def let_months_pass(store):
    long_ago = datetime.now(UTC) - timedelta(90)
    with store.database.transaction() as connection:
        connection.execute(update(assets).values(last_used=long_ago))
        connection.execute(update(loose_blobs).values(since=long_ago))
