"""Names and history; text on the canvas; pins, rows and columns; a table's rows at several sizes."""

import io
import uuid
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.batch.sheets import written
from tests.editor.scenes import box, frame, note
from tests.service.pictures import BLUE, GREEN, RED, decoded, png, solid


def boxes(editor, **query):
    """Left, top, right and bottom of each layer, once all is stored."""
    editor.says("Saved")
    placed = editor.server.http.get(f"{editor.path}/layout", params=query).json()["layers"]
    return {
        layer["id"]: pytest.approx([*layer["corners"][0], *layer["corners"][2]], abs=0.6) for layer in placed
    }


def product(colour):
    """On a plain background, with a wide margin."""
    pixels = solid((250, 250, 250, 255), 200, 200)
    pixels[60:140, 70:130] = colour
    return png(pixels)


def test_scenes_are_named_found_copied_and_restored(edit):
    editor = edit({"width": 300, "height": 200})
    word = uuid.uuid4().hex[:8]
    editor.upload("Add images", (f"{word}.png", frame()))
    expect(editor.page).to_have_title(f"{word} · Compositor")
    editor.enter("X", 0)
    editor.layers(revision=3)
    editor.page.keyboard.press("Escape")
    editor.page.keyboard.press("Escape")
    editor.enter("Scene name", f"<b>Spring {word}")
    editor.says("Saved")
    assert editor.stored()["name"] == f"<b>Spring {word}"

    editor.button("History").click()
    editor.page.get_by_label("Revision 2").check()
    editor.answer("Restore").click()
    assert editor.layers(revision=4)[word]["x"] == 90
    editor.button("Undo").click()
    assert editor.layers(revision=5)[word]["x"] == 0

    editor.page.get_by_label("Search scenes").fill(f"{word} spring")
    rows = editor.page.locator("#scenes .row")
    expect(rows).to_have_count(1)
    original = editor.stored()
    rows.hover()
    rows.get_by_label("Duplicate").click()
    expect(rows).to_contain_text([f"<b>Spring {word} copy", f"<b>Spring {word}"])
    assert editor.stored()["id"] != original["id"]
    assert editor.stored()["scene"] == original["scene"]


def test_text_is_typed_and_styled_on_the_canvas(edit):
    editor = edit(note("Old words"))
    keyboard = editor.page.keyboard
    editor.page.mouse.dblclick(*editor.on_page(40, 30))
    expect(editor.page.locator("#letters")).to_be_focused()
    assert editor.page.locator("#letters").bounding_box()["x"] == pytest.approx(
        editor.on_page(10, 10)[0], abs=1
    )
    keyboard.type("to read")  # Each of these is a shortcut elsewhere.
    for key in ["Shift+ArrowLeft"] * 4 + ["Control+b"]:
        keyboard.press(key)
    editor.button("Italic").click()
    expect(editor.button("Bold")).to_have_attribute("aria-pressed", "true")
    for key in ("End", "y", "Enter", "!", "Home", "ArrowUp", "g", "Escape"):
        keyboard.press(key)
    styled = {"text": "ready\n!", "weight": 700, "italic": True}
    assert editor.layers()["note"]["text"] == ["gto ", styled]
    editor.settles()

    editor.field("Text").press("Control+Home")
    keyboard.press("Delete")
    assert editor.layers()["note"]["text"] == ["to ", styled]


def test_pinned_and_flowing_layers_are_dragged_in_their_own_terms(edit):
    layers = [
        box("a", 20, 30, 40, 40),
        box("b", 80, 30, 40, 40, "lime"),
        box("pinned", 300, 200, 100, 50, "blue"),
        box("share", 0, 300, 0, 20) | {"x": "10%", "width": "25%"},
    ]
    editor = edit({"width": 480, "height": 360, "layers": layers})
    before = boxes(editor)
    editor.choose("b")
    editor.choose("a", modifiers=["Control"])
    editor.button("Make a row or column").click()
    editor.choose("pinned")
    for edge in ("right", "bottom", "left"):
        editor.button(f"Pin to the {edge}").click()
        editor.says("Saved")
    now = boxes(editor)
    assert [now[name].expected for name in before] == list(before.values())

    editor.page.keyboard.down("Alt")
    editor.drag((350, 225), (360, 205))
    editor.drag("right", (430, 205))
    editor.drag((100, 310), (148, 310))
    editor.drag("right", (240, 310))
    editor.choose("a")
    editor.drag((40, 50), (115, 50))
    editor.shows(30, 50, GREEN)
    stored = editor.layers()
    assert stored["pinned"]["pin"] == {"left": 310, "right": 50, "bottom": 130}
    assert (stored["share"]["x"], stored["share"]["width"]) == ("20%", "30%")
    assert stored["Group"]["layout"] == {"direction": "row", "gap": 20, "align": "start"}

    before = boxes(editor)
    editor.choose("Group")
    editor.button("Ungroup").click()
    editor.choose("pinned")
    for edge in ("left", "right", "bottom"):
        editor.button(f"Pin to the {edge}").click()
    assert {name: edges.expected for name, edges in boxes(editor).items()} == {
        name: edges for name, edges in before.items() if name != "Group"
    }


