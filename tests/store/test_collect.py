import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from compositor import Conflict, InvalidInput, MissingFile, NotFound, Settings
from compositor.assets.source import asset_id
from compositor.cli import main
from compositor.service.storage import Storage
from compositor.store.tables import assets
from tests.store.records import revision, upload

TOMORROW = datetime.now(UTC) + timedelta(1)


def let_months_pass(store):
    with store.database.transaction() as connection:
        connection.execute(update(assets).values(last_used=datetime.now(UTC) - timedelta(90)))


def test_only_what_is_old_and_unused_is_collected(open_storage):
    storage = open_storage()
    store, files = storage.open(), [b"named", b"dropped", b"deleted", b"asked for", b"sent again", b"junk"]
    for data in files:
        store.assets.add(upload(data))
    store.scenes.write(kept := revision(None, b"named", b"dropped"), None)
    store.scenes.write(deleted := revision(None, b"deleted"), None)
    let_months_pass(store)
    store.scenes.write(revision(kept, b"named"), kept)
    store.scenes.delete(deleted)
    store.assets.touch([asset_id(b"asked for")])
    store.assets.add(upload(b"sent again"))

    junk = {asset_id(b"junk"): 4}
    assert storage.collect(30, dry_run=True) == storage.collect(30, dry_run=False) == junk
    assert [data for data in files if asset_id(data) not in storage.blobs] == [b"junk"]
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
    other.scenes.write(revision(None, b"named"), None)
    monkeypatch.setattr(store.assets, "unused", lambda _: listed)
    assert storage.collect(30, dry_run=False) == {}
    assert [storage.blobs.get(name) for name in sorted(listed)] == sorted(
        (b"asked for", b"named"), key=asset_id
    )


def test_what_a_crash_left_is_swept_up_but_not_by_an_empty_database(open_storage):
    storage = open_storage()
    storage.blobs.put(asset_id(b"alone"), b"alone")
    storage.open().assets.collect(TOMORROW)
    assert asset_id(b"alone") in storage.blobs
    storage.open().scenes.write(revision(None, b"named"), None, [upload(b"named")])
    storage.open().assets.collect(TOMORROW)
    assert list(storage.blobs.sweep(TOMORROW)) == [asset_id(b"named")]


def test_a_stored_scene_has_its_file_however_deletions_race_it(open_storage):
    storage, others = open_storage(), [open_storage().open() for _ in range(2)]
    store, name, stored = storage.open(), asset_id(b"file"), 0
    store.scenes.write(revision(None, b"other"), None, [upload(b"other")])

    def delete():
        with suppress(Conflict, NotFound):
            others[0].assets.delete(name)

    with ThreadPoolExecutor(2) as pool:
        for turn in range(30):
            store.assets.add(upload(b"file"))
            rivals = pool.submit(delete), pool.submit(others[1].assets.collect, TOMORROW)
            scene, written = revision(None, b"file"), False
            with suppress(MissingFile):
                written = store.scenes.write(scene, None, [upload(b"file")] * (turn % 2))
            for rival in rivals:
                rival.result()
            if written:
                assert storage.blobs.get(name) == b"file"
                stored += store.scenes.delete(scene)
    assert stored >= 15


def test_the_command(tmp_path, capsys):
    store = Storage(Settings(data_dir=tmp_path)).open()
    store.assets.add(upload(b"junk"))
    let_months_pass(store)
    store.database.close()
    (blob,) = tmp_path.glob("assets/*/*")
    for name in ("old.partial", "new.partial"):
        blob.with_name(name).touch()
    os.utime(blob.with_name("old.partial"), (0, 0))
    assert main(["collect", "--data-dir", str(tmp_path)]) == 0
    assert capsys.readouterr().out == f"{asset_id(b'junk')}\nDeleted 1 (4 bytes)\n"
    assert [path.name for path in blob.parent.iterdir()] == ["new.partial"]
