"""What is loaded, read, sent and left behind."""

import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from compositor import Client, Conflict, Unavailable
from compositor.assets.local import LocalFiles
from tests.servers import environment
from tests.service.pictures import noise, png, two_fills


def run(script, home, *arguments):
    """With the default data directory somewhere under `home`. Returns the modules that it loaded."""
    variables = environment() | {"HOME": str(home), "XDG_DATA_HOME": str(home / "data"), "TMPDIR": str(home)}
    variables.pop("COMPOSITOR_DATA_DIR", None)
    command = [sys.executable, "-c", f"import sys, numpy\n{script}\nprint(*sys.modules)", *arguments]
    return set(
        subprocess.run(command, env=variables, stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    )


UPLOAD = """
from compositor import Compositor
with Compositor() as c:
    scene = {"layers": [{"image": c.upload(numpy.full((4, 4), 7, "uint8")).id}]}
    assert c.render(scene).array[0, 0, 0] == 7 and c.pick(scene, 1, 1)
"""


def test_a_short_script_leaves_nothing_behind_and_loads_no_database(tmp_path):
    assert not run(UPLOAD, tmp_path) & {"sqlalchemy", "fastapi", "httpx"}
    assert list(tmp_path.rglob("compositor*")) in ([], [tmp_path / ".cache/compositor"])  # Compiled kernels.


def test_an_upload_is_kept_once_a_stored_scene_uses_it(tmp_path):
    reopen = """    board = c.create_scene(scene)
with Compositor() as c:
    assert c.get_scene(board.id).render().array[0, 0, 0] == 7
"""
    run(UPLOAD + reopen, tmp_path)
    assert len(list(tmp_path.rglob("compositor/assets/*/*"))) == 1


def test_a_client_loads_no_engine_and_no_server(server, tmp_path):
    script = f"from compositor import Client; assert Client(sys.argv[1]).render({two_fills()}).width == 32"
    assert not run(script, tmp_path, server.url) & {"wgpu", "fastapi", "sqlalchemy"}


def test_a_client_sends_a_file_once_and_again_if_it_was_deleted(server):
    scene = {"layers": [{"image": noise(40)}]}

    def latest_upload():
        with closing(sqlite3.connect(server.data_dir / "compositor.db")) as database:
            return database.execute("SELECT last_used, id FROM assets ORDER BY last_used DESC").fetchone()

    with Client(server.url) as client, Client(server.url) as other:
        client.render(scene)
        first = latest_upload()
        client.render(scene)
        other.render(scene)
        assert latest_upload() == first
        other.delete_asset(first[1])
        assert (client.render(scene).array == noise(40)).all()


def test_a_client_gives_up_on_a_silent_server():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with Client(url, timeout=0.2) as client, pytest.raises(Unavailable, match="no answer"):
            client.list_scenes()


def test_an_unchanged_file_is_not_read_again_and_a_changed_one_is_never_mistaken_for_it(tmp_path):
    path, files = tmp_path / "a.png", LocalFiles(10**6)
    path.write_bytes(png(noise(1)))
    time.sleep(0.05)  # A file that was written this instant is not remembered.
    first, again = files(path), files(path)
    path.write_bytes(png(noise(2)))
    assert again.id == first.id != files(path).id
    with pytest.raises(Conflict, match="changed"):
        again.read()
