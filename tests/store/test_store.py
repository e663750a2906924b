import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from compositor import Asset, Conflict, MissingFile, NotFound, Scene, Settings, Unavailable
from compositor.assets.source import asset_id
from compositor.records import Upload
from compositor.store.blobs import FileBlobs
from compositor.store.scenes import StoredScene, new_scene_id
from compositor.store.store import Store
from compositor.store.tables import metadata


@pytest.fixture
def open_store(tmp_path):
    opened = []

    def open_one():
        opened.append(Store(Settings(data_dir=tmp_path), FileBlobs(tmp_path / "assets")))
        return opened[-1]

    yield open_one
    for store in opened:
        store.database.close()


def upload(data):
    return Upload(Asset(id=asset_id(data), width=1, height=1, media_type="image/png"), data)


def revision(old, *files):
    ids = [asset_id(data) for data in files]
    scene = Scene(width=1, height=1, layers=[{"image": name} for name in ids])
    scene_id, number = (old.id, old.revision + 1) if old else (new_scene_id(), 1)
    return StoredScene(scene_id, number, scene.model_dump_json(exclude_unset=True), scene, frozenset(ids))


def test_the_migrations_make_the_schema(open_store):
    with open_store().database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_an_asset_is_in_use_exactly_while_a_scene_names_it(open_store):
    store, other = open_store(), open_store()
    first = revision(None, b"a", b"b")
    store.scenes.write(first, None, [upload(b"a"), upload(b"b")])
    second = revision(first, b"b")
    other.scenes.write(second, other.scenes.get(first.id))
    store.assets.delete(asset_id(b"a"))
    with pytest.raises(Conflict):
        store.assets.delete(asset_id(b"b"))
    assert store.scenes.get(first.id) == second
    assert other.scenes.delete(second)
    store.assets.delete(asset_id(b"b"))
    with pytest.raises(NotFound):
        store.scenes.get(first.id)


def test_a_write_that_lost_the_race_stores_nothing(open_store, tmp_path):
    store, first = open_store(), revision(None)
    store.scenes.write(first, None)
    assert store.scenes.write(revision(first), first)
    assert not store.scenes.write(revision(first, b"late"), first, [upload(b"late")])
    assert not store.scenes.delete(first)
    assert not (tmp_path / "assets").exists()


def test_a_scene_cannot_name_an_asset_that_is_gone(open_store):
    store = open_store()
    with pytest.raises(MissingFile):
        store.scenes.write(revision(None, b"gone"), None)
    assert store.scenes.page(None, 9).scenes == []


def test_uploading_again_mends_half_an_asset(open_store, tmp_path):
    store, blobs = open_store(), FileBlobs(tmp_path / "assets")
    store.assets.add(upload(b"row"))
    blobs.delete(asset_id(b"row"))
    blobs.put(asset_id(b"blob"), b"blob")
    for data in (b"row", b"blob"):
        assert asset_id(data) not in store.assets
        store.assets.add(upload(data))
        assert (store.assets.get(asset_id(data))[1], blobs.get(asset_id(data))) == (len(data), data)


def test_pages_list_each_scene_once_newest_first(open_store):
    store, made = open_store(), []
    for _ in range(4):
        made.append(revision(None))
        store.scenes.write(made[-1], None)
    first = store.scenes.page(None, 2)
    second = store.scenes.page(first.next, 2)
    assert [scene.id for scene in first.scenes + second.scenes] == [scene.id for scene in made[::-1]]
    assert second.next is None


def test_an_id_is_never_a_path(tmp_path):
    (tmp_path / "secret").write_bytes(b"x")
    for name in ("../secret", "sha256:../../secret", str(tmp_path / "secret")):
        with pytest.raises(MissingFile):
            FileBlobs(tmp_path / "assets").get(name)


def test_a_newer_or_damaged_database_is_explained(open_store, tmp_path):
    open_store().database.close()
    with closing(sqlite3.connect(tmp_path / "compositor.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(Unavailable, match="newer release"):
        open_store()
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "compositor.db").write_bytes(b"not a database" * 99)
    with pytest.raises(Unavailable, match="not a database"):
        Store(Settings(data_dir=tmp_path / "other"), FileBlobs(tmp_path))


def test_processes_may_start_at_once_in_a_new_folder(tmp_path):
    script = (
        "import sys; from compositor import Settings; from compositor.store.database import Database\n"
        "print(flush=True); input()\n"
        "for number in range(10): Database(Settings(data_dir=f'{sys.argv[1]}/{number}'))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    started = [subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) for _ in range(2)]
    for process in started:
        process.stdout.readline()
    for process in started:
        process.stdin.write(b"\n")
        process.stdin.flush()
    for process in started:
        process.communicate()
    assert [process.returncode for process in started] == [0, 0]
