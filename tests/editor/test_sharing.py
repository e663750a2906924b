"""Other tabs and programs change the scene too."""

import json
import random

import pytest
from playwright.sync_api import expect

from tests.editor.driver import Editor
from tests.editor.network import DOWN, UNANSWERED
from tests.editor.scenes import box, note
from tests.service.pictures import BLUE


@pytest.fixture
def stale(edit, network):
    """Opens a scene in a page that hears of no revision until it saves."""
    network.spoil(DOWN, "/events")

    def open_stale(scene=None):
        editor = edit(scene, server=network)
        editor.page.route("**/image?*", lambda route: route.abort())  # Its answer names the revision.
        return editor

    return open_stale


def patch(editor, layer, **fields):
    editor.server.http.patch(f"{editor.path}/layers/{layer}", json=fields).raise_for_status()


def notice(editor, words):
    return editor.alert.filter(has_text=words)


def test_the_page_follows_what_a_program_stores(edit, network):
    editor = edit(server=network)
    editor.choose("bar")
    patch(editor, "bar", id="plank", fill="blue")
    editor.selects("plank")
    editor.shows(340, 240, BLUE)
    with network.spoiling(DOWN):
        network.http.patch(editor.path, json={"name": "Renamed"}).raise_for_status()
        editor.until(lambda: network.spoilt > 1)
    expect(editor.page.locator("#scenes [aria-current]")).to_contain_text("Renamed")
    network.http.delete(editor.path).raise_for_status()
    expect(editor.alert).to_contain_text("This scene was deleted elsewhere.")


def test_more_tabs_than_connections_all_follow_and_save(editor, server):
    page = editor.path.removeprefix("/v1")
    others = [Editor(editor.page.context.new_page(), server).visit(page) for _ in range(6)]
    others[-1].choose("bar")
    others[-1].enter("Name", "plank")
    for one in (editor, *others):
        one.lists("frame", "plank", "card")


@pytest.mark.parametrize("outage", [False, True])
def test_the_same_layer_added_in_two_tabs_makes_two(stale, network, outage):
    editor, other = stale(note("a")), stale(note("b"))
    other.open(editor.path.removeprefix("/v1"))
    if outage:
        network.spoil(DOWN)
    for one in (editor, other):
        one.button("Add a rectangle").click()
        one.says("Not saved yet" if outage else "Saved")
    network.mend()
    assert sorted(editor.layers(revision=3)) == ["Rectangle", "Rectangle-2", "note"]


def test_a_lost_answer_adds_no_second_layer_after_others_have_edited(stale, network):
    editor = stale(note("a"))
    network.spoil(lambda: DOWN if network.spoilt else UNANSWERED, "PUT")
    editor.button("Add a rectangle").click()
    editor.until(lambda: editor.stored()["revision"], 2)
    patch(editor, "Rectangle", id="tile")
    network.mend()
    editor.selects("tile")
    assert list(editor.layers(revision=3)) == ["note", "tile"]


@pytest.mark.parametrize("is_one_call", [False, True])
def test_an_edit_and_its_undo_follow_a_layer_whose_id_is_handed_on(stale, is_one_call):
    editor = stale()
    editor.choose("bar")
    editor.enter("Y", 20)
    editor.layers(revision=2)
    if is_one_call:
        scene = editor.stored()["scene"]
        scene["layers"][0]["id"], scene["layers"][1]["id"] = "bar", "plank"
        editor.server.http.put(editor.path, json=scene).raise_for_status()
    else:
        patch(editor, "bar", id="plank")
        patch(editor, "card", id="bar")
        patch(editor, "plank", fill="blue", width=7, height=7)
    editor.enter("X", 5)
    editor.selects("plank")
    layers = editor.layers()
    assert (layers["plank"]["x"], layers["bar"]["x"]) == (5, 60)
    editor.button("Undo").click()
    editor.button("Undo").click()
    editor.until(lambda: editor.layers()["plank"]["y"], 220)
    assert editor.layers()["bar"]["y"] == 60


def test_an_edit_does_not_reach_a_new_layer_with_a_deleted_ones_id(stale):
    editor = stale(note("old"))
    editor.choose("note")
    editor.server.http.delete(f"{editor.path}/layers/note").raise_for_status()
    editor.server.http.post(f"{editor.path}/layers", json=note("new")["layers"][0]).raise_for_status()
    editor.field("Text").fill("mine")
    editor.button("Bring it back").click()
    assert {id: layer["text"] for id, layer in editor.layers(revision=4).items()} == {
        "note": "new",
        "note-2": "mine",
    }


@pytest.mark.parametrize("outage", [False, True])
def test_delete_and_undo_in_a_stale_page_keeps_the_newer_words(stale, network, outage):
    editor = stale(note("old"))
    patch(editor, "note", text="newer")
    if outage:
        network.spoil(DOWN)
    editor.choose("note")
    editor.page.keyboard.press("Delete")
    if not outage:
        expect(notice(editor, "note was changed elsewhere before you deleted it.")).to_be_visible()
    editor.button("Undo").click()
    network.mend()
    assert editor.layers(revision=4)["note"]["text"] == "newer"


