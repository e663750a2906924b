"""What a file is for follows from where it is dropped and what comes with it, and none is lost."""

import io
import json
import unicodedata

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.driver import Editor
from tests.editor.network import DOWN
from tests.editor.scenes import box, portrait
from tests.editor.tables import GREY, card, drop, give, tile, written
from tests.service.pictures import BLUE, GREEN, RED, png, solid

pytestmark = pytest.mark.usefixtures("chromium")


@pytest.fixture
def template(edit, network):
    return edit(card(network.http), server=network)


def images(editor):
    return editor.page.get_by_role("group", name="The rows' images")


def reopened(editor):
    """The same address in another tab of that browser, after this one has closed."""
    page, url = editor.page.context.new_page(), editor.page.url
    with editor.page.expect_event("close"):
        editor.page.close(run_before_unload=True)
    other = Editor(page, editor.server)
    other.errors = editor.errors
    editor.server.mend()
    page.goto(url)
    return other


def test_a_folder_fills_the_rows_and_none_of_it_becomes_a_layer(template, tmp_path):
    files = {
        "shop/rows.csv": "photo\nred/front.png\nblue\\Front.PNG\ncafé.png\n",
        "shop/red/front.png": tile(RED),
        "shop/blue/front.png": tile(BLUE),
        unicodedata.normalize("NFD", "shop/café.png"): tile(GREEN),
        "shop/spare.png": tile(RED),
        "shop/.DS_Store": "x",
    }
    drop(template, written(tmp_path, files))
    template.shows(50, 50, RED)
    for colour in BLUE, GREEN:
        template.button("Next row").click()
        template.shows(50, 50, colour)
    expect(images(template)).to_contain_text("3 of 3 files. No row names shop/spare.png.")

    drop(template, written(tmp_path, {"café.png": tile(RED), "other.png": tile(RED)}), "#data")
    template.shows(50, 50, RED)
    assert list(template.layers(revision=1)) == ["photo", "title"]


def test_a_file_that_fits_two_rows_fills_neither_until_its_folder_is_chosen(template, tmp_path):
    give(template, "photo\nred/front.png\nblue/front.png\n", ("front.png", tile(BLUE)))
    expect(template.alert).to_contain_text("It is not clear which file is red/front.png")
    with template.page.expect_file_chooser() as chooser:
        template.button("Folder…").click()
    chooser.value.set_files(written(tmp_path, {"red/front.png": tile(RED)}))
    template.shows(50, 50, RED)


def test_an_image_dropped_on_the_canvas_of_a_filled_template_is_asked_about(template, tmp_path):
    give(template, "photo\na.png\n", ("a.png", tile(RED)))
    template.shows(50, 50, RED)
    for name, choice in ("a.png", "For the rows"), ("logo.png", "As layers"):
        drop(template, written(tmp_path, {name: tile(BLUE)}))
        template.page.get_by_role("dialog").get_by_role("button", name=choice).click()
    template.shows(20, 50, BLUE)
    assert list(template.layers(revision=2)) == ["photo", "title", "logo"]


def test_images_fill_variables_too(edit, server):
    scene = card(server.http)
    scene["layers"][0]["bind"] = {"image": "{{ shot }}"}
    scene["layers"][1]["bind"] = {"text": "{{ caption }}"}
    editor = edit(scene | {"data": {"shot": scene["layers"][0]["image"], "caption": "Title"}})
    give(editor, "shot,caption\na.png,a.png\n", ("a.png", tile(RED)))
    editor.shows(50, 50, RED)
    red = server.http.post("/v1/assets", content=tile(RED)).json()["id"]
    editor.settles(data=json.dumps({"shot": red, "caption": "a.png"}))


def test_a_table_that_cannot_be_read_discards_nothing(template, tmp_path):
    drop(template, written(tmp_path, {"bad.csv": "nothing\nx\n", "a.png": tile(RED)}))
    expect(template.page.locator("#data")).to_contain_text("No layer uses a column yet.")
    drop(template, written(tmp_path, {"good.csv": "photo\na.png\nb.png\n"}))
    template.shows(50, 50, RED)
    drop(template, written(tmp_path, {"worse.csv": "", "b.png": tile(BLUE)}))
    expect(template.alert).to_contain_text("worse.csv was not opened")
    template.button("Next row").click()
    template.shows(50, 50, BLUE)
    assert list(template.layers(revision=1)) == ["photo", "title"]


