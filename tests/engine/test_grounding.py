"""What makes a layer belong where it is put: contact and softening shadows, `match`, `sharpen` and `printed_on`."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, map_coordinates

from compositor import Compositor, InvalidInput, LimitExceeded
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_same, picked, premultiplied
from tests.engine.dice import Dice, seeds
from tests.engine.test_random_scenes import EVERYTHING
from tests.reference.color import to_linear, to_srgb

LUMA = np.array([0.3, 0.59, 0.11])


def darkness(compositor, *layers, size=(400, 260), **view):
    """Of the shadows of white things on white."""
    return 1 - compositor.render(scene(*layers, size=size, background="white"), **view).array[..., 0] / 255


def wheel(x, y):
    return rect("white", x - 30, y - 60, 60, 60, shape="ellipse")


def test_a_seam_lies_along_the_foot(compositor):
    dark = darkness(compositor, rect("white", 120, 40, 160, 140, shadow={"contact": True}))
    assert dark[180, 150:250].min() > 0.7 and np.ptp(dark[183, 160:240]) < 0.01
    assert (np.diff(dark[180:, 200]) <= 0).all() and not dark[200:].any() and not dark[:150].any()
    assert_close(dark, dark[:, ::-1], 0.01)


@pytest.mark.parametrize("rise", [-70, 0, 40, 90])
def test_both_wheels_touch_the_ground_in_a_three_quarter_view(compositor, rise):
    near, far = (200, 200 - rise) if rise >= 0 else (200 + rise, 200)
    frame = rect("white", 100, min(near, far) - 70, 200, 25)
    dark = darkness(
        compositor, {"layers": [wheel(300, near), wheel(100, far), frame], "shadow": {"contact": True}}
    )
    between = dark[(near + far) // 2, 200]
    assert min(dark[near + 1, 300], dark[far + 1, 100]) > 0.45 > between > 0
    assert dark[far + 40 :, 100].max() < 0.02


@pytest.mark.parametrize("fields", [{"x": 7, "y": 3}, {"color": "#0008"}, {"blur": 4}])
def test_a_seam_takes_a_shadows_fields(compositor, fields):
    def alpha(**more):
        thing = rect("white", 120, 40, 160, 140, shadow={"contact": True, **more})
        return compositor.render(scene(thing, size=(400, 260))).array[..., 3] / 255

    plain, got = alpha(), alpha(**fields)
    if "blur" in fields:
        assert got[190, 200] > plain[190, 200] + 0.03 and got[180, 200] < plain[180, 200] - 0.03
    else:
        moved = np.roll(plain, (fields.get("y", 0), fields.get("x", 0)), (0, 1))
        assert_close(got[184:], moved[184:] * (0x88 / 255 if "color" in fields else 1), 2 / 255)


def test_a_seam_that_leans_is_cast_too(compositor):
    cast = {"skew": 50, "squash": 0.3, "soften": 0.05}
    thing = rect("red", 20, 10, 14, 28)
    assert_same(
        compositor,
        scene(thing | {"shadow": cast | {"contact": True}}),
        scene(thing | {"shadow": [{"contact": True}, cast]}),
        0,
    )


@pytest.mark.parametrize("seed", seeds(8))
def test_a_shadow_softens_with_distance(compositor, seed):
    dice = Dice(f"soften {seed}")
    fall = {
        "skew": dice.number(-55, 55),
        "squash": dice.choice([1, dice.number(0.3, 1), dice.number(-0.8, -0.3)]),
    }
    blur, soften = dice.choice([0, dice.number(1, 4)]), dice.number(0.04, 0.1)
    shape = rect("black", 130, 30, 50, 90, radius=12)

    def shadow(**fields):
        return (
            compositor.render(scene(shape | {"shadow": fall | fields}, size=(320, 220))).array[..., 3] / 255
        )

    body = compositor.render(scene(shape, size=(320, 220))).array[..., 3] / 255
    lean, (y, x) = np.tan(np.radians(fall["skew"])), np.mgrid[:220, :320] + 0.5
    heights = (120 - y) / fall["squash"]
    sharp = map_coordinates(body, [120 - heights - 0.5, x - lean * heights - 0.5], order=1)
    sigmas = blur + soften * heights[:, 0].clip(0, 90) * np.hypot(lean, fall["squash"])
    expected = np.array(
        [gaussian_filter(sharp, sigma, mode="constant")[row] for row, sigma in enumerate(sigmas)]
    )
    # A Gaussian of under a pixel depends on how it is sampled.
    assert_close(
        255 * shadow(blur=blur, soften=soften), 255 * expected, 4, (body > 0) | (sigmas < 1.5)[:, None], 0.3
    )


@pytest.mark.parametrize("seed", seeds(6))
def test_sharpen_is_an_unsharp_mask(compositor, seed):
    dice, pixels = Dice(f"sharpen {seed}"), art.cut_out(art.smooth(seed, 64, 48, turns=5))
    amount, radius, space = dice.number(0.2, 1.5), dice.choice([0.8, 2, 9]), dice.choice(["srgb", "linear"])
    steps = [{"brightness": 0.8}, {"sharpen": {"amount": amount, "radius": radius}}, {"invert": 1}]
    got = compositor.render(scene({"image": pixels, "adjust": steps}, blend_space=space)).array
    rgb, alpha = 0.8 * pixels[..., :3] / 255, pixels[..., 3:] / 255
    into, out_of = (to_linear, to_srgb) if space == "linear" else (np.asarray, np.asarray)
    blurred, weight = (
        gaussian_filter(each, (radius, radius, 0), mode="constant") for each in (into(rgb) * alpha, alpha)
    )
    expected = 1 - (rgb + amount * (rgb - out_of(blurred / np.maximum(weight, 1e-9)))).clip(0, 1)
    assert_close(premultiplied(got), 255 * np.dstack([expected * alpha, alpha]))


@pytest.mark.parametrize("seed", seeds(8))
def test_match_moves_the_mean_towards_the_other_layers(compositor, seed):
    dice, pixels = Dice(f"match {seed}"), art.cut_out(art.smooth(seed, 40, 40))
    wall, amount = (
        art.smooth(seed + 50, 64, 48) // np.uint8([dice.randint(1, 3), 1, 2, 1]),
        dice.number(0.2, 1),
    )
    thing = {"image": pixels, "adjust": [{"match": {"layer": "wall", "amount": amount}}]}
    board = scene(
        {"id": "wall", "layers": [{"image": wall}]}, thing, blend_space=dice.choice(["srgb", "linear"])
    )
    rgb, alpha = pixels[..., :3] / 255, pixels[..., 3:] / 255
    had, wanted = (
        to_linear(mean) + 0.01
        for mean in ((rgb * alpha).sum((0, 1)) / alpha.sum(), wall[..., :3].mean((0, 1)) / 255)
    )
    light = np.log2(wanted @ LUMA / (had @ LUMA))
    own, other = (np.log2(each / (each @ LUMA)) for each in (had, wanted))
    wish = other - own * np.interp(abs(own).max(), (0.25, 0.5), (1, 0))
    tint = np.median([wish, (other - own).clip(-0.5, 0.5), np.zeros(3)], 0)
    gains = 2 ** (amount * (light.clip(-1.5, 1.5) + tint))
    expected = to_srgb(to_linear(rgb) * gains / (1 + np.maximum(gains - 1, 0) * to_linear(rgb)))
    assert_close(
        compositor.render(board).array[:40, :40, :3],
        255 * expected,
        excused=alpha[..., 0] < 1,
        least_compared=0.5,
    )


def test_match_undoes_a_cast_but_not_a_things_own_colour(compositor):
    def rim(color):
        cup = {
            "layers": [rect(color, 0, 0, 40, 40), rect("#999", 0, 0, 40, 2)],
            "adjust": [{"match": "wall"}],
        }
        return compositor.render(scene({"id": "wall", "fill": "#999"}, cup)).array[0, 0, :3].astype(int)

    assert np.ptp(rim("#c22")) <= 1 and rim("#a29990")[2] > rim("#a29990")[0] + 4


def test_match_goes_by_what_the_canvas_has_of_a_shown_layer(compositor):
    thing = rect("#888", 9, 9, 20, 20, adjust=[{"match": "wall"}])
    wall = {"id": "wall", "layers": [rect("orange", 0, 0, 64, 48), rect("blue", 70, 0, 64, 48)]}
    assert_same(compositor, scene(wall, thing), scene(rect("orange", 0, 0, 64, 48, id="wall"), thing))
    for gone in {"visible": False}, {"x": 500}:
        assert_same(compositor, scene(wall | gone, thing), scene(thing | {"adjust": []}))


def cloth(level, seed=0):
    """Folds that are a quarter darker or lighter than it."""
    shade = level * (1 + 0.25 * (2 * art.waves(seed, 200, 200, 1, turns=4) - 1))
    return art.cut_out(np.uint8(np.repeat(shade, 4, 2).round()))


@pytest.mark.parametrize("level", [30, 200])
@pytest.mark.parametrize("space", ["srgb", "linear"])
def test_ink_takes_the_cloths_light_and_outline(compositor, level, space):
    shirt, ink = {"id": "shirt", "image": (photo := cloth(level))}, {"fill": "#b46428", "printed_on": "shirt"}
    got = compositor.render(scene(shirt, ink, size=(200, 200), blend_space=space)).array
    grey, inside = photo[..., 0] / 255, art.from_middle(200, 200) < 85
    light = ((grey - (mean := np.average(grey, weights=photo[..., 3]))) / (mean + 0.1))[..., None]
    color = np.array([180, 100, 40]) / 255
    expected = color + light * np.where(light > 0, 0.6 * color + 0.15, color)
    assert_close(got[..., :3], 255 * expected, excused=~inside, least_compared=0.5)
    assert (got[..., 3] == photo[..., 3]).all() and np.ptp(got[inside][:, 0]) > 40


def test_ink_on_flat_cloth_is_only_clipped(compositor):
    shirt, ink = (
        {"id": "shirt", "image": art.cut_out(art.solid((20, 30, 90, 255), 48, 48))},
        {"text": "Ink", "color": "white"},
    )
    assert_same(
        compositor, scene(shirt, ink | {"printed_on": "shirt"}), scene(shirt, ink | {"clip": "shirt"})
    )


@pytest.mark.parametrize("grouped", [False, True])
def test_ink_bends_with_the_folds_and_picks_follow_it(compositor, grouped):
    line = rect("red", 30, 96, 140, 8, id="line", label="line", keypoints={"middle": [70, 4]})
    ink = ({"layers": [line]} if grouped else line) | {"printed_on": "shirt"}
    board = scene({"id": "shirt", "image": cloth(200, 3), "scale": 1}, ink, size=(200, 200))
    pixels = compositor.render(board, scale=4).array.astype(int)
    is_red = pixels[..., 0] - pixels[..., 1] > 100
    middles = np.array([np.flatnonzero(column).mean() for column in is_red.T[160:640]])
    assert 4 < np.ptp(middles) < 12
    ids = compositor.render(board, scale=4, output="ids", threshold=0.5).array
    assert ((ids == 2) != is_red).sum() < 0.03 * is_red.sum() and picked(
        compositor, board, 100, 100
    ) == "line"


def grounded(dice):
    thing = {
        "image": art.cut_out(art.smooth(1, 60, 70, turns=4)),
        "x": dice.number(10, 200),
        "y": 90,
        "rotation": 9,
    }
    shadows = [{"contact": True, **dice.maybe(0.5, onto="wall")}, {"skew": 40, "squash": 0.3, "soften": 0.08}]
    return scene(
        {"id": "wall", "fill": {"stops": ["gold", "teal"]}},
        {"id": "shirt", "image": cloth(120), "x": 100},
        {"id": "ink", "text": "Ink", "size": 70, "x": 140, "y": 50, "printed_on": "shirt", "color": "white"},
        thing | {"id": "thing", "shadow": shadows, "adjust": [{"match": "wall"}, {"sharpen": 1}]},
        size=(300, 200),
    )


@pytest.mark.parametrize("seed", seeds(4))
def test_any_part_agrees_with_the_whole(compositor, seed):
    board = grounded(dice := Dice(f"parts {seed}"))
    whole = compositor.render(board, scale=(scale := dice.choice([1, 2]))).array
    for _ in range(4):
        x, y = dice.randint(0, 250), dice.randint(60, 170)
        part = compositor.render(board, scale=scale, region=(x, y, 50, 30)).array
        assert_close(part, whole[y * scale :, x * scale :][: 30 * scale, : 50 * scale], 1)


def test_edits_give_the_picture_of_a_fresh_render(tmp_path):
    with Compositor(data_dir=tmp_path) as compositor:
        board = compositor.create_scene(grounded(Dice("edits")))
        for name, patch in (
            ("wall", {"fill": "navy"}),
            ("shirt", {"x": 80}),
            ("thing", {"y": 70}),
            ("ink", {"y": 90}),
        ):
            before = board.render().array
            board.update(name, **patch)
            assert (board.render().array == compositor.render(board.scene).array).all()
            assert (board.render().array != before).any()
        board.move("ink", "front")
        assert [layer.id for layer in board.scene.layers] == ["wall", "thing", "shirt", "ink"]
        for named in "wall", "shirt":
            with pytest.raises(InvalidInput):
                board.remove(named)


def test_repeated_copies_name_their_own_layers(compositor):
    def item(name, x):
        ink = rect(
            "red",
            0,
            0,
            20,
            20,
            id=f"ink{name}",
            printed_on=f"shirt{name}",
            adjust=[{"match": f"shirt{name}"}],
        )
        return {
            "id": f"item{name}",
            "x": x,
            "layers": [{"id": f"shirt{name}", "image": cloth(60), "width": 30}, ink],
        }

    repeated = item("", 0) | {"repeat": "count", "bind": {"x": "{{ forloop.index0 | times: 30 }}"}}
    assert_same(compositor, scene(repeated, data={"count": 2}), scene(item("a", 0), item("b", 30)), 0)


def test_nested_seams_and_a_deep_zoom_are_quick(compositor, drawn_pixels):
    layer = rect("red", 100, 100, 700, 700)
    for _ in range(12):
        layer = {"layers": [layer], "shadow": {"contact": True, "color": "#0002"}}
    got = compositor.render(scene(layer, size=(1000, 1000)), scale=200, region=(400, 799.5, 1, 1)).array
    assert got[-1, 0, 3] > 100 and sum(drawn_pixels) < 20_000_000


@pytest.mark.parametrize(
    ("layers", "field"),
    [
        ([{"id": "a", "fill": "red"}, {"text": "a", "printed_on": "a"}], "printed_on"),
        ([{"text": "a", "printed_on": "nobody"}], "printed_on"),
        ([{"id": "a", "image": "a.png", "printed_on": "a"}], "printed_on"),
        ([{"id": "a", "image": "a.png"}, {"text": "a", "printed_on": "a", "clip": "a"}], "clip"),
        ([{"fill": "red", "adjust": [{"match": "nobody"}]}], "adjust.match"),
        ([{"id": "a", "fill": "red", "adjust": [{"match": "a"}]}], "adjust.match"),
        (
            [{"id": name, "fill": "red", "adjust": [{"match": other}]} for name, other in ("ab", "ba")],
            "adjust.match",
        ),
        ([{"adjust": [{"sharpen": 1}]}], "adjust"),
    ],
)
def test_mistakes(compositor, layers, field):
    with pytest.raises(InvalidInput) as refused:
        compositor.render(scene(*layers))
    assert refused.value.field == field


@pytest.mark.parametrize(
    "fields", [{"shadow": {"soften": 1, "squash": 90}}, {"adjust": [{"sharpen": {"radius": 900}}]}]
)
def test_their_blurs_have_the_limit_of_any(compositor, fields):
    with pytest.raises(LimitExceeded, match="max_blur"):
        compositor.render(scene({"fill": "red", **fields}))


@pytest.mark.parametrize("seed", seeds(10))
def test_they_go_with_all_other_features(compositor, seed):
    """There is no reference for the whole, but a part must agree with it, and a pick with the id map."""
    dice = Dice(f"grounded {seed}")
    layers = dice.siblings(EVERYTHING.split(), 4)
    for layer in layers:
        if layer.get("blend") != "pass-through" and layer.keys() & {"image", "fill", "layers"}:
            seam = {"contact": True, **dice.maybe(0.3, skew=30, squash=-0.4), **dice.maybe(0.3, onto="shirt")}
            layer |= dice.maybe(
                0.6, shadow=dice.choice([seam, {"soften": 0.1, "squash": dice.choice([0, 0.5, 1])}])
            )
            layer |= dice.maybe(0.5, adjust=[{"sharpen": 0.5}, {"match": "shirt"}][:: dice.choice([1, -1])])
            layer |= dice.maybe(0.4 * layer.keys().isdisjoint({"clip", "displace"}), printed_on="shirt")
    shirt = {"id": "shirt", "image": cloth(150, seed), **dice.size(), **dice.placement(), **dice.common()}
    optics = dice.choice(
        [{}, {}, {"camera": {"x": 9}}, {"fog": {"color": "white"}}, {"blend_space": "linear"}]
    )
    board = dice.scene([shirt, *layers], **optics)
    whole, ids = (compositor.render(board, output=output).array for output in ("color", "ids"))
    x, y = dice.randint(0, 60), dice.randint(0, 40)
    part = compositor.render(board, region=(x, y, 30, 30)).array
    assert_close(premultiplied(part), premultiplied(whole[y : y + 30, x : x + 30]))
    assert (picked(compositor, board, x, y) is None) == (ids[y, x] == 0)
