import operator
import random
import re
from itertools import pairwise

import numpy as np
import pytest

from compositor import InvalidInput, Layer, Settings
from compositor.render.motion.moments import at_time
from compositor.scene.keyframes import values_at
from compositor.scene.parse import parse_scene
from compositor.scene.values import parse_color
from tests.editor.driver import launched
from tests.engine.checks import NO_FILES, picked

TILE = {"id": "it", "fill": "red", "width": 10, "height": 10}
EASINGS = [
    *("linear", "ease", "ease-in", "ease-out", "ease-in-out", "step-start", "step-end"),
    *("steps(3)", "steps(4, jump-both)", "steps(3, jump-none)", "steps(2, start)"),
    *("cubic-bezier(0.3, -0.8, 0.6, 1.9)", "cubic-bezier(1, 0, 0, 1)"),
    *("linear(0, 0.9, 1)", "linear(0, 0.2 70%, 0.5 40% 80%, 1.2, 1)", "linear(0.2 20%, 1 60%)"),
]
# The browser's keyframes hold the easing that leaves them, and ours the one that reaches them.
SAMPLE = """([tracks, times]) => {
    const element = document.body.appendChild(document.createElement("div"));
    element.style.position = "absolute";
    const animations = Object.entries(tracks).map(([name, track]) => element.animate(
        track.map(([time, value], at) => ({
            offset: time / 4, [name]: name == "left" ? `${value}px` : value, easing: track[at + 1]?.[2] ?? "linear",
        })), {duration: 4000, fill: "both"}));
    return times.map(time => {
        for (const animation of animations) { animation.pause(); animation.currentTime = time * 1000; }
        const {left, opacity, color} = getComputedStyle(element);
        return [parseFloat(left), +opacity, color];
    });
}"""


def scene(*layers, **fields):
    return {"width": 60, "height": 20, "layers": list(layers), **fields}


def layer_at(time, layer):
    return at_time(parse_scene(scene(layer), Settings()), time, NO_FILES).layers[0]


def test_values_are_those_of_chromiums_animations():
    with launched() as browser:
        page = browser.new_page()
        for seed in range(40):
            dice = random.Random(seed)

            def track(value, dice=dice):
                times = 0, *sorted(dice.uniform(0, 4) for _ in range(3)), 4
                return [(time, value(), dice.choice(EASINGS)) for time in times]

            x, opacity = track(lambda dice=dice: dice.uniform(-500, 500)), track(dice.random)
            fill = track(lambda dice=dice: f"#{dice.randbytes(3).hex()}{dice.choice(['', '80', 'c0'])}")
            times = [dice.uniform(0, 4) for _ in range(10)]
            expected = page.evaluate(SAMPLE, [{"left": x, "opacity": opacity, "color": fill}, times])
            for time, (left, alpha, color) in zip(times, expected, strict=True):
                got = values_at({"x": x, "opacity": opacity, "fill": fill}, Layer, time)
                assert (got["x"], got["opacity"]) == (
                    pytest.approx(left, abs=0.1),
                    pytest.approx(alpha, abs=1e-3),
                )
                assert parse_color(got["fill"]) == pytest.approx(parse_color(color), abs=1.5 / 255), seed


@pytest.mark.parametrize(
    ("fields", "path", "ends", "read", "middle"),
    [
        ({}, "width", (0, 30), "width", 15),
        ({}, "x", (0, "50%"), "x", "25.000000%"),
        ({}, "fill", ("red", "transparent"), "fill", "#ff000080"),
        ({}, "scale.1", (1, 3), "scale", (1, 2)),
        ({}, "shadow.blur", (0, 8), "shadow.blur", 4),
        ({"shadow": {"x": 3}}, "shadow.y", (0, 8), "shadow.x", 3),
        ({"shadow": [{}, {"x": 3}]}, "shadow.1.y", (0, 8), "shadow[1].y", 4),
        ({"adjust": [{"hue": 0}]}, "adjust.0.hue", (0, 90), "adjust[0].hue", 45),
        (
            {"fill": {"stops": ["red", "blue"]}},
            "fill.stops.1",
            ("black", "white"),
            "fill.stops",
            ["red", "#808080ff"],
        ),
        ({"fill": {"stops": ["red", "blue"]}}, "fill.center.0", (0, 0.5), "fill.center", (0.25, 0.5)),
        ({"fill": None, "text": ["a", {"text": "b"}]}, "text.1.size", (10, 20), "text[1].size", 15),
        ({"fill": None, "text": "a"}, "max_lines", (1, 4.4), "max_lines", 3),
        ({"fill": None, "layers": []}, "camera.x", (-4, 0), "camera.x", -2),
    ],
)
def test_any_number_or_colour(fields, path, ends, read, middle):
    layer = layer_at(2, TILE | fields | {"animate": {path: [[1, ends[0]], [3, ends[1]]]}})
    assert eval(f"layer.{read}", {"layer": layer}) == middle and layer.animate is None


def test_values_hold_at_the_ends_and_jump_at_a_repeated_time():
    layer = TILE | {"animate": {"x": [[1, 5], [2, 7], [2, 20]]}}
    assert [layer_at(time, layer).x for time in (0, 1.5, 2, 9)] == [5, 6, 20, 20]


