"""Edits as data, and styled text, against plain models of them."""

import copy
import random

from tests.editor.scenes import box

_EDITS = """async (cases) => {
    const { applied, difference, inverse } = await import("/editor/js/scene/edits.js");
    const { ledgerOf, sceneOf } = await import("/editor/js/scene/ledger.js");
    return cases.map((scenes) => {
        const [base, mine, theirs] = scenes.map((scene) => ledgerOf(scene, (id) => `/${id}`));
        const edit = JSON.parse(JSON.stringify(difference(base, mine)));
        const done = applied(base, edit);
        return [done, applied(done, inverse(edit)), applied(theirs, edit)].map((one) => sceneOf(one));
    });
}"""
_SPANS = """async (steps) => {
    const { restyled, reworded } = await import("/editor/js/scene/spans.js");
    let text = "";
    return steps.map(([words, caret, range]) =>
        text = range ? restyled(text, range, { italic: true }) : reworded(text, words, caret));
}"""


def holders(scene):
    return [scene, *(inner for layer in scene["layers"] if "layers" in layer for inner in holders(layer))]


def changed(scene, side, seed):
    """A few changes by one of two sides. Each side has its own layers and fields, and they share the lists."""
    dice, scene = random.Random(seed), copy.deepcopy(scene)
    for step in range(4):
        holder = dice.choice(holders(scene))
        own = [layer for layer in holder["layers"] if layer["id"].startswith(side)]
        deed = dice.choice(["add", "remove", "move", "set"])
        if deed == "add" or not own:
            holder["layers"].insert(dice.randrange(3), box(f"{side} new {step}", step, 0, 1, 1))
        elif deed == "set":
            holder.setdefault("shadow", {})[side] = step
        else:
            holder["layers"].remove(own[0])
            if deed == "move":
                dice.choice(holders(scene))["layers"].append(own[0])
    return scene


def contents(scene):
    """All but the order of the lists."""
    found = {}
    for holder in holders(scene):
        found[holder.get("id"), "shadow"] = holder.get("shadow")
        found |= {layer["id"]: holder.get("id") for layer in holder["layers"]}
    return found


def test_an_edit_can_be_undone_and_laid_over_someone_elses(editor):
    def pair(name):
        return [box(f"{side} {name}", 0, 0, 1, 1) for side in ("mine", "theirs")]

    inner = {"id": "b", "shadow": {}, "layers": pair("b")}
    base = {"shadow": {}, "layers": [*pair("top"), {"id": "a", "shadow": {}, "layers": [inner, *pair("a")]}]}
    cases = [[base, changed(base, "mine", seed), changed(base, "theirs", -seed)] for seed in range(1, 200)]
    for (_, mine, theirs), (done, undone, merged) in zip(
        cases, editor.page.evaluate(_EDITS, cases), strict=True
    ):
        assert (done, undone) == (mine, base)
        ours, yours = contents(mine), contents(theirs)
        wanted = {key: value for key, value in ours.items() if not str(key).startswith("theirs")}
        wanted |= {key: value for key, value in yours.items() if str(key).startswith("theirs")}
        wanted |= {key: ours[key] | yours[key] for key in ours if isinstance(key, tuple)}
        assert contents(merged) == wanted


def test_each_letter_keeps_its_style_as_others_are_typed_and_deleted(editor):
    dice, letters, steps, wanted = random.Random(2), [], [], []
    for _ in range(400):
        at, deed = dice.randint(0, len(letters)), dice.choice(["type", "type", "delete", "style"])
        if deed == "type":
            letters.insert(at, (dice.choice("ab"), bool(letters) and letters[max(0, at - 1)][1]))
        elif deed == "delete":
            del letters[at : at + 2]
        else:
            letters[at : at + 1] = [(letter, True) for letter, _ in letters[at : at + 1]]
        words = "".join(letter for letter, _ in letters)
        steps.append([words, at + (deed == "type"), [at, at + 1] if deed == "style" else None])
        wanted.append(list(letters))
    for text, letters in zip(editor.page.evaluate(_SPANS, steps), wanted, strict=True):
        spans = [
            {"text": span} if isinstance(span, str) else span
            for span in ([text] if isinstance(text, str) else text)
        ]
        assert [(letter, "italic" in span) for span in spans for letter in span["text"]] == letters
