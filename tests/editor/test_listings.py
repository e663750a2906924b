"""Photo listings, made from an empty scene with the page's own controls.

The stand-in model takes what is more red than green for the subject.
"""

import io
import zipfile

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.tables import drop, give, written
from tests.editor.test_photos import GROUND, shoot
from tests.motion.clips import SIZE, clip, number_in
from tests.photos import stand_ins
from tests.servers import Server
from tests.service.pictures import RED, decoded, png, solid

SCREENS = {
    "desktop": {"viewport": {"width": 1440, "height": 900}},
    "phone": {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True},
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listings")
    with Server(folder / "data", cutout_model=str(stand_ins.cutout_model(folder / "model"))) as running:
        yield running


def photo(width, height, left, top, side):
    pixels = solid(GROUND, width, height)
    pixels[top : top + side, left : left + side] = RED
    return png(pixels)


def where(picture, colour):
    """Left, top, right and bottom."""
    rows, columns = np.nonzero(np.abs(picture[..., :3].astype(int) - colour[:3]).max(axis=2) < 40)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


@pytest.mark.parametrize("screen", SCREENS)
def test_listings_are_made_from_an_empty_scene(tab, screen, tmp_path, chromium):
    editor, is_phone = tab(**SCREENS[screen]).visit("/"), screen == "phone"
    page, dialog = editor.page, editor.page.get_by_role("dialog")

    def press(name, within=page):
        button = within.get_by_role("button", name=name, exact=True)
        button.tap() if is_phone else button.click()

    def turn_to(panel):
        if is_phone:
            press(panel, page.locator("#tabs"))

    def treat(*names):
        for name in names:
            press(name)
            expect(editor.button(name)).to_have_attribute("aria-pressed", "true")

    def fill_in(action, **values):
        for label, value in values.items():
            dialog.get_by_label(label).fill(str(value))
        press(action, dialog)

    def enter(**values):
        for label, value in values.items():
            editor.enter(label, value)

    turn_to("Scenes")
    press("New scene")
    fill_in("Create", Name="Listing", Width=240, Height=200)
    editor.lists()
    editor.upload("Add images", ("photo.png", photo(160, 160, 40, 40, 80)))
    editor.selects("photo")
    turn_to("Properties")
    treat("Remove the background", "Keep the subject in view", "Add a contact shadow")

    press("Add text")
    expect(page.locator("#letters")).to_be_focused()
    page.keyboard.type("Title")
    enter(Name="title", Size=40, Color="blue", X=10, Y=60)
    treat("Put behind the subject")

    press("Add a rectangle")
    editor.selects("Rectangle")
    enter(Fill="yellow", X=0, Y=120, Width=240, Height=10)
    treat("Print on photo")

    turn_to("Data")
    give(editor, "file,photo,title\nsmall,small.png,HHHHHHH\nwide,wide.png,EEEEEEEE\n")
    photos = {"small.png": photo(80, 80, 20, 20, 40), "wide.png": photo(800, 320, 560, 80, 160)}
    (folder,) = written(tmp_path, {f"photos/{name}": data for name, data in photos.items()})
    with page.expect_file_chooser() as chooser:
        press("Folder…")
    chooser.value.set_files(folder)
    expect(page.locator("#data")).to_contain_text("2 of 2 files.")
    press("Add a size")
    fill_in("Add", Name="short", Width=240, Height=170)
    expect(page.locator("#sizes")).to_contain_text("Edits here change only short")
    turn_to("Layers")
    editor.choose("title")
    turn_to("Properties")
    enter(Y=0)

    turn_to("Data")
    press("Download all")
    pictures = zipfile.ZipFile(io.BytesIO(editor.saved_by(editor.answer("Download"))[1]))
    files = {name.removesuffix(".png"): decoded(pictures.read(name)) for name in pictures.namelist()}
    assert sorted(files) == ["small-240x200", "small-short", "wide-240x200", "wide-short"]
    for name, picture in files.items():
        assert where(picture, RED) == pytest.approx((80, 60, 160, 140), abs=2), name
        assert not (picture == GROUND).all(axis=2).any()
        assert picture[141, 120, 1] < 230, "a contact shadow"
        assert picture[125, 120, 1] > 100 > picture[125, 120, 2], "the print"
        assert picture[125, 50].min() > 240, "no print beside the subject"
        left, top, right, _ = where(picture, (0, 0, 255))
        assert (left < 80, right > 160, top < 30) == (True, True, name.endswith("short"))
        assert picture[64:116, 84:156, 2].max() < 40, "the title is behind"
    editor.until(lambda: np.array_equal(editor.picture(), files["small-short"]))
    press("Next row")
    editor.until(lambda: np.array_equal(editor.picture(), files["wide-short"]))


def test_a_rows_photo_is_as_wide_as_the_one_that_was_added(edit):
    editor = edit({"width": 240, "height": 200, "background": "white"})
    editor.upload("Add images", ("photo.png", photo(100, 100, 25, 25, 50)))
    editor.selects("photo")
    give(editor, "photo\nlarge.png\n", ("large.png", photo(800, 800, 0, 0, 400)))
    editor.shows(80, 60, RED)
    assert where(editor.picture(), GROUND) == (70, 50, 170, 150)


def test_a_field_that_needs_a_missing_model_is_refused_and_saving_goes_on(tab, tmp_path):
    (tmp_path / "empty").mkdir()
    with Server(tmp_path / "data", cutout_model=str(tmp_path / "empty")) as bare:
        editor = tab(bare).visit(f"/scenes/{bare.http.post('/v1/scenes', json=shoot(bare)).json()['id']}")
        editor.choose("photo")
        editor.page.locator("#properties summary", has_text="More").click()
        editor.field("Cut out the subject").click()
        expect(editor.page.locator("#properties")).to_contain_text("compositor fetch-models")
        editor.enter("X", 5)
        editor.until(lambda: editor.stored()["scene"]["layers"][1].keys(), {"id", "image", "x"})
        expect(editor.field("Cut out the subject")).not_to_be_checked()
        editor.page.close()


def test_a_dropped_video_starts_later_on_the_canvas_and_in_its_export(edit, tmp_path, chromium):
    editor = edit({"width": SIZE[0], "height": SIZE[1], "background": "white"})
    drop(editor, written(tmp_path, {"film.mp4": clip(np.arange(31) / 30)}))
    editor.button("Timeline").click()
    for _ in range(3):
        editor.page.get_by_role("slider", name="Start of film").press("ArrowLeft")
    expect(editor.page.locator(".tracks .tools")).to_have_text("From 0.1 of 1 s")
    editor.until(lambda: number_in(editor.picture()), 3)
    editor.export("Animation…")
    editor.page.get_by_role("dialog").get_by_label("Format").select_option("mp4")
    with av.open(io.BytesIO(editor.saved_by(editor.answer("Download"))[1])) as film:
        shown = [number_in(frame.to_ndarray(format="rgb24")) for frame in film.decode(video=0)]
    assert shown == list(range(3, 30))


@pytest.mark.parametrize("backward", [False, True])
def test_a_layer_wholly_before_or_behind_a_photo_can_go_behind_its_subject(edit, server, backward):
    scene = shoot(server, depth="subject")
    editor = edit(scene | {"layers": scene["layers"][1:]})
    editor.button("Add a rectangle").click()
    editor.selects("Rectangle")
    if backward:
        editor.button("Send backward").click()
    editor.layers(revision=2 + backward)
    expect(editor.button("Put behind the subject")).to_have_attribute("aria-pressed", "false")
    editor.button("Put behind the subject").click()
    assert editor.layers(revision=3 + backward)["Rectangle"]["depth"] == 0.5


def test_all_of_a_trimmed_subject_is_kept_in_view(edit, server):
    editor = edit(shoot(server, cutout=True, trim=True, width=40, height=200))
    editor.choose("photo")
    editor.button("Keep the subject in view").click()
    editor.layers(revision=2)
    editor.settles()
    assert where(editor.picture(), RED) == pytest.approx((0, 75, 40, 125), abs=2)
