"""An edit keeps every keyframe and every size looking as it did, or says first what it will drop."""

import os
import random

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.scenes import box

SIZES = {"tall": {"width": 300, "height": 500}, "wide": {"width": 600, "height": 200}}
TIMES = (0, 0.4, 1, 1.7, 2.5)

# Gives what the editor asked, to which it agrees.
_EDIT = """async ([kind, ids, ...rest]) => {
    const load = (path) => import(`/editor/js/${path}.js`);
    const [{ session, update }, { group, ungroup, relocate }, { arrange }, { boxOf }, { distancesOf }] =
        await Promise.all(["state", "scene/grouping", "scene/arranging", "scene/commands", "scene/pins"].map(load));
    const set = (name, change) => arrange(session(), ids[0], name, change, () => {});
    await session().measure();
    update({ selection: ids });
    const edits = {
        group: () => group(),
        ungroup,
        move: (...place) => relocate(ids, ...place),
        corners: () => set("corners", () => []),
        free: () => set("layout", () => null),
        pin: (edge) => set("pin", (pin) =>
            ({ ...pin, [edge]: pin?.[edge] == null ? distancesOf(boxOf(ids[0]))[edge] : null })),
    };
    let said = "";
    const watcher = new MutationObserver(() => {
        const dialog = document.querySelector("dialog[open]");
        said ||= dialog?.innerText ?? "";
        dialog?.querySelector(".primary").click();
    });
    watcher.observe(document.body, { childList: true });
    await edits[kind](...rest);
    watcher.disconnect();
    return said;
}"""


def scene(*layers, **fields):
    return {"width": 480, "height": 360, "fps": 10, "layers": list(layers), **fields}


def walk(layers, holder=None):
    for layer in layers:
        yield layer, holder
        yield from walk(layer.get("layers", []), layer)


def looks(editor, sizes=(None,), times=TIMES):
    """The corners of each layer that is no group, by size, time and id."""
    editor.says("Saved")
    found = {}
    for size in sizes:
        for time in times:
            query = {"time": time} | ({"size": size} if size else {})
            placed = editor.server.http.get(f"{editor.path}/layout", params=query).raise_for_status().json()
            found |= {(size, time, one["id"]): one["corners"] for one in placed["layers"] if one["number"]}
    return found


def moved(before, after):
    """The engine rounds a text's box up to whole pixels, unless a pin or a row places it or its group."""
    slack = {"words": 1.2}
    return {
        key for key in before if np.abs(np.subtract(before[key], after[key])).max() > slack.get(key[2], 0.3)
    }


def random_track(dice, low, high):
    easing = dice.choice(["linear", "ease-in", "ease-in-out"])
    return [[dice.choice([0, 0.5]), dice.uniform(low, high)], [2, dice.uniform(low, high), easing]]


def random_scene(dice):
    def leaf(name):
        layer = box(name, *(dice.randrange(20, 200) for _ in "xy"), *(dice.randrange(20, 80) for _ in "wh"))
        if dice.random() < 0.3:
            layer |= {"rotation": dice.randrange(90), "scale": 1.25}
        return layer | ({"anchor": "bottom"} if dice.random() < 0.3 else {})

    a, b, c, d, e, f = map(leaf, "abcdef")
    a["animate"] = {"x": random_track(dice, 0, 200), "opacity": [[0, 0.5], [1, 1]]}
    c["animate"] = {dice.choice(["y", "rotation"]): random_track(dice, 0, 270)}
    pinned = {"id": "pinned", "fill": "blue", "width": 40, "height": 30, "snap": False}
    pinned["pin"] = {"right": 20, "bottom": 10}
    turned = {"id": "turned", "x": 30, "rotation": dice.randrange(10, 80), "scale": 0.8, "layers": [b, c]}
    if dice.random() < 0.3:
        turned["animate"] = {"rotation": random_track(dice, 0, 300)}
    items = [{name: one[name] for name in ("id", "fill", "width", "height", "snap")} for one in (e, f)]
    row = {
        "id": "row",
        "x": 40,
        "y": 250,
        "layout": {"gap": 8, "align": "end"},
        "padding": 6,
        "layers": items,
    }
    words = {"id": "words", "text": "Some words", "x": 150, "y": 90, "snap": False}
    plain = {"id": "plain", "y": 15, "layers": [d, words]}
    plain |= dice.choice(
        [{}, {"padding": 9}, {"flip": "x"}, {"x": "10%"}, {"anchor": "left", "scale": [1, 0.8]}]
    )
    overrides = {"d": {"x": 5, "width": 99}, "b": {"y": 60, "fill": "lime"}, "turned": {"y": 40}}
    sizes = SIZES | {"tall": SIZES["tall"] | {"overrides": overrides}}
    return scene(a, turned, plain, pinned, row, sizes=sizes)


