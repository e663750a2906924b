"""Keys work wherever the focus is, and what is outlined is what a press takes."""

import random

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.scenes import box
from tests.service.pictures import decoded


def corners(editor, *names):
    placed = {
        layer["id"]: layer for layer in editor.server.http.get(f"{editor.path}/layout").json()["layers"]
    }
    return np.array([placed[name]["corners"] for name in names])


def scene(*layers, **fields):
    return {"width": 480, "height": 360, "layers": list(layers), **fields}


def test_keys_work_after_a_button_and_stay_in_a_field_after_a_rename(editor):
    keyboard = editor.page.keyboard
    editor.choose("bar")
    keyboard.press("ArrowUp")
    editor.button("Pull corners").click()
    keyboard.press("ArrowRight")
    assert editor.layers(revision=3)["bar"].items() >= {"x": 301, "y": 219}.items()

    before = editor.on_page(0, 0)
    editor.button("Pull corners").click()
    editor.page.mouse.move(*editor.on_page(340, 240))
    keyboard.down("Space")
    editor.drag((340, 240), (360, 250))
    keyboard.up("Space")
    assert editor.on_page(0, 0) == pytest.approx(np.add(before, (20, 10)))
    expect(editor.button("Pull corners")).to_have_attribute("aria-pressed", "false")

    editor.field("Name").fill("beam")
    editor.field("Width").click()
    editor.lists("frame", "beam", "card")
    for key in ("End", "Backspace", "Enter"):
        keyboard.press(key)
    assert editor.layers(revision=5)["beam"]["width"] == 12


def test_a_click_leaves_a_deliberate_order_alone(edit):
    title = {"id": "title", "text": "I    I", "size": 90, "x": 100, "y": 100}
    editor = edit(scene(box("photo", 0, 0, 480, 360), title, box("subject", 200, 0, 200, 360, "blue")))
    editor.page.mouse.dblclick(*editor.on_page(160, 150))
    editor.selects("title")
    editor.page.keyboard.press("Escape")
    assert list(editor.layers()) == ["photo", "title", "subject"]

    editor.choose("subject")
    editor.button("Send backward").click()
    editor.click(300, 20)
    assert list(editor.layers()) == ["photo", "subject", "title"]
    editor.button("Bring forward").click()
    editor.button("Raise on click").click()
    assert list(editor.layers()) == ["photo", "title", "subject"]
    editor.page.reload()
    expect(editor.button("Raise on click")).to_have_attribute("aria-pressed", "false")
    editor.button("Raise on click").click()
    editor.page.get_by_text("More", exact=True).click()
    editor.field("Order").select_option("listed")
    expect(editor.button("Raise on click")).to_have_attribute("aria-pressed", "false")
    editor.click(20, 20)
    editor.selects("photo")
    assert list(editor.layers()) == ["photo", "title", "subject"]


def test_a_drag_takes_what_is_outlined_and_never_a_locked_layer(editor):
    editor.choose("frame")
    editor.page.keyboard.down("Alt")
    editor.drag((130, 130), (135, 137))  # The card, through the hole in the selected frame.
    editor.page.keyboard.up("Alt")
    layers = editor.layers(revision=2)
    assert [(layers[name]["x"], layers[name]["y"]) for name in ("card", "frame")] == [(65, 67), (70, 70)]

    editor.button("Let clicks through bar").click()
    editor.choose("bar")
    expect(editor.page.locator("[data-handle]")).to_have_count(0)
    editor.page.keyboard.press("ArrowLeft")
    editor.drag((340, 240), (300, 200))
    editor.button("Hide card").click()
    assert editor.layers(revision=4)["bar"]["x"] == 300


def test_a_selection_is_reordered_whole(edit):
    editor = edit(scene(*(box(name, 0, 0, 9, 9) for name in "abcde")))
    editor.choose("a")
    editor.choose("c", modifiers=["Control"])
    for key, order in [("]", "badce"), ("}", "bdeac"), ("[", "bdace"), ("{", "acbde")]:
        editor.page.keyboard.press(key)
        editor.lists(*reversed(order))
    editor.drag_row("a", onto="d", share=0.1)
    assert "".join(editor.layers()) == "bdace"


