from compositor import Asset, Scene
from compositor.assets.source import asset_id
from compositor.sdk.records import Upload
from compositor.store.scenes import StoredScene, new_scene_id


def upload(data):
    return Upload(Asset(id=asset_id(data), width=1, height=1, media_type="image/png"), data)


def revision(old, *files):
    ids = [asset_id(data) for data in files]
    scene = Scene(width=1, height=1, layers=[{"image": name} for name in ids])
    scene_id, number = (old.id, old.revision + 1) if old else (new_scene_id(), 1)
    return StoredScene(scene_id, number, scene.model_dump_json(exclude_unset=True), scene, frozenset(ids))
