import pytest

from compositor import InvalidInput
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_matches
from tests.engine.dice import Dice, seeds


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("space", ["srgb", "linear"])
@pytest.mark.parametrize("features", ["groups depths masks", "depths clips effects adjustments"])
def test_random_scenes(compositor, features, space, seed):
    dice = Dice(f"fog {features} {space} {seed}")
    fog = {"color": dice.color(), "start": dice.number(0, 0.4), "end": dice.number(0.5, 1)}
    layers = dice.siblings(features.split(), 5)
    for group in (layer for layer in layers if "layers" in layer and layer.get("blend") != "pass-through"):
        group["fog"] = {"color": dice.color()}
    assert_matches(compositor, dice.scene(layers, fog=fog, blend_space=space), picks=1)


def test_a_translucent_layer_fades_by_its_own_depth_and_the_background_not_at_all(compositor):
    glass = rect("#ff000080", 0, 0, 1, 1, depth=0.25)
    board = scene(glass, size=(2, 1), background="black", fog={"color": "blue", "end": 0.5})
    assert_close(compositor.render(board).array, [[(64, 0, 64, 255), (0, 0, 0, 255)]], 1)


@pytest.mark.parametrize("optics", [{"fog": {"color": "white"}}, {"lens": {}}], ids=["fog", "lens"])
@pytest.mark.parametrize(
    ("field", "value"), [("knockout", True), ("channels", ["red"]), ("blend_if", [{"this": (0, 0, 99, 99)}])]
)
def test_what_depends_on_the_backdrop_is_refused(compositor, optics, field, value):
    with pytest.raises(InvalidInput, match=f"{field}.*fog or a lens"):
        compositor.render(scene({"fill": "red", field: value}, **optics))
