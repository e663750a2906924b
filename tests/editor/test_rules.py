"""The page shows an edit before the service has it, so it knows two of the engine's rules. Both must agree."""

import random

import pytest

from compositor import Settings
from compositor.render.motion.moments import at_time
from compositor.scene.order import move_layer
from compositor.scene.parse import parse_scene
from compositor.scene.shares import without_shares
from tests.engine.checks import NO_FILES

_MOVED = """async (cases) => {
    const { moveAmong } = await import("/editor/js/scene/ordering.js");
    return cases.map(([scene, id, to]) => (moveAmong(scene, new Set([id]), to), scene));
}"""
_POSED = """async (cases) => {
    const { posed } = await import("/editor/js/scene/keyframes.js");
    return cases.map(([scene, time]) => posed(scene, time, scene).layers[0].x);
}"""
_EASINGS = (
    "linear",
    "ease",
    "ease-in",
    "ease-out",
    "ease-in-out",
    "cubic-bezier(0.3, -0.6, 0.7, 1.5)",
    "steps(3)",
)


def parsed(scene):
    return parse_scene(scene, Settings())


def far_to_near(scene):
    return [layer.id for layer in sorted(scene.layers, key=lambda layer: -layer.depth) if not layer.clip]


def test_a_move_gives_the_services_order(editor):
    dice, cases = random.Random(5), []
    for _ in range(200):
        layers = [{"id": f"l{n}", "fill": "red", "depth": dice.choice([0.2, 0.5, 0.8])} for n in range(5)]
        layers.append({"id": "clipped", "fill": "red", "clip": f"l{dice.randrange(5)}"})
        to = dice.choice(["front", "back", "forward", "backward"])
        cases.append([{"width": 9, "height": 9, "layers": layers}, dice.choice(layers)["id"], to])
    for (scene, layer, to), moved in zip(cases, editor.page.evaluate(_MOVED, cases), strict=True):
        assert far_to_near(parsed(moved)) == far_to_near(move_layer(parsed(scene), layer, to))


def test_a_pose_has_the_engines_values(editor):
    dice, cases = random.Random(6), []
    for _ in range(200):
        track = [[time, dice.uniform(-50, 50), dice.choice(_EASINGS)] for time in (0.5, 1, 2.5)]
        track[1][1] = dice.choice([track[1][1], f"{dice.randint(-500, 500)}vw"])
        layer = {"id": "a", "fill": "red", "animate": {"x": track}}
        cases.append([{"width": 9, "height": 9, "layers": [layer]}, dice.randrange(1, 300, 2) / 100])
    for (scene, time), x in zip(cases, editor.page.evaluate(_POSED, cases), strict=True):
        assert x == pytest.approx(
            at_time(without_shares(parsed(scene), (9, 9)), time, NO_FILES).layers[0].x, abs=0.01
        )
