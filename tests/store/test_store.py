import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from compositor import Conflict, InvalidInput, MissingFile, NotFound, Settings, Unavailable
from compositor.assets.source import asset_id
from compositor.service.storage import Storage
from compositor.store.tables import metadata
from tests.store.records import revision, upload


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


def test_a_write_that_lost_the_race_stores_nothing(open_storage):
    store, first = open_storage().open(), revision(None)
    store.scenes.write(first, None)
    assert store.scenes.write(revision(first), first)
    assert not store.scenes.write(revision(first, b"late"), first, [upload(b"late")])
    assert not store.scenes.delete(first)
    assert asset_id(b"late") not in open_storage().blobs


def test_a_scene_cannot_name_an_asset_that_is_gone(open_store):
    store = open_store()
    with pytest.raises(MissingFile):
        store.scenes.write(revision(None, b"gone"), None)
    assert store.scenes.page(None, 9).scenes == []


def test_uploading_again_mends_half_an_asset(open_storage):
    store, blobs = open_storage().open(), open_storage().blobs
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


def test_an_id_is_never_a_path_nor_trouble_for_the_database(open_storage, tmp_path):
    storage = open_storage()
    (tmp_path / "secret").write_bytes(b"x")
    for name in ("../secret", "sha256:../../secret", str(tmp_path / "secret"), "\0", ""):
        with pytest.raises(MissingFile):
            storage.blobs.get(name)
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
