"""Findings: seeded cards with one fault each, and the same cards with none."""

from pathlib import Path
from random import Random

import numpy as np
import pytest

from tests.engine import art
from tests.engine.art import rect, scene

WORDS = "oak linen lamp table warm light soft glow hand made brass shade"
GROUNDS = [
    ("#fbf8f3", "#22263a", "#c9c4bb"),
    ("#14213d", "#ffffff", "#3a4a70"),
    ("#0b6e4f", "#f4fff8", "#3f9a78"),
]
FAULTS = "overflow", "off-canvas", "truncated", "tiny-text", "covered", "contrast", "enlarged"


def card(random):
    """With its layers by id, and a colour that is near its ground."""

    def words(count):
        return " ".join(random.sample(WORDS.split(), count)).capitalize()

    ground, ink, faint = random.choice(GROUNDS)
    width, height = random.randint(520, 800), random.randint(360, 480)
    title = {"id": "title", "text": words(3), "size": random.randint(26, 36), "weight": 700, "color": ink}
    perks = [
        {"id": f"perk{n}", "text": words(2), "size": random.randint(13, 18), "color": ink} for n in range(3)
    ]
    listed = {"id": "list", "layout": {"direction": "column", "gap": 6}, "height": 100, "layers": perks}
    button = {
        "id": "button",
        "text": words(1),
        "size": 18,
        "padding": [8, 20],
        "radius": 20,
        "align_self": "start",
    }
    button |= {"color": ground, "background": ink}
    photo = {
        "id": "photo",
        "image": art.smooth(0, 160, 160),
        "pin": {"right": random.randint(-40, 20), "top": 30},
    }
    note = {"id": "note", "text": words(2), "size": 14, "color": ink, "pin": {"right": 20, "bottom": 20}}
    layers = photo, title | {"max_width": width - 220}, listed, button, note
    made = scene(*layers, size=(width, height), background=ground, padding=24)
    return (
        made | {"layout": {"direction": "column", "gap": 14}},
        {each["id"]: each for each in (*layers, *perks)},
        faint,
    )


def planted(compositor, kind, random):
    """The scene, and how the id of the layer that is at fault begins."""
    made, layers, faint = card(random)
    name = random.choice(["title", "perk0", "perk2", "note"])
    text, (left, top) = (
        layers[name],
        {each.id: each.corners[0] for each in compositor.layout(made).layers}[name],
    )
    if kind == "overflow":
        layers["list"]["layers"] += [
            {"id": f"perk{n}", "text": "More", "size": 18, "color": text["color"]} for n in range(3, 6)
        ]
        name = "perk"
    elif kind == "off-canvas" and random.random() < 0.5:
        layers["list"] |= {"height": made["height"] - random.randint(60, 100), "shrink": 0}
        name = "button"
    elif kind == "off-canvas":
        layers[name := "note"]["pin"][random.choice(["right", "bottom"])] = -random.randint(8, 60)
    elif kind == "truncated":
        text |= {"text": WORDS, "max_lines": 1, "max_width": 200}
    elif kind == "tiny-text":
        text |= random.choice(
            [{"size": random.uniform(4, 8)}, {"scale": 0.2}, {"text": WORDS, "width": 90, "height": 20}]
        )
    elif kind == "covered":
        made["layers"].append(
            {
                "fill": "crimson",
                "width": random.randint(12, 40),
                "height": 30,
                "pin": {"left": left + 9, "top": top},
            }
        )
    elif kind == "contrast" and random.random() < 0.5:
        text["color"] = faint
    elif kind == "contrast":
        patch = {
            "fill": text["color"],
            "opacity": 0.9,
            "width": 50,
            "height": 50,
            "pin": {"left": left, "top": top - 5},
        }
        made["layers"].insert(0, patch)
    else:
        layers[name := "photo"] |= {"image": art.smooth(0, *[random.randint(20, 90)] * 2), "width": 160}
    return made, name


@pytest.mark.parametrize("seed", range(100))
def test_a_planted_fault_is_found(compositor, seed):
    made, name = planted(compositor, kind := FAULTS[seed % len(FAULTS)], Random(seed))
    found = [each for each in compositor.check(made) if each.kind == kind and each.layer.startswith(name)]
    assert found
    if kind not in ("covered", "contrast"):
        assert found[0] in compositor.render(made, findings=True).findings
    made["layers"] = [each | {"allow": [kind]} for each in made["layers"]]
    assert kind not in [each.kind for each in compositor.check(made)]


@pytest.mark.parametrize("seed", range(20))
def test_a_sound_card_has_no_findings(compositor, seed):
    assert compositor.check(card(Random(seed))[0]) == []


