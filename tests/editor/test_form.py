"""A wrong value stays in its box, marked, with its reason beside it and in view."""

from fontTools.ttLib import TTFont
from playwright.sync_api import expect

from compositor.text.fonts import BUILT_IN_FONT
from tests.editor.scenes import note
from tests.servers import Server


def test_numbers_are_read_as_people_type_them(edit):
    editor = edit(note("a", weight=700, shadow={"blur": 2}))
    editor.choose("note")
    for label, text, reason in [
        ("Weight", "bold", "Enter a number from 1 to 1000."),
        ("X", "1,250", "Write either 1250 or 1.25."),
        ("Shadow blur", "−3", "Enter a number of 0 or more."),
    ]:
        editor.enter(label, text)
        expect(editor.alert).to_have_text(reason)
        expect(editor.alert).to_be_in_viewport(ratio=1)
        expect(editor.field(label)).to_have_value(text)
        expect(editor.field(label)).to_have_attribute("aria-invalid", "true")
        editor.says("A value is not saved")
        editor.field(label).press("Escape")

    editor.enter("Size", "12,5")
    editor.enter("Opacity", "40 %")
    editor.field("Line height").press("ArrowUp")
    editor.field("Size").click()
    editor.page.mouse.wheel(0, 100)
    editor.field("Text").click()
    changed = {"size": 12.5, "opacity": 0.4, "line_height": 1.3}
    assert editor.layers()["note"] == note("a", weight=700, shadow={"blur": 2}, **changed)["layers"][0]


def test_each_plus_does_something_and_labels_are_words(editor):
    expect(editor.field("Blend space").locator("option")).to_have_text(["sRGB", "Linear"])
    expect(editor.field("Edges")).to_contain_text("4 samples")
    editor.choose("frame")
    expect(editor.field("Scale given as").locator("option")).to_have_text(["Number", "X and Y"])
    editor.button("Add crop").click()
    expect(editor.page.locator(".field:has(#field-crop-x) small")).to_have_text(["X", "Y", "Width", "Height"])
    editor.enter("Crop width", 60)
    editor.choose("card")
    editor.field("Fill given as").select_option("Gradient")
    editor.button("Add text").click()
    with editor.page.expect_file_chooser() as chooser:
        editor.field("Font").select_option("From a file…")
    chooser.value.set_files(BUILT_IN_FONT)
    expect(editor.field("Font").locator("option:checked")).to_contain_text("File")
    layers = editor.layers()
    assert layers["frame"]["crop"] == [0, 0, 60, 120]
    assert layers["card"]["fill"]["stops"][0] == "red"
    assert layers["Text"]["font"].startswith("sha256:")


def test_notices_are_few_and_go_by_themselves(tab, store, chromium):
    editor = tab()
    editor.page.clock.install()
    editor.visit(store())
    editor.upload("Add images", *((f"{number}.png", b"no picture") for number in range(5)))
    expect(editor.alert).to_contain_text(["2.png", "3.png", "4.png"])
    expect(editor.alert).to_have_count(3)
    editor.page.clock.fast_forward(11_000)
    expect(editor.alert).to_have_count(0)


def test_the_list_has_each_scene_once_and_the_open_one_and_exports_differ_in_name(tab, store):
    pages = [store(note("a")) for _ in range(32)]
    editor = tab().visit(pages[0])
    links = editor.page.locator("#scenes a")
    expect(links).to_have_count(31)
    expect(editor.page.locator("#scenes [aria-current]")).to_have_attribute("href", pages[0])
    first, _ = editor.download("Scene JSON")
    editor.button("Older scenes").dblclick()
    editor.open(pages[1])
    listed = links.evaluate_all("(links) => links.map((link) => link.pathname)")
    assert [page for page in listed if page in pages] == pages[::-1]
    assert editor.download("Scene JSON")[0] != first


def test_a_family_is_chosen_from_the_services_and_outlasts_typing(tab, tmp_path):
    (fonts := tmp_path / "fonts").mkdir()
    font = TTFont(BUILT_IN_FONT)
    for record in font["name"].names:
        record.string = str(record).replace("Inter Variable", "Aardvark")
    font.save(fonts / "aardvark.ttf")
    with Server(tmp_path / "data", font_dirs=str(fonts)) as server:
        editor = tab(server).visit(f"/scenes/{server.http.post('/v1/scenes', json=note('a')).json()['id']}")
        editor.choose("note")
        expect(editor.field("Font").locator("option")).to_contain_text(["Inter", "Aardvark", "From a file…"])
        editor.field("Font").select_option("Aardvark")
        editor.page.locator("#stage").press("Enter")
        editor.page.keyboard.type("new")
        editor.until(lambda: editor.layers()["note"]["text"], "new")
        stored = editor.layers()["note"]
        assert stored["font"] == {"family": "Aardvark"}
        assert [kept["family"] for kept in stored["kept_fonts"]] == ["Aardvark"]

        editor.field("Font").select_option("Several, to fall back along…")
        editor.button("Add to font").click()
        editor.enter("Font 2 family", "sans-serif")
        assert editor.layers()["note"]["font"] == [{"family": "Aardvark"}, {"family": "sans-serif"}]
        editor.page.close()


def test_stars_arrows_and_curved_text_are_added_on_a_phone_too(edit):
    editor = edit({"width": 300, "height": 300}, viewport={"width": 360, "height": 700})
    for name in ("Add a star", "Add an arrow", "Add a QR code", "Add curved text"):
        editor.button("More to add").click()
        editor.button(name).click()
    editor.page.keyboard.type("Round")
    editor.page.keyboard.press("Escape")
    layers = editor.layers()
    assert list(layers) == ["Star", "Arrow", "QR code", "Text"]
    assert (layers["Star"]["shape"], [*layers["Arrow"]["shape"]]) == ({"star": 5}, ["path"])
    assert (layers["Text"]["text"], layers["Text"]["curve"]) == ("Round", 90)
    expect(editor.button("Export")).to_be_in_viewport(ratio=1)


def test_rare_fields_are_folded_and_those_of_a_video_show_only_for_one(editor, tab, chromium):
    expect(editor.field("Tone map")).to_be_attached()
    expect(editor.field("Tone map")).to_be_hidden()
    editor.choose("frame")
    for label in ("Color space", "Render pass", "Sampling"):
        expect(editor.field(label)).to_be_attached()
        expect(editor.field(label)).to_be_hidden()
    expect(editor.field("Volume")).to_have_count(0)
    more = editor.page.locator("summary", has_text="More")
    more.click()
    editor.field("Sampling").select_option("nearest")
    more.click()
    expect(more).to_have_text("More1 set")

    later = tab()
    later.page.route("**/v1/assets/*", lambda route: route.fulfill(content_type="video/mp4"))
    later.visit(editor.path.removeprefix("/v1")).choose("frame")
    expect(later.field("Volume")).to_be_visible()
    expect(later.field("Start")).to_be_visible()
