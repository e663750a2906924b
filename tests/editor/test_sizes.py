"""An edit to a named size changes that one alone."""

import random

import pytest
from playwright.sync_api import expect

from tests.editor.network import HUNG
from tests.editor.scenes import WHITE, box
from tests.service.pictures import BLUE, GREEN


def ad(**overrides):
    """The sizes are as wide as the canvas, which the driver measures by."""
    layers = [box("card", 20, 20, 100, 100), box("bar", 200, 100, 120, 60, "lime") | {"shadow": {"blur": 0}}]
    sizes = {"short": {"width": 480, "height": 200}, "tall": {"width": 480, "height": 400}}
    if overrides:
        sizes["short"]["overrides"] = overrides
    return {"width": 480, "height": 300, "background": "white", "layers": layers, "sizes": sizes}


def show(editor, name):
    button = editor.page.locator("#sizes .size", has_text=name)
    button.click()
    expect(button).to_have_attribute("aria-pressed", "true")


def stores(editor, scene):
    editor.until(lambda: editor.stored()["scene"], scene)


def test_drags_and_fields_become_overrides_that_can_be_reverted_and_undone(edit):
    editor = edit(ad())
    show(editor, "short")
    editor.settles(size="short")
    editor.drag((260, 130), (360, 80))
    editor.enter("Shadow blur", 3)
    stores(editor, ad(bar={"x": 300, "y": 50, "shadow": {"blur": 3}}))
    editor.settles(size="short")
    expect(editor.page.locator("#sizes li > *")).to_have_text(["bar", "x", "y", "shadow"])

    editor.button("Revert y of bar").click()
    editor.enter("X", 200)  # As the scene has it.
    stores(editor, ad(bar={"shadow": {"blur": 3}}))
    editor.button("Revert all").click()
    stores(editor, ad())
    editor.button("Undo").click()
    editor.button("Undo").click()
    stores(editor, ad(bar={"x": 300, "shadow": {"blur": 3}}))
    show(editor, "Main")
    expect(editor.field("X")).to_have_value("200")
    editor.settles()


def test_a_drag_of_an_overridden_layer_shows_while_edits_are_unsaved(edit, network):
    editor = edit(ad(bar={"x": 300}), server=network)
    show(editor, "short")
    editor.settles(size="short")
    with network.spoiling(HUNG, "PUT"):
        editor.choose("card")
        editor.enter("Y", 30)
        editor.hold((360, 130), (200, 130))
        editor.until(lambda: editor.pixel(170, 130)[0] < 9 and editor.pixel(400, 130)[0] > 246)
        editor.page.mouse.up()
    stores(editor, ad(card={"y": 30}, bar={"x": 140}))


def test_shares_and_keyframes_stay_in_their_size(edit):
    scene = ad(card={"y": "10vh"})
    scene["layers"][1]["animate"] = {"x": [[0, 200], [1, 300]]}
    editor = edit(scene)
    show(editor, "short")
    editor.choose("card")
    expect(editor.field("Y")).to_have_value("10vh")
    editor.page.locator("#stage").press("Shift+ArrowDown")
    editor.choose("bar")
    editor.enter("X", 5)
    scene["sizes"] = ad(card={"y": "15vh"}, bar={"animate": {"x": [[0, 5], [1, 300]]}})["sizes"]
    stores(editor, scene)


def test_layers_are_shared_and_overrides_follow_their_renames_and_deletions(edit):
    editor = edit(ad(bar={"x": 300}, card={"clip": "bar"}))
    show(editor, "tall")
    editor.button("Add a rectangle").click()
    editor.choose("bar")
    editor.enter("Name", "plank")
    assert list(editor.layers(revision=3)) == ["card", "plank", "Rectangle"]
    wanted = ad(plank={"x": 300}, card={"clip": "plank"})["sizes"]
    assert editor.stored()["scene"]["sizes"] == wanted
    show(editor, "short")
    editor.choose("plank")
    editor.page.keyboard.press("Delete")
    assert list(editor.layers(revision=4)) == ["card", "Rectangle"]
    assert editor.stored()["scene"]["sizes"] == ad()["sizes"]
    editor.button("Undo").click()
    editor.layers(revision=5)
    assert editor.stored()["scene"]["sizes"] == wanted


def test_a_size_is_added_renamed_and_deleted_and_its_picture_is_live(edit):
    editor = edit(ad(bar={"x": 300}))
    editor.button("Add another size").click()
    editor.page.get_by_label("Usual sizes").select_option("banner")
    editor.answer("Add").click()
    editor.enter("Height", 100)
    editor.layers(revision=3)
    assert editor.stored()["scene"]["sizes"]["banner"] == {"width": 728, "height": 100}
    editor.button("Delete this size").click()

    show(editor, "short")
    editor.button("Rename or resize this size").click()
    name = editor.page.get_by_role("dialog").get_by_label("Name")
    name.fill("Tall")
    assert name.evaluate("(input) => input.validationMessage") == "That name is taken."
    name.fill("low")
    editor.answer("Change").click()
    scene = ad(bar={"x": 300})
    scene["sizes"]["low"] = scene["sizes"].pop("short")
    stores(editor, scene)

    def pictured(size, x, y):
        read = """(canvas, [x, y]) => [...canvas.getContext("2d").getImageData(
            x * canvas.width / 480, y * canvas.width / 480, 1, 1).data]"""
        return tuple(editor.page.locator(f"#sizes .size:has-text('{size}') canvas").evaluate(read, [x, y]))

    editor.choose("bar")
    editor.enter("Fill", "blue")
    editor.until(lambda: [pictured(size, 380, 130) for size in ("low", "Main")], [BLUE, WHITE])
    editor.until(lambda: pictured("tall", 260, 130), GREEN)


_EDIT = """async ([size, id, fields]) => {
    const [{ state }, { applyChanges }] = await Promise.all(
        ["state", "scene/commands"].map((name) => import(`/editor/js/${name}.js`)));
    state.session.show({ size });
    applyChanges([{ id, fields }]);
    return state.doc.layers.get(id);
}"""


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_give_the_engine_what_the_page_shows_and_leave_other_sizes_alone(edit, seed):
    dice, editor = random.Random(seed), edit(ad())
    choices = {
        "x": [None, 5, 200],
        "rotation": [None, 30],
        "fill": ["red", "blue", {"stops": ["red", "blue"]}],
        "shadow": [None, {"blur": 0}, {"x": 9}, [{"y": 4}, {"blur": 2}]],
    }
    wanted = {size: {layer["id"]: layer for layer in ad()["layers"]} for size in (None, "short", "tall")}
    for _ in range(40):
        size, name, field = map(dice.choice, (["short", "tall"], ["card", "bar"], list(choices)))
        value = dice.choice(choices[field])
        layer = {key: one for key, one in (wanted[size][name] | {field: value}).items() if one is not None}
        wanted[size][name] = layer
        assert editor.page.evaluate(_EDIT, [size, name, {field: value}]) == layer
    editor.says("Saved")
    for size, layers in wanted.items():
        plain = ad() | ad()["sizes"].get(size, {}) | {"layers": list(layers.values())}
        drawn = editor.server.http.post("/v1/composite", json=plain).raise_for_status().content
        assert editor.server.http.get(f"{editor.path}/image", params=size and {"size": size}).content == drawn
