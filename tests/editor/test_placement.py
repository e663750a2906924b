"""Where the page says that a gesture leaves a box, against where the engine then lays it out."""

import copy
import random

import numpy as np

from compositor.scene.patch import merge_patch

_CHANGES = """async (cases) => {
    const { Box } = await import("/editor/js/scene/placement.js");
    return cases.map(([layer, placed, group, method, values]) =>
        new Box(layer, placed, group, [200, 200])[method](...values));
}"""


def random_placement(dice):
    if dice.random() < 0.2:
        square = [(0, 0), (200, 0), (200, 200), (0, 200)]
        return {"corners": [[value + dice.uniform(-30, 30) for value in corner] for corner in square]}
    choices = {
        "x": dice.uniform(-50, 200),
        "y": dice.uniform(-50, 200),
        "anchor": dice.choice(["center", "bottom-right", [0.2, 0.9]]),
        "rotation": dice.randrange(-180, 180),
        "scale": dice.choice([0.5, 1.5, [0.7, 1.3]]),
        "flip": dice.choice(["x", "y", "both"]),
    }
    return {name: value for name, value in choices.items() if dice.random() < 0.6}


def held_otherwise(dice, layer):
    """By percentages, or by pins."""
    if dice.random() < 0.3:
        return layer | {"x": "10%", **({"width": "30%"} if "fill" in layer else {})}
    pin = dice.choice([{"left": 20}, {"right": "10%"}, {"left": 10, "right": 110}]) | {"bottom": 30}
    given = {"x", "y"} | ({"width"} if len(pin) == 3 else set())
    return {name: value for name, value in layer.items() if name not in given} | {"pin": pin}


def random_gesture(dice):
    fixed = dice.choice([[0, 0], [1, 0], [1, 1], [0.5, 1]])
    factors = [dice.uniform(0.5, 1.5), dice.uniform(0.5, 1.5)]
    shift = [dice.randrange(-20, 20), dice.randrange(-20, 20)]
    return dice.choice(
        [("moved", [shift]), ("turned", [dice.randrange(360)]), ("stretched", [fixed, factors])]
    )


def test_handles_land_where_the_engine_puts_the_layer(editor):
    def layout(groups):
        scene = {"width": 400, "height": 400, "layers": groups}
        reply = editor.server.http.post("/v1/layout", json=scene).raise_for_status()
        return {placed["id"]: placed for placed in reply.json()["layers"]}

    dice = random.Random(4)
    groups = []
    for number in range(200):
        fill = {
            "fill": "red",
            "width": dice.randrange(20, 90),
            "height": dice.randrange(20, 90),
            "snap": False,
        }
        content = dice.choice([fill, {"layers": [fill | {"x": 15, "y": -25}]}])
        layer = {"id": f"case {number}", **content, **random_placement(dice)}
        if "corners" not in layer and number % 2:
            layer = held_otherwise(dice, layer)
        groups.append(
            {
                "padding": dice.choice([None, 12]),
                "layers": [layer],
                "width": 200,
                "height": 200,
                **random_placement(dice),
            }
        )
    before = layout(groups)
    layers = [group["layers"][0] for group in groups]
    cases = [
        [layer, before[layer["id"]], group, *random_gesture(dice)]
        for layer, group in zip(layers, groups, strict=True)
    ]
    changes = editor.page.evaluate(_CHANGES, cases)

    changed = copy.deepcopy(groups)
    for group, change in zip(changed, changes, strict=True):
        group["layers"] = [merge_patch(group["layers"][0], change["fields"])]
    after = layout(changed)
    for case, change in zip(cases, changes, strict=True):
        assert np.allclose(change["corners"], after[change["id"]]["corners"], rtol=0, atol=0.05), str(case)
