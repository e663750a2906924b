"""Where models come from, how seldom they run, and what keeps their results."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from compositor import Client, Compositor, Unavailable
from tests.engine import art
from tests.photos import stand_ins
from tests.photos.stand_ins import composite
from tests.photos.test_cutouts import alone
from tests.servers import COMMAND, Server, environment, serving, until

_COUNTING = """import os, time
from compositor.assets.models.network import Network
def run(network, tensor, run=Network.run):
    with open("runs", "a") as file:
        file.write("run")
    while os.path.exists("hold"):
        time.sleep(0.01)
    return run(network, tensor)
Network.run = run"""


@pytest.fixture
def counted(monkeypatch, tmp_path):
    """Other processes note each run of a model in the file `runs`. A run waits while there is a file named `hold`."""
    Path("sitecustomize.py").write_text(_COUNTING)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def saved(seed):
    Image.fromarray(composite(seed, (160, 120))[0]).save(path := Path(f"{seed}.jpg"), quality=95)
    return path


def estimates():
    return list(Path("cache/compositor").glob("estimates-*/*/*.png"))


def test_the_photo_is_prepared_as_the_config_says(compositor, runs):
    photo = art.smooth(0, 300, 200)
    compositor.render(alone(photo, focus="auto", fit="cover"))
    expected = np.asarray(Image.fromarray(photo[..., :3]).resize((256, 256), Image.Resampling.BICUBIC)) / 255
    assert (
        abs(runs[0][0].transpose(1, 2, 0) * stand_ins.DEVIATION + stand_ins.MEAN - expected).max() < 1.5 / 255
    )


@pytest.mark.parametrize(
    ("size", "shape"), [((30, 30), (70, 70)), ((200, 300), (112, 70)), ((900, 50), (70, 140))]
)
def test_a_depth_model_gets_the_photos_proportions(compositor, runs, size, shape):
    compositor.render(alone(art.smooth(0, *size), depth="auto"))
    assert runs[0].shape == (1, 3, *shape)


def test_it_runs_once_for_a_file_and_a_model(compositor, runs, tmp_path):
    board = alone(
        saved(0), cutout=True, depth="subject", focus="auto", fit="cover", width="100%", height="100%"
    )
    board |= {"width": 90, "height": 90}
    with ThreadPoolExecutor(4) as threads:
        first, *_ = threads.map(
            lambda size: compositor.render(board, size=size).array, [None, (50, 90), (90, 30)]
        )
    with Compositor(cutout_model=shutil.copytree("models/cutout", "moved")) as again:
        assert (again.render(board).array == first).all() and len(runs) == 1
    with Compositor(cutout_model=stand_ins.cutout_model(tmp_path / "other", gain=31)) as other:
        other.render(board)
    assert len(runs) == 2


def test_processes_share_the_results(counted):
    Path("scene.json").write_text(json.dumps(alone(str(saved(0)), cutout=True) | {"width": 99, "height": 99}))
    Path("rows.csv").write_text("photo\n" + "\n".join(str(saved(seed)) for seed in (0, 1, 2, 1)))

    def batch(out):
        command = (*COMMAND, "batch", "scene.json", "rows.csv", "--size=50x50", "--size=60x90", "-o", out)
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    with ThreadPoolExecutor(2) as threads:
        assert all("8 drawn" in said for said in threads.map(batch, "ab"))
    assert "8 drawn" in batch("c") and Path("runs").read_text().count("run") == 3


def test_a_batch_is_drawn_again_for_another_model(compositor, tmp_path):
    job = alone(saved(0), cutout=True), [{"photo.image": saved(1)}], "out"
    assert [compositor.batch(*job).drawn for _ in range(2)] == [1, 0]
    with Compositor(cutout_model=stand_ins.cutout_model(tmp_path / "other", gain=9)) as other:
        assert other.batch(*job).drawn == 1


def test_a_damaged_result_is_made_again(compositor, runs):
    first = compositor.render(board := alone(saved(0), cutout=True)).array
    (file,) = estimates()
    for damage in file.read_bytes()[:-40], b"":
        file.write_bytes(damage)
        with Compositor() as again:
            assert (again.render(board).array == first).all()
    assert len(runs) == 3


def test_the_results_stay_within_their_budget(monkeypatch):
    monkeypatch.setattr(
        "compositor.assets.models.estimates._path", lambda _, photo, __: Path("few", f"{photo.id[7:]}.png")
    )
    with Compositor(estimate_cache_bytes=256 * 20_000) as compositor:
        for seed in range(12):
            compositor.render(alone(saved(seed), cutout=True))
    assert 10_000 < sum(file.stat().st_size for file in Path("few").iterdir()) <= 20_000


def test_it_works_with_no_cache_folder(monkeypatch, runs):
    monkeypatch.setenv("XDG_CACHE_HOME", str(saved(0).absolute()))
    with Compositor() as compositor:
        assert all(
            compositor.render(alone("0.jpg", cutout=True), scale=n).array[0, 0, 3] == 0 for n in (1, 2)
        )
    assert len(runs) == 1


def without_models():
    shutil.rmtree("cache/compositor/estimates-1")
    Path("empty").mkdir()
    return Compositor(cutout_model="empty", depth_model="empty")


def test_a_stored_scene_and_its_zip_keep_the_results(compositor):
    board = compositor.create_scene(alone(saved(0), cutout=True, depth="auto") | {"lens": {}})
    board.update("photo", image=saved(1))
    first = board.render().array
    board.export(exported := "scene.zip")
    assert [each.kind for each in board.scene.layers[0].kept_estimates] == ["matte", "depth"]
    with without_models() as later:
        again = later.get_scene(board.id)
        again.update("photo", label="thing")
        assert (again.render().array == first).all() and (later.render(exported).array == first).all()
        with pytest.raises(Unavailable, match=r"model\.onnx|preprocessor"):
            again.render(overrides={"photo": {"image": saved(0)}})
        again.update("photo", cutout=False, depth=0.5)
        assert again.scene.layers[0].kept_estimates is None


def test_a_link_does_not_change_with_the_model(compositor):
    repeated = {
        "id": "each",
        "image": saved(0),
        "repeat": "photos",
        "bind": {"image": "{{ item }}", "x": "{{ forloop.index0 | times: 90 }}"},
    }
    template = {
        "width": 300,
        "height": 120,
        "data": {"photos": [saved(1)]},
        "layers": [repeated | {"cutout": True}],
    }
    with Server("data") as server, Client(server.url) as client:
        board, plain = client.create_scene(template), client.create_scene(alone(saved(0), cutout=True))
        links = (
            board.link(),
            board.link(data={"photos": [saved(2), saved(3)]}),
            plain.link({"photo": {"image": saved(4)}}),
        )
        paths = [link.removeprefix(server.url) for link in links]
        first = [server.http.get(path).raise_for_status().content for path in paths]
    without_models().close()
    with Server("data", cutout_model="empty") as server:
        assert [server.http.get(path).content for path in paths] == first


def test_a_run_holds_up_no_other_request(counted):
    def cut_out(photo):
        files = {"scene": json.dumps(alone("a.jpg", cutout=True)).encode(), "file": ("a.jpg", photo)}
        return server.http.post("/v1/composite", files=files)

    Path("hold").touch()
    with Server("data", max_jobs=1) as server, ThreadPoolExecutor(3) as threads:
        waiting = [threads.submit(cut_out, saved(seed).read_bytes()) for seed in (0, 0, 1)]
        until(Path("runs").exists)
        time.sleep(0.2)
        assert server.http.post("/v1/composite", json=art.scene({"fill": "red"})).status_code == 200
        assert not any(each.done() for each in waiting)
        Path("hold").unlink()
        assert [each.result().status_code for each in waiting] == [200] * 3
        assert "model;dur" in waiting[2].result().headers["server-timing"]
    assert Path("runs").read_text().count("run") == 2


class Hub(BaseHTTPRequestHandler):
    asked = threading.Event()

    def do_HEAD(self):
        self.asked.set()
        _, owner, name, *_, file = self.path.split("/")
        path = Path("models", name, file)
        found = owner == "us" and path.exists() and (file == "model.onnx") == ("/onnx/" in self.path)
        self.content = path.read_bytes() if found else b""
        self.send_response(200 if found else 404)
        self.send_header("X-Repo-Commit", "1" * 40)
        self.send_header("ETag", f'"{sha256(self.content).hexdigest()}"')
        self.send_header("Content-Length", str(len(self.content)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def command(monkeypatch):
    """With a hub of the test's own."""

    def run(*arguments, **settings):
        given = environment(**{"cutout_model": "us/cutout", "depth_model": "us/depth"} | settings)
        return subprocess.run([*COMMAND, *arguments], env=given, capture_output=True, text=True)

    Path("scene.json").write_text(json.dumps(alone(str(saved(0)), cutout=True)))
    with serving(Hub) as url:
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield run


