"""Where keys go, and typing on the canvas."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.network import HUNG
from tests.editor.scenes import note
from tests.service.pictures import decoded

UNDRAWABLE = "\u0378"


def press(editor, *keys):
    for key in keys:
        editor.page.keyboard.press(key)


def write_in(editor, name="note"):
    editor.choose(name)
    press(editor, "Enter")
    expect(editor.page.locator("#letters")).to_be_focused()


def test_what_is_typed_after_adding_a_text_goes_into_it(tab, store, network):
    editor = tab(network).visit(store())
    editor.button("Add text").click()
    editor.page.keyboard.type("to order")
    press(editor, "Escape")
    assert editor.layers()["Text"]["text"] == "to order"

    with network.spoiling(HUNG):
        editor.click(5, 5)  # The new text takes its turn after this.
        editor.page.keyboard.type("troax")
        press(editor, "Backspace")
    expect(editor.page.locator("#letters")).to_have_text("roa")
    editor.page.keyboard.type("d")
    press(editor, "Escape")
    layers = editor.layers()
    assert list(layers) == ["card", "bar", "frame", "Text", "Text-2"]
    assert layers["Text-2"]["text"] == "road"


def test_plain_keys_change_no_layer_from_a_panel(edit):
    editor = edit(note("a", outline={"width": 2}, animate={"y": [[0, 0], [1, 9], [2, 0]]}) | {"duration": 3})
    editor.choose("note")
    editor.button("Timeline").click()
    for control in (
        editor.page.locator(".keyframe").first,
        editor.field("Italic"),
        editor.field("Opacity slider"),
        editor.button("Remove outline"),  # It goes, and leaves the focus nowhere.
    ):
        control.click()
        press(editor, "Backspace", "Delete", "r")
    editor.enter("X", 20)
    assert editor.layers().keys() == {"note"}

    press(editor, "Escape", "Delete")
    editor.lists()


def test_undo_works_after_a_menu_a_rename_and_typing(editor):
    before = editor.layers()
    editor.choose("card")
    editor.field("Blend").focus()
    editor.field("Blend").select_option("multiply")
    press(editor, "Control+z")
    assert editor.layers(revision=3) == before

    editor.enter("Name", "ace")
    press(editor, "Control+z")
    assert editor.layers(revision=5) == before
    expect(editor.field("Name")).to_have_value("card")
    press(editor, "Control+Shift+z", "End", "s", "Control+z")  # What is not entered yet is the box's own.
    expect(editor.field("Name")).to_have_value("ace")
    assert "ace" in editor.layers(revision=6)

    editor.button("Add text").click()
    editor.field("Text").fill("mine")
    press(editor, "Control+z")
    expect(editor.field("Text")).to_have_value("Your words")
    press(editor, "Control+z")
    editor.lists("frame", "bar", "ace")


def test_a_style_at_a_caret_is_for_what_is_typed_next(edit):
    editor = edit(note("one "))
    write_in(editor)
    press(editor, "End", "Control+b")
    expect(editor.button("Bold")).to_have_attribute("aria-pressed", "true")
    editor.page.keyboard.type("two")
    press(editor, "Control+b", "!", "Control+i", "Home", "a", "Escape")
    assert editor.layers()["note"]["text"] == ["aone ", {"text": "two", "weight": 700}, "!"]

    press(editor, "Enter", "Control+b", "Escape")
    assert editor.layers()["note"] == note("aone two!", weight=700)["layers"][0]


def test_a_field_that_every_span_overrules_takes_over(edit):
    editor = edit(note([{"text": "a", "weight": 700, "color": "red"}, {"text": "b", "weight": 900}]))
    editor.choose("note")
    editor.enter("Weight", 300)
    editor.enter("Color", "blue")
    stored = editor.layers()["note"]
    assert (stored["text"], stored["weight"]) == ([{"text": "a", "color": "red"}, "b"], 300)


def test_typing_that_is_refused_stays_until_it_is_mended(edit):
    editor = edit(note("Old"))
    sentence = f"A sentence of well over forty letters, and one more: {UNDRAWABLE}"
    write_in(editor)
    editor.page.keyboard.insert_text(sentence)
    editor.says("A value is not saved")
    expect(editor.alert).to_contain_text("U+0378")
    press(editor, "Escape")
    expect(editor.field("Text")).to_have_value(sentence)
    editor.says("A value is not saved")

    press(editor, "Enter")
    expect(editor.page.locator("#letters")).to_have_text(sentence)
    press(editor, "End", "Backspace", "Escape")
    assert editor.layers()["note"]["text"] == sentence[:-1]
    expect(editor.alert).to_have_count(0)


def test_refused_typing_that_is_left_behind_gets_a_lasting_notice(tab, store, chromium):
    editor = tab()
    editor.page.clock.install()
    editor.visit(store(note("Old")))
    sentence = f"A sentence of well over forty letters, and one more: {UNDRAWABLE}"
    write_in(editor)
    editor.page.keyboard.insert_text(sentence)
    press(editor, "Escape", "Escape")
    expect(editor.alert).to_contain_text(sentence)
    editor.page.clock.fast_forward(60_000)
    editor.button("Mend it").click()
    expect(editor.field("Text")).to_have_value(sentence)


def test_a_late_refusal_does_not_bring_back_what_was_mended(tab, store, network):
    editor = tab(network).visit(store(note("Old")))
    write_in(editor)
    with network.spoiling(HUNG, "PUT"):
        editor.page.keyboard.insert_text(f"New{UNDRAWABLE}")
        editor.until(lambda: network.spoilt, 1)
        press(editor, "Backspace", "s")
    assert editor.layers(revision=2)["note"]["text"] == "News"
    expect(editor.page.locator("#letters")).to_have_text("News")


@pytest.mark.parametrize(
    "edge",
    [
        {"outline": {"width": 3, "color": "red"}},
        {"styles": [{"stroke": {"width": 3, "color": "red"}}]},
        {"shadow": {"x": 4, "y": 4, "color": "red"}},
    ],
)
def test_a_text_that_shows_only_by_its_edge_is_seen_while_typed(edit, edge):
    def red():
        pixels = decoded(editor.page.locator("#sheet").screenshot()).astype(int)
        return np.sum(pixels[..., 0] - pixels[..., 1] > 128)

    editor = edit(note("Hollow", size=60, color="white", **edge) | {"background": "white"})
    editor.settles()
    drawn = red()
    write_in(editor)
    press(editor, "End")
    editor.until(lambda: editor.picture().min(), 255)
    assert red() == pytest.approx(drawn, rel=0.25)
