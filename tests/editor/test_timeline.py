"""Gestures on animated layers, the keyframes' own controls, and files that play."""

import io
import math

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.editor.scenes import box
from tests.editor.test_reshaping import looks, moved, scene


def dot(**tracks):
    return box("dot", 100, 100, 80, 80) | {"animate": tracks}


def at_time(editor, name, time):
    editor.button("Timeline").click()
    editor.choose(name)
    editor.page.get_by_label("Time", exact=True).fill(str(time))
    editor.page.keyboard.down("Alt")


@pytest.mark.parametrize(
    ("track", "start", "end", "keyed"),
    [
        ({"x": [[0, 100]]}, (140, 140), (200, 170), {"x": 160, "y": 130}),
        ({"scale": [[0, 1]]}, "top-left", (60, 60), {"scale": 1.5, "x": 60, "y": 60}),
        ({"scale": [[0, 1]]}, "right", (220, 140), {"scale.0": 1.5, "scale.1": None}),
    ],
)
def test_a_drag_that_sets_a_keyframe_leaves_the_other_moments_alone(edit, track, start, end, keyed):
    editor = edit(scene(dot(**track), duration=3))
    before = looks(editor, times=[0])
    at_time(editor, "dot", 2)
    editor.drag(start, end)
    tracks = editor.layers(revision=2)["dot"]["animate"]
    assert {path: dict(track).get(2) for path, track in tracks.items()} == keyed
    assert moved(before, looks(editor, times=[0])) == set()


def test_a_turn_goes_more_than_half_way_round(edit):
    editor = edit(scene(dot(rotation=[[0, 0]]), duration=3))
    at_time(editor, "dot", 2)
    editor.hold("turn", (220, 140))
    expect(editor.page.locator("#handles output")).to_have_text("90°")
    for angle in (math.pi / 2, math.pi):
        editor.page.mouse.move(*editor.on_page(140 + 80 * math.cos(angle), 140 + 80 * math.sin(angle)))
    editor.page.mouse.up()
    assert editor.layers(revision=2)["dot"]["animate"]["rotation"] == [[0, 0], [2, 270]]


def test_a_corner_is_pulled_at_one_moment_of_a_path(edit):
    editor = edit(scene(dot(x=[[0, 0], [2, 100]]), duration=3))
    before = looks(editor, times=[0, 2])
    at_time(editor, "dot", 2)
    editor.button("Pull corners").click()
    editor.drag("top-left", (80, 70))
    editor.layers(revision=3)
    after = looks(editor, times=[0, 2])
    assert moved(before, after) == {(None, 2, "dot")}
    assert after[None, 2, "dot"][0] == pytest.approx([80, 70], abs=0.01)


@pytest.mark.parametrize("turns_first", [True, False])
def test_a_child_that_moves_in_a_turned_group_leaves_its_siblings_still(edit, turns_first):
    children = [box("still", 60, 60, 50, 50), box("dot", 150, 120, 40, 40)]
    editor = edit(scene({"id": "group", "layers": children}, duration=3))

    def turn():
        editor.choose("group")
        editor.enter("Rotation", 40)
        editor.until(lambda: editor.layers()["group"].get("rotation"), 40)

    if turns_first:
        turn()
    at_time(editor, "dot", 0)
    editor.page.keyboard.up("Alt")
    before = looks(editor)
    editor.page.get_by_label("Animate", exact=True).select_option("x")
    expect(editor.button("dot x at 0 s")).to_be_visible()
    assert moved(before, looks(editor)) == set()
    editor.page.get_by_label("Time", exact=True).fill("2")
    editor.enter("X", 300)
    if not turns_first:
        turn()
    after = looks(editor)
    assert after[None, 0, "dot"] != after[None, 2.5, "dot"]
    assert after[None, 0, "still"] == after[None, 2.5, "still"]


def test_a_keyframe_is_eased_and_deleted_and_a_closed_timeline_leaves_a_sign(edit):
    editor = edit(scene(dot(x=[[0, 0], [1, 50], [2, 100]]), duration=3))
    editor.choose("dot")
    editor.button("Edits set keyframes at 0 s").click()
    editor.page.get_by_label("Easing of dot x").select_option("ease-in")
    assert editor.layers(revision=2)["dot"]["animate"]["x"] == [[0, 0], [1, 50, "ease-in"], [2, 100]]

    editor.button("dot x at 2 s").click()
    editor.page.keyboard.press("Delete")
    editor.page.keyboard.press("Delete")
    assert editor.layers(revision=3)["dot"]["animate"]["x"] == [[0, 0], [1, 50, "ease-in"]]
    expect(editor.page.locator("#moment")).to_be_hidden()
    editor.button("Timeline").click()
    expect(editor.page.locator("#moment")).to_have_text("Edits set keyframes at 2 s")


def test_a_file_that_plays_has_a_lane_in_which_a_drag_sets_its_start(edit):
    frames = [Image.new("RGB", (40, 40), colour) for colour in ("red", "lime", "blue", "black")]
    frames[0].save(film := io.BytesIO(), "GIF", save_all=True, append_images=frames[1:], duration=500, loop=0)
    editor = edit(scene(box("still", 0, 0, 9, 9), duration=4))
    editor.upload("Add images", ("film.gif", film.getvalue()))
    editor.button("Timeline").click()
    bar, lane = editor.page.get_by_role("slider", name="Start of film"), editor.page.locator(".lane")
    bar.hover()
    whole, (x, y, width, _) = lane.bounding_box()["width"], bar.bounding_box().values()
    assert width == pytest.approx(whole / 2, abs=1)

    editor.page.mouse.down()
    editor.page.mouse.move(x + width / 2 - whole / 8, y, steps=3)
    expect(editor.page.locator(".tracks .tools")).to_have_text("From 0.5 of 2 s")
    editor.page.mouse.up()
    assert editor.layers(revision=3)["film"]["start"] == 0.5
    assert bar.bounding_box()["width"] == pytest.approx(whole * 3 / 8, abs=1)
    bar.press("ArrowLeft")
    assert editor.layers(revision=4)["film"]["start"] == 0.6
    bar.press("Shift+ArrowRight")
    assert "start" not in editor.layers(revision=5)["film"]