def test_weights_are_fetched_at_first_use_and_only_then(command):
    Hub.asked.clear()
    assert command("doctor").stdout.count("is not fetched yet") == 2 and not Hub.asked.is_set()
    assert command("render", "scene.json", "-o", "out.png").returncode == 0 and Hub.asked.is_set()
    Hub.asked.clear()
    saved(1).replace("0.jpg")
    assert command("render", "scene.json", "-o", "out.png").returncode == 0 and len(estimates()) == 2
    assert command("doctor").stdout.count("is not fetched yet") == 1 and not Hub.asked.is_set()


def test_they_can_be_taken_to_another_machine(command):
    printed = dict(line.split("=") for line in command("fetch-models", "taken").stdout.splitlines())
    shutil.rmtree("hub")
    for name, folder in ("COMPOSITOR_CUTOUT_MODEL", "cutout"), ("COMPOSITOR_DEPTH_MODEL", "depth"):
        assert {each.name: each.read_bytes() for each in Path(printed[name]).iterdir()} == {
            each.name: each.read_bytes() for each in Path("models", folder).iterdir()
        }


@pytest.mark.parametrize("name", ["us/unknown", "/no/such/folder", "models"])
def test_missing_weights_say_what_to_do(command, name):
    failed = command("render", "scene.json", "-o", "out.png", cutout_model=name)
    assert failed.returncode == 1 and "Traceback" not in failed.stderr
    assert "COMPOSITOR_CUTOUT_MODEL" in failed.stderr and "compositor fetch-models" in failed.stderr


@pytest.mark.parametrize("module", ["onnxruntime", "filelock"])
def test_so_does_a_missing_extra(compositor, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(Unavailable, match=r"pip install '.\[models\]'"):
        compositor.render(alone(saved(0), cutout=True))


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("model.onnx", "no model"),
        ("preprocessor_config.json", "{}"),
        ("preprocessor_config.json", '{"size": {"width": 9, "height": 9}}'),
    ],
)
def test_a_broken_model_is_named(compositor, file, content):
    Path("models/cutout", file).write_text(content)
    with pytest.raises(Unavailable, match="models/cutout"):
        compositor.render(alone(saved(0), cutout=True))


def test_the_runtime_reports_to_nobody(compositor, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    compositor.render(alone(saved(0), cutout=True))
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