def test_a_child_moves_alone_in_any_group(edit):
    dice = random.Random(1)
    placements = [
        {"rotation": 30, "x": 20},
        {"scale": [0.8, 1.2], "rotation": -20, "flip": "x"},
        {"anchor": "center", "x": 200, "y": 150, "rotation": 50, "flip": "both"},
        {"corners": [[60, 40], [300, 80], [280, 260], [90, 300]], "flip": "y"},
    ]
    groups = []
    for at, placement in enumerate(placements):
        inner = {
            "id": f"inner {at}",
            "rotation": 15,
            "layers": [box(f"still {at}", 40, 40, 80, 60), box(f"moved {at}", 150, 130, 50, 50)],
        }
        groups.append(
            {"id": f"outer {at}", **placement, "layers": [box(f"apart {at}", 30, 90, 40, 40), inner]}
        )
    editor = edit(scene(*groups))
    others = [f"{name} {at}" for name in ("still", "apart") for at in range(4)]
    before = corners(editor, *others)
    for at in range(4):
        editor.choose(f"moved {at}")
        start = corners(editor, f"moved {at}")
        editor.page.keyboard.press("Shift+ArrowRight")
        editor.layers()
        assert (corners(editor, f"moved {at}") - start).mean(axis=1)[0] == pytest.approx([10, 0], abs=0.7)
        editor.enter("Width", dice.randrange(60, 90))
        editor.layers()
    assert np.abs(corners(editor, *others) - before).max() < 0.1

    # The picture is steady during a drag too.
    editor.choose("moved 3")
    editor.settles()
    held = editor.picture()
    editor.page.keyboard.down("Shift")
    editor.page.keyboard.down("ArrowDown")
    editor.until(lambda: not np.array_equal(editor.picture(), held))
    shown = editor.picture()
    editor.page.keyboard.up("ArrowDown")
    editor.layers()
    assert (
        np.abs(shown.astype(int) - decoded(editor.server.http.get(f"{editor.path}/image").content)).mean()
        < 0.2
    )


def test_a_corner_that_passes_its_opposite_keeps_the_proportions(editor):
    editor.choose("bar")
    editor.drag("top-left", (460, 340))
    bar = editor.layers(revision=2)["bar"]
    assert (bar["width"], bar["height"]) == (16, 8)


def test_ungrouping_keeps_depths_and_minds_no_defaults(edit):
    children = [
        box("slope", 0, 0, 99, 99) | {"depth": [0.2, 0.8, 0.8, 0.2]},
        box("near", 0, 0, 9, 9) | {"depth": 0.3},
        box("far", 0, 0, 9, 9) | {"depth": 0.95},
    ]
    group = {"id": "group", "opacity": 1, "blend": "normal", "layers": children}
    editor = edit(scene(box("wall", 0, 0, 99, 99) | {"depth": 0.9}, group))
    editor.choose("group")
    editor.button("Ungroup").click()
    depths = {name: layer["depth"] for name, layer in editor.layers(revision=2).items()}
    assert depths == {"wall": 0.9, "far": 0.9, "near": 0.3, "slope": [0.2, 0.8, 0.8, 0.2]}
    editor.lists("slope", "near", "far", "wall")


def test_a_finger_moves_a_small_layer_without_scaling_it(edit, chromium):
    editor = edit(
        scene(box("dot", 200, 200, 30, 14)),
        viewport={"width": 390, "height": 800},
        has_touch=True,
        is_mobile=True,
    )
    editor.choose("dot")
    editor.swipe(*([editor.on_page(215, y)] for y in (203, 150, 103)))
    assert editor.layers(revision=2)["dot"] == box("dot", 200, 100, 30, 14)


def test_the_bars_fit_and_the_canvas_has_room_on_any_screen(edit):
    editor = edit(has_touch=True)
    overflowing = """() => [...document.querySelectorAll("#toolbar, #viewbar, #tabs, .panel > header")]
        .filter((bar) => bar.scrollWidth > bar.clientWidth).map((bar) => bar.id || bar.parentElement.id)"""
    for width, height in [
        (320, 568),
        (390, 800),
        (568, 320),
        (844, 390),
        (880, 700),
        (900, 700),
        (1024, 768),
    ]:
        editor.page.set_viewport_size({"width": width, "height": height})
        editor.until(lambda: editor.page.locator("#sheet").bounding_box()["height"] > 150)
        assert editor.page.evaluate(overflowing) == [], (width, height)
