"""Depth from a photo, the lens, and the timeline."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.editor.scenes import WHITE, box, portrait
from tests.service.pictures import GREEN, RED


def test_a_title_goes_behind_a_portraits_subject_and_a_click_focuses(edit):
    editor = edit({"width": 300, "height": 200})
    editor.upload("Add images", ("portrait.jpg", portrait()))
    assert editor.layers(revision=2)["portrait"]["depth"] == "embedded"
    editor.button("Add text").click()
    for label, value in {"Background": "lime", "X": 0, "Y": 90, "Width": 300, "Color": "lime"}.items():
        editor.enter(label, value)
    editor.shows(150, 100, GREEN)

    editor.page.get_by_label("Move through the scene").click()  # In its middle.
    editor.until(lambda: editor.pixel(150, 100)[:3], pytest.approx(RED[:3], abs=4))
    editor.shows(20, 100, GREEN)
    editor.click(20, 100)
    assert editor.layers()["Text"]["depth"] == pytest.approx(0.5, abs=0.03)

    def contrast():
        """That of the wall's stripes."""
        return np.ptp(editor.picture()[20, 20:80, 0])

    sharp = contrast()
    editor.button("Click to focus").click()
    editor.click(150, 60)
    editor.until(lambda: contrast() < sharp / 2)
    editor.click(20, 20)
    editor.until(lambda: contrast() > sharp * 0.9)
    editor.says("Saved")
    assert editor.stored()["scene"]["lens"]["focus"] > 0.9


def test_a_layer_follows_the_pointer_under_a_camera(edit):
    layers = [box("near", 100, 100, 50, 50) | {"depth": 0}]
    editor = edit({"width": 400, "height": 300, "camera": {"x": 100, "zoom": 2}, "layers": layers})
    editor.drag((100, 100), (120, 130))
    editor.drag("bottom-right", (190, 200))
    assert editor.layers(revision=3)["near"] == box("near", 110, 115, 60, 60) | {"depth": 0}


def test_the_samples_layers_lie_at_many_depths(tab):
    editor = tab().visit("/")
    editor.button("Depth").click()
    editor.until(lambda: (np.diff(editor.picture()[..., :3]) == 0).all())
    assert len(np.unique(editor.picture()[..., 0])) >= 8


def test_keyframes_are_set_by_editing_and_the_result_plays_and_is_exported(edit):
    editor = edit(
        {"width": 240, "height": 80, "background": "white", "fps": 10, "layers": [box("dot", 0, 20, 40, 40)]}
    )
    page, time = editor.page, editor.page.get_by_label("Time", exact=True)
    editor.button("Timeline").click()
    editor.choose("dot")
    for path in ("x", "fill"):
        page.get_by_label("Animate", exact=True).select_option(path)
    time.fill("2")
    editor.drag((20, 40), (220, 40))
    editor.enter("Fill", "lime")
    dot = editor.layers()["dot"]
    assert (dot["x"], dot["fill"]) == (0, "red")
    assert dot["animate"] == {"x": [[0, 0], [2, 200]], "fill": [[0, "red"], [2, "lime"]]}

    page.get_by_label("Easing of dot x").select_option("ease-in")
    time.fill("1")
    editor.says("Saved")
    placed = editor.server.http.get(f"{editor.path}/layout", params={"time": 1}).json()["layers"][0]
    assert float(editor.field("X").input_value()) == pytest.approx(placed["corners"][0][0], abs=0.01)
    editor.settles(time=1)
    editor.enter("Y", 30)  # It has no keyframes, and gets none.
    assert editor.layers()["dot"]["animate"]["x"] == [[0, 0], [2, 200, "ease-in"]]

    start, end = (editor.button(f"dot x at {at} s").bounding_box() for at in (0, 2))
    editor.button("dot x at 2 s").hover()
    page.mouse.down()
    page.mouse.move((start["x"] + end["x"] + end["width"]) / 2, end["y"], steps=2)
    page.mouse.up()
    assert editor.layers()["dot"]["animate"]["x"][1] == [1, 200, "ease-in"]

    time.fill("0")
    editor.shows(220, 50, WHITE)
    editor.button("Play").click()
    editor.until(lambda: editor.pixel(220, 50)[2] < 50)
    editor.button("Pause").click()
    expect(page.locator("[data-handle=turn]")).to_be_visible()

    editor.button("Export animation").click()
    name, data = editor.saved_by(editor.answer("Download"))
    film = Image.open(io.BytesIO(data))
    film.seek(film.n_frames - 1)
    assert (name[-4:], film.convert("RGBA").getpixel((220, 50))) == (".gif", GREEN)
