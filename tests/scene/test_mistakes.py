"""One reply has all of a scene's mistakes, its hints are right, and the schema agrees with it."""

import pickle
from random import Random

import jsonschema
import pytest

from compositor import Client, InvalidInput, Settings
from compositor.scene.parse import parse_scene
from compositor.scene.schema import scene_schema

MANY = {
    "width": 9,
    "height": 9,
    "layers": [
        {"id": "a", "fill": "rde", "opacity": 2},
        {
            "id": "b",
            "layers": [
                {"id": "c", "text": "", "border": 1},
                {"id": "d", "fill": "red", "size": 9, "fit": "cover"},
            ],
        },
        {"id": "e", "fill": "red", "clip": "nobody"},
        {"id": "f"},
    ],
}
WHERE = {
    ("a", "fill"),
    ("a", "opacity"),
    ("c", "border"),
    ("d", "size"),
    ("d", "fit"),
    ("e", "clip"),
    ("f", None),
}


def refusal(scene):
    with pytest.raises(InvalidInput) as raised:
        parse_scene(scene, Settings())
    return raised.value


def test_all_are_listed_in_python_and_over_rest(server):
    with Client(server.url) as client, pytest.raises(InvalidInput) as remote:
        client.render(MANY)
    for error in refusal(MANY), pickle.loads(pickle.dumps(refusal(MANY))), remote.value:
        assert {(each.layer, each.field) for each in (error, *error.others)} == WHERE
        assert len(str(error).splitlines()) == len(WHERE)
    problem = server.http.post("/v1/scenes", json=MANY).json()
    assert {(each["layer"], each.get("field")) for each in problem["errors"]} == WHERE


@pytest.mark.parametrize("layer", [{"fill": "rde"}, {}])
def test_the_list_has_an_end(layer):
    assert len(refusal({"layers": [dict(layer) for _ in range(500)]}).others) == 99


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("border", "outline"),
        ("borderRadius", "radius"),
        ("font-family", "font"),
        ("lineHeight", "line_height"),
    ]
    + [("colour", "color"), ("opacty", "opacity"), ("widht", "width"), ("z-index", "depth")]
    + [(name, None) for name in ("filter", "hidden", "style_name", "position", "overflow", "link", "type")],
)
def test_a_hint_is_right_or_absent(name, meant):
    cause = refusal({"layers": [{"text": "", name: 1}]}).cause
    assert cause == "there is no such field" + (f"; did you mean {meant!r}?" if meant else "")


def test_the_schema_refuses_the_layers_that_the_service_refuses():
    fields = {"image": "a.png", "fill": "red", "text": 5, "qr": "a", "layers": [], "adjust": [{"hue": 9}]}
    more = {
        "fit": "cover",
        "size": "4vw",
        "shape": "ellipse",
        "radius": "9%",
        "stroke": {"width": 1},
        "curve": 9,
    }
    more |= {
        "color": "red",
        "padding": 2,
        "order": "listed",
        "label": "a",
        "keypoints": {"a": [0, 0]},
        "trim": False,
    }
    validator, random, verdicts = jsonschema.Draft202012Validator(scene_schema()), Random(0), []
    for _ in range(600):
        layer = dict(
            random.sample([*fields.items()], random.choice([0, 1, 1, 1, 2]))
            + random.sample([*more.items()], 2)
        )
        scene = {"width": 9, "height": 9, "layers": [{"image": None} | layer]}
        verdicts.append(validator.is_valid(scene))
        if verdicts[-1]:
            parse_scene(scene, Settings())
        else:
            refusal(scene)
    assert 50 < sum(verdicts) < 550
