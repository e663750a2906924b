"""The ad set of docs/ads.md, made from an empty scene with the page's own controls, at a desk and on a phone."""

import io
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.scenes import box
from tests.editor.tables import card, drop, give, written
from tests.service.pictures import BLUE, RED, decoded, png, solid

DESK = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
WHITE, LIME, GOLD, PINK = (255, 255, 255, 255), (0, 255, 0, 255), (245, 163, 0, 255), (255, 122, 156, 255)
FILES = {
    "products.csv": """file,name,photo,price,was,stars,locale,currency
radio,Pocket radio,products/radio.png,149,199,5,en-US,USD
lamp,Tischleuchte aus glasierter Keramik,products/lamp.png,89.9,,3,de-DE,EUR
""",
    "products/radio.png": png(solid(RED, 200, 100)),
    "products/lamp.png": png(solid(BLUE, 100, 200)),
}
SIZES = {"link": (300, 160), "story": (150, 200), "box": (150, 125)}


class Maker:
    """Clicks, or else taps and goes to the tab that holds the control."""

    def __init__(self, editor):
        self.editor, self.page = editor, editor.page
        self.is_phone = editor.page.viewport_size == PHONE["viewport"]

    def press(self, name, within="body"):
        button = self.page.locator(within).get_by_role("button", name=name, exact=True)
        button.tap() if self.is_phone else button.click()

    def turn_to(self, tab):
        if self.is_phone and self.page.locator("body").get_attribute("data-tab") != tab.lower():
            self.press(tab, "#tabs")

    def answer(self, action, **boxes):
        for label, value in boxes.items():
            self.page.get_by_role("dialog").get_by_label(label).fill(str(value))
        self.press(action, "dialog")

    def add(self, item, name, **boxes):
        if item == "Add text":
            self.press(item)
            expect(self.page.locator("#letters")).to_be_focused()
        else:
            self.press("More to add")
            self.press(item, "#additions")
        self.enter(Name=name, **boxes)

    def enter(self, **boxes):
        self.turn_to("Properties")
        for label, value in boxes.items():
            self.editor.enter(label.replace("_", " "), value)

    def pick(self, **menus):
        self.turn_to("Properties")
        for label, option in menus.items():
            self.editor.field(label.replace("_", " ")).select_option(label=option)

    def also_select(self, name):
        self.turn_to("Layers")
        self.press(f"Also select {name}") if self.is_phone else self.editor.choose(
            name, modifiers=["Control"]
        )

    def line_up(self, button, name):
        self.turn_to("Properties")
        self.press(button)
        expect(self.editor.field("Name")).to_have_value("Group")
        self.enter(Name=name)

    def add_size(self, name, width, height):
        self.turn_to("Data")
        self.press("Add a size")
        self.answer("Add", Name=name, Width=width, Height=height)
        expect(self.page.locator(".size[aria-pressed=true]")).to_contain_text(name)

    def give_products(self, folder):
        if self.is_phone:
            self.turn_to("Data")
            files = [(path.rpartition("/")[2], (folder / path).read_bytes()) for path in FILES]
            self.editor.upload("Choose a table…", *files)
        else:
            drop(self.editor, [folder / "products.csv", folder / "products"])


def make_template(maker):
    only_on_sale = {
        "Show_only_if": "was",
        "Show_only_if_test": "is more than",
        "Show_only_if_compared_with": "price",
    }
    maker.editor.upload("Add images", ("product.png", png(solid(LIME, 120, 120))))
    maker.editor.selects("product")
    maker.enter(X=0)
    expect(maker.editor.field("Height")).to_have_attribute("placeholder", "120")
    maker.pick(Image_from="photo")
    maker.add("Add text", "title", X=130, Y=20, Width=160, Max_lines=1)
    maker.pick(Text_from="name")
    maker.add("Add text", "now", X=130, Y=100)
    maker.pick(Text_from="price", Text_from_format="Money, no .00")
    maker.add("Add text", "before", X=190, Y=100)
    maker.pick(Text_from="was", Text_from_format="Money", **only_on_sale)
    maker.editor.field("Strike through").check()
    maker.also_select("now")
    maker.line_up("Make a row or column", "prices")
    maker.add("Add a star", "star", X=130, Y=60, Width=20, Height=20)
    maker.pick(Repeat_for_each_of="stars")
    maker.line_up("Line the copies up", "rating")
    maker.add("Add an ellipse", "sale", X=0, Y=0)
    maker.pick(**only_on_sale)