def random_edit(dice, layers):
    """One that should move nothing, so none that takes a layer into or out of a row."""
    free = [(layer, holder) for layer, holder in walk(layers) if "layout" not in (holder or {})]
    (layer, holder), (target, _) = dice.choice(free), dice.choice(free)
    ids = [layer["id"]]
    edits = [
        ["group", [one["id"] for one, its in free if its is holder and (one is layer or dice.random() < 0.5)]]
    ]
    if "corners" not in layer:
        edits += [["pin", ids, dice.choice(["left", "top", "right", "bottom"])]]
        edits += [["corners", ids]] * ("pin" not in layer and dice.random() < 0.3)
    if "layers" in layer:
        edits += [["ungroup", ids]] * 3 + [["free", ids]] * 3 * ("layout" in layer)
    if all(target is not one for one, _ in walk([layer])):
        where = "inside" if "layers" in target and "layout" not in target else "above"
        edits += (
            [["move", ids, where, target["id"]]] * 2 * (len((holder or {"layers": layers})["layers"]) > 1)
        )
    return dice.choice(edits)


@pytest.mark.parametrize("seed", range(int(os.environ.get("EDITOR_SEEDS", "3"))))
def test_a_run_of_edits_moves_nothing_at_any_time_or_size(edit, seed):
    dice = random.Random(seed)
    editor = edit(random_scene(dice))
    sizes = [None, *SIZES]
    before, made = looks(editor, sizes), 0
    for _ in range(6):
        old = editor.stored()["scene"]
        step = random_edit(dice, old["layers"])
        said = editor.page.evaluate(_EDIT, step)
        after = looks(editor, sizes)
        # A pin is there to change the other sizes.
        assert {key for key in moved(before, after) if not (step[0] == "pin" and key[0])} == set(), (
            step,
            old,
        )
        expect(editor.alert).to_have_count(0)
        assert not said or "a size that the scene does not name" in said, (step, old)
        before, made = after, made + (editor.stored()["scene"] != old)
    assert made >= 3
    assert next(one for one, _ in walk(editor.stored()["scene"]["layers"]) if one["id"] == "a")["animate"][
        "opacity"
    ] == [[0, 0.5], [1, 1]]


def test_a_path_keeps_its_keyframes_and_easing_when_its_group_goes(edit):
    dot = box("dot", 0, 20, 40, 40) | {"animate": {"x": [[0, 0], [2, 200, "ease-in"]]}}
    editor = edit(scene({"id": "group", "x": 30, "y": 10, "scale": 2, "layers": [dot]}))
    editor.choose("group")
    editor.button("Ungroup").click()
    assert editor.layers(revision=2)["dot"]["animate"] == {"x": [[0, 30], [2, 430, "ease-in"]]}
    editor.button("Pin to the left").click()
    assert editor.layers(revision=3)["dot"]["animate"] == {"pin.left": [[0, 50], [2, 450, "ease-in"]]}
    editor.button("Undo").click()
    assert list(editor.layers(revision=4)["dot"]["animate"]) == ["x"]


def test_pins_and_percentages_outlast_a_group(edit):
    logo = {"id": "logo", "fill": "red", "width": 40, "height": 30, "pin": {"right": 20, "bottom": "10%"}}
    editor = edit(scene(logo, box("bar", "10%", 20, "50%", 20), padding="2vw"))
    before, written = looks(editor, [None, "900x200"], [0]), editor.layers()
    editor.choose("logo")
    editor.choose("bar", modifiers=["Control"])
    editor.button("Make a group").click()
    editor.selects("Group")
    assert moved(before, looks(editor, [None, "900x200"], [0])) == set()
    editor.button("Ungroup").click()
    assert editor.layers(revision=3) == written


def test_a_pin_in_a_group_moves_nothing_and_holds_in_other_sizes(edit):
    group = {"id": "group", "x": 20, "layers": [box("a", 100, 80, 40, 40), box("b", 200, 150, 60, 30)]}
    sizes = SIZES | {"tall": SIZES["tall"] | {"overrides": {"c": {"x": 10}}}}
    editor = edit(scene(group, box("c", 400, 10, 50, 50), sizes=sizes))
    before = looks(editor, [None, *SIZES], [0])
    for revision, name in enumerate("bc", 2):
        editor.choose(name)
        editor.button("Pin to the right").click()
        layers = editor.layers(revision=revision)
    assert [layers["group"]["layers"][1]["pin"], layers["c"]["pin"]] == [{"right": 0}, {"right": 30}]
    assert moved(before, looks(editor, [None, *SIZES], [0])) == {("wide", 0, "c")}


