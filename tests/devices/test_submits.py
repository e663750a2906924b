"""How the wgpu device is driven, counted in calls. If the CPU is chosen, these take the best adapter."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from wgpu.backends.wgpu_native import GPUBuffer, GPUQueue

from compositor import Compositor, Settings
from compositor.devices.protocol import NOTHING, Dispatch, Texels
from compositor.devices.wgpu.adapters import Gpu, shared_gpu
from compositor.devices.wgpu.commands import Commands
from compositor.devices.wgpu.device import WgpuDevice
from compositor.errors import Unavailable
from compositor.render.execution import textures
from compositor.util.watch import Watch, watched
from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close

PHOTO = {"image": art.smooth(0, 64, 48)}
DISC = {"image": art.cut_out(art.smooth(1, 30, 30)), "x": 12, "y": 8}
SOFT = {"shadow": {"x": 3, "blur": 8}}
EFFECTS = {
    "none": DISC,
    "blur": DISC | {"blur": 3},
    "a wide blur": DISC | {"blur": 30},
    "an outline and a shadow": DISC | SOFT | {"outline": {"width": 2}},
    "a soft shadow": DISC | SOFT,
    "styles": DISC | {"styles": [{"drop_shadow": {"size": 3, "x": 2}}, {"overlay": {"color": "#08f3"}}]},
    "a lens": {"layers": [DISC | {"depth": [0, 0.9, 0.9, 0]}], "lens": {"focus": 0.2, "blur": 3}},
    "texts": {"layers": [{"text": "one", "blur": 1}, {"text": "two", "y": 20, **SOFT}]},
    "an image off the canvas": {"image": art.noise(2, 9, 9), "x": 99},
}
ONCE = {"submit": 1, "map_async": 1, "write_buffer": 1}


@pytest.fixture
def gpu():
    backend = Settings().backend
    return shared_gpu(None if backend == "CPU" else backend, 0)


@pytest.fixture
def on_gpu(gpu):
    with Compositor(backend=gpu.adapter.backend) as opened:
        yield opened


@pytest.fixture(scope="module")
def on_cpu():
    with Compositor(backend="CPU") as opened:
        yield opened


@pytest.fixture
def calls(monkeypatch):
    counts = Counter()

    def count(owner, name):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: counts.update([name]) or method(*given))

    count(GPUQueue, "submit"), count(GPUQueue, "write_buffer"), count(GPUBuffer, "map_async")
    return counts


def seen_by(monkeypatch, owner, name, at):
    seen, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: seen.append(given[at]) or method(*given))
    return seen


@pytest.mark.parametrize("layer", EFFECTS.values(), ids=EFFECTS)
def test_a_picture_of_resident_images_is_one_submit_and_one_read_back(on_gpu, on_cpu, calls, layer):
    on_gpu.render(scene(PHOTO, DISC))
    board = scene(PHOTO, layer, DISC | {"x": 40})
    for _ in ("with new texts and shadows", "with cached ones"):
        calls.clear()
        frame = on_gpu.render(board)
        assert calls == ONCE
        assert_close(frame.array, on_cpu.render(board).array, 1)


def test_so_is_an_id_map(on_gpu, on_cpu, calls):
    board = scene(PHOTO, DISC | {"outline": {"width": 2}})
    on_gpu.render(board, output="ids")
    calls.clear()
    assert np.array_equal(on_gpu.render(board, output="ids").array, on_cpu.render(board, output="ids").array)
    assert calls == ONCE


def test_a_new_photo_costs_one_survey_however_many_effects_there_are(on_gpu, calls):
    groups = [{"layers": [DISC | {"blur": blur}, DISC], "blur": 1} for blur in (1, 2, 3)]
    on_gpu.render(scene(DISC))
    calls.clear()
    on_gpu.render(scene(PHOTO, *groups))
    assert calls["submit"] == calls["map_async"] == 2


def test_a_soft_shadow_is_blurred_once_and_stays_on_the_device(on_gpu, monkeypatch):
    uploads = seen_by(monkeypatch, Commands, "upload", 2)
    dispatches = seen_by(monkeypatch, WgpuDevice, "run", 1)
    on_gpu.render(scene(rect("white", 9, 9, 30, 20, **SOFT)))
    assert "convolve" in {each.kernel for each in dispatches}
    dispatches.clear()
    on_gpu.render(scene(rect("white", 15, 4, 30, 20, **SOFT)))
    assert [each.kernel for each in dispatches] == ["blend"]
    assert max(words.size for words in uploads) == NOTHING.words.size


@pytest.mark.parametrize("effect", [{}, {"blur": 2}, SOFT])
def test_a_hidden_image_is_never_decoded(on_gpu, monkeypatch, effect):
    decoded = seen_by(monkeypatch, textures, "texels_of", 0)
    for _ in range(2):
        assert_close(on_gpu.render(scene(DISC | effect, PHOTO)).array, PHOTO["image"], 0)
    assert [each.size for each in decoded] == [(64, 48)]


def test_an_upload_does_not_overtake_a_dispatch_that_reads_the_same_words(gpu):
    device, whole = WgpuDevice(gpu, 0), (0, 0, 2, 2)
    first, second = (Texels(whole, np.full((1, 2, 2), value, np.float32).view(np.uint32)) for value in (3, 5))
    out, nothing = Texels.empty((0, 0, 1, 1)), device.upload(NOTHING)
    with device.writing(out, out.rect) as output:
        start = (source := device.upload(first)).start
        device.run(Dispatch("shrink", out.rect, output, [nothing, source], {"params": (2, 2, 0, 0)}))
        del source
        assert device.upload(second).start == start
    assert out.words.view(np.float32).item() == 3


def test_a_thread_draws_its_picture_while_another_reads_back(on_gpu, monkeypatch):
    read, is_reading, may_go_on = Gpu.read, threading.Event(), threading.Event()

    def held_up(*given):
        if not is_reading.is_set():
            is_reading.set()
            assert may_go_on.wait(60)
        read(*given)

    monkeypatch.setattr(Gpu, "read", held_up)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(on_gpu.render, scene({"fill": "red"}))
        assert is_reading.wait(60)
        assert_close(on_gpu.render(scene({"fill": "blue"})).array, (0, 0, 255, 255), 0)
        may_go_on.set()
        assert_close(first.result().array, (255, 0, 0, 255), 0)


def test_recording_needs_no_turn(gpu, on_gpu, monkeypatch):
    is_recorded, read = threading.Event(), WgpuDevice._read
    monkeypatch.setattr(WgpuDevice, "_read", lambda *given: is_recorded.set() or read(*given))
    board = scene(rect("red", 9, 9, 30, 20, **SOFT), {"text": "new", "blur": 1})
    with ThreadPoolExecutor(1) as pool:
        with gpu.turn():
            drawn = pool.submit(on_gpu.render, board)
            assert is_recorded.wait(60)
        assert_close(drawn.result().array, on_gpu.render(board).array, 0)


def test_long_work_is_waited_for_a_band_at_a_time_and_can_be_stopped(on_gpu, calls, monkeypatch):
    board = scene(*[{"fill": "#f001"}] * 8, size=(16, 1024))
    whole = on_gpu.render(board).array
    for module in ("compositor.render.execution.renderer", "compositor.devices.wgpu.device"):
        monkeypatch.setattr(f"{module}.BAND_WORK", 9 * 16 * 127)
    calls.clear()
    assert_close(on_gpu.render(board).array, whole, 0)
    assert calls["submit"] == calls["map_async"] == 8

    def check():
        if calls["submit"]:
            raise TimeoutError

    calls.clear()
    with watched(Watch(check)), pytest.raises(TimeoutError):
        on_gpu.render(board)
    assert calls["submit"] == 1
    assert_close(on_gpu.render(board).array, whole, 0)


def refuse(*_):
    raise RuntimeError("out of memory")


def test_a_picture_fails_if_its_commands_were_dropped_with_those_of_another(gpu, monkeypatch):
    device, out = WgpuDevice(gpu, 0), Texels.empty((0, 0, 1, 1))
    with pytest.raises(Unavailable, match="dropped"), device.writing(out, out.rect, keep=True):
        monkeypatch.setattr(Commands, "encode", refuse)
        with pytest.raises(Unavailable, match="out of memory"), device.writing(out, out.rect):
            pass
        monkeypatch.undo()


def test_a_shadow_whose_commands_were_dropped_is_drawn_again(on_gpu, on_cpu, monkeypatch):
    board = scene(PHOTO, rect("white", 9, 9, 30, 20, **SOFT))
    on_gpu.render(scene(PHOTO))
    with monkeypatch.context() as patch, pytest.raises(Unavailable, match="out of memory"):
        patch.setattr(Commands, "encode", refuse)
        on_gpu.render(board)
    assert_close(on_gpu.render(board).array, on_cpu.render(board).array, 1)


def test_threads_that_share_a_cramped_heap_get_their_own_pictures(gpu, on_gpu):
    boards = [scene(PHOTO, layer, size=(64 + at, 48)) for at, layer in enumerate(EFFECTS.values())]
    expected = [on_gpu.render(board).array.tobytes() for board in boards]
    with (
        Compositor(backend=gpu.adapter.backend, texture_cache_bytes=1) as cramped,
        ThreadPoolExecutor(4) as pool,
    ):
        assert [frame.array.tobytes() for frame in pool.map(cramped.render, boards * 2)] == expected * 2
