"""Animated files as layers, and the timeline."""

import io

import numpy as np
import pytest
from PIL import Image

from compositor import Settings
from compositor.assets.source import Source
from compositor.errors import DamagedFile
from compositor.messages.queries import View
from compositor.render import Engine
from compositor.scene.parse import parse_scene

ENGINE = Engine(Settings())
MOVING = {"fill": "blue", "width": 4, "height": 4, "animate": {"x": [[0, 0], [0.5, 20]]}}


def film(milliseconds=(100, 300, 200), plays=0):
    """A square that steps to the right, on white."""
    frames = [Image.new("RGB", (40, 20), "white") for _ in milliseconds]
    for number, frame in enumerate(frames):
        frame.paste("black", (5 + 10 * number, 5, 15 + 10 * number, 15))
    frames[0].save(
        file := io.BytesIO(), "PNG", append_images=frames[1:], duration=list(milliseconds), loop=plays
    )
    return file.getvalue()


def parsed(*layers, **fields):
    return parse_scene({"layers": list(layers), **fields}, Settings())


def square_at(scene, time, channel=0, value=0):
    return int(np.argmax(ENGINE.render(scene, Source.of, View(time=time)).array[8, :, channel] == value))


@pytest.mark.parametrize(("plays", "lefts"), [(0, [5, 5, 15, 25, 5, 15]), (1, [5, 5, 15, 25, 25, 25])])
def test_a_file_plays_with_its_own_timing(plays, lefts):
    scene = parsed({"image": film(plays=plays)})
    assert [square_at(scene, time) for time in (0, 0.09, 0.1, 0.4, 0.6, 0.75)] == lefts


def test_a_mask_plays_too():
    assert square_at(parsed({"fill": "red", "mask": {"image": film()}}, width=40, height=20), 0.45, 3) == 25


def test_a_pattern_plays_too():
    assert square_at(parsed({"fill": {"pattern": film()}}, width=40, height=20), 0.45) == 25


def test_a_damaged_pattern_is_blamed_on_its_layer():
    file = io.BytesIO()
    Image.effect_noise((64, 64), 50).save(file, "PNG")
    scene = parsed({"id": "wall", "fill": {"pattern": file.getvalue()[:900]}}, width=40, height=20)
    with pytest.raises(DamagedFile, match=r"wall.*fill\.pattern"):
        ENGINE.render(scene, Source.of, View())


def test_all_frames_are_keyed_and_trimmed_alike():
    scene = parsed({"image": film(), "key": True, "trim": True})
    assert [square_at(scene, time, 3, 255) for time in (0, 0.2, 0.5)] == [0, 10, 20]


def test_a_template_gives_the_frames_that_separate_renders_do():
    caption = {"text": "ab", "size": 9, "pin": {"right": 0}, "animate": {"opacity": [[0.2, 0], [0.4, 1]]}}
    scene = parsed({"image": film()}, {"layers": [MOVING], "y": 3}, caption)
    for time in [*ENGINE.timeline(scene, Source.of, auto=True).times, 0.3, 0]:
        together, alone = (
            ENGINE.render(scene, Source.of, View(time=time), template) for template in ("film", None)
        )
        assert np.array_equal(together.array, alone.array), time


@pytest.mark.parametrize(
    ("layers", "fields", "lengths", "plays"),
    [
        ([{"image": film(plays=2)}, {"fill": "red"}], {}, [0.1, 0.3, 0.2], 2),
        ([{"image": film()}], {"duration": 0.8}, [0.1, 0.3, 0.2, 0.1, 0.1], 0),
        ([{"image": film(plays=1)}], {"duration": 2}, [0.1, 0.3, 1.6], 0),
        ([{"image": film(plays=3)}], {"fps": 4}, [0.25, 0.25, 0.1], 3),
        ([{"image": film()}, MOVING], {}, [1 / 30] * 18, 0),
        ([{"image": film()}, {"image": film((500, 500))}], {"duration": "auto"}, [1 / 30] * 30, 0),
        ([{"image": film()}, MOVING | {"visible": False}], {}, [0.1, 0.3, 0.2], 0),
        ([MOVING], {"fps": 10}, [0.1] * 5, 0),
        ([], {"animate": {"camera.x": [[0, 0], [3, 9]]}}, [1 / 30] * 90, 0),
        ([{"fill": "red"}], {}, [1 / 30], 0),
    ],
)
def test_timelines(layers, fields, lengths, plays):
    timeline = ENGINE.timeline(parsed(*layers, **fields), Source.of, auto=True)
    assert (timeline.lengths, timeline.plays) == (pytest.approx(lengths), plays)
    assert timeline.times == pytest.approx(np.cumsum([0, *lengths[:-1]]))


def test_a_scene_with_no_duration_is_a_still_unless_the_format_only_moves():
    assert ENGINE.timeline(parsed(MOVING), Source.of, auto=False) is None
    assert len(ENGINE.timeline(parsed(MOVING, duration=1), Source.of, auto=False).times) == 30
