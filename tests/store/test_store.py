import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from compositor import Conflict, DamagedFile, InvalidInput, MissingFile, NotFound, Settings, Unavailable
from compositor.assets.source import asset_id
from compositor.service.storage import Storage
from compositor.store.tables import metadata
from tests.store.records import blob_of, draft, upload


def test_the_migrations_make_the_schema(open_store):
    with open_store().database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_an_asset_is_in_use_exactly_while_the_latest_revision_names_it(open_store):
    store, other = open_store(), open_store()
    first = store.scenes.write(draft(b"a", b"b", sending=[b"a", b"b"]), None)
    second = other.scenes.write(draft(b"b"), other.scenes.get(first.id))
    store.assets.delete(asset_id(b"a"))
    with pytest.raises(Conflict):
        store.assets.delete(asset_id(b"b"))
    assert store.scenes.get(first.id) == second
    assert other.scenes.delete(second)
    store.assets.delete(asset_id(b"b"))
    with pytest.raises(NotFound):
        store.scenes.get(first.id)


def test_a_write_that_lost_the_race_stores_nothing(open_storage, monkeypatch):
    storage, written = open_storage(), []
    store, put = storage.open(), storage.blobs.put
    monkeypatch.setattr(storage.blobs, "put", lambda name, data: written.append(name) or put(name, data))
    first = store.scenes.write(draft(), None)
    assert store.scenes.write(draft(), first)
    assert not store.scenes.write(draft(b"late", sending=[b"late"]), first)
    assert not store.scenes.delete(first)
    assert asset_id(b"late") not in store.assets
    assert [storage.blobs.size(name) for name in written] == [None]


def test_a_scene_cannot_name_an_asset_that_is_gone(open_store):
    store = open_store()
    with pytest.raises(MissingFile):
        store.scenes.write(draft(b"gone"), None)
    assert store.scenes.page(None, 9).scenes == []


@pytest.mark.parametrize("left", [None, b"", b"fi", b"fine"])
def test_a_damaged_copy_is_never_read_and_uploading_again_mends_it(open_storage, left):
    storage, name = open_storage(), asset_id(b"file")
    store = storage.open()
    store.assets.add(upload(b"file"))
    storage.blobs.delete(damaged := blob_of(store, b"file"))
    if left is not None:
        storage.blobs.put(damaged, left)
    with pytest.raises(MissingFile if left is None else DamagedFile):
        store.assets.read(name)
    assert name not in store.assets
    store.assets.add(upload(b"file"))
    assert (store.assets.get(name)[1], store.assets.read(name), storage.blobs.size(damaged)) == (
        4,
        b"file",
        None,
    )


def test_no_connection_is_held_while_a_blob_is_written_and_connections_are_bounded(place, monkeypatch):
    with closing(Storage(Settings(**place, max_connections=1))) as storage, ThreadPoolExecutor(1) as pool:
        store, put, pages = storage.open(), storage.blobs.put, []
        monkeypatch.setattr(
            storage.blobs, "put", lambda *blob: pages.append(store.scenes.page(None, 1)) or put(*blob)
        )
        store.scenes.write(draft(b"a", sending=[b"a"]), None)
        assert len(pages) == 1
        with store.database.transaction():
            second = pool.submit(store.scenes.page, None, 1)
            assert not wait([second], 0.2).done
        assert len(second.result().scenes) == 1


def test_sqlite_flushes_the_drives_cache(tmp_path):
    with (
        closing(Storage(Settings(data_dir=tmp_path))) as storage,
        storage.open().database.transaction() as connection,
    ):
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1


def test_pages_list_each_scene_once_newest_first(open_store):
    store = open_store()
    made = [store.scenes.write(draft(), None) for _ in range(4)]
    first = store.scenes.page(None, 2)
    second = store.scenes.page(first.next, 2)
    assert [scene.id for scene in first.scenes + second.scenes] == [scene.id for scene in made[::-1]]
    assert second.next is None


def test_an_id_is_never_a_path_nor_trouble_for_the_database(open_storage, tmp_path):
    storage = open_storage()
    (tmp_path / "secret").write_bytes(b"x")
    for name in ("../secret", "sha256:../../secret", str(tmp_path / "secret"), "\0", ""):
        with pytest.raises(MissingFile):
            storage.open().assets.read(name)
        for call in (storage.open().scenes.get, storage.open().assets.get, storage.open().assets.delete):
            with pytest.raises(NotFound):
                call(name)
    with pytest.raises(InvalidInput):
        storage.open().scenes.page("\0", 1)


def test_a_newer_database_is_explained(open_store):
    with open_store().database.transaction() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(Unavailable, match="newer release"):
        open_store()


def test_a_damaged_database_is_explained(tmp_path):
    (tmp_path / "compositor.db").write_bytes(b"not a database" * 99)
    with pytest.raises(Unavailable, match="not a database"):
        Storage(Settings(data_dir=tmp_path)).open()


@pytest.mark.parametrize("kind", ["data_dir", "database_url"])
def test_processes_may_start_at_once_on_a_new_database(request, tmp_path, kind):
    if kind == "data_dir":
        places = [tmp_path / str(number) for number in range(10)]
    else:
        places = [request.getfixturevalue("postgres").new_database() for _ in range(3)]
    script = (
        "import sys; from compositor import Settings; from compositor.store.database import Database\n"
        "print(flush=True); input()\n"
        f"for place in sys.argv[1:]: Database(Settings({kind}=place))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    started = [subprocess.Popen([sys.executable, "-c", script, *places], **pipes) for _ in range(2)]
    for process in started:
        process.stdout.readline()
    for process in started:
        process.stdin.write(b"\n")
        process.stdin.flush()
    for process in started:
        process.communicate()
    assert [process.returncode for process in started] == [0, 0]
