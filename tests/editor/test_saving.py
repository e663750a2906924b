"""Every edit stays with the scene and layer on which it was begun, until the service has it."""

import json
import random

import pytest
from playwright.sync_api import expect

from tests.editor.network import DOWN, HUNG, UNANSWERED
from tests.editor.scenes import WHITE, frame, note
from tests.service.pictures import GREEN


def layers_of(server, page):
    return {layer["id"]: layer for layer in server.http.get(f"/v1{page}").json()["scene"]["layers"]}


def test_typing_and_files_go_to_the_scene_in_which_they_were_begun(tab, store, network):
    first, second = store(note("first")), store(note("second"))
    editor = tab(network).visit(first)
    editor.open(second)
    editor.choose("note")
    editor.field("Text").fill("typed")
    editor.page.go_back()
    editor.choose("note")
    expect(editor.field("Text")).to_have_value("first")
    editor.field("Size").fill("50")  # Not entered.
    editor.page.go_forward()

    editor.choose("note")
    expect(editor.field("Text")).to_have_value("typed")
    with network.spoiling(HUNG, "POST /v1/assets"):
        editor.upload("Add mask", ("matte.png", frame()))
        editor.upload("Add images", ("one.png", frame()), ("two.png", frame()))
        editor.enter("Name", "renamed")
        editor.open(first)
        editor.says("Saving…")
    editor.says("Saved")
    assert layers_of(network, first) == {"note": note("first")["layers"][0] | {"size": 50}}
    layers = layers_of(network, second)
    assert list(layers) == ["renamed", "one", "two"]
    assert (layers["renamed"]["text"], layers["renamed"]["mask"]) == (
        "typed",
        {"image": layers["one"]["image"]},
    )


def test_typing_outlives_a_reload_an_outage_and_a_closed_tab(edit, network):
    editor = edit(note("a"), server=network)
    editor.choose("note")
    editor.field("Text").fill("reloaded")
    editor.page.reload()
    editor.choose("note")
    assert editor.layers()["note"]["text"] == "reloaded"

    with network.spoiling(DOWN):
        editor.field("Text").fill("in the dark")
        expect(editor.alert).to_contain_text("The service cannot be reached. Your edits are kept")
        editor.says("Not saved yet")
        editor.enter("Size", 20)
    assert editor.layers()["note"].items() >= {"text": "in the dark", "size": 20}.items()
    expect(editor.alert).to_have_count(0)

    with network.spoiling(DOWN):
        editor.field("Text").fill("left behind")
        editor.page.goto(f"{network.url}/healthz")
    later = editor.page.context.new_page()
    later.goto(network.url)
    editor.until(
        lambda: (
            layers_of(network, "/" + later.url.split("/", 3)[3])["note"]["text"]
            if "/scenes/" in later.url
            else None
        ),
        "left behind",
    )


def test_edits_from_two_tabs_are_both_kept(edit, tab, network):
    network.spoil(DOWN, "/events")
    editor = edit(note("a"), server=network)
    other = tab(network).visit(editor.path.removeprefix("/v1"))
    for one in (editor, other):
        one.choose("note")
    editor.enter("Size", 60)
    editor.button("Add a rectangle").click()
    editor.layers(revision=3)
    other.field("Text").fill("typed meanwhile")
    assert other.layers(revision=4)["note"].items() >= {"text": "typed meanwhile", "size": 60}.items()

    other.button("Add an ellipse").click()
    other.layers(revision=5)
    editor.button("Add an ellipse").click()  # With the same id.
    assert sorted(editor.layers(revision=6)) == ["Ellipse", "Ellipse-2", "Rectangle", "note"]
    editor.selects("Ellipse-2")

    editor.choose("note")
    editor.server.http.delete(f"{editor.path}/layers/note").raise_for_status()
    editor.field("Text").fill("too late")
    editor.button("Bring it back").click()
    assert editor.layers()["note"]["text"] == "too late"


def test_undo_stops_short_of_someone_elses_change(editor):
    editor.choose("bar")
    editor.enter("X", 10)
    editor.enter("Y", 20)
    editor.layers(revision=3)
    editor.server.http.patch(f"{editor.path}/layers/bar", json={"x": 77}).raise_for_status()
    editor.button("Undo").click()
    assert editor.layers(revision=5)["bar"].items() >= {"x": 77, "y": 220}.items()
    expect(editor.button("Undo")).to_be_disabled()


def test_values_entered_during_slow_saves_all_stay(edit, network):
    editor = edit(server=network)
    editor.choose("bar")
    with network.spoiling(HUNG, "PUT"):
        editor.button("Add shadow").click()
        editor.field("Shadow x").focus()
        for value in ("3", "4", "5"):
            editor.page.keyboard.type(value)
            editor.page.keyboard.press("Tab")
        editor.button("Add outline").click()
        editor.enter("Outline width", "")
        editor.enter("Outline color", "bleu")  # Only the service can refuse this.
        editor.field("Outline position").select_option("inside")
        editor.says("Saving…")
    editor.says("A value is not saved")
    expect(editor.alert).to_have_text(["This cannot be empty.", "'bleu' is not a CSS colour"])
    bar = editor.stored()["scene"]["layers"][1]
    assert bar["shadow"] == {"x": 3, "y": 4, "blur": 5, "color": "#0006"}
    assert bar["outline"] == {"width": 4, "color": "white", "position": "inside"}


