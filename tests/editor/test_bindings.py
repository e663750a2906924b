"""Fields that a column or a variable fills, conditions and repeats, all made from menus."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.editor.scenes import box, frame, note
from tests.service.pictures import BLUE, RED, decoded

PRODUCTS = Path(__file__).parents[2] / "samples/ads/products.csv"


def load(editor, table):
    editor.button("Data").click()
    editor.upload("Choose a table…", ("rows.csv", table))


def pick(editor, *choices):
    """Labels of menus, each followed by what to choose there."""
    for label, option in zip(choices[::2], choices[1::2], strict=True):
        editor.field(label).select_option(label=option)


def data_of(editor):
    editor.says("Saved")
    return editor.stored()["scene"].get("data")


def test_choosing_a_column_makes_its_variable_and_a_format_follows_the_row(edit):
    editor = edit(note("0"))
    load(editor, PRODUCTS.read_bytes())
    editor.choose("note")
    pick(editor, "Text from", "price", "Text from format", "Money")
    assert data_of(editor) == {"price": 149, "locale": "en-US", "currency": "USD"}
    expect(editor.field("Text")).to_have_count(0)
    editor.page.locator("#stage").press("Enter")
    expect(editor.field("Text from wording")).to_be_focused()
    editor.enter("Text from wording", "Now {{ price | money }}!")
    pick(editor, "Text from", "was")
    assert editor.layers()["note"]["bind"] == {"text": "Now {{ was | money }}!"}
    pick(editor, "Text from", "price")

    editor.button("Next row").click()
    plain = editor.server.http.post("/v1/composite", json=note("Now 89,90\xa0€!"))
    editor.until(lambda: (editor.picture() == decoded(plain.content)).all())

    pick(editor, "Text from", "No column")
    expect(editor.field("Text")).to_have_value("0")
    assert "bind" not in editor.layers()["note"]


def test_a_binding_is_undone_with_its_variable_and_wording_may_name_more_columns(edit):
    editor = edit(note("0"))
    load(editor, b"Name,Unit price,Until\nLamp,9.5,2027-03-31\n")
    editor.choose("note")
    pick(editor, "Text from", "until")
    assert editor.layers()["note"]["bind"] == {"text": "{{ until | date }}"}
    editor.button("Undo").click()
    assert data_of(editor) is None

    pick(editor, "Text from", "name")
    editor.enter("Text from wording", "{{ nmae }}")
    expect(editor.page.locator("#properties").get_by_role("alert")).to_contain_text("no variable 'nmae'")
    editor.enter("Text from wording", "{{ name }} until then, at {{ unit_price }}")
    assert data_of(editor) == {"name": "Lamp", "unit_price": 9.5}
    expect(editor.field("Text from").locator("option:checked")).to_have_text("As written below")


def test_a_layer_shows_only_if(edit):
    editor = edit({"width": 100, "height": 100, "background": "blue", "layers": [box("sale", 0, 0, 50, 50)]})
    load(editor, PRODUCTS.read_bytes())
    editor.choose("sale")
    pick(editor, "Show only if", "was", "Show only if test", "is more than")
    editor.enter("Show only if value", "1,5")
    assert editor.layers()["sale"]["when"] == "was > 1.5"
    pick(editor, "Show only if compared with", "price")
    assert editor.layers()["sale"]["when"] == "was > price"
    editor.shows(20, 20, RED)
    editor.button("Next row").click()
    editor.shows(20, 20, BLUE)

    pick(editor, "Show only if test", "has no value")
    editor.shows(20, 20, RED)
    pick(editor, "Show only if", "name", "Show only if test", "contains")
    editor.enter("Show only if value", '12" lamp')
    assert editor.layers()["sale"]["when"] == "name contains '12\" lamp'"
    editor.shows(20, 20, BLUE)


def test_a_repeated_layer_is_filled_by_its_item_and_any_copy_selects_it(edit):
    editor = edit({"width": 200, "height": 100, "layers": [box("dot", 10, 10, 40, 40, "lime")]})
    load(editor, b"shades\nred|blue\nblue\n")
    editor.choose("dot")
    pick(editor, "Repeat for each of", "shades", "Fill a field", "Fill", "Fill from", "item")
    editor.button("Line the copies up").click()
    editor.button("Row").click()
    editor.shows(30, 30, RED)
    editor.shows(70, 30, BLUE)
    assert data_of(editor) == {"shades": ["red", "blue"]}
    editor.click(70, 30)
    editor.selects("dot")
    assert editor.handle("right") == pytest.approx(editor.on_page(50, 30), abs=2)


def test_a_finding_on_a_copy_selects_its_layer(edit):
    line = {
        "id": "line",
        "text": "Far too many words",
        "size": 30,
        "width": 80,
        "max_lines": 1,
        "repeat": "n",
    }
    editor = edit({"width": 200, "height": 100, "data": {"n": 1}, "layers": [line]})
    editor.page.locator("#findings summary").click()
    editor.page.locator("#findings").get_by_role("button", name="line-1").first.click()
    editor.selects("line")


def test_an_image_is_the_sample_of_its_column(edit):
    editor = edit({"width": 200, "height": 200})
    editor.upload("Add images", ("frame.png", frame()))
    image = editor.layers(revision=2)["frame"]["image"]
    load(editor, PRODUCTS.read_bytes())
    editor.choose("frame")
    pick(editor, "Image from", "photo")
    assert data_of(editor)["photo"] == image


def test_variables_are_made_and_given_samples_with_no_table(edit):
    editor = edit(note("0"))
    editor.choose("note")
    pick(editor, "Text from", "New variable…")
    dialog = editor.page.get_by_role("dialog")
    dialog.get_by_label("Name").fill("old price")
    dialog.get_by_label("Type").select_option("Number")
    editor.answer("Add").click()
    expect(editor.field("Text from wording")).to_have_value("{{ old_price }}")

    editor.page.locator("#stage").press("Escape")
    editor.enter("Data old price", "12,5")
    pick(editor, "Add a variable", "currency")
    editor.enter("Data currency", "EUR")
    assert data_of(editor) == {"old_price": 12.5, "currency": "EUR"}
    editor.button("Remove data old_price").click()
    expect(editor.alert).to_contain_text("no variable 'old_price'")
    editor.button("Remove data currency").click()
    assert data_of(editor) == {"old_price": 12.5}
