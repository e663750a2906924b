import numpy as np
import pytest
from PIL import Image

from compositor import InvalidInput, Layer, NotFound, Scene, Settings, Shadow
from compositor.scene import edits
from compositor.scene.parse import parse_scene
from compositor.scene.patch import as_data, as_patch

SETTINGS = Settings()


@pytest.fixture
def scene():
    a = {"id": "a", "fill": "red", "x": 3, "shadow": {"x": 1, "y": 2}, "state": {"stencil": {"pass": "zero"}}}
    group = {"id": "group", "order": "listed", "layers": [a, {"id": "b", "fill": "red", "clip": "a"}]}
    return parse_scene({"layers": [group]}, SETTINGS)


def updated(scene, patch):
    return edits.update_layer(scene, "a", patch, SETTINGS).layers[0].layers[0]


def test_a_patch_merges_objects_and_null_restores_a_default(scene):
    layer = updated(scene, {"x": None, "shadow": {"y": 9}, "state": {"alpha_cutoff": None}})
    assert (layer.x, layer.shadow.x, layer.shadow.y) == (0, 1, 9)
    assert (layer.state.alpha_cutoff, layer.state.stencil.pass_) == (None, "zero")
    assert scene.layers[0].layers[0].x == 3


def test_a_model_replaces_where_a_dict_would_merge(scene):
    assert updated(scene, as_patch({"shadow": Shadow(y=9)})).shadow.x == 0


def test_overrides_reach_a_group_and_its_child_at_once(scene):
    group = edits.apply_overrides(scene, {"group": {"x": 5}, "b": {"y": 7}}, SETTINGS).layers[0]
    assert (group.x, group.layers[1].y) == (5, 7)


@pytest.mark.parametrize(
    ("patch", "layer", "field"),
    [
        ({"opacty": None}, "a", "opacty"),
        ({"image": "x"}, "a", "fill"),
        ({"depth": 7}, "a", "depth"),
        ({"id": "group"}, "group", "id"),
        ({"id": "renamed"}, "b", "clip"),
    ],
)
def test_a_patch_is_checked_with_the_whole_scene(scene, patch, layer, field):
    with pytest.raises(InvalidInput) as caught:
        updated(scene, patch)
    assert (caught.value.layer, caught.value.field) == (layer, field)


def test_edits_refuse_what_would_dangle(scene):
    with pytest.raises(InvalidInput, match="not a sibling"):
        edits.remove_layer(scene, "a", SETTINGS)
    with pytest.raises(NotFound):
        edits.remove_layer(scene, "nobody", SETTINGS)
    with pytest.raises(InvalidInput, match="no such layer"):
        edits.apply_overrides(scene, {"nobody": {}}, SETTINGS)
    with pytest.raises(InvalidInput, match="not a group"):
        edits.add_layer(scene, {"fill": "red"}, "a", SETTINGS)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("file", [b"bytes", np.zeros((2, 2)), Image.new("L", (2, 2))], ids=type)
def test_plain_data_keeps_files_and_appended_layers(file):
    scene = Scene()
    scene.layers.append(Layer(image=file, depth={"map": file, "white": "far"}, font=[file]))
    (layer,) = as_data(scene)["layers"]
    assert layer["image"] is layer["depth"]["map"] is layer["font"][0] is file


def test_a_misspelt_layer_gets_a_guess(scene):
    with pytest.raises(NotFound, match="did you mean 'group'"):
        edits.update_layer(scene, "gruop", {}, SETTINGS)
    with pytest.raises(InvalidInput, match="did you mean 'group'"):
        edits.apply_overrides(scene, {"GROUP": {}}, SETTINGS)