def test_both_sides_are_told_of_an_overwritten_text(stale, tab):
    editor = stale(note("old"))
    other = tab().visit("/scenes/" + editor.stored()["id"])
    for revision, (one, words) in enumerate([(other, "first"), (editor, "second")], 2):
        one.choose("note")
        one.field("Text").fill(words)
        assert one.layers(revision=revision)["note"]["text"] == words
    expect(other.alert).to_contain_text("note was changed elsewhere, which replaced your text “first”.")
    expect(notice(editor, "Your edit replaced their text “first”.")).to_be_visible()
    editor.button("Use theirs").click()
    assert editor.layers(revision=4)["note"]["text"] == "first"


def test_edits_left_by_the_first_release_are_sent(editor):
    edits = [
        {"changes": [], "renamed": ["bar", "plank"]},
        {"changes": [{"owner": "plank", "name": "x", "from": 300, "to": 5}]},
    ]
    kept = json.dumps([{"stored": editor.stored(), "edits": edits, "sent": None}])
    editor.page.evaluate("(kept) => localStorage.setItem('compositor-unsaved/old', kept)", kept)
    editor.page.reload()
    assert editor.layers(revision=3)["plank"]["x"] == 5


# Sessions that know nothing of each other. A layer's `label` says which it truly is.
_SESSIONS = """async (stored) => {
    const { Session } = await import("/editor/js/scene/session.js");
    const { settle } = await import("/editor/js/scene/sessions.js");
    const sessions = [0, 1].map(() => new Session(structuredClone({ stored, edits: [] }), () => {}));
    const holds = sessions.map(({ outbox }) => [outbox.send, outbox.send = async () => {}][0]);
    window.act = async ([side, deed, label, value]) => {
        const session = sessions[side];
        const find = ({ layers }) => layers.find((layer) => layer.label === label);
        const id = find(session.doc.scene)?.id;
        if (deed === "sync") return holds[side]().then(() => settle(session)).then(() => session.doc.scene);
        if (deed === "add" && !session.doc.layers.has(value.id)) session.edit(({ layers }) => layers.push(value));
        else if (!id || deed === "add" || (deed === "rename" && session.doc.layers.has(value))) return false;
        if (deed === "rename") session.renameLayer(id, value);
        if (deed === "set") session.edit((scene) => Object.assign(find(scene), value));
        if (deed.startsWith("delete")) session.edit(({ layers }) => layers.splice(layers.indexOf(find({ layers })), 1));
        if (deed === "delete and undo") session.travel("undo");
        return true;
    };
}"""


@pytest.mark.parametrize("seed", range(24))
def test_concurrent_edits_each_reach_the_layer_that_they_were_made_on(edit, seed, long):
    """Two pages set x and y, and a program the width. All three add, delete and rename, with few names."""
    if seed > 2 and not long:
        pytest.skip("runs with --long")
    dice, names = random.Random(seed), "abcdefg"
    wanted = {name: box(name, 0, 0, 1, 1) | {"label": name} for name in "abc"}
    editor = edit({"width": 99, "height": 99, "layers": list(wanted.values())})
    http, path = editor.server.http, editor.path
    stored = editor.stored()
    editor.page.goto(f"{editor.server.url}/scenes/none")
    editor.page.evaluate(_SESSIONS, stored)

    def act(*step):
        return editor.page.evaluate("(step) => act(step)", step)

    def by_program(deed, label, value):
        ids = {layer["label"]: layer["id"] for layer in http.get(path).json()["scene"]["layers"]}
        if deed == "add":
            return http.post(f"{path}/layers", json=value).is_success
        if label not in ids or deed == "delete and undo":
            return False
        if deed == "delete":
            return http.delete(f"{path}/layers/{ids[label]}").is_success
        return http.patch(
            f"{path}/layers/{ids[label]}", json={"id": value} if deed == "rename" else value
        ).is_success

    restored = [set(), set(), set()]  # An undo may outweigh someone else's deletion.
    for step in range(1, 90):
        side, label = dice.randrange(3), dice.choice(list(wanted) or ["none"])
        deed = dice.choice([*["set", "rename", "sync"] * 3, "add", "add", "delete", "delete and undo"])
        if deed == "sync":
            act(side % 2, "sync")
            restored[side % 2].clear()
            continue
        if deed == "delete" and any(label in labels for labels in restored):
            continue
        value = {
            "add": box(dice.choice(names), 0, 0, 1, 1) | {"label": f"layer {step}"},
            "rename": dice.choice(names),
            "set": {("x", "y", "width")[side]: step},
        }.get(deed)
        if not (by_program(deed, label, value) if side == 2 else act(side, deed, label, value)):
            continue
        if deed == "add":
            wanted[value["label"]] = value
        elif deed == "set":
            wanted[label] |= value
        elif deed == "delete":
            del wanted[label]
        elif deed == "delete and undo":
            restored[side].add(label)

    shown = [act(side, "sync") for side in (0, 1, 0)][1:]
    scene = http.get(path).json()["scene"]
    assert shown == [scene, scene]
    assert len(scene["layers"]) == len(wanted)
    assert {layer["label"]: layer | {"id": ""} for layer in scene["layers"]} == {
        label: layer | {"id": ""} for label, layer in wanted.items()
    }
