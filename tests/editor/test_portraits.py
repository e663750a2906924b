"""A layer whose depth varies, among the others; and what a click may raise."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.assets.helpers import saved
from tests.editor.scenes import box, portrait
from tests.service.pictures import GREEN

SUBJECT, WALL = (150, 100), (20, 100)


@pytest.fixture
def behind(edit, server):
    """A green title lies between a portrait's subject and its wall."""

    def open_scene(**fields):
        image = server.http.post("/v1/assets", content=portrait()).json()["id"]
        layers = [
            {"id": "photo", "image": image, "depth": "embedded", **fields},
            box("title", 0, 90, 300, 20, "lime"),
        ]
        return edit({"width": 300, "height": 200, "layers": layers})

    return open_scene


def seen(editor):
    editor.says("Saved")
    picks = (
        editor.server.http.get(f"{editor.path}/pick", params={"x": x, "y": y}) for x, y in (SUBJECT, WALL)
    )
    return [pick.json()["hit"]["layer"] for pick in picks]


@pytest.mark.parametrize(
    ("name", "button", "front"),
    [
        ("photo", "Bring forward", "photo"),
        ("photo", "Send backward", "title"),
        ("title", "Bring forward", "title"),
        ("title", "Send backward", "photo"),
    ],
)
def test_the_order_buttons_take_a_layer_wholly_past_one_that_it_crosses(behind, name, button, front):
    editor = behind()
    assert seen(editor) == ["photo", "title"]
    editor.choose(name)
    editor.button(button).click()
    assert editor.layers(revision=2)["photo"]["depth"] == "embedded"
    assert seen(editor) == [front, front]
    expect(editor.page.locator("#layers .name").first).to_have_text(front)


def test_a_portrait_is_dragged_in_the_list(behind):
    editor = behind()
    editor.drag_row("photo", onto="title", share=0.9)
    editor.lists("title", "photo")
    assert seen(editor) == ["title", "title"]


def test_a_title_stays_in_a_portrait_that_is_grouped(behind):
    editor = behind()
    editor.choose("photo")
    editor.button("Make a group").click()
    editor.lists("Group", "photo", "title")
    expect(editor.page.locator("#notices")).to_contain_text("“title” joined the group")
    assert seen(editor) == ["photo", "title"]
    editor.button("Ungroup").click()
    editor.lists("photo", "title")
    assert seen(editor) == ["photo", "title"]


def test_a_portrait_is_replaced_with_a_plain_photo(behind):
    editor = behind(crop=[0, 0, 300, 200], width=300)
    editor.choose("photo")
    editor.upload("Image: Replace…", ("plain.jpg", saved(np.zeros((100, 150, 3), np.uint8), "JPEG")))
    editor.layers(revision=2)
    editor.shows(*SUBJECT, GREEN)
    editor.shows(150, 20, (0, 0, 0, 255))


def test_a_click_focuses_on_a_locked_photo(behind):
    editor = behind(pickable=False)
    editor.button("Click to focus").click()
    editor.click(150, 60)
    editor.layers(revision=2)
    assert editor.stored()["scene"]["lens"]["focus"] < 0.1


def test_a_click_raises_nothing_over_what_lies_on_it(edit):
    band = box("band", 0, 0, 300, 80, {"stops": ["red", "blue"]})
    layers = [
        box("badge", 200, 130, 60, 60),
        band,
        box("avatar", 20, 50, 60, 60),
        box("tag", 250, 170, 40, 20),
    ]
    editor = edit({"width": 300, "height": 200, "layers": layers})
    editor.click(200, 20)
    editor.selects("band")
    editor.click(210, 140)
    assert list(editor.layers(revision=2)) == ["band", "avatar", "tag", "badge"]
