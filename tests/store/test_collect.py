from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import pytest

from compositor import Conflict, InvalidInput, MissingFile, NotFound, Settings, Unavailable
from compositor.assets.source import asset_id
from compositor.cli import main
from compositor.service.storage import Storage
from tests.store.records import blob_of, draft, let_months_pass, upload

TOMORROW = datetime.now(UTC) + timedelta(1)


def test_only_what_is_old_and_unused_is_collected(open_storage):
    storage = open_storage()
    store, files = storage.open(), [b"named", b"dropped", b"deleted", b"asked for", b"sent again", b"junk"]
    for data in files:
        store.assets.add(upload(data))
    kept = store.scenes.write(draft(b"named", b"dropped"), None)
    store.scenes.write(draft(b"named"), kept)
    deleted = store.scenes.write(draft(b"deleted"), None)
    let_months_pass(store)
    store.scenes.delete(deleted)
    store.assets.touch([asset_id(b"asked for")])
    store.assets.add(upload(b"sent again"))

    junk, blob = {asset_id(b"junk"): 4}, blob_of(store, b"junk")
    assert storage.collect(30, dry_run=True) == storage.collect(30, dry_run=False) == junk
    assert [data for data in files if asset_id(data) not in store.assets] == [b"junk"]
    assert storage.blobs.size(blob) is None
    with pytest.raises(InvalidInput):
        storage.collect(0, dry_run=False)


def test_a_use_after_the_list_was_made_saves_the_asset(open_storage, monkeypatch):
    storage, other = open_storage(), open_storage().open()
    store = storage.open()
    for data in (b"asked for", b"named"):
        store.assets.add(upload(data))
    let_months_pass(store)
    listed = store.assets.unused(TOMORROW)
    other.assets.touch([asset_id(b"asked for")])
    other.scenes.write(draft(b"named"), None)
    monkeypatch.setattr(store.assets, "unused", lambda _: listed)
    assert storage.collect(30, dry_run=False) == {}
    assert {store.assets.read(name) for name in listed} == {b"asked for", b"named"}


def crash_while_adding(storage, data):
    """Returns the blob that is left."""
    put, left = storage.blobs.put, []

    def put_and_crash(name, data):
        left.append(name)
        put(name, data)
        raise Unavailable("crashed")

    def unreachable(_):
        raise Unavailable("crashed")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(storage.blobs, "put", put_and_crash)
        patch.setattr(storage.blobs, "delete", unreachable)
        storage.open().assets.add(upload(data))
    return left[0]


def test_what_a_crash_left_is_listed_and_deleted_once_it_is_old(open_storage):
    storage = open_storage()
    left = crash_while_adding(storage, b"alone")
    assert storage.collect(30, dry_run=False) == {}
    let_months_pass(storage.open())
    assert storage.collect(30, dry_run=True) == {left: 5} and storage.blobs.size(left) == 5
    assert storage.collect(30, dry_run=False) == {left: 5} and storage.blobs.size(left) is None


def test_databases_that_share_a_prefix_leave_each_others_files_alone(postgres, shared):
    settings = Settings(**shared), Settings(**shared | {"database_url": postgres.new_database()})
    with closing(Storage(settings[0])) as ours, closing(Storage(settings[1])) as theirs:
        ours.open().scenes.write(draft(b"ours", sending=[b"ours"]), None)
        ours.open().assets.add(upload(b"both"))
        theirs.open().scenes.write(draft(b"theirs", b"both", sending=[b"theirs", b"both"]), None)
        assert ours.open().assets.collect(TOMORROW) == {asset_id(b"both"): 4}
        assert [theirs.open().assets.read(asset_id(data)) for data in (b"theirs", b"both")] == [
            b"theirs",
            b"both",
        ]


def test_a_stored_scene_has_its_file_however_deletions_race_it(open_storage):
    storage, others = open_storage(), [open_storage().open() for _ in range(2)]
    store, name, stored = storage.open(), asset_id(b"file"), 0

    def delete():
        with suppress(Conflict, NotFound):
            others[0].assets.delete(name)

    with ThreadPoolExecutor(2) as pool:
        for turn in range(30):
            store.assets.add(upload(b"file"))
            rivals = pool.submit(delete), pool.submit(others[1].assets.collect, TOMORROW)
            scene = None
            with suppress(MissingFile):
                scene = store.scenes.write(draft(b"file", sending=[b"file"] * (turn % 2)), None)
            for rival in rivals:
                rival.result()
            if scene:
                assert store.assets.read(name) == b"file"
                stored += store.scenes.delete(scene)
    assert stored >= 15


def test_the_command(tmp_path, capsys):
    with closing(Storage(Settings(data_dir=tmp_path))) as storage:
        storage.open().assets.add(upload(b"junk"))
        left = crash_while_adding(storage, b"alone")
        let_months_pass(storage.open())
    assert main(["collect", "--data-dir", str(tmp_path)]) == 0
    assert capsys.readouterr().out == f"{asset_id(b'junk')}\n{left}\nDeleted 2 (9 bytes)\n"
    assert list(tmp_path.glob("assets/*/*")) == []
