"""What is done to groups, pins and rows in one size leaves the other sizes looking as they did."""

import random

import pytest
from playwright.sync_api import expect

from tests.editor.scenes import box
from tests.editor.test_reshaping import _EDIT, SIZES, looks, moved, random_edit, random_scene, scene
from tests.editor.test_sizes import show

ALL = [None, "tall", "short"]


def pair(**group):
    """The sizes are as wide as the canvas, which the driver measures by."""
    layers = [box("a", 120, 100, 60, 60), box("b", 240, 120, 60, 60, "blue")]
    sizes = {
        "tall": {"width": 480, "height": 420, "overrides": {"b": {"x": 280, "y": 180}}},
        "short": {"width": 480, "height": 300, "overrides": {"a": {"x": 60}}},
    }
    return scene({"id": "pair", "layers": layers, **group}, box("c", 400, 20, 40, 40), sizes=sizes)


def still(editor):
    return looks(editor, ALL, [0])


def test_a_run_of_edits_in_a_named_size_moves_nothing(edit):
    dice = random.Random(0)
    editor = edit(random_scene(dice))
    show(editor, "tall")
    before = looks(editor, [None, *SIZES])
    for _ in range(6):
        old = editor.stored()["scene"]
        step = random_edit(dice, old["layers"])
        editor.page.evaluate(_EDIT, step)
        assert moved(before, looks(editor, [None, *SIZES])) == set(), (step, old)
        expect(editor.alert).to_have_count(0)


def test_each_control_leaves_the_other_sizes_alone(edit):
    editor = edit(pair())
    show(editor, "tall")
    before = still(editor)
    steps = [
        ("b", "Pin to the right"),
        ("c", "Pin to the bottom"),
        ("c", "Make a group"),
        ("Group", "Ungroup"),
        ("b", "Pin to the right"),
        ("pair", "Row"),
        ("pair", "Column"),
        ("pair", "Ungroup"),
    ]
    for revision, (name, control) in enumerate(steps, 2):
        editor.choose(name)
        editor.button(control).click()
        editor.layers(revision=revision)
        after = still(editor)
        assert {size for size, *_ in moved(before, after)} == (
            {"tall"} if control in ("Row", "Column") else set()
        )
        before = after


@pytest.mark.parametrize("control", ["Row", "Column"])
def test_the_canvas_is_lined_up_in_one_size(edit, control):
    editor = edit(pair())
    show(editor, "tall")
    before = still(editor)
    editor.button(control).click()
    editor.layers(revision=2)
    assert {size for size, *_ in moved(before, still(editor))} == {"tall"}


@pytest.mark.parametrize("how", ["drag", "type"])
@pytest.mark.parametrize(("size", "reached"), [(None, [None, "short"]), ("tall", ["tall"])])
def test_a_child_of_a_turned_group_moves_alone_in_every_size(edit, size, reached, how):
    editor = edit(pair(rotation=30))
    show(editor, size or "Main")
    before = still(editor)
    editor.choose("b")
    if how == "drag":
        (left, top), _, (right, bottom), _ = before[size, 0, "b"]
        editor.drag(((left + right) / 2, (top + bottom) / 2), (380, 270))
    else:
        editor.enter("X", 350)
    editor.layers(revision=2)
    assert moved(before, still(editor)) == {(one, 0, "b") for one in reached}
    editor.button("Undo").click()
    editor.layers(revision=3)
    assert moved(before, still(editor)) == set()
