"""The canvas shows a row as it is exported, with what is wrong in it; and all rows are drawn as a job."""

import io
import json
import subprocess
import sys
import time
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.network import DOWN
from tests.editor.tables import GREY, card, give, tile
from tests.service.pictures import RED, decoded

LONG = "A title that is far too long for its line"


@pytest.fixture
def template(edit, server):
    return edit(card(server.http))


def add_size(editor, width, height):
    editor.button("Add a size").click()
    editor.page.get_by_role("dialog").get_by_label("Name").fill("wide")
    editor.page.get_by_role("dialog").get_by_label("Width").fill(str(width))
    editor.page.get_by_role("dialog").get_by_label("Height").fill(str(height))
    editor.answer("Add").click()
    editor.until(lambda: editor.picture().shape, (height, width, 4))


def zip_from(editor, button):
    return zipfile.ZipFile(io.BytesIO(editor.saved_by(button)[1]))


def test_a_qr_code_is_as_large_on_the_canvas_as_in_the_file(edit):
    code = {"qr": "https://example.com/products/42", "width": 120}
    editor = edit({"width": 1000, "height": 1000, "background": "white", "layers": [code]})
    exported = decoded(editor.server.http.get(f"{editor.path}/image").content)
    shown, filed = (np.ptp(np.argwhere(each[..., 0] < 128)) + 1 for each in (editor.picture(), exported))
    assert len(editor.picture()) < 600
    assert shown == pytest.approx(filed * len(editor.picture()) / 1000, abs=1)


@pytest.mark.parametrize("bad", ["\u0378,1", "Two,much"], ids=["undrawable", "unreadable"])
def test_a_row_that_cannot_be_drawn_shows_no_other_picture(template, bad):
    give(template, f"title,photo.opacity\nOne,0\n{bad}\nThree,1\n")
    template.shows(50, 50, (255, 255, 255, 255))
    template.button("Next row").click()
    expect(template.page.locator("#notices")).to_contain_text("The picture cannot be drawn.")
    expect(template.page.locator("#picture")).to_be_hidden()
    template.button("Next row").click()
    template.shows(50, 50, GREY)
    expect(template.alert).to_have_count(0)


@pytest.mark.parametrize("item", ["Image…", "Copy as curl"])
def test_the_templates_photo_never_stands_in_for_a_rows(template, item):
    give(template, "photo\nlost.png\n")
    template.shows(10, 10, (218, 218, 226, 255))
    template.export(item)
    expect(template.page.locator("#notices")).to_contain_text("Row 2 cannot be drawn. It needs lost.png.")
    expect(template.page.get_by_role("dialog")).to_have_count(0)


def test_copied_code_draws_the_row_and_the_size(edit, server, tmp_path, chromium):
    scene = card(server.http) | {"data": {"words": "Title"}}
    scene["layers"][1]["bind"] = {"text": "{{ words }}"}
    editor = edit(scene, permissions=["clipboard-read", "clipboard-write"])
    give(editor, "photo,words\na.png,it's $(x)\n", ("a.png", tile(RED)))
    editor.shows(50, 50, RED)
    add_size(editor, 240, 120)
    for language, runner in ("curl", "sh"), ("Python", sys.executable):
        editor.export(f"Copy as {language}")
        expect(editor.page.get_by_text(f"Copied as {language}.")).to_be_visible()
        code = editor.page.evaluate("navigator.clipboard.readText()")
        subprocess.run([runner, "-c", code], cwd=tmp_path, check=True, capture_output=True)
        assert np.array_equal(decoded((tmp_path / "scene.png").read_bytes()), editor.picture())
        (tmp_path / "scene.png").unlink()


def test_a_row_and_a_size_have_a_sign_while_the_panel_is_closed(template):
    give(template, "photo\na.png\n", ("a.png", tile(RED)))
    add_size(template, 240, 120)
    expect(template.page.locator("#showing")).to_be_hidden()
    template.button("Data").click()
    expect(template.button("Row 2 at wide")).to_be_visible()
    template.button("Show the template").click()
    template.settles()
    expect(template.page.locator("#showing")).to_be_hidden()


def test_a_table_waits_quietly_for_the_service(edit, network):
    editor = edit(card(network.http), server=network)
    network.spoil(DOWN, "/rows")
    started = time.monotonic()
    give(editor, "photo\na.png\n", ("a.png", tile(RED)))
    editor.until(lambda: network.spoilt >= 4)
    assert time.monotonic() - started > 1.5
    network.mend()
    editor.shows(50, 50, RED)