def kinds(compositor, *layers, **fields):
    drawn = scene(*layers, **{"size": (300, 120), "background": "white"} | fields)
    return [each.kind for each in compositor.check(drawn)]


TEXT = {"id": "text", "text": "Some words", "x": 20, "y": 30, "size": 12}
LARGE = TEXT | {"size": 40, "weight": 700}


@pytest.mark.parametrize(
    ("layer", "ratio"),
    # WCAG's own limits: #767676 and #949494 are the lightest greys that pass on white.
    [
        (TEXT | {"color": "#767676"}, None),
        (TEXT | {"color": "#787878"}, "4.4:1"),
        (TEXT | {"opacity": 0.3}, "2.1:1"),
        (LARGE | {"color": "#949494"}, None),
        (LARGE | {"color": "#979797"}, "2.9:1"),
        (LARGE | {"color": "white"}, "1:1"),
    ],
)
def test_contrast_is_wcags_ratio(compositor, layer, ratio):
    found = compositor.check(scene(layer, size=(300, 120), background="white"))
    assert [each.message.split()[2] for each in found] == [ratio] * bool(ratio)


@pytest.mark.parametrize(
    "layers",
    [
        [LARGE | {"color": "white", "outline": {"width": 3}}],
        [LARGE | {"color": "white", "background": "navy"}],
        [LARGE | {"text": "🍋🍋 A"}],
        [LARGE | {"color": "white"}, {"fill": "navy", "clip": "text"}],
        [LARGE, {"fill": "#fff2"}],
        [LARGE, {"fill": "wheat", "blend": "multiply"}],
        [
            {"layers": [TEXT | {"size": 2, "x": -90}], "visible": False},
            TEXT | {"id": "blank", "text": " ", "size": 2},
        ],
        [rect("teal", -50, -50, 100, 100), {"image": art.noise(0, 8, 8), "width": 80, "sampling": "nearest"}],
        [{"qr": "https://example.com", "width": 116}, rect("red", 52, 52, 12, 12)],
    ],
    ids=[
        "outline",
        "plate",
        "emoji",
        "clipped",
        "haze",
        "tint",
        "unseen",
        "bleed and pixel art",
        "logo in a code",
    ],
)
def test_what_designers_do_on_purpose_is_no_finding(compositor, layers):
    assert kinds(compositor, *layers) == []


def test_contrast_is_not_judged_on_nothing(compositor):
    assert kinds(compositor, LARGE | {"color": "white"}, background=None) == []


def test_a_title_may_be_partly_behind_a_subject(compositor):
    def wall(edge):
        return {"fill": "wheat", "depth": {"map": np.float32([np.arange(300) > edge] * 2), "white": "far"}}

    assert [kinds(compositor, wall(edge), LARGE) for edge in (80, 220)] == [[], ["covered"]]


def test_the_covered_share_and_the_box(compositor):
    bars = {"id": "bars", "text": "IIIIIIII", "x": 100, "y": 40, "size": 40}
    left, _, right, _ = compositor.labels(scene(bars | {"label": "a"}, size=(300, 120))).boxes[0].tolist()
    (found,) = compositor.check(scene(bars, rect("red", 0, 0, (left + right) / 2, 120), size=(300, 120)))
    assert (found.layer, found.message) == ("bars", "other layers hide 50% of it")
    assert (found.box[0], found.box[0] + found.box[2]) == pytest.approx((left, right), abs=2)


def test_findings_are_on_the_canvas_whatever_the_view(compositor):
    drawn = scene(
        TEXT | {"size": 5}, {"image": art.smooth(0, 20, 20), "width": 30, "x": 200}, size=(300, 120)
    )
    found = compositor.render(drawn, findings=True, scale=3, region=(9, 9, 50, 50)).findings
    assert found == compositor.check(drawn) and [each.kind for each in found] == ["tiny-text"]


def test_layout_tells_a_texts_size_lines_and_cut(compositor):
    cut, shrunk = {"text": WORDS, "width": 170, "max_lines": 2}, {"text": "Wide", "width": 50, "size": 90}
    first, second, third = compositor.layout(scene(cut, shrunk | {"height": 40}, {"fill": "red"})).layers
    assert (first.font_size, first.lines, first.truncated) == (32, ["oak linen", "lamp table"], True)
    assert 16 < second.font_size < 25 and second.truncated is False and third.lines is None


SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.mark.parametrize(
    "path",
    [*sorted(SAMPLES.glob("gallery/*.json")), SAMPLES.parent / "api/editor/static/sample/scene.json"],
    ids=lambda path: path.stem,
)
def test_the_gallery_has_no_findings(compositor, path):
    assert compositor.check(path) == []
