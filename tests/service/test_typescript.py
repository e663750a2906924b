"""A client that openapi-typescript generates, with its default options."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator


def test_a_generated_client_compiles_runs_and_refuses_mistakes(server, http, tmp_path):
    if not shutil.which("npm"):
        pytest.skip("needs Node")
    shutil.copytree(Path(__file__).with_name("typescript"), tmp_path, dirs_exist_ok=True)
    (tmp_path / "openapi.json").write_bytes(http.get("/openapi.json").content)
    for command in (
        ["npm", "install", "--prefer-offline", "--no-audit", "--ignore-scripts"],
        ["npx", "--no", "--", "openapi-typescript", "openapi.json", "-o", "compositor.d.ts"],
        ["npx", "--no", "--", "tsc", "--strict", "--module", "nodenext", "client.ts"],
        [
            "node",
            "-e",
            f"import('./client.js').then(m => m.run('{server.url}', '')).then(JSON.stringify).then(console.log)",
        ],
    ):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout) == ["box", 2, 422]


def test_the_document_knows_of_the_key_and_of_every_percentage(http):
    document = http.get("/openapi.json").json()
    assert document["components"]["securitySchemes"]["key"]["scheme"] == "bearer"
    needs = [document["paths"][path]["get"]["security"] for path in ("/v1/scenes", "/healthz")]
    assert needs == [[{"key": []}], []]
    layer = Draft202012Validator(document | {"$ref": "#/components/schemas/Layer"})
    widths = "50%", "12.5%", "5vw", "0.5vmin", "wide"
    assert [layer.is_valid({"fill": "red", "width": each}) for each in widths] == [True] * 4 + [False]
    assert not layer.is_valid({}) and not layer.is_valid({"fill": "red", "text": ""})
