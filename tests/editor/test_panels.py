"""The list of layers and the properties panel."""

import numpy as np
from playwright.sync_api import expect

from compositor import Layer
from tests.editor.scenes import WHITE, box, frame
from tests.layered.photoshop import Layer as PsdLayer
from tests.layered.photoshop import psd, type_layer
from tests.service.pictures import BLUE, GREEN, RED, solid


def test_the_list_has_thumbnails_and_reorders_hides_and_locks(editor):
    thumbnail = editor.button("frame").locator("canvas")
    read = "(canvas, at) => [...canvas.getContext('2d').getImageData(at, at, 1, 1).data]"
    editor.until(lambda: tuple(thumbnail.evaluate(read, 4)), BLUE)
    assert thumbnail.evaluate(read, 36)[3] == 0

    editor.drag_row("frame", onto="card", share=0.9)
    assert list(editor.layers(revision=2)) == ["frame", "card", "bar"]
    editor.shows(80, 80, RED)
    editor.button("Let clicks through card").click()
    editor.layers(revision=3)
    editor.button("Raise on click").click()
    editor.click(80, 80)
    editor.selects("frame")
    editor.button("Hide card").click()
    editor.shows(130, 130, WHITE)
    assert editor.layers(revision=4)["card"].items() >= {"visible": False, "pickable": False}.items()


def test_every_layer_that_draws_something_has_a_thumbnail(tab, server):
    file = psd(PsdLayer("Title", solid(RED, 24, 16), type_layer("Old"), x=30, y=20), size=(200, 120))
    imported = server.http.post("/v1/scenes", content=file).raise_for_status().json()["scene"]
    fading = {"animate": {"opacity": [[0, 1], [1, 0]]}}
    pinned = {"id": "pinned", "fill": "red", "pin": dict.fromkeys(("left", "right", "top", "bottom"), 0)}
    grown = {"id": "grown", "grow": 1, "layers": [pinned]}
    inner = {
        "id": "inner",
        "blend": "pass-through",
        "layers": [box("hole", 0, 0, 9, 9) | {"knockout": "outer"}],
    }
    layers = [
        *imported["layers"],
        {"id": "far", "width": 200, "height": 120, "layers": [box("out", 150, 90, 20, 20) | fading]},
        {"id": "row", "width": 90, "height": 60, "layout": {}, "layers": [grown]},
        {"id": "outer", "layers": [inner]},
        box("unmet", 0, 0, 9, 9) | {"when": "shades.size > 5"},
        {
            "id": "each",
            "repeat": "shades",
            "layers": [box("dot", 0, 0, 9, 9) | {"bind": {"fill": "{{ item }}"}}],
        },
    ]
    scene = imported | {"data": {"shades": ["red", "blue"]}, "duration": 1, "layers": layers}
    stored = server.http.post("/v1/scenes", json=scene).raise_for_status().json()
    editor = tab(viewport={"width": 1200, "height": 1000}).visit(f"/scenes/{stored['id']}")
    middles = """(all) => Object.fromEntries(all.map((row) => {
        const context = row.querySelector("canvas")?.getContext("2d", {willReadFrequently: true});
        return [row.dataset.layer, [...context?.getImageData(36, 36, 1, 1).data ?? []]];
    }))"""
    rows = editor.page.locator("#layers .row")
    expect(rows).to_have_count(12)
    editor.until(
        lambda: [name for name, pixel in rows.evaluate_all(middles).items() if tuple(pixel) != RED], []
    )


def test_layers_stay_in_place_as_they_join_and_leave_a_turned_group(editor):
    def corners():
        placed = editor.server.http.get(f"{editor.path}/layout").json()["layers"]
        return np.array([layer["corners"] for layer in sorted(placed, key=lambda layer: layer["id"])[-3:]])

    editor.choose("card")
    editor.choose("frame", modifiers=["Control"])
    editor.button("Make a group").click()
    editor.selects("Group")
    editor.drag((80, 80), (93, 63))
    assert editor.layers(revision=3)["Group"].items() >= {"x": 13, "y": -17}.items()
    editor.enter("Rotation", 30)
    editor.enter("Scale", 1.5)
    editor.layers(revision=5)
    before = corners()

    editor.drag_row("bar", onto="Group", share=0.5)
    assert [layer["id"] for layer in editor.layers(revision=6)["Group"]["layers"]] == ["card", "frame", "bar"]
    assert np.allclose(corners(), before, atol=0.05)
    editor.click(340, 240)  # The group is selected, so a click goes into it.
    editor.selects("bar")

    editor.choose("Group")
    editor.button("Ungroup").click()
    assert list(editor.layers(revision=7)) == ["card", "frame", "bar"]
    assert np.allclose(corners(), before, atol=0.05)


