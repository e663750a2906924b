"""Installs the project as a user would, away from the checkout, and borrows only its dependencies."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.servers import Server
from tests.service.pictures import BLUE, at, decoded, png, ring, two_fills

ROOT = Path(__file__).parents[2]
INSTALLS_AS = {"compositor": "compositor", "api": "compositor/api", "wgsl": "compositor/wgsl"}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def shipped(root):
    return {
        Path(target, path.relative_to(root / folder))
        for folder, target in INSTALLS_AS.items()
        for path in (root / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, less what git ignores, as a repository of its own."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for command in (("init",), ("add", "."), ("commit", "-m", "Snapshot")):
        run("git", *identity, *command, cwd=copy)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_is_whole_and_renders_and_serves(repository, tmp_path, source):
    if source == "wheel":  # By way of the source distribution.
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository, cwd=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        requirement = f"git+{repository.as_uri()}"

    prefix = tmp_path / "venv"
    venv.create(prefix, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))
    # A folder named in a .pth file has its own .pth files ignored, so the editable install stays out.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    options = ("--no-deps", "--no-build-isolation", "--no-index", "--no-compile", "--ignore-installed")
    run(prefix / "bin" / "python", "-m", "pip", "install", *options, requirement, cwd=tmp_path)

    installed = {
        path.relative_to(packages) for path in (packages / "compositor").rglob("*") if path.is_file()
    }
    assert installed == shipped(repository)
    assert {path.name for path in packages.iterdir() if not path.suffix} == {"compositor"}

    command = prefix / "bin" / "compositor"
    (tmp_path / "ring.png").write_bytes(png(ring(BLUE)))
    (tmp_path / "scene.json").write_text(json.dumps({"layers": [{"text": "A"}, {"image": "ring.png"}]}))
    run(command, "render", "scene.json", "-o", "out.png", cwd=tmp_path)
    assert at(decoded((tmp_path / "out.png").read_bytes()), 2, 2) == BLUE
    with Server(tmp_path / "data", command=[command], cwd=tmp_path) as server:
        stored = server.http.post("/v1/scenes", json=two_fills()).headers["location"]
        assert at(decoded(server.http.get(f"{stored}/image").content), 2, 2) == BLUE
