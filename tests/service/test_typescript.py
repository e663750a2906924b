"""A client that openapi-typescript generates, with its default options."""

import json
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest
from jsonschema import Draft202012Validator
from PIL import Image

from tests.servers import environment
from tests.service.pictures import decoded

SOURCES = Path(__file__).with_name("typescript")


def run(folder, *command, **options):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def compile_typescript(server, folder, *names):
    if not shutil.which("npm"):
        pytest.skip("needs Node")
    shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
    (folder / "openapi.json").write_bytes(server.http.get("/openapi.json").content)
    run(folder, "npm", "install", "--prefer-offline", "--no-audit", "--ignore-scripts")
    run(folder, "npx", "--no", "--", "openapi-typescript", "openapi.json", "-o", "compositor.d.ts")
    run(folder, "npx", "--no", "--", "tsc", "--strict", "--module", "nodenext", *names)
    return folder


@pytest.fixture(scope="module")
def compiled(server, tmp_path_factory):
    return compile_typescript(server, tmp_path_factory.mktemp("node"), "client.ts", "example.ts")


def test_a_generated_client_compiles_runs_and_refuses_mistakes(server, compiled):
    script = (
        f"import('./client.js').then(m => m.run('{server.url}', '')).then(JSON.stringify).then(console.log)"
    )
    assert json.loads(run(compiled, "node", "-e", script)) == ["box", 2, 422]


def test_the_documented_example_uploads_links_and_runs_a_job(server, compiled):
    page = (Path(__file__).parents[2] / "docs" / "typescript.md").read_text()
    assert all((SOURCES / name).read_text() in page for name in ("connect.ts", "example.ts"))
    Image.new("RGB", (200, 100), "red").save(compiled / "photo.jpg")
    link = run(compiled, "node", "example.js", env=environment(url=server.url)).strip()
    assert decoded(server.http.get(link).content).shape == (100, 200, 4)
    assert ZipFile(compiled / "cards.zip").namelist() == ["00001.png", "00002.png"]


def test_an_upload_that_was_turned_into_json_is_told_so(http):
    answer = http.post("/v1/assets", json={"type": "Buffer", "data": [137, 80]})
    assert (answer.status_code, "this is JSON" in answer.text) == (415, True)


def test_the_document_knows_of_the_key_and_of_every_percentage(http):
    document = http.get("/openapi.json").json()
    assert document["components"]["securitySchemes"]["key"]["scheme"] == "bearer"
    needs = [document["paths"][path]["get"]["security"] for path in ("/v1/scenes", "/healthz")]
    assert needs == [[{"key": []}], []]
    layer = Draft202012Validator(document | {"$ref": "#/components/schemas/Layer"})
    widths = "50%", "12.5%", "5vw", "0.5vmin", "wide"
    assert [layer.is_valid({"fill": "red", "width": each}) for each in widths] == [True] * 4 + [False]
    assert not layer.is_valid({}) and not layer.is_valid({"fill": "red", "text": ""})
