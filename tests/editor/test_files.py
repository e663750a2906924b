"""Files coming in, and pictures and code going out."""

import json
import subprocess
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.scenes import frame
from tests.layered.test_interfaces import BEVELLED
from tests.service.pictures import BLUE, GREEN, RED, decoded, png, solid

_HAND_OVER = """(stage, [type, name, bytes, [clientX, clientY]]) => {
    const files = new DataTransfer();
    files.items.add(new File([new Uint8Array(bytes)], name));
    const details = { bubbles: true, dataTransfer: files, clipboardData: files, clientX, clientY };
    const event = new (type === "drop" ? DragEvent : ClipboardEvent)(type, details);
    // Firefox keeps no files in an event that a script has made.
    stage.dispatchEvent(Object.defineProperty(event, "clipboardData", { value: files }));
}"""


def hand_over(editor, how, name, data, at=(0, 0)):
    editor.page.locator("#stage").evaluate(_HAND_OVER, [how, name, list(data), editor.on_page(*at)])


def picture(editor, **query):
    return decoded(editor.server.http.get(f"{editor.path}/image", params=query).content)


def test_images_are_chosen_dropped_and_pasted(edit):
    editor = edit({"width": 400, "height": 300})
    editor.upload("Add images", ("wide.png", png(solid(GREEN, 800, 200))), ("frame.png", frame()))
    editor.shows(145, 150, BLUE)
    editor.shows(200, 150, GREEN)
    hand_over(editor, "drop", "dot.png", png(solid(RED)), at=(50, 40))
    editor.shows(50, 40, RED)
    hand_over(editor, "paste", "dot.png", png(solid(RED)))
    editor.shows(200, 150, RED)
    layers = editor.layers(revision=5)
    assert {name: (layer["x"], layer["y"], layer.get("width")) for name, layer in layers.items()} == {
        "wide": (0, 100, 400),
        "frame": (140, 90, 120),
        "dot": (34, 24, 32),
        "dot-2": (184, 134, 32),
    }


def test_an_upload_shows_its_progress_and_a_bad_file_says_why_under_its_name(editor, chromium):
    network = editor.page.context.new_cdp_session(editor.page)
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 400_000}
    network.send("Network.emulateNetworkConditions", slow)
    editor.upload("Add images", ("<b>notes<b>.png", bytes(200_000)), ("frame.png", frame()))
    editor.until(lambda: 0 < editor.page.evaluate("document.querySelector('progress')?.value ?? 0") < 1)
    expect(editor.alert).to_contain_text("<b>notes<b>.png")
    assert list(editor.layers(revision=2))[-1] == "frame-2"


def test_exports_are_the_picture_and_the_scene(editor):
    editor.export("Image…")
    editor.page.get_by_role("dialog").get_by_label("Size").select_option("2")
    name, data = editor.saved_by(editor.answer("Download"))
    assert name.endswith(".png")
    assert np.array_equal(decoded(data), picture(editor, scale=2))
    assert json.loads(editor.download("Scene JSON")[1]) == editor.stored()["scene"]


@pytest.mark.parametrize("item", ["Scene JSON", "Scene zip", "OpenRaster"])
def test_an_exported_file_that_is_dropped_opens_as_a_new_scene(editor, item):
    first, before = editor.page.url, picture(editor)
    hand_over(editor, "drop", *editor.download(item))
    expect(editor.page).not_to_have_url(first)
    expect(editor.page.locator("#layers .name").first).to_have_text("frame")
    assert np.array_equal(picture(editor), before)


def test_a_psd_that_cannot_be_drawn_exactly_opens_only_when_the_user_agrees(editor):
    first = editor.page.url
    for answer in ("Cancel", "Open anyway"):
        assert editor.page.url == first
        hand_over(editor, "drop", "button.PSD", BEVELLED)
        expect(editor.page.get_by_role("dialog")).to_contain_text("button stroke emboss")
        editor.button(answer).click()
    editor.lists("button", "Background")
    editor.shows(5, 5, RED)


def test_copied_code_draws_the_scene(edit, tmp_path, chromium):
    awkward = 'it\'s $(false) `x` \\ "é"\nJSON\ntrue'
    layers = [{"id": "null", "layers": [{"text": awkward, "size": 14, "snap": False}]}]
    editor = edit(
        {"width": 200, "height": 80, "layers": layers}, permissions=["clipboard-read", "clipboard-write"]
    )
    for language, runner in (("curl", "sh"), ("Python", sys.executable)):
        editor.export(f"Copy as {language}")
        expect(editor.page.get_by_text(f"Copied as {language}.")).to_be_visible()
        code = editor.page.evaluate("navigator.clipboard.readText()")
        subprocess.run([runner, "-c", code], cwd=tmp_path, check=True, capture_output=True)
        assert np.array_equal(decoded((tmp_path / "scene.png").read_bytes()), picture(editor))
        (tmp_path / "scene.png").unlink()