def test_the_scenes_own_fields():
    animate = {"background": [[0, "black"], [2, "white"]], "lens.blur": [[0, 0], [2, 6]]}
    moment = at_time(parse_scene(scene(animate=animate), Settings()), 1, NO_FILES)
    assert (moment.background, moment.lens.blur) == ("#808080ff", 3)


def test_a_layer_can_grow_from_nothing(compositor):
    growing = scene(TILE | {"x": 30, "y": 10, "anchor": "center", "animate": {"scale": [[0, 0], [1, 2]]}})
    areas = [compositor.render(growing, time=time).array[..., 3].sum() / 255 for time in (0, 0.5, 1)]
    assert areas == pytest.approx([0, 100, 400], abs=0.5)


@pytest.mark.parametrize(
    "content",
    [
        TILE,
        {"text": "H", "size": 14},
        {"qr": "a", "width": 21, "padding": 0},
        {"layers": [TILE | {"id": None}]},
    ],
)
def test_slow_motion_is_smooth(compositor, content):
    sliding = scene(content | {"animate": {"x": [[0, 10], [1, 12]]}}, height=30)
    columns = [compositor.render(sliding, time=step / 10).array[..., 3].sum(0) for step in range(11)]
    centres = [np.average(np.arange(60), weights=each) for each in columns]
    assert [after - before for before, after in pairwise(centres)] == pytest.approx([0.2] * 10, abs=0.05)


def test_picks_labels_and_layout_follow(compositor):
    bar = TILE | {"id": "bar", "animate": {"width": [[0, 10], [1, 40]]}}
    pushed = scene(bar, TILE | {"label": "tile"}, layout={})
    assert [picked(compositor, pushed, 15, 5, time=time) for time in (0, 1)] == ["it", "bar"]
    assert compositor.labels(pushed, time=1).boxes.tolist() == [[40, 0, 50, 10]]


def test_every_frame_has_the_canvas_of_the_first(compositor):
    zooming = {"layers": [{"image": np.zeros((10, 20), np.uint8), "animate": {"width": [[0, 20], [1, 80]]}}]}
    assert compositor.render(zooming, time=1).array.shape[:2] == (10, 20)


def test_what_is_at_rest_stays_the_same_object():
    parsed = parse_scene(scene(TILE, {"fill": "red", "animate": {"x": [[0, 0], [9, 9]]}}), Settings())
    assert list(map(operator.is_, at_time(parsed, 2, NO_FILES).layers, parsed.layers)) == [True, False]


@pytest.mark.parametrize(
    ("animate", "field", "words"),
    [
        ({"opacty": [[0, 1]]}, "animate", "did you mean 'opacity'"),
        ({"shadow.0.blurr": [[0, 1]]}, "animate", "did you mean 'blur'"),
        ({"blend": [[0, "screen"]]}, "animate", "not a number or a colour"),
        ({"layers.0.x": [[0, 1]]}, "animate", "cannot be animated"),
        ({"x": [[0, "red"]]}, "animate", "takes a number"),
        ({"fill": [[0, 1]]}, "animate", "takes a colour"),
        ({"fill": [[0, "redd"]]}, "animate", "not a CSS colour"),
        ({"opacity": [[0, 0], [1, 100]]}, "animate", "from 0 to 1"),
        ({"x": [[0, 5], [1, "5%"]]}, "animate", "all be numbers"),
        ({"x": [[1, 0], [0, 5]]}, "animate", "must not decrease"),
        ({"scale": [[0, 1]], "scale.0": [[0, 1]]}, "animate", "is a part of"),
        ({"x": [[0, 0, "bouncy"]]}, "animate.x[0][2]", "not a CSS easing"),
        ({"x": [[0, 0, "steps(0)"]]}, "animate.x[0][2]", "not a CSS easing"),
        ({"x": [[0, 0, "cubic-bezier(2, 0, 0, 1)"]]}, "animate.x[0][2]", "not a CSS easing"),
        ({"x": []}, "animate.x", "at least 1"),
        ({"adjust.0.hue": [[0, 0]]}, "animate", "'adjust' has no part '0'"),
        ({"fill.angle": [[0, 0]]}, "animate", "'fill' has no part 'angle'"),
        ({"outline.color": [[0, "red"]]}, "animate", "outline.width: must be given"),
        ({"size": [[0, 32], [1, 50]]}, "size", "only to text"),
        ({"pin.left": [[0, 0]], "x": [[0, 0], [1, 5]]}, "x", "pin.left"),
    ],
)
def test_faults_are_named_before_anything_is_drawn(animate, field, words):
    with pytest.raises(InvalidInput, match=re.escape(words)) as caught:
        parse_scene(scene(TILE | {"animate": animate}), Settings())
    assert (caught.value.layer, caught.value.field) == ("it", field)


def test_a_fault_between_keyframes_names_its_time():
    fog = {"color": "white", "end": 0.9}
    animate = {"fog.start": [[0, 0], [2, 0.8, "cubic-bezier(0, 3, 1, 3)"]]}
    with pytest.raises(InvalidInput, match=r"less than end \(at 1 s\)"):
        layer_at(1, {"layers": [], "fog": fog, "animate": animate})
