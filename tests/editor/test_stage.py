"""Clicks, drags and keys on the picture."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.scenes import WHITE
from tests.service.pictures import BLUE, GREEN, RED, decoded


def placement(layer, names="x y width height"):
    return tuple(layer.get(name) for name in names.split())


def test_the_screen_shows_the_engines_picture_exactly(editor, chromium):
    editor.shows(80, 80, BLUE)
    shown = decoded(editor.page.screenshot(clip=editor.page.locator("#sheet").bounding_box()))
    assert np.array_equal(shown, decoded(editor.server.http.get(f"{editor.path}/image").content))


def test_the_parts_that_a_drag_gets_add_up_to_the_picture(edit):
    dot = {"id": "dot", "fill": "#00f8", "x": 20, "y": 20, "width": 40, "height": 40, "shadow": {"x": 30}}
    editor, offsets = edit({"width": 400, "height": 300, "layers": [dot]}), []
    editor.page.on("response", lambda response: offsets.append(response.headers.get("compositor-offset")))
    editor.settles()
    editor.page.keyboard.down("Alt")
    editor.hold((40, 40), (60, 60))
    for x in 100, 160, 240:
        editor.page.mouse.move(*editor.on_page(x, 140))
        moved = {"overrides": {"dot": {"x": x - 20, "y": 120}}}
        whole = decoded(editor.server.http.post(f"{editor.path}/image", json=moved).content)
        editor.until(lambda whole=whole: np.abs(editor.picture().astype(int) - whole).max() <= 1)
    assert any(offsets)


def test_a_click_goes_through_a_hole_and_raises_what_it_finds(editor):
    editor.shows(80, 80, BLUE)
    editor.click(130, 130)
    editor.selects("card")
    editor.shows(80, 80, RED)
    assert list(editor.layers(revision=2)) == ["bar", "frame", "card"]

    editor.click(130, 130)  # It is in front already, so nothing is stored.
    editor.button("Raise on click").click()
    editor.click(180, 180)
    editor.selects("frame")
    editor.click(400, 40)
    editor.selects()
    assert list(editor.layers(revision=2)) == ["bar", "frame", "card"]


def test_raising_starts_off_where_depth_varies(edit):
    layers = [{"id": "slope", "fill": "red", "depth": [0, 1, 1, 0]}, {"id": "wall", "fill": "blue"}]
    editor = edit({"width": 200, "height": 100, "layers": layers})
    expect(editor.button("Raise on click")).to_have_attribute("aria-pressed", "false")
    editor.click(180, 50)
    editor.selects("wall")
    editor.click(20, 50)
    editor.selects("slope")
    assert editor.stored()["revision"] == 1


def test_a_drag_is_one_edit_that_can_be_undone_and_outlives_a_reload(editor):
    editor.hold((340, 240), (360, 120))
    editor.until(lambda: np.abs(np.subtract(editor.pixel(380, 130), GREEN)).max() <= 3)  # A JPEG, for now.
    assert editor.stored()["revision"] == 1
    editor.page.mouse.up()
    assert placement(editor.layers(revision=2)["bar"]) == (320, 100, 120, 60)
    editor.shows(380, 130, GREEN)
    editor.shows(340, 240, WHITE)

    editor.page.keyboard.press("Control+z")
    assert placement(editor.layers(revision=3)["bar"]) == (300, 220, 120, 60)
    editor.shows(340, 240, GREEN)
    editor.button("Redo").click()
    editor.layers(revision=4)
    editor.page.reload()
    editor.shows(380, 130, GREEN)


def test_handles_do_not_wait_for_frames_and_only_the_newest_frame_is_asked_for(editor, chromium):
    editor.choose("bar")
    held = []
    editor.page.route(
        lambda url: "/image?" in url and "output=color" in url, lambda route: held.append(route)
    )
    editor.page.keyboard.down("Alt")
    editor.hold((340, 240), (240, 280))
    editor.until(lambda: editor.handle("top-left"), pytest.approx(editor.on_page(200, 260)))
    editor.until(lambda: len(held), 1)
    assert editor.pixel(340, 240) == GREEN

    held[0].continue_()
    editor.until(lambda: len(held), 2)
    assert held[1].request.post_data_json == {"overrides": {"bar": {"x": 200, "y": 260}}}
    editor.page.keyboard.press("Escape")
    editor.page.mouse.up()
    editor.until(lambda: editor.handle("top-left"), pytest.approx(editor.on_page(300, 220)))
    assert editor.stored()["revision"] == 1


def test_handles_turn_scale_and_pull(editor):
    editor.choose("bar")
    editor.drag("turn", (440, 251))
    assert editor.layers(revision=2)["bar"]["rotation"] == 90
    editor.shows(360, 200, GREEN)
    editor.shows(310, 250, WHITE)
    editor.page.keyboard.press("Control+z")
    editor.layers(revision=3)

    editor.drag("top-left", (220, 180))
    assert placement(editor.layers(revision=4)["bar"]) == (220, 180, 200, 100)
    editor.drag("right", (450, 200))
    assert placement(editor.layers(revision=5)["bar"]) == (220, 180, 230, 100)

    editor.button("Pull corners").click()
    editor.drag("bottom-right", (400, 340))
    assert editor.layers(revision=6)["bar"]["corners"] == [[220, 180], [450, 180], [400, 340], [220, 280]]
    editor.shows(390, 320, GREEN)
    editor.shows(440, 270, WHITE)


def test_a_drag_snaps_to_edges_and_centres_unless_alt_is_held(editor):
    editor.hold((340, 240), (222, 213))
    expect(editor.page.locator(".guide")).to_have_count(2)
    editor.page.mouse.up()
    # Its middle is the canvas's, and its top is the frame's bottom.
    assert placement(editor.layers(revision=2)["bar"], "x y") == (180, 190)
    editor.page.keyboard.down("Alt")
    editor.drag((240, 220), (243, 223))
    assert placement(editor.layers(revision=3)["bar"], "x y") == (183, 193)


def test_keys_alone_select_move_duplicate_and_delete(editor):
    keyboard = editor.page.keyboard
    editor.button("frame").focus()
    keyboard.press("ArrowDown")
    editor.selects("bar")
    keyboard.press("Enter")
    for _ in range(3):
        keyboard.down("ArrowLeft")
    keyboard.up("ArrowLeft")
    keyboard.press("Shift+ArrowDown")
    assert placement(editor.layers(revision=3)["bar"], "x y") == (297, 230)

    keyboard.press("Control+d")
    keyboard.press("]")
    editor.lists("bar-2", "frame", "bar", "card")
    editor.shows(425, 300, GREEN)
    keyboard.press("Delete")
    assert list(editor.layers(revision=6)) == ["card", "bar", "frame"]


def test_hover_outlines_the_shape_and_not_the_box(editor):
    def is_outlined(x, y):
        return (editor.pixel(x, y, "#hover") or [0])[-1] > 0

    editor.page.mouse.move(*editor.on_page(80, 130))
    editor.until(lambda: is_outlined(100, 130))  # The hole's edge.
    assert is_outlined(69, 130)
    assert not any(is_outlined(x, y) for x, y in [(85, 130), (130, 130), (300, 250)])


def test_views_show_ids_and_depth(edit):
    layers = [{"fill": "red", "x": x, "width": 50, "depth": depth} for x, depth in [(0, 0.2), (50, 0.6)]]
    editor = edit({"width": 150, "height": 50, "layers": layers})
    editor.shows(25, 25, RED)
    editor.button("Ids").click()
    editor.until(lambda: editor.pixel(25, 25) != editor.pixel(75, 25))
    assert [editor.pixel(x, 25)[3] for x in (25, 75, 125)] == [255, 255, 0]
    editor.button("Depth").click()
    for x, grey in [(25, 51), (75, 153), (125, 255)]:
        editor.shows(x, 25, (grey, grey, grey, 255))


def test_zooming_draws_only_what_is_in_view_and_clicks_still_land(editor):
    page = editor.page
    anchor = editor.on_page(130, 130)
    page.mouse.move(*anchor)
    page.keyboard.down("Control")
    for _ in range(6):
        page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    expect(page.locator(".zoom")).to_have_text("303%")
    page.mouse.wheel(20, 30)
    editor.until(lambda: editor.on_page(130, 130), pytest.approx(np.subtract(anchor, (20, 30)), abs=3))
    stage_width = page.locator("#stage").bounding_box()["width"]
    editor.until(
        lambda: stage_width <= int(page.locator("#picture").get_attribute("width")) < stage_width + 8
    )
    editor.shows(98, 130, BLUE)
    editor.shows(101, 130, RED)
    editor.click(101, 130)
    editor.selects("card")
    page.keyboard.press("0")
    expect(page.locator(".zoom")).to_have_text("100%")


def test_fingers_tap_drag_and_pinch_on_a_phone(edit, chromium):
    editor = edit(
        viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True, device_scale_factor=2
    )
    assert editor.page.evaluate("document.documentElement.scrollWidth") == 390
    editor.page.touchscreen.tap(*editor.on_page(130, 130))
    assert list(editor.layers(revision=2))[-1] == "card"
    editor.swipe(*([editor.on_page(340, y)] for y in (240, 150, 40)))
    assert placement(editor.layers(revision=3)["bar"], "x y") == (300, 20)
    editor.shows(360, 50, GREEN)

    width = editor.page.locator("#sheet").bounding_box()["width"]
    editor.swipe(*([(195 - half, 250), (195 + half, 250)] for half in (40, 60, 80)))
    editor.until(
        lambda: editor.page.locator("#sheet").bounding_box()["width"], pytest.approx(2 * width, abs=1)
    )
    assert editor.stored()["revision"] == 3
