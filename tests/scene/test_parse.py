import json
import math
import pickle
import random
import sys
from collections import UserDict

import numpy as np
import pytest
from coloraide import Color
from PIL import ImageColor
from pydantic import ValidationError

from compositor import InvalidInput, Layer, LimitExceeded, Scene, Settings, TooLarge, Unreadable
from compositor.scene.common import CommonLayer, with_common_layers
from compositor.scene.document import walk
from compositor.scene.files import map_files
from compositor.scene.naming import id_from_name
from compositor.scene.parse import parse_scene
from compositor.scene.values import parse_color

SETTINGS = Settings()
FILL = {"fill": "red"}
GROUP = {"layers": [{"id": "child", **FILL}]}
ADJUST = {"adjust": [{"hue": 5}]}
SQUARE = [[0, 0], [9, 0], [9, 9], [0, 9]]


def parse(*layers, **fields):
    return parse_scene({"layers": list(layers), **fields}, SETTINGS)


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"fill": "redd"}, "fill", "'redd' is not a CSS colour"),
        ({"fill": {"stops": ["red", "x"]}}, "fill.stops[1]", "not a CSS colour"),
        ({**FILL, "depth": 2}, "depth", "less than or equal to 1, not 2"),
        ({**FILL, "depth": "far"}, "depth", "a number or a list or an object"),
        ({**FILL, "depth": {"white": "far"}}, "depth.map", "must be given"),
        ({**FILL, "x": float("nan")}, "x", "finite"),
        ({**FILL, "rotate": 1}, "rotate", "did you mean 'rotation'"),
        ({**FILL, "shadow": {"colour": "red"}}, "shadow.colour", "did you mean 'color'"),
        ({**FILL, "adjust": [{"brightnes": 1}]}, "adjust[0].brightnes", "did you mean 'brightness'"),
        ({**FILL, "blend": "multipy"}, "blend", "did you mean 'multiply'"),
        ({**FILL, "Opacty": 1}, "Opacty", "did you mean 'opacity'"),
        ({**FILL, "shadow": [{"blur": -1}]}, "shadow[0].blur", "not -1"),
        ({}, None, "needs one of"),
        ({"image": None}, None, "needs one of"),
        ({**FILL, "image": "a"}, "fill", "one content"),
        ({**FILL, "fit": "cover"}, "fit", "only to image"),
        ({"image": "a", "shape": "ellipse"}, "shape", "only to fill"),
        ({**FILL, "font": np.zeros((2, 2))}, "font", "only to text"),
        ({**FILL, "order": "listed"}, "order", "only to groups"),
        ({**FILL, "shape": "ellipse", "radius": 2}, "radius", "rectangles"),
        ({**FILL, "state": {}}, "state", "listed"),
        ({**FILL, "corners": SQUARE, "rotation": 3}, "rotation", "beside corners"),
        ({**FILL, "corners": [[0, 0], [9, 0], [0, 9], [9, 9]]}, "corners", "crossed"),
        ({**FILL, "corners": [[0, 0], [9, 0], [2, 2], [0, 9]]}, "corners", "concave"),
        ({**FILL, "corners": [[0, 0], [1, 0], [2, 0], [3, 0]]}, "corners", "flat"),
        ({**FILL, "blend": "pass-through"}, "blend", "only to groups"),
        ({**GROUP, "blend": "pass-through", "blur": 1}, "blur", "pass-through"),
        ({**GROUP, "warp": {"points": [SQUARE] * 4}}, "warp", "image, fill, text and qr"),
        ({**ADJUST, "outline": {"width": 1}}, "outline", "adjustment"),
        ({**ADJUST, "depth": [0, 0, 1, 1]}, "depth", "one number"),
        ({**FILL, "clip": "bad"}, "clip", "cycle"),
        ({**FILL, "clip": "cousin"}, "clip", "not a sibling"),
        ({**FILL, "clip": "tone"}, "clip", "adjustment"),
        ({**FILL, "shadow": {"onto": ["cousin", "nobody"]}}, "shadow.onto", "no layer 'nobody'"),
        ({**FILL, "reflection": {"onto": "bad"}}, "reflection.onto", "is this layer"),
        ({**FILL, "reflection": {"onto": "around"}}, "reflection.onto", "around"),
        ({**GROUP, "shadow": {"onto": "child"}}, "shadow.onto", "inside"),
        ({**FILL, "shadow": {"onto": "tone"}}, "shadow.onto", "adjustment"),
    ],
)
def test_an_error_names_the_layer_the_field_and_the_cause(fields, field, words):
    around = {"id": "around", "layers": [{"id": "tone", **ADJUST}, {"id": "bad", **fields}]}
    with pytest.raises(InvalidInput) as caught:
        parse({"id": "cousin", **FILL}, around)
    assert (caught.value.layer, caught.value.field) == ("bad", field)
    assert words in caught.value.cause


