"""Paths, stars, strokes and unlike corners, against Skia."""

import numpy as np
import pytest
import skia
from scipy.ndimage import grey_dilation, grey_erosion

from compositor import InvalidInput, LimitExceeded
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_same, picked
from tests.engine.dice import seeds

SIZE, FINE = (200, 160), 8
CAPS = {"butt": skia.Paint.kButt_Cap, "round": skia.Paint.kRound_Cap, "square": skia.Paint.kSquare_Cap}
JOINS = {"miter": skia.Paint.kMiter_Join, "round": skia.Paint.kRound_Join, "bevel": skia.Paint.kBevel_Join}


def by_skia(path, layer, stroke=None):
    """Alpha, on a grid that is far finer than the pixels. The path is in the box's pixels."""
    surface = skia.Surface.MakeRaster(skia.ImageInfo.MakeA8(SIZE[0] * FINE, SIZE[1] * FINE))
    canvas, paint = surface.getCanvas(), skia.Paint(AntiAlias=True)
    canvas.scale(FINE, FINE)
    canvas.translate(layer["x"], layer["y"])
    canvas.rotate(layer.get("rotation", 0), layer["width"] / 2, layer["height"] / 2)
    if stroke:
        paint = skia.Paint(AntiAlias=True, Style=skia.Paint.kStroke_Style, StrokeWidth=stroke["width"])
        paint.setStrokeCap(CAPS[stroke.get("cap", "butt")])
        paint.setStrokeJoin(JOINS[stroke.get("join", "miter")])
        if "dash" in stroke:
            paint.setPathEffect(skia.DashPathEffect.Make(stroke["dash"], 0))
    canvas.drawPath(path, paint)
    return surface.toarray()


