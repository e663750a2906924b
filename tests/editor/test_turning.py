"""A row that becomes a column."""

from playwright.sync_api import expect

from tests.editor.scenes import box


def test_a_row_that_hugs_its_layers_still_does_as_a_column(edit):
    row = {
        "id": "row",
        "layout": {"direction": "row"},
        "layers": [box(name, 0, 0, 40, 20) for name in "ab"],
    }
    editor = edit({"width": 200, "height": 100, "layers": [row]})
    editor.choose("row")
    editor.button("Column").click()
    expect(editor.button("Column")).to_have_attribute("aria-pressed", "true")
    assert not {"width", "height"} & editor.layers()["row"].keys()