@pytest.mark.parametrize("ids", [("a", "a"), ("a", ".."), ("a", "b/c"), ("a", "")])
def test_ids_are_unique_and_fit_in_a_url(ids):
    with pytest.raises(InvalidInput) as caught:
        parse({"id": ids[0], "layers": [{"id": ids[1], **FILL}]})
    assert caught.value.field == "id"


def test_a_clipped_layer_has_no_state():
    parse({"id": "a", **FILL, "state": {}}, order="listed")
    with pytest.raises(InvalidInput, match="clipped"):
        parse({"id": "a", **FILL}, {**FILL, "clip": "a", "state": {}}, order="listed")


def test_a_scene_with_every_default_written_out_is_the_same_scene():
    scene = parse(
        {"id": "a", **FILL, "corners": SQUARE[::-1], "flip": "x", "width": 4},
        {"id": "b", "text": "", "clip": "c"},
        {"id": "c", "image": "x", "clip": "a", "shadow": {"onto": "child"}},
        GROUP,
    )
    assert parse_scene(scene.model_dump(), SETTINGS).model_dump() == scene.model_dump()


def test_missing_ids_are_given_without_touching_the_callers_objects():
    shared = Layer(fill="red")
    scene = Scene(layers=[shared, Layer(layers=[shared, Layer(id="layer-1", fill="red")])])
    parsed = parse_scene(scene, SETTINGS)
    assert [layer.id for layer in walk(parsed.layers)] == ["layer-2", "layer-3", "layer-4", "layer-1"]
    assert [layer.id for layer in walk(scene.layers)] == [None, None, None, "layer-1"]
    assert parse_scene(parsed, SETTINGS) is parsed


def test_a_scene_changed_after_it_passed_is_checked_again():
    scene = parse({"id": "a", "image": "x"})
    scene.layers[0].fill = "red"
    with pytest.raises(InvalidInput, match="one content"):
        parse_scene(scene, SETTINGS)


