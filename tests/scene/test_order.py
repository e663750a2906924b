"""Order moves against a model that is only a list of ids for each group."""

import random

import pytest

from compositor import Conflict, Layer, Settings
from compositor.scene.document import walk
from compositor.scene.edits import add_layer
from compositor.scene.order import move_layer
from compositor.scene.parse import parse_scene

SETTINGS = Settings()
SLOPE = [0.2, 0.2, 0.7, 0.7]


def scene_of(*layers, **fields):
    filled = [layer if "layers" in layer else {"fill": "red", **layer} for layer in layers]
    return parse_scene({"layers": filled, **fields}, SETTINGS)


def random_layers(rng, prefix, levels):
    layers = []
    for number in range(rng.randint(1, 5)):
        layer = {"id": f"{prefix}{number}", "depth": rng.choice([0, 0.3, 0.5, 0.5, 1])}
        if levels and rng.random() < 0.3:
            layer["layers"] = random_layers(rng, layer["id"], levels - 1)
        else:
            layer["fill"] = "red"
        if layers and rng.random() < 0.3:
            layer["clip"] = rng.choice(layers)["id"]
        layers.append(layer)
    rng.shuffle(layers)
    return layers


def drawing_orders(layers, parent=None):
    """For each parent, its stacks from far to near. A stack is a base and then what hangs on it."""
    by_id = {layer.id: layer for layer in layers}

    def base(layer):
        return layer if layer.clip is None else base(by_id[layer.clip])

    bases = sorted((layer for layer in layers if layer.clip is None), key=lambda layer: -layer.depth)
    orders = {parent: [[b.id, *(c.id for c in layers if c.clip and base(c) is b)] for b in bases]}
    for layer in layers:
        if layer.layers:
            orders |= drawing_orders(layer.layers, layer.id)
    return orders


def model_move(orders, name, to):
    parent, place = next((p, i) for p, stacks in orders.items() for i, s in enumerate(stacks) if name in s)
    stacks = orders[parent]
    target = {"front": len(stacks), "back": 0, "forward": place + 1, "backward": max(place - 1, 0)}[to]
    stacks.insert(target, stacks.pop(place))
    if parent is not None and to in ("front", "back"):
        model_move(orders, parent, to)


@pytest.mark.parametrize("seed", range(40))
def test_random_moves_agree_with_the_model(seed):
    rng = random.Random(seed)
    first = scene = scene_of(*random_layers(rng, "n", 2))
    written = first.model_dump_json()
    orders = drawing_orders(scene.layers)
    names = [layer.id for layer in walk(scene.layers)]
    for _ in range(60):
        name, to = rng.choice(names), rng.choice(["front", "back", "forward", "backward"])
        scene = move_layer(scene, name, to)
        model_move(orders, name, to)
        assert drawing_orders(scene.layers) == orders, (name, to)
    assert first.model_dump_json() == written


@pytest.mark.parametrize(
    ("to", "depth", "ids"),
    [("front", 0.2, "sa"), ("forward", 0.2, "sa"), ("back", 0.7, "as"), ("backward", 0.7, "as")],
)
def test_a_move_passes_all_of_a_sibling_whose_depth_varies(to, depth, ids):
    scene = move_layer(scene_of({"id": "a"}, {"id": "s", "depth": SLOPE}), "a", to)
    assert "".join(layer.id for layer in scene.layers) == ids
    assert {layer.id: layer.depth for layer in scene.layers} == {"a": depth, "s": tuple(SLOPE)}


CHILD = [{"id": "a", "fill": "red"}]


@pytest.mark.parametrize(
    "scene",
    [
        scene_of({"id": "a"}, order="listed"),
        scene_of({"id": "a", "depth": SLOPE}),
        scene_of({"id": "base", "depth": SLOPE}, {"id": "a", "clip": "base"}),
        scene_of({"layers": CHILD, "order": "listed"}),
        scene_of({"layers": CHILD, "depth": SLOPE}),
        scene_of({"layers": CHILD}, order="listed"),
    ],
)
def test_varying_depths_and_listed_orders_are_left_alone(scene):
    with pytest.raises(Conflict):
        move_layer(scene, "a", "front")


def test_a_layer_added_with_no_depth_goes_in_front_of_its_siblings_only():
    inner = [{"id": "a", "fill": "red", "depth": 0.1}]
    scene = scene_of({"id": "group", "layers": inner, "depth": 0.9}, {"id": "b", "depth": 0.3})
    scene = add_layer(scene, {"id": "c", "fill": "red"}, "group", SETTINGS)
    scene = add_layer(scene, Layer(fill="red"), None, SETTINGS)
    scene = add_layer(scene, Layer(id="d", fill="red", depth=0.5), None, SETTINGS)
    assert drawing_orders(scene.layers) == {
        None: [["group"], ["d"], ["b"], ["layer-5"]],
        "group": [["a"], ["c"]],
    }