def assert_like(compositor, layer, fine):
    """It is Skia's away from edges, and lies between Skia's shape shrunk and grown by a quarter of a pixel."""
    got = compositor.render(scene(layer, size=SIZE)).array[..., 3]
    disc = np.hypot(*np.mgrid[-FINE // 4 : FINE // 4 + 1, -FINE // 4 : FINE // 4 + 1]) <= FINE / 4
    least, exact, most = (
        each.reshape(SIZE[1], FINE, SIZE[0], FINE).mean((1, 3))
        for each in (grey_erosion(fine, footprint=disc), fine, grey_dilation(fine, footprint=disc))
    )
    assert 50 < exact.sum() / 255 < exact.size / 2
    assert_close(got, got.clip(least, most), 2)
    assert abs(got - exact)[most > least].mean() < 3


def random_path(random, width, height, closed):
    """It goes once around the middle, so that it does not cross itself."""
    count = random.integers(4, 7)
    turns = (np.arange(3 * count) + random.uniform(-0.2, 0.2, 3 * count)) / (3 * count)
    points = random.uniform(0.75, 1, 3 * count) * np.exp(2j * np.pi * turns) * 500
    points = np.c_[points.real, points.imag].round(2).tolist()
    path, data = skia.Path(), "M{} {}".format(*points[0])
    path.moveTo(*points[0])
    for at in range(1, 3 * count - 3, 3):
        kind = random.integers(3)
        own = np.ravel(points[at + 2 - kind : at + 3]).tolist()
        (path.lineTo, path.quadTo, path.cubicTo)[kind](*own)
        data += f" {'LQC'[kind]}{','.join(map(str, own))}"
    if closed:
        path.close()
    box = skia.Rect.MakeWH(width, height)
    path.transform(skia.Matrix.MakeRectToRect(path.computeTightBounds(), box, skia.Matrix.kFill_ScaleToFit))
    return path, data + "Z" * closed


def random_box(random):
    box = rect("red", 40, 35, int(random.integers(80, 120)), int(random.integers(70, 90)))
    return box | {"rotation": float(random.choice([0, random.uniform(0, 360)]))}


@pytest.mark.parametrize("seed", seeds(8))
def test_a_path_is_stretched_over_its_box(compositor, seed):
    layer = random_box(random := np.random.default_rng(seed))
    path, data = random_path(random, layer["width"], layer["height"], seed % 2)
    assert_like(compositor, layer | {"shape": {"path": data}}, by_skia(path, layer))


@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.parametrize("dash", [None, [19, 16]], ids=["solid", "dashed"])
@pytest.mark.parametrize(("cap", "join"), list(zip(CAPS, JOINS, strict=True)))
def test_strokes(compositor, cap, join, dash, seed):
    layer = random_box(random := np.random.default_rng([seed, len(cap)]))
    path, data = random_path(random, layer["width"], layer["height"], seed % 2)
    stroke = {"width": random.uniform(1, 12), "cap": cap, "join": join} | ({"dash": dash} if dash else {})
    line = layer | {"fill": "transparent", "shape": {"path": data}, "stroke": stroke}
    assert_like(compositor, line, by_skia(path, layer, stroke))


@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.parametrize("stroke", [None, {"width": 5}])
def test_four_radii_shrink_together_as_in_css(compositor, stroke, seed):
    layer = random_box(random := np.random.default_rng(seed))
    radii = (random.uniform(0, 70, 4) * (random.random(4) < 0.8)).tolist()
    box = skia.RRect()
    box.setRectRadii(
        skia.Rect.MakeWH(layer["width"], layer["height"]), [skia.Point(each, each) for each in radii]
    )
    drawn = layer | {"radius": radii} | ({"fill": "transparent", "stroke": stroke} if stroke else {})
    assert_like(compositor, drawn, by_skia(skia.Path().addRRect(box), layer, stroke))


def test_a_star_a_hole_and_dots(compositor):
    layer = rect("red", 40, 30, 120, 100)
    corners = [(1, 0.4)[n % 2] * np.exp(1j * np.pi * (n / 6 - 0.5)) for n in range(12)]
    star = skia.Path.Polygon(
        [skia.Point(60 + 60 * each.real / 0.75**0.5, 50 + 50 * each.imag) for each in corners], True
    )
    assert_like(compositor, layer | {"shape": {"star": 6, "inner": 0.4}}, by_skia(star, layer))
    ring = skia.Path().addRect(skia.Rect.MakeWH(120, 100)).addCircle(60, 50, 30, skia.PathDirection.kCCW)
    data = "M0 0h12v10H0z M3 5a3 3 0 1 0 6 0a3 3 0 1 0-6 0"
    assert_like(compositor, layer | {"shape": {"path": data}}, by_skia(ring, layer))
    dots = {"width": 12, "cap": "round", "dash": [0, 23]}
    rule = layer | {"shape": {"path": "M0 0H1"}, "stroke": dots}
    assert_like(compositor, rule, by_skia(skia.Path().moveTo(0, 50).lineTo(120, 50), layer, dots))


@pytest.mark.parametrize(
    "content",
    [
        {"image": art.smooth(0, 30, 40), "fit": "cover", "flip": "x"},
        {"layers": [{"fill": "teal"}]},
        {"text": "Hi", "background": "gold"},
    ],
    ids=["image", "group", "text"],
)
def test_any_layer_has_its_corners_where_they_are_written(compositor, content):
    drawn = scene(content | {"id": "it", "width": 64, "height": 48, "radius": [20, 0, 0, 0]})
    alpha = compositor.render(drawn).array[..., 3]
    assert alpha[(0, 0, -1, -1), (0, -1, -1, 0)].tolist() == [0, 255, 255, 255]
    assert picked(compositor, drawn, 1, 1) is None and picked(compositor, drawn, 62, 1)


def test_a_percentage_is_of_each_side(compositor):
    box = rect("red", 4, 4, 56, 36)
    assert_same(compositor, scene(box | {"radius": "50%"}), scene(box | {"shape": "ellipse"}), 0)


@pytest.mark.parametrize("fill", [{"stops": ["red", "blue"], "angle": 70}, {"pattern": art.noise(0, 5, 5)}])
@pytest.mark.parametrize(
    "fields", [{}, {"flip": "x"}, {"scale": 1.5}, {"mask": {"image": art.grey(0, 9, 9)}}]
)
def test_a_stroke_leaves_the_paint_where_it_was(compositor, fill, fields):
    box, inside = rect(fill, 16, 12, 32, 24, **fields), np.s_[18:30, 22:42]
    lined, bare = (compositor.render(scene(each)).array for each in (box | {"stroke": {"width": 4}}, box))
    assert_close(lined[inside], bare[inside], 1)
    assert (lined[..., 3] > 0).sum() > (bare[..., 3] > 0).sum()


def test_they_are_picked_and_labelled_by_their_true_shape(compositor):
    star = rect("gold", 0, 0, 100, 100, id="star", shape={"star": 5})
    line = rect(
        "transparent", 110, 10, 80, 80, id="line", shape={"path": "M0 0 0 1 1 1"}, stroke={"width": 8}
    )
    drawn = scene(star, line | {"label": "line"}, size=SIZE)
    points = (50, 50), (5, 5), (50, 95), (107, 50), (130, 70), (150, 93)
    assert [picked(compositor, drawn, *each) for each in points] == ["star", None, None, "line", None, "line"]
    assert compositor.labels(drawn).boxes.tolist() == [[106, 10, 190, 94]]


def test_a_stroke_casts_a_shadow_and_is_bent_with_its_shape(compositor):
    ring = rect("transparent", 60, 40, 80, 80, shape="ellipse", stroke={"width": 10})
    shaded = compositor.render(
        scene(ring | {"shadow": {"x": 30, "blur": 3, "color": "red"}}, size=SIZE)
    ).array
    assert shaded[80, 170, 3] > 200 and shaded[80, 115, 3] == 0
    flat = {"points": [[[x / 3, y / 3] for x in range(4)] for y in range(4)]}
    bent, plain = (
        compositor.render(scene(each, size=SIZE)).array[..., 3] for each in (ring | {"warp": flat}, ring)
    )
    assert_close(bent, plain, 64)


@pytest.mark.parametrize("data", ["", "M1 1", "L1 1", "M0 0L1", "M0 0 1 1; drop", "M0 0L1e99 1", "M0 0A1"])
def test_bad_path_data_is_refused(compositor, data):
    with pytest.raises(InvalidInput, match=r"field 'shape\.path'"):
        compositor.render(scene({"fill": "red", "shape": {"path": data}}))


def test_endless_dashes_are_refused(compositor):
    with pytest.raises(LimitExceeded, match=r"stroke\.dash"):
        compositor.render(scene({"fill": "red", "stroke": {"width": 1, "dash": [1e-6]}}))