def test_names_become_free_ids():
    assert [id_from_name(name, {"a", "a-2"}) for name in ("a", "x/y\n", "..")] == ["a-3", "x_y_", "layer"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_json_is_read_as_people_save_it(encoding):
    text = json.dumps({"layers": [{"id": "größe", **FILL}]}, indent=1, ensure_ascii=False)
    assert parse_scene(text.replace("\n", "\r\n").encode(encoding), SETTINGS).layers[0].id == "größe"


@pytest.mark.parametrize(
    ("data", "error", "words"),
    [
        (b"", Unreadable, "not valid JSON: it is empty"),
        (b"scene.json", Unreadable, "begin with {, not 'scene.json'"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0", Unreadable, "a binary file"),
        (b'{"layers":\n[,]}', Unreadable, "line 2"),
        ('{"layers": [{"id": "ö"}]}'.encode("cp1252"), Unreadable, "UTF-8"),
        (b"[]", InvalidInput, "object"),
        (b"[" * 100_000, LimitExceeded, "nested"),
        (b" " * (2**24 + 1), TooLarge, "max_scene_bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_json_is_explained(data, error, words):
    with pytest.raises(error, match=words):
        parse_scene(data, SETTINGS)


@pytest.mark.parametrize("build", [dict, Scene.model_validate])
def test_limits_hold_at_their_value(build):
    scene = build({"layers": [{"layers": [{"layers": [FILL, FILL]}]}, FILL]})
    parse_scene(scene, Settings(max_layers=5, max_group_depth=2))
    with pytest.raises(LimitExceeded, match="max_layers"):
        parse_scene(scene, Settings(max_layers=4))
    with pytest.raises(LimitExceeded, match="max_group_depth"):
        parse_scene(scene, Settings(max_group_depth=1))


@pytest.mark.parametrize("build", [dict, Scene.model_validate])
def test_every_file_is_found(build):
    def scene(name):
        maps = {
            "mask": {"image": name("b")},
            "depth": {"map": name("c"), "white": "near"},
            "displace": {"map": name("d"), "amount": 1},
        }
        texts = [{"text": "e", "font": name("e")}, {"text": "f", "font": [name("f"), name("g")]}]
        texts.append({"text": ["h", {"text": "i", "font": name("i")}, {"text": "j", "font": [name("j")]}]})
        return build({"layers": [{"image": name("a"), **maps}, {"layers": texts}]})

    original = scene(str)
    assert map_files(original, str.upper) == scene(str.upper)
    assert original == scene(str)
    assert map_files(original, lambda file: file) is original


def test_no_file_field_is_left_out_of_the_walk():
    definitions = Scene.model_json_schema()["$defs"]
    found = {
        (model, field)
        for model, schema in definitions.items()
        for field, described in schema["properties"].items()
        if '"format": "asset"' in json.dumps(described)
    }
    maps = {("Mask", "image"), ("DepthMap", "map"), ("Displacement", "map")}
    of_photoshop = {("Adjustment", "lookup"), ("Pattern", "pattern"), ("Raster", "image")}
    fonts = {("Layer", "font"), ("Span", "font"), ("KeptFont", "file")}
    of_photos = {("Cutout", "matte"), ("KeptEstimate", "of"), ("KeptEstimate", "file")}
    assert found == {("Layer", "image"), *of_photos, *fonts, *maps, *of_photoshop}


@pytest.mark.parametrize("mapping", [dict, UserDict])
def test_dicts_get_the_same_ids_and_are_left_alone(mapping):
    inner = [mapping(FILL), Layer(layers=[Layer(**FILL)]), {"id": "layer-1", **FILL}]
    layers = [FILL, mapping(layers=inner), FILL]
    expected = ["layer-2", "layer-3", "layer-4", "layer-5", "layer-6", "layer-1", "layer-7"]
    assert [layer.id for layer in walk(parse(*layers).layers)] == expected
    assert FILL == inner[0] == {"fill": "red"} and inner[1].id is None


def test_plain_layers_cost_no_python_call_but_the_check_of_their_file():
    def calls(count):
        made = []
        document = {"layers": [{"image": "a", "x": at, "blend": "screen"} for at in range(count)]}
        sys.setprofile(lambda frame, event, _: event == "call" and made.append(frame.f_code.co_name))
        try:
            parse_scene(document, SETTINGS, only_to_draw=True)
        finally:
            sys.setprofile(None)
        return [name for name in made if name != "_checked_file"]

    calls(1)
    assert calls(200) == calls(2)


def test_names_and_hex_colours_are_those_of_css():
    for css in *ImageColor.colormap, "#abc", "#ABCD", "#123456", "#12345678", "transparent":
        assert parse_color(css) == pytest.approx(Color(css)[:])


@pytest.mark.parametrize("seed", range(50))
def test_the_quick_way_for_plain_layers_agrees_with_pydantic(seed):
    dice = random.Random(seed)
    values = [
        1,
        0.5,
        "2",
        "50%",
        -1,
        1e9,
        math.nan,
        None,
        True,
        "red",
        "center",
        "cover",
        "screen",
        [1, 1],
        {},
    ]
    names = [
        "id",
        "image",
        "fill",
        "x",
        "width",
        "anchor",
        "scale",
        "fit",
        "depth",
        "opacity",
        "blend",
        "label",
    ]
    for _ in range(40):
        layer = {name: dice.choice(values) for name in dice.sample(names, dice.randint(1, 2))}
        try:
            usual = Layer.model_validate(layer)
        except ValidationError:
            with pytest.raises(ValidationError):
                with_common_layers(Scene, {"layers": [layer]})
        else:
            [quick] = with_common_layers(Scene, {"layers": [{"layers": [layer]}]}).layers[0].layers
            assert type(quick) is CommonLayer and quick.model_fields_set == usual.model_fields_set
            assert repr([(name, getattr(quick, name)) for name, _ in usual]) == repr(list(usual))
            assert pickle.loads(pickle.dumps(quick.model_copy(update={}))) == usual