def test_a_listing_is_built_with_no_json_and_filled_from_a_table(edit):
    editor = edit(
        {"width": 400, "height": 400, "background": "#eee"}, viewport={"width": 1200, "height": 900}
    )
    editor.button("Column").click()
    editor.enter("Padding", 20)
    editor.enter("Layout gap", 10)
    editor.upload("Add images", ("photo.png", product(RED)))
    editor.field("Fit").select_option("contain")
    editor.field("Clear a plain colour").check()
    editor.field("Trim the margin").check()
    editor.enter("Grow", 1)
    for name, fields in [
        ("title", {"Size": 24, "Max lines": 2}),
        ("price", {"Color": "white", "Background": "black", "Padding": 8, "Size": 20}),
        ("was", {"Size": 16}),
    ]:
        editor.button("Add text").click()
        editor.enter("Name", name)
        for label, value in fields.items():
            editor.enter(label, value)
    editor.field("Strike through").check()
    editor.choose("price", modifiers=["Control"])
    editor.button("Make a row or column").click()
    editor.button("Row").click()
    editor.choose("title")
    editor.field("Markup").check()
    editor.button("Add a QR code").click()
    editor.enter("Name", "code")
    editor.enter("Pin right", 10)
    editor.enter("Pin top", 10)

    table = "file,title,price,was,photo,code,sku\na,A **red** one 🎉,9,12,red.png,x,1\nb,Blue,1234567,,blue.png,y,2\n"
    editor.button("Data").click()
    editor.upload("Choose a table…", ("rows.csv", table.encode()), ("red.png", product(RED)))
    data = editor.page.locator("#data")
    expect(data).to_contain_text("No layer uses these columns: sku.")
    editor.shows(200, 150, RED)
    editor.shows(60, 150, (238, 238, 238, 255))
    editor.button("Next row").click()
    expect(editor.alert).to_contain_text("Row 3: It needs blue.png.")
    editor.upload("Files…", ("blue.png", product(BLUE)))
    editor.shows(200, 150, BLUE)
    assert list(editor.layers()) == ["photo", "title", "Group", "code"]

    editor.button("Add a size").click()
    editor.page.get_by_role("dialog").get_by_label("Name").fill("wide")
    editor.page.get_by_role("dialog").get_by_label("Width").fill("500")
    editor.page.get_by_role("dialog").get_by_label("Height").fill("300")
    editor.answer("Add").click()
    editor.until(lambda: editor.picture().shape, (300, 500, 4))
    assert boxes(editor, size="500x300")["code"] == [390, 10, 490, 110]

    editor.button("Download all").click()
    pictures = zipfile.ZipFile(io.BytesIO(editor.saved_by(editor.answer("Download"))[1]))
    assert sorted(pictures.namelist()) == ["a-400x400.png", "a-wide.png", "b-400x400.png", "b-wide.png"]
    assert np.array_equal(decoded(pictures.read("b-wide.png")), editor.picture())

    editor.page.evaluate("delete Navigator.prototype.clipboard")  # As on plain HTTP.
    editor.button("Copy link").click()
    editor.answer("Copy").click()
    link = editor.page.get_by_label("To copy").input_value()
    assert np.array_equal(decoded(editor.server.http.get(link).content), editor.picture())


def test_a_workbook_brings_its_pictures_and_its_hidden_rows(edit, server):
    def fill(_, sheet):
        sheet.write(0, 0, "photo")
        noise = np.random.default_rng(1).integers(256, size=(200, 200, 4), dtype=np.uint8)
        noise[80:120, 80:120] = RED  # The rest makes it too long for a link.
        sheet.embed_image(1, 0, "p.png", {"image_data": io.BytesIO(png(noise))})
        sheet.set_row(1, options={"hidden": True})

    photo = server.http.post("/v1/assets", content=product(BLUE)).json()["id"]
    editor = edit({"width": 200, "height": 200, "layers": [{"id": "photo", "image": photo}]})
    editor.button("Data").click()
    editor.upload("Choose a table…", ("rows.xlsx", written(fill)))
    expect(editor.page.locator("#data")).to_contain_text("Rows that the sheet hides are included: 1.")
    editor.shows(100, 100, RED)
    editor.page.evaluate("delete Navigator.prototype.clipboard")
    editor.button("Copy link").click()
    editor.answer("Copy").click()
    link = editor.page.get_by_label("To copy").input_value()
    assert tuple(decoded(server.http.get(link).content)[100, 100]) == RED


def test_a_table_fills_variables_and_shares_stay_as_they_are_written(edit):
    box = {"id": "box", "fill": "red", "x": "10vw", "y": 10, "width": "20vw", "height": 60}
    dots = {"id": "dot", "fill": "blue", "repeat": "count", "y": 150, "width": 9, "height": 9}
    layers = [box | {"bind": {"fill": "{{ shade }}"}}, dots]
    editor = edit({"width": 400, "height": 200, "data": {"shade": "red", "count": 2}, "layers": layers})
    middle = "(canvas) => [...canvas.getContext('2d').getImageData(36, 36, 1, 1).data]"
    editor.until(lambda: tuple(editor.button("box").locator("canvas").evaluate(middle)), RED)
    editor.choose("box")
    expect(editor.field("Width")).to_have_value("20vw")
    editor.enter("Height", "25vh")
    editor.field("X").press("ArrowUp")
    editor.field("Y").click()
    assert [editor.layers()["box"][name] for name in ("x", "width", "height")] == ["11vw", "20vw", "25vh"]
    editor.enter("Width", 100)
    editor.page.keyboard.press("Escape")
    editor.page.keyboard.press("Shift+ArrowRight")
    editor.until(lambda: [editor.layers()["box"][name] for name in ("x", "width")], ["13.5vw", 100])

    editor.shows(60, 30, RED)
    editor.button("Data").click()
    editor.upload("Choose a table…", ("rows.csv", b"shade,count\nblue,1\n"))
    editor.shows(60, 30, BLUE)
