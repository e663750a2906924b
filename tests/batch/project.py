"""A small template in a folder of its own, and ways to look at what a batch makes of it."""

import json
from pathlib import Path

import pytest
import yaml

from tests.service.pictures import GREEN, RED, at, decoded, noise, png, solid

SCENE = {
    "width": 64,
    "height": 32,
    "layers": [
        {"id": "photo", "image": "red.png"},
        {"id": "box", "fill": "blue", "x": 32, "width": 8, "height": 8},
    ],
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "red.png").write_bytes(png(solid(RED)))
    (tmp_path / "green.png").write_bytes(png(solid(GREEN)))
    (tmp_path / "cut.png").write_bytes(png(noise(1))[:200])
    (tmp_path / "scene.json").write_text(json.dumps(SCENE))
    monkeypatch.chdir(tmp_path)


def files(folder="out"):
    return sorted(path.name for path in Path(folder).glob("[!.]*"))


def contents(folder="out"):
    """Of all that is not hidden."""
    paths = filter(Path.is_file, Path(folder).rglob("[!.]*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def pixel(name, x=0, y=0):
    return at(decoded(Path("out", name).read_bytes()), x, y)


def classes_by_picture():
    """As Ultralytics reads the folder."""
    data = yaml.safe_load(Path("out/data.yaml").read_text("utf-8"))
    lines = {
        path.stem: Path("out/labels", f"{path.stem}.txt").read_text().splitlines()
        for path in Path("out", data["train"]).iterdir()
    }
    return {stem: [data["names"][int(line.split()[0])] for line in each] for stem, each in lines.items()}
