import pytest

from compositor import InvalidInput, Settings
from compositor.scene.depth import DepthMap
from compositor.scene.edits import apply_overrides
from compositor.scene.parse import parse_scene
from compositor.scene.patch import as_patch
from tests.scene.test_parse import FILL, GROUP, parse


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({**FILL, "depth": "embedded"}, "depth", "only an image"),
        ({"text": "a", "depth": "embedded"}, "depth", "only an image"),
        ({**FILL, "depth": {"map": "a", "range": [2, 2]}}, "depth", "must differ"),
        ({**FILL, "depth": {"map": "a", "range": [1, 9], "white": "near"}}, "depth", "contradicts"),
        ({**FILL, "camera": {}}, "camera", "only to groups"),
        ({**GROUP, "fog": {"color": "red", "start": 1}}, "fog", "less than end"),
        ({**GROUP, "lens": {}, "blend": "pass-through"}, "lens", "pass-through"),
        ({**GROUP, "lens": {"focus": "cousin"}}, "lens.focus", "no layer 'cousin' in this group"),
    ],
)
def test_faults_are_named(fields, field, words):
    with pytest.raises(InvalidInput) as caught:
        parse({"id": "cousin", **FILL}, {"id": "bad", **fields})
    assert (caught.value.layer, caught.value.field) == ("bad", field) and words in caught.value.cause


def test_the_scenes_focus_is_one_of_its_layers_and_state_is_refused_under_it():
    parse(GROUP, lens={"focus": "child"})
    with pytest.raises(InvalidInput, match="no layer 'dog' in the scene"):
        parse(GROUP, lens={"focus": "dog"})
    with pytest.raises(InvalidInput, match="under lens"):
        parse({**FILL, "state": {}}, lens={}, order="listed")


@pytest.mark.parametrize(
    ("given", "own"), [({}, False), ({"near": 0}, True), ({"far": 1}, True), ({"range": (1, 2)}, True)]
)
def test_a_maps_own_scale_survives_storing_and_patching(given, own):
    before = parse({"id": "a", **FILL, "depth": {"map": "old", "white": "near", "near": 0.3}})
    patched = apply_overrides(
        before, {"a": as_patch({"depth": DepthMap(map="new", white="far", **given)})}, Settings()
    )
    depth = parse_scene(patched.model_dump_json(exclude_unset=True).encode(), Settings()).layers[0].depth
    assert (depth.has_own_scale, depth.near) == (own, 0)