def test_a_table_in_a_code_page_is_read_as_the_user_says(template):
    give(template, "title\nПривет\n".encode("cp1251"))
    dialog = template.page.get_by_role("dialog")
    expect(dialog).to_contain_text("Ïðèâåò")
    dialog.get_by_label("Letters").select_option(label="Cyrillic")
    expect(dialog).to_contain_text("Привет")
    template.answer("Open").click()
    expect(template.page.get_by_role("list", name="Rows")).to_contain_text("Привет")


def test_a_scene_opens_with_the_files_that_come_with_it(editor, tmp_path):
    first = editor.path
    layers = [{"image": "red/a.png"}, {"image": "./blue/a.png", "x": 100}]
    scene = json.dumps({"width": 200, "height": 100, "layers": layers})
    drop(editor, written(tmp_path, {"scene.json": scene, "other.png": tile(RED)}))
    expect(editor.alert).to_contain_text(["It needs 'red/a.png'", "other.png came with a scene"])
    files = {"scene.json": scene, "red/a.png": tile(RED), "blue/a.png": tile(BLUE)}
    drop(editor, written(tmp_path, files))
    editor.lists("layer-2", "layer-1")
    editor.shows(50, 90, RED)
    editor.shows(150, 90, BLUE)
    assert editor.server.http.get(first).json()["revision"] == 1


def test_a_depth_map_becomes_the_depth_of_its_photo(edit):
    editor, metres = edit({"width": 100, "height": 100}), io.BytesIO()
    np.save(metres, np.linspace(2, 30, 100, dtype=np.float32)[None].repeat(100, 0))
    editor.upload("Add images", ("room_depth.npy", metres.getvalue()), ("room.png", tile(RED)))
    editor.page.get_by_label("room_depth.npy is").select_option("far")
    editor.answer("Add").click()
    editor.shows(50, 50, RED)
    assert list(editor.layers(revision=2)) == ["room"]
    left, right = (editor.server.http.get(f"{editor.path}/pick?x={x}&y=9").json()["hit"] for x in (1, 98))
    assert left["depth"] < 0.1 < 0.9 < right["depth"]

    editor.upload("Add images", ("room_depth.npy", metres.getvalue()))
    editor.answer("Add").click()
    assert [layer["depth"]["white"] for layer in editor.layers(revision=3).values()] == ["near"]


@pytest.mark.parametrize("fields", [{}, {"fog": {"color": "white", "start": 0.9}}], ids=["plain", "foggy"])
def test_a_portrait_is_drawn_over_what_was_there(edit, fields):
    layers = [box("near", 0, 0, 350, 200, "lime") | {"depth": 0.2}, box("far", 0, 0, 400, 200, "blue")]
    editor = edit({"width": 400, "height": 200, "layers": layers, **fields})
    editor.upload("Add images", ("me.jpg", portrait()))
    editor.layers(revision=2)
    editor.lists("me", "near", "far")
    hits = [
        editor.server.http.get(f"{editor.path}/pick?x={x}&y=100").json()["hit"] for x in (9, 60, 200, 390)
    ]
    assert [hit["layer"] for hit in hits] == ["near", "me", "me", "far"]
    assert hits[2]["depth"] < hits[1]["depth"]


def test_files_given_in_an_outage_outlive_the_tab(template, network):
    network.spoil(DOWN)
    template.choose("photo")
    template.upload("Add mask", ("matte.png", tile(GREY)))
    template.upload("Add images", ("one.png", png(solid(BLUE))), ("two.png", png(solid(GREEN))))
    give(template, "photo\na.png\n", ("a.png", tile(RED)))
    expect(template.page.locator("#data")).to_contain_text("The table will be read when it is back.")
    editor = reopened(template)
    assert list(editor.layers(revision=3)) == ["photo", "title", "one", "two"]
    expect(editor.alert).to_contain_text("matte.png had not arrived when the page closed")
    editor.button("Data").click()
    editor.button("Next row").click()
    editor.shows(50, 50, RED)

    editor.button("Close the table").click()
    editor.shows(50, 50, GREY)
    editor.page.reload()
    editor.shows(50, 50, GREY)
    editor.button("Data").click()
    expect(editor.button("Choose a table…")).to_be_visible()
    assert len(editor.layers(revision=3)) == 4


def test_an_empty_folder_is_called_one(editor, tmp_path):
    drop(editor, [tmp_path])
    expect(editor.alert).to_contain_text("That folder holds no files.")
