"""One engine across many renders and threads: nothing of one may reach another."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from compositor import Compositor
from compositor.assets.memory import to_file
from compositor.assets.source import Source
from compositor.render import Engine
from compositor.scene.parse import parse_scene
from compositor.settings import Settings
from tests.engine import art
from tests.engine.art import scene
from tests.engine.checks import assert_close, assert_color
from tests.engine.dice import Dice


@pytest.fixture
def open_engine():
    engines = []

    def opener(**settings):
        engines.append(Engine(Settings(**settings)))
        return engines[-1]

    yield opener
    for engine in engines:
        engine.close()


def test_the_adapter_is_of_the_backend_asked_for(open_engine):
    adapter = open_engine().adapter()
    assert adapter.name
    assert adapter.backend in (
        [Settings().backend] if Settings().backend else ["CPU", "Vulkan", "Metal", "D3D12", "OpenGL"]
    )


def test_a_file_is_read_once_however_it_moves(open_engine):
    engine, data, reads = open_engine(), to_file(art.noise(0, 30, 30)), []
    source = Source(Source.of(data).id, lambda: reads.append(1) or data)
    counts = []
    for step in range(4):
        board = parse_scene(scene({"image": "photo", "x": step, "rotation": 5 + step}), Settings())
        engine.render(board, lambda name: source)
        counts.append(len(reads))
    assert counts[-1] == counts[0] > 0


def test_decoded_images_stay_within_their_budget(open_engine):
    engine = open_engine(image_cache_bytes=100_000, texture_cache_bytes=100_000)
    for seed in [*range(12), 0]:
        pixels = art.noise(seed, 80, 80)
        board = parse_scene({"layers": [{"image": to_file(pixels)}]}, Settings())
        assert_close(engine.render(board, Source.of).array, pixels, 0)
        assert 0 < engine.library.cache.bytes_used <= 100_000


def test_a_scene_larger_than_both_caches_still_draws():
    layers = [{"image": art.patchwork(seed, 64, 48, 9), "rotation": seed * 9} for seed in range(8)]
    with Compositor(image_cache_bytes=1, texture_cache_bytes=1) as forgetful:
        for _ in range(2):
            assert_color(forgetful, scene(*layers))


def test_an_image_that_once_found_no_memory_is_drawn_the_next_time(monkeypatch):
    def refuse(*_):
        raise MemoryError

    pixels = art.noise(0, 200, 200)
    with Compositor() as fresh:
        with monkeypatch.context() as patch, pytest.raises(MemoryError):
            patch.setattr("compositor.render.execution.textures.texels_of", refuse)
            fresh.render({"layers": [{"image": pixels}]})
        assert_close(fresh.render({"layers": [{"image": pixels}]}).array, pixels, 0)


def test_a_frame_outlives_later_renders(compositor):
    frames = [compositor.render(scene({"fill": f"#{level:02x}0000"})) for level in range(0, 250, 25)]
    for level, frame in zip(range(0, 250, 25), frames, strict=True):
        assert_close(frame.array, (level, 0, 0, 255), 0)


def test_an_array_changed_in_place_is_drawn_anew(compositor):
    pixels = art.noise(0, 64, 48)
    compositor.render(scene({"image": pixels}))
    pixels[20, 20, :3] ^= 255
    assert_close(compositor.render(scene({"image": pixels})).array, pixels, 0)


def test_closing_one_engine_leaves_the_others(compositor):
    board = scene({"image": art.noise(0, 64, 48)})
    before = compositor.render(board).array
    with Compositor() as other:
        other.render(board)
    assert_close(compositor.render(board).array, before, 0)


def test_each_frame_of_an_edited_scene_is_right(compositor):
    dice = Dice(0)
    layers = [dice.plain_layer() for _ in range(5)]
    for _ in range(12):
        at = dice.randrange(5)
        layers[at] = layers[at] | dice.choice(
            [dice.placement(), dice.common(), {"image": np.flip(layers[at]["image"], 0)}]
        )
        assert_color(compositor, scene(*layers, size=(96, 72)))


def test_threads_get_their_own_answers(compositor):
    boards = [
        scene(*(dice.plain_layer() for _ in range(4)), size=(90 + at, 70))
        for at, dice in enumerate(map(Dice, range(6)))
    ]

    def answers(compositor, board):
        frames = (compositor.render(board, output=output).array.tobytes() for output in ("color", "ids"))
        return *frames, compositor.pick_all(board, 40, 30)

    expected = [answers(compositor, board) for board in boards]
    with Compositor(texture_cache_bytes=50_000) as cramped, ThreadPoolExecutor(6) as pool:
        assert list(pool.map(partial(answers, cramped), boards * 4)) == expected * 4