def test_fields_edit_values_unions_lists_and_files(editor):
    editor.choose("bar")
    editor.enter("Fill", "blue")
    editor.shows(340, 240, BLUE)
    editor.button("Add outline").click()
    editor.enter("Outline color", "red")
    editor.shows(298, 240, RED)
    editor.button("Add adjust").click()
    editor.field("Add to adjust").select_option("overlay")
    editor.enter("Adjust 1 overlay", "lime")
    editor.shows(340, 240, GREEN)
    editor.field("Fill given as").select_option("Gradient")
    editor.enter("Fill stops 2", "gold")
    bar = editor.layers(revision=9)["bar"]
    assert bar["fill"]["stops"][1] == "gold"
    assert (bar["outline"], bar["adjust"]) == ({"width": 4, "color": "red"}, [{"overlay": "lime"}])

    editor.button("Remove outline").click()
    editor.upload("Add mask", ("matte.png", frame()))
    editor.shows(360, 250, WHITE)
    assert "outline" not in editor.layers(revision=11)["bar"]


def test_typing_and_sliding_show_at_once_and_are_stored_once(editor):
    editor.choose("bar")
    editor.field("Opacity slider").hover()
    editor.page.mouse.down()
    editor.page.mouse.move(0, 0, steps=3)
    editor.shows(340, 240, WHITE)
    assert editor.stored()["revision"] == 1
    editor.page.mouse.up()
    assert editor.layers(revision=2)["bar"]["opacity"] == 0

    editor.button("Add text").click()
    editor.field("Text").fill("")
    editor.field("Text").press_sequentially("to r")  # Each of these is a shortcut elsewhere.
    editor.click(20, 20)
    assert editor.layers(revision=4)["Text"]["text"] == "to r"


def test_every_field_of_a_layer_has_a_place_and_a_new_one_needs_no_code(tab, editor):
    schema = editor.server.http.get("/schema.json").json()
    schema["$defs"]["Layer"]["properties"]["sparkle"] = {"enum": ["faint", "wild"]}
    later = tab()
    later.page.route("**/schema.json", lambda route: route.fulfill(json=schema))
    later.visit(editor.path.removeprefix("/v1"))

    captions = set()
    for select in (
        later.button("bar"),
        later.button("frame"),
        later.button("Add text"),
        later.button("Add a QR code"),
        later.button("Make a group"),
    ):
        name = later.page.locator("#field-name").all()
        before = name and name[0].input_value()
        select.click()
        expect(later.field("Name")).not_to_have_value(before or "")
        captions |= set(
            later.page.locator("[data-field]").evaluate_all("(all) => all.map((one) => one.dataset.field)")
        )
    assert captions >= set(Layer.model_fields) - {
        "id",
        "layers",
        "animate",
        "raster",
        "font_name",
        "kept_fonts",
        "kept_estimates",
        "state",
        "grow",
        "shrink",
        "align_self",
        "start",
        "volume",
    }

    later.page.get_by_text("More", exact=True).click()
    later.field("Sparkle").select_option("wild")
    expect(later.alert).to_contain_text("There is no such field")


def test_a_wrong_value_is_explained_beside_its_field_and_stays_there_to_be_mended(editor):
    editor.choose("bar")
    editor.enter("Fill", "bleu")
    expect(editor.page.locator(".field:has(#field-fill) + [role=alert]")).to_have_text(
        "'bleu' is not a CSS colour"
    )
    expect(editor.field("Fill")).to_have_value("bleu")
    editor.enter("Fill", "blue")
    assert editor.layers(revision=2)["bar"]["fill"] == "blue"
    expect(editor.alert).to_have_count(0)

    editor.enter("Name", "card")
    expect(editor.alert).to_have_text("Another layer has that name.")


def test_names_stay_text_and_every_control_has_a_label(editor, chromium):
    name = "<img src=x onerror=alert(1)> \"%20?#&' __proto__"
    editor.choose("card")
    editor.enter("Name", name)
    editor.lists("frame", "bar", name)
    editor.click(130, 130)
    assert list(editor.layers(revision=3))[-1] == name
    assert editor.page.locator("img").count() == 1

    tree = editor.page.context.new_cdp_session(editor.page).send("Accessibility.getFullAXTree")["nodes"]
    roles = {"button", "checkbox", "combobox", "link", "slider", "spinbutton", "textbox", "ColorWell"}
    names = [node["name"]["value"] for node in tree if node.get("role", {}).get("value") in roles]
    assert len(names) > 50
    assert all(names)
