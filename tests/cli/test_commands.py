import json
import socket
import subprocess

import numpy as np
import pytest

from compositor.cli import main
from tests.servers import COMMAND, environment
from tests.service.pictures import BLUE, RED, at, decoded, png, ring, solid, two_fills


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "back.png").write_bytes(png(solid(RED)))
    (tmp_path / "ring.png").write_bytes(png(ring(BLUE)))
    (tmp_path / "cut.png").write_bytes(png(ring(BLUE))[:60])
    (tmp_path / "scenes").mkdir()
    layers = [{"id": "rïng", "image": "../ring.png", "depth": 0.1}, {"id": "back", "image": "../back.png"}]
    text = json.dumps({"layers": layers}, indent=2, ensure_ascii=False)
    (tmp_path / "scenes" / "a.JSON").write_text(text, encoding="utf-16", newline="\r\n")
    (tmp_path / "broken.json").write_text('{"layers": [{"id": "a", "image": "gone.png"}]}')
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("inputs", [["scenes/a.JSON"], ["back.png", "ring.png"]])
def test_render(folder, inputs):
    assert main(["render", *inputs, "-o", "out.png"]) == 0
    picture = decoded((folder / "out.png").read_bytes())
    assert (at(picture, 2, 2), at(picture, 16, 16)) == (BLUE, RED)


def test_render_options():
    assert main(["render", "scenes/a.JSON", "-o", "ids.npy", "--output", "ids", "--region", "10,16,4,1"]) == 0
    assert np.load("ids.npy").tolist() == [[1, 1, 2, 2]]


def test_a_format_may_be_named_by_its_suffix(folder):
    assert main(["render", "back.png", "-o", "out.jpg", "--format", "JPG"]) == 0
    assert main(["batch", "back.png", "ring.png", "-o", "out", "--format", "jpg"]) == 0
    assert (folder / "out" / "ring.jpg").read_bytes().startswith(b"\xff\xd8")


def test_render_in_a_pipe_says_nothing_else():
    scene = json.dumps(two_fills()).encode()
    done = subprocess.run([*COMMAND, "render", "-", "-o", "-"], input=scene, capture_output=True, check=True)
    assert (at(decoded(done.stdout), 2, 2), done.stderr) == (BLUE, b"")


def test_pick(capsys):
    def pick(*arguments):
        assert main(["pick", "scenes/a.JSON", *arguments]) == 0
        return json.loads(capsys.readouterr().out)

    assert pick("16", "16")["hit"]["layer"] == "back"
    assert [hit["layer"] for hit in pick("2", "2", "--all")["stack"]] == ["rïng", "back"]
    assert pick("-4", "2") == {"hit": None, "stack": None}


def test_json_is_utf_8_whatever_the_code_page():
    legacy = environment() | {"PYTHONIOENCODING": "cp1252"}  # As on Windows, into a pipe or a file.
    printed = subprocess.check_output([*COMMAND, "pick", "scenes/a.JSON", "2", "2"], env=legacy)
    assert json.loads(printed.decode())["hit"]["layer"] == "rïng"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("render broken.json -o out.png", "layer 'a', field 'image': cannot open 'gone.png'"),
        ("render back.png cut.png -o out.png", "layer 'cut.png'"),
        ("render nothing.json -o out.png", "cannot open 'nothing.json'"),
        ("render scenes -o out.png", "directory"),
        ("render broken.json back.png -o out.png", "one scene"),
        ("render back.png -o out.bmp", "must end in"),
        ("render back.png -o out.png --format jpeg", "does not match"),
        ("render back.png -o out.png --scale 0", "field 'scale'"),
        ("render back.png -o nowhere/out.png", "nowhere/out.png"),
        ("serve --port 0 --data-dir back.png", "data directory"),
    ],
)
def test_a_failure_is_one_line_and_spoils_nothing(folder, capsys, arguments, words):
    (folder / "out.png").write_bytes(b"earlier work")
    assert main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert (folder / "out.png").read_bytes() == b"earlier work"


def test_a_wrong_setting_is_named(monkeypatch, capsys):
    monkeypatch.setenv("COMPOSITOR_MAX_LAYERS", "many")
    assert main(["doctor"]) == 1
    assert "COMPOSITOR_MAX_LAYERS" in capsys.readouterr().err


def test_a_port_in_use_is_explained(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 1
    assert "in use" in capsys.readouterr().err


def test_doctor_reports_the_backend_that_was_asked_for(capsys):
    assert main(["doctor"]) == 0
    adapter = capsys.readouterr().out.partition("Adapter: ")[2]
    assert environment().get("COMPOSITOR_BACKEND", "") in adapter
    assert "came out right" in adapter


def test_doctor_says_what_to_install_when_there_is_no_adapter():
    variables = environment(backend="Vulkan") | {
        "VK_ICD_FILENAMES": "none.json",
        "VK_DRIVER_FILES": "none.json",
    }
    done = subprocess.run([*COMMAND, "doctor"], env=variables, capture_output=True, text=True)
    assert done.returncode == 1
    assert "mesa-vulkan-drivers" in done.stderr
    assert "Traceback" not in done.stderr