def test_a_pinned_text_goes_on_finding_its_own_size(edit):
    editor = edit(scene({"id": "words", "text": "Some words", "x": 20, "y": 20}))
    editor.choose("words")
    editor.button("Pin to the right").click()
    assert set(editor.layers(revision=2)["words"]) == {"id", "text", "y", "pin"}


def test_a_row_says_what_it_will_drop(edit):
    dot = box("dot", 0, 20, 40, 40) | {"animate": {"x": [[0, 0], [2, 200]]}}
    sizes = {"tall": SIZES["tall"] | {"overrides": {"bar": {"y": 300, "fill": "blue"}}}}
    editor = edit(scene(dot, box("bar", 60, 20, 40, 40), sizes=sizes))
    editor.button("Row").click()
    expect(editor.page.get_by_role("dialog").get_by_role("listitem")).to_have_text(
        ["“dot” loses the keyframes of its position.", "“bar” loses its own position in the size “tall”."]
    )
    editor.answer("Cancel").click()
    editor.button("Row").click()
    editor.answer("Make a row").click()
    assert "animate" not in editor.layers(revision=2)["dot"]
    assert editor.stored()["scene"]["sizes"]["tall"]["overrides"] == {"bar": {"fill": "blue"}}


def test_column_and_free_leave_layers_where_they_are(edit):
    pair = {"id": "pair", "layers": [box("a", 140, 200, 80, 40), box("b", 260, 200, 80, 40)]}
    wall = {"id": "wall", "fill": "tan"}
    editor = edit(scene(wall, pair, box("head", 190, 100, 100, 60), sizes=SIZES))
    before = looks(editor, times=[0])
    editor.button("Column").click()
    editor.layers(revision=2)
    assert moved(before, looks(editor, times=[0])) == set()
    before = looks(editor, [None, *SIZES], [0])
    editor.button("Free").click()
    editor.layers(revision=3)
    assert moved(before, looks(editor, [None, *SIZES], [0])) == set()

    editor.button("Row").click()
    editor.answer("Make a row").click()  # The sizes lose the positions that Free gave them.
    editor.layers(revision=4)
    corners = np.array(list(looks(editor, times=[0]).values()))
    assert corners.min() >= 0
    assert (corners <= (480, 360)).all()


def test_a_copy_has_the_shares_and_overrides_of_its_layer(edit):
    sizes = {"tall": SIZES["tall"] | {"overrides": {"a": {"fill": "blue"}}}}
    editor = edit(scene(box("a", 20, 20, "10vw", 40), sizes=sizes))
    editor.choose("a")
    editor.button("Duplicate").first.click()
    assert editor.layers(revision=2)["a-2"] == box("a-2", 36, 36, "10vw", 40)
    assert editor.stored()["scene"]["sizes"]["tall"]["overrides"]["a-2"] == {"fill": "blue"}


def test_a_layer_that_others_name_can_be_deleted(edit):
    vase = box("vase", 9, 9, 40, 40) | {
        "shadow": [{"y": 9, "onto": "floor"}, {"y": 5, "onto": ["floor", "wall"]}],
        "reflection": {"onto": "floor"},
        "adjust": [{"match": "floor"}, {"hue": 0}],
        "animate": {"adjust.1.hue": [[0, 0], [1, 90]], "reflection.gap": [[0, 0], [1, 9]]},
    }
    room = {"id": "room", "layers": [box("floor", 0, 40, 99, 40) | {"depth": 0.7}]}
    overrides = {"floor": {"y": 9}, "wall": {"shadow": {"onto": "floor"}}}
    sizes = {"tall": SIZES["tall"] | {"overrides": overrides}}
    editor = edit(
        scene(box("wall", 0, 0, 99, 40), room, vase, lens={"focus": "floor", "blur": 4}, sizes=sizes)
    )
    editor.choose("room")
    editor.page.keyboard.press("Delete")
    assert editor.layers(revision=2)["vase"] == box("vase", 9, 9, 40, 40) | {
        "shadow": [{"y": 9}, {"y": 5, "onto": ["wall"]}],
        "adjust": [{"hue": 0}],
        "animate": {"adjust.0.hue": [[0, 0], [1, 90]]},
    }
    assert editor.stored()["scene"]["lens"]["focus"] == 0.7