@pytest.mark.parametrize("device", [DESK, PHONE], ids=["desktop", "phone"])
def test_an_ad_set_is_made_with_no_json(edit, device, tmp_path, chromium):
    editor = edit({"width": 300, "height": 160, "background": "white"}, **device)
    maker, data = Maker(editor), editor.page.locator("#data")
    written(tmp_path, FILES)
    maker.give_products(tmp_path)
    expect(data).to_contain_text("No layer uses a column yet.")
    expect(data).to_contain_text("2 files, not in use.")
    expect(editor.alert).to_have_count(0)
    make_template(maker)

    for name, sides in SIZES.items():
        maker.add_size(name, *sides)
        if name != "link":
            maker.press("Scale to fit")
    maker.enter(Fill="lime")
    editor.until(lambda: tuple(editor.picture()[36, 13]), LIME)
    editor.says("Saved")
    assert str(editor.stored()["scene"]).count("lime") == 1
    assert editor.stored()["scene"]["sizes"]["box"]["overrides"]["sale"]["fill"] == "lime"
    maker.press("Revert fill of sale")
    editor.until(lambda: tuple(editor.picture()[36, 13]), PINK)

    maker.turn_to("Data")
    rows = data.get_by_role("list", name="Rows").get_by_role("button")
    expect(rows).to_contain_text(["Pocket radio", "title: it is cut short"])
    maker.press("Download all")
    with editor.page.expect_download() as download:
        maker.answer("Download")
    archive = zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes()))
    ads = {name.removesuffix(".png"): decoded(archive.read(name)) for name in archive.namelist()}
    assert {name: ad.shape[1::-1] for name, ad in ads.items()} == {
        f"{row}-{size}": sides for row in ("radio", "lamp") for size, sides in SIZES.items()
    }
    # The photo's middle, side and foot; the badge; the third star and the fifth.
    points = [(60, 80), (10, 80), (60, 130), (20, 20), (180, 70), (220, 70)]
    assert [tuple(ads["radio-link"][y, x]) for x, y in points] == [RED, RED, WHITE, PINK, GOLD, GOLD]
    assert [tuple(ads["lamp-link"][y, x]) for x, y in points] == [BLUE, WHITE, BLUE, WHITE, GOLD, WHITE]
    assert [bool((ads[ad][100:120, 195:] < 128).any()) for ad in ("radio-link", "lamp-link")] == [True, False]
    for at, row in enumerate(["radio", "lamp"]):
        rows.nth(at).click()
        for size in SIZES:
            editor.page.locator(".size", has_text=size).click()
            editor.until(lambda ad=ads[f"{row}-{size}"]: np.array_equal(editor.picture(), ad))


def test_the_size_on_show_and_its_reverts_are_within_reach_on_a_phone(edit, server, chromium):
    editor = edit(card(server.http), **PHONE)
    maker = Maker(editor)
    for name, sides in SIZES.items():
        maker.add_size(name, *sides)
    expect(editor.page.locator(".size", has_text="box")).to_be_in_viewport(ratio=0.9)
    maker.turn_to("Layers")
    maker.press("title", "#layers")
    maker.enter(X=120)
    expect(editor.page.locator("#findings summary")).to_be_visible()
    expect(editor.page.locator("#showing button").first).to_be_visible()
    strip = editor.page.locator("#sizes").bounding_box()
    for sign in (editor.page.locator(name).bounding_box() for name in ("#findings", "#showing")):
        assert sign["y"] + sign["height"] <= strip["y"]
    maker.press("Revert all")
    editor.until(lambda: editor.stored()["scene"]["sizes"]["box"], {"width": 150, "height": 125})


