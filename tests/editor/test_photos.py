"""What one click does with a photo. The stand-in model takes what is more red than green for the subject."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.editor.scenes import WHITE, box
from tests.photos import stand_ins
from tests.servers import Server
from tests.service.pictures import BLUE, RED, decoded, png, solid

GROUND = (0, 160, 0, 255)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    with Server(folder / "data", cutout_model=str(stand_ins.cutout_model(folder / "model"))) as running:
        yield running


def shoot(server, *over, **fields):
    """A red thing on the right of a green photo, which lies on a white card."""
    pixels = solid(GROUND, 300, 200)
    pixels[50:150, 180:260] = RED
    photo = {
        "id": "photo",
        "image": server.http.post("/v1/assets", content=png(pixels)).json()["id"],
        **fields,
    }
    return {"width": 300, "height": 200, "layers": [box("card", 0, 0, 300, 200, "white"), photo, *over]}


def test_the_background_goes_and_a_contact_shadow_comes(edit, server):
    editor = edit(shoot(server))
    editor.choose("photo")
    editor.button("Remove the background").click()
    editor.shows(60, 100, WHITE)
    editor.shows(220, 100, RED)
    editor.button("Add a contact shadow").click()
    editor.until(lambda: editor.pixel(220, 151)[1] < 230)
    editor.layers(revision=3)

    for name in ("Add a contact shadow", "Remove the background"):
        expect(editor.button(name)).to_have_attribute("aria-pressed", "true")
        editor.button(name).click()
    assert editor.layers(revision=5)["photo"].keys() == {"id", "image"}


def test_the_subject_stays_in_a_narrow_box(edit, server):
    editor = edit(shoot(server, width=100, height=200))
    editor.choose("photo")
    editor.button("Keep the subject in view").click()
    editor.shows(50, 100, RED)


def test_one_layer_goes_behind_the_subject_and_the_others_stay_as_they_were(edit, server):
    editor = edit(shoot(server, box("band", 0, 90, 300, 20, "blue"), box("badge", 200, 60, 20, 20, "white")))
    editor.choose("band")
    editor.button("Put behind the subject").click()
    editor.shows(240, 100, RED)
    assert [editor.pixel(*at) for at in [(60, 100), (210, 70), (60, 30)]] == [BLUE, WHITE, GROUND]
    editor.button("Put behind the subject").click()
    editor.shows(240, 100, BLUE)
    editor.layers(revision=3)


def test_a_layer_is_printed_on_the_photo_under_it(edit, server):
    editor = edit(shoot(server, box("band", 0, 90, 300, 20, "blue"), cutout=True))
    editor.choose("band")
    editor.button("Print on photo").click()
    editor.shows(60, 100, WHITE)
    assert editor.layers(revision=2)["band"]["printed_on"] == "photo"
    drawn = decoded(server.http.get(f"{editor.path}/image").content)
    assert np.argmax(drawn[100, 220, :3]) == 2


def test_a_service_with_no_model_says_so_and_goes_on_saving(tab, tmp_path):
    (tmp_path / "empty").mkdir()
    with Server(tmp_path / "data", cutout_model=str(tmp_path / "empty")) as server:
        editor = tab(server).visit(
            f"/scenes/{server.http.post('/v1/scenes', json=shoot(server)).json()['id']}"
        )
        editor.choose("photo")
        editor.button("Remove the background").click()
        expect(editor.alert).to_contain_text("Remove the background:")
        editor.enter("X", 5)
        assert editor.layers(revision=2)["photo"].keys() == {"id", "image", "x"}
        editor.page.close()
