"""The examples in the README and the pages on Python, REST and the command line run as they stand."""

import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from PIL import Image

from compositor import Settings
from tests.service.pictures import BLUE, png, ring

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert found
    return found


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    Image.new("RGB", (200, 100), "red").save(tmp_path / "photo.jpg")
    (tmp_path / "cutout.png").write_bytes(png(ring(BLUE)))
    (tmp_path / "scene.json").write_text('{"layers": [{"image": "photo.jpg"}]}')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")


def test_python_examples(server):
    for page in "../README.md", "picking.md", "python.md", "labels.md", "variants.md", "jobs.md":
        exec("".join(blocks(page, "python")).replace("http://127.0.0.1:8000", server.url), {})
    assert Image.open("out.png").size == Image.open("turned.png").size == (200, 100)
    assert ZipFile("cards.zip").namelist() == ["en.png", "de.png"]
    assert Image.open("cards/de.jpg").size == (600, 315)


def test_a_job_by_curl(server):
    (script,) = blocks("jobs.md", "sh")
    subprocess.run(["bash", "-ec", script.replace("http://127.0.0.1:8000", server.url)], check=True)
    assert ZipFile("cards.zip").namelist() == ["full.png", "faint.png"]


@pytest.mark.parametrize("page", ["rest.md", "command-line.md"])
def test_shell_examples(server, page):
    script = "".join(block for block in blocks(page, "sh") if "compositor serve" not in block)
    script = script.replace("http://127.0.0.1:8000", server.url)
    done = subprocess.run(["bash", "-ec", script], stdout=subprocess.PIPE, text=True, check=True)
    assert '"layer":"layer-1"' in done.stdout
    assert Image.open("out.png").size == (200, 100)


def test_each_setting_is_listed_once():
    pages = "".join((DOCS / page).read_text() for page in ("command-line.md", "operations.md"))
    tables = "".join(re.findall(r"^\| Name \| Default .*?\n\n", pages, re.DOTALL | re.MULTILINE))
    listed = re.findall(r"`(\w+)`", "".join(row.split("|")[1] for row in tables.splitlines() if row))
    assert sorted([*listed, "url"]) == sorted(Settings.model_fields)  # `url` is an option of the clients.


def test_the_readmes_curl_line(server):
    _, line, *_ = blocks("../README.md", "sh")
    subprocess.run(["bash", "-ec", line.replace("http://127.0.0.1:8000", server.url)], check=True)
    assert Image.open("out.png").size == (200, 100)


def test_links_lead_somewhere():
    for page in [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} → {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_no_two_schemas_share_a_name(server):
    """Both would get their module's path for a name, in the docs and in generated clients."""
    names = server.http.get("/openapi.json").json()["components"]["schemas"]
    assert [name for name in names if "__" in name] == []