def test_only_the_formats_that_the_service_has_are_offered(editor):
    formats = {"stills": ["png", "jxl", "npy"], "animations": ["webp", "gif"]}
    editor.page.route("**/v1/formats", lambda route: route.fulfill(body=json.dumps(formats)))
    for item, names in ("Image…", ["PNG", "JXL"]), ("Animation…", ["WebP", "GIF"]):
        editor.export(item)
        expect(editor.page.get_by_role("dialog").get_by_label("Format").locator("option")).to_have_text(names)
        editor.answer("Cancel").click()


def test_findings_are_marked_on_the_rows_and_on_the_canvas(template):
    give(template, f"title\nShort\n{LONG}\n\u0378\n")
    rows = template.page.get_by_role("list", name="Rows").get_by_role("button")
    for row, standing in enumerate(["fine", "finding", "problem"]):
        expect(rows.nth(row)).to_have_attribute("data-standing", standing)
    marks = template.page.locator("#marks > *")
    expect(marks).to_have_count(0)
    rows.nth(1).click()
    expect(marks).to_have_attribute("data-kind", "truncated")
    mark, (x, y) = marks.bounding_box(), template.on_page(150, 42)
    assert mark["x"] < x < mark["x"] + mark["width"] < x + 160
    assert mark["y"] < y < mark["y"] + mark["height"] < y + 30

    template.page.get_by_text("1 finding").click()
    template.page.locator("#findings").get_by_role("button", name="title").click()
    template.enter("Max lines", 3)
    template.enter("Size", 14)
    expect(rows.nth(1)).to_have_attribute("data-standing", "fine")
    expect(marks).to_have_count(0)


def test_a_download_lists_its_failures_and_findings(template):
    table = f"file,title,photo\na,One,a.png\nb,\u0378,a.png\nc,{LONG},a.png\nd,Four,lost.png\n"
    give(template, table, ("a.png", tile(RED)))
    template.shows(50, 50, RED)
    template.button("Download all").click()
    expect(template.page.get_by_role("dialog")).to_contain_text("Row 5 is left out. It needs lost.png.")
    pictures = zip_from(template, template.answer("Download"))
    assert sorted(pictures.namelist()) == ["a.png", "c.png"]
    assert np.array_equal(decoded(pictures.read("a.png")), template.picture())
    job = template.page.get_by_role("region", name="Download")
    expect(job).to_contain_text("Done: 2 of 4 pictures. 2 rows failed.")
    expect(job.get_by_role("listitem")).to_contain_text(["U+0378", "It needs lost.png.", "c.png, title"])
    job.get_by_role("button", name="lost.png").click()
    expect(template.page.locator("#data output")).to_have_text("4 of 4")


def test_a_download_shows_its_progress_across_a_reload_and_is_cancelled(edit, server):
    scene = card(server.http)
    scene["layers"][1] |= {"blur": 30, "scale": 3}
    editor = edit(scene | {"width": 1500, "height": 1500})
    give(editor, "title\n" + "".join(f"Row {number}\n" for number in range(5000)))
    editor.button("Later rows").click()
    expect(editor.page.locator("#data output")).to_have_text("21 of 5000")
    editor.button("Download all").click()
    editor.answer("Download").click()
    progress = editor.page.get_by_label("Pictures drawn")
    expect(progress).to_be_visible()
    editor.page.reload()
    editor.button("Data").click()
    editor.until(lambda: progress.evaluate("(bar) => bar.value") > 0)
    editor.button("Cancel").click()
    expect(editor.page.locator("#data")).to_contain_text("Cancelled after")
    assert 0 < len(zip_from(editor, editor.button("Save the zip")).namelist()) < 5000
    (job,) = server.http.get("/v1/jobs?limit=1").json()["jobs"]
    editor.button("Discard the download").click()
    editor.until(lambda: server.http.get(f"/v1/jobs/{job['id']}").status_code, 404)


def test_a_download_with_no_table_has_the_samples_at_each_size(edit, server):
    scene = card(server.http) | {"data": {"words": "Sample"}}
    scene["layers"][1]["bind"] = {"text": "{{ words }}"}
    editor = edit(scene)
    editor.button("Data").click()
    add_size(editor, 240, 120)
    editor.button("Download all").click()
    pictures = zip_from(editor, editor.answer("Download"))
    assert sorted(pictures.namelist()) == ["scene-300x100.png", "scene-wide.png"]
    assert np.array_equal(decoded(pictures.read("scene-wide.png")), editor.picture())