def test_a_hung_request_holds_up_nothing_and_is_tried_again(edit, network):
    editor = edit(server=network)
    network.spoil(lambda: None if network.spoilt else HUNG, "PUT")
    editor.drag((340, 240), (360, 120))
    editor.drag((360, 120), (380, 120))
    editor.shows(450, 130, GREEN)
    editor.says("Saving…")
    assert editor.layers()["bar"]["x"] == 340
    network.mend()  # The first request now arrives, late.
    editor.page.keyboard.press("Control+z")
    assert editor.layers()["bar"]["x"] == 320


def test_a_lost_answer_or_a_failed_layout_costs_nothing(edit, network):
    editor = edit(server=network)
    network.spoil(lambda: None if network.spoilt else UNANSWERED, "PUT")
    editor.button("Add a rectangle").click()
    assert list(editor.layers(revision=2)) == ["card", "bar", "frame", "Rectangle"]

    with network.spoiling(DOWN, "/layout"):
        editor.choose("bar")
        editor.enter("Y", 100)
        assert editor.layers(revision=3)["bar"]["y"] == 100
        editor.page.locator("#scenes [aria-current]").click()
        editor.selects("bar")
        editor.button("Undo").click()
        editor.button("Undo").click()
        assert list(editor.layers()) == ["card", "bar", "frame"]
    editor.shows(340, 130, WHITE)


def test_a_refused_drag_is_drawn_where_it_is_stored(editor):
    refusal = {"status": 422, "json": {"detail": "not there"}}
    editor.page.route(f"**{editor.path}", lambda route: route.fulfill(**refusal), times=1)
    editor.drag((340, 240), (360, 120))
    expect(editor.alert).to_have_text("An edit was refused. Not there")
    editor.shows(340, 240, GREEN)
    expect(editor.button("Undo")).to_be_disabled()


def test_a_scene_that_is_deleted_elsewhere_can_be_stored_again(editor):
    gone = editor.path
    editor.choose("bar")
    editor.server.http.delete(gone).raise_for_status()
    editor.enter("X", 5)
    expect(editor.alert).to_contain_text("This scene was deleted elsewhere.")
    editor.button("Store it again").click()
    editor.until(lambda: editor.path != gone)
    assert editor.layers(revision=1)["bar"]["x"] == 5
    editor.shows(10, 240, GREEN)
    expect(editor.alert).to_have_count(0)


def test_the_exported_json_is_the_services_latest(editor):
    editor.server.http.patch(f"{editor.path}/layers/bar", json={"x": 77}).raise_for_status()
    assert json.loads(editor.download("Scene JSON")[1]) == editor.stored()["scene"]


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_switches_delays_and_outages_lose_and_misplace_nothing(tab, store, network, seed, long):
    if seed and not long:
        pytest.skip("runs with --long")
    dice, weather = random.Random(seed), random.Random(seed)
    pages = [store(note(name)) for name in "abc"]
    wanted = {page: layers_of(network, page) for page in pages}
    page = pages[0]
    editor = tab(network).visit(page)
    for page in pages[1:]:
        editor.open(page)

    for step in range(60):
        deed = dice.choice(
            ["type", "type", "enter", "add", "elsewhere", "switch", "switch", "weather", "reload"]
        )
        if deed == "type":
            editor.choose("note")
            editor.field("Text").fill(f"step {step}")
            wanted[page]["note"]["text"] = f"step {step}"
        elif deed == "enter":
            editor.choose("note")
            editor.field("X").fill(str(step))  # Whatever comes next must enter it.
            wanted[page]["note"]["x"] = step
        elif deed == "add":
            editor.button("Add a rectangle").click()
            editor.enter("Name", f"box {step}")
            wanted[page][f"box {step}"] = None
        elif deed == "elsewhere":
            network.http.patch(f"/v1{page}/layers/note", json={"y": step}).raise_for_status()
            wanted[page]["note"]["y"] = step
        elif deed == "switch":
            page = dice.choice(pages)
            editor.open(page)
        elif deed == "weather":
            faults = dice.choice([[None], [0.1, 0.3], [DOWN], [DOWN, UNANSWERED, 0.2, None]])
            network.spoil(lambda faults=faults: weather.choice(faults))
        elif dice.random() < 0.4:
            network.spoil(dice.choice([DOWN, UNANSWERED]), "PUT")
            editor.page.reload()
            for other in [*pages, page]:
                editor.open(other)

    network.mend()
    editor.choose("note")
    editor.says("Saved")
    for page in pages:
        stored = layers_of(network, page)
        assert list(stored) == list(wanted[page])
        assert stored["note"] == wanted[page]["note"]
