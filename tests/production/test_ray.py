"""Batches on two Ray nodes of one core each, on loopback."""

import json
import subprocess

import pytest

from compositor import Compositor, Settings
from compositor.batch.actor import for_gpu
from compositor.batch.ledger import LEDGER
from tests.backing import ray_cluster
from tests.production import specimens
from tests.servers import COMMAND, until

ROWS = 120


@pytest.fixture
def cluster():
    with ray_cluster() as running:
        yield running


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != LEDGER}


def actors_of(cluster):
    return [each for each in cluster.children(recursive=True) if each.name().startswith("ray::BatchActor")]


def test_ray_gives_the_files_of_a_local_batch_though_an_actor_is_killed(cluster, tmp_path):
    address, process, variables = cluster
    (tmp_path / "ring.png").write_bytes(specimens.images()["rgba.png"])
    layers = [{"id": "ring", "image": "ring.png", "label": "ring", "blur": 1}, {"id": "title", "text": "?"}]
    (tmp_path / "scene.json").write_text(json.dumps({"width": 320, "height": 200, "layers": layers}))
    rows = [f"{number},Row {number}" for number in range(ROWS)]
    (tmp_path / "rows.csv").write_text("\n".join(["ring.x,title.text", *rows, "1,\u0378"]))
    with Compositor() as local:
        local.batch(tmp_path / "scene.json", tmp_path / "rows.csv", tmp_path / "local", labels="coco")

    command = [*COMMAND, "batch", "scene.json", "rows.csv", "-o", "ray", "--labels", "coco", "--ray", address]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, env=variables, **pipes) as batch:
        until(lambda: len(list(tmp_path.glob("ray/*.png"))) >= ROWS / 2 or batch.poll() is not None, 120)
        assert batch.poll() is None, batch.stdout.read()
        first, second = actors_of(process)
        assert first.parent() != second.parent()
        first.kill()
        assert len(list(tmp_path.glob("ray/*.png"))) < ROWS
        said = batch.communicate(timeout=120)[0]
    assert f"{ROWS} drawn, 0 kept from before, 1 failed" in said
    assert "layer 'title'" in said
    assert files_in(tmp_path / "ray") == files_in(tmp_path / "local")


@pytest.mark.parametrize(
    ("gpu", "seen", "adapter"),
    [("1", 2, 1), ("GPU-bb", 2, 1), ("MIG-cc", 2, 1), ("3", 1, 0), ("GPU-zz", 1, 0), ("1", 0, None)],
)
def test_rays_gpu_becomes_an_adapter_or_a_remark(gpu, seen, adapter, tmp_path, monkeypatch):
    listing = "GPU 0: A (UUID: GPU-aa11)\nGPU 1: B (UUID: GPU-bb22)\n  MIG 1g Device 0: (UUID: MIG-cc33)"
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{listing}'")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("compositor.batch.actor._is_hardware", lambda settings: settings.adapter < seen)
    settings, remark = for_gpu(Settings(), gpu)
    assert (settings.adapter, "draws on the CPU" in (remark or "")) == (adapter or 0, adapter is None)