def test_a_rows_findings_are_said_once_and_in_full_on_a_phone(edit, server, chromium):
    sizes = {"tall": {"width": 300, "height": 200}, "thin": {"width": 200, "height": 100}}
    editor = edit(card(server.http) | {"sizes": sizes}, **PHONE)
    Maker(editor).turn_to("Data")
    give(editor, "title\nA title that is far too long for its line\n")
    remark = editor.page.get_by_role("list", name="Rows").locator("small")
    expect(remark).to_contain_text("the canvas (thin)")
    assert remark.inner_text().count("cut short") == 1
    assert remark.evaluate("(text) => text.scrollWidth <= text.clientWidth")


def test_scaling_to_fit_leaves_alone_what_follows_the_canvas(edit):
    group = {"id": "group", "x": 100, "rotation": 90, "layers": [box("dot", 20, 20, 40, 40)]}
    pinned = {"id": "pinned", "fill": "blue", "width": 10, "height": 10, "pin": {"right": 0, "top": 0}}
    layers = [{"id": "wall", "fill": "white"}, group, pinned]
    editor = edit({"width": 200, "height": 100, "layers": layers})
    maker = Maker(editor)
    maker.press("Data")
    maker.add_size("square", 100, 100)
    maker.press("Scale to fit")
    expected = solid(WHITE, 100, 100)
    expected[35:55, 60:80], expected[:10, 90:] = RED, BLUE
    editor.until(lambda: np.array_equal(editor.picture(), expected))


def test_a_cancelled_download_goes_on_to_the_last_row(edit, server):
    scene = card(server.http)
    scene["layers"][1] |= {"blur": 30, "scale": 3}
    editor = edit(scene | {"width": 1000, "height": 1000})
    give(editor, "title\n" + "".join(f"Row {number}\n" for number in range(40)))
    expect(editor.page.locator("#data output")).to_have_text("1 of 40")
    # An earlier job holds this one in the queue, so that it cannot end before it is cancelled.
    rows = [{"title": f"Row {number}"} for number in range(5000)]
    earlier = server.http.post("/v1/jobs", json={"scene": editor.stored()["id"], "rows": rows}).json()["id"]
    try:
        editor.button("Download all").click()
        editor.answer("Download").click()
        editor.page.locator("#data").get_by_role("button", name="Cancel").click()
        expect(editor.page.locator("#data")).to_contain_text("Cancelled after")
    finally:
        server.http.delete(f"/v1/jobs/{earlier}")
    _, archive = editor.saved_by(editor.button("Go on"))
    assert len(zipfile.ZipFile(io.BytesIO(archive)).namelist()) == 40
    expect(editor.page.locator("#data")).to_contain_text("Done: 40 of 40 pictures.")


def test_an_empty_cell_is_mended_in_one_click_and_no_image_is_sized_by_a_guess(edit, server):
    editor = edit(card(server.http))
    maker = Maker(editor)
    give(editor, "was,shot\n,a.png\n12,a.png\n", ("a.png", png(solid(RED))))
    editor.choose("title")
    maker.pick(Text_from="was", Text_from_format="Money")
    expect(editor.page.locator("#notices")).to_contain_text("The picture cannot be drawn.")
    editor.upload("Add images", ("product.png", png(solid(LIME))))
    editor.selects("product")
    maker.pick(Image_from="shot")
    editor.choose("title")
    maker.press("Hide it where the cell is empty")
    editor.shows(150, 40, RED)
    assert editor.layers()["title"]["when"] == "was"
    expect(editor.button("Hide it where the cell is empty")).to_have_count(0)
