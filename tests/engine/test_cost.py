"""What a scene costs, counted in rows, kernels and bytes, and never in seconds."""

import json
import pickle
from collections import Counter

import numpy as np
import pytest

from compositor import Compositor, Settings
from compositor.assets.local import LocalFiles
from compositor.devices.cpu import device as cpu_device
from compositor.devices.cpu import kernels
from compositor.devices.cpu.device import CpuDevice
from compositor.errors import LimitExceeded
from compositor.render import Engine
from compositor.render.display_list.builder import Builder, Node
from compositor.render.execution.renderer import Renderer
from compositor.render.painting.painter import Painter
from compositor.scene.parse import parse_scene
from compositor.util.rects import area_of
from compositor.util.watch import Watch, watched
from tests.engine import art
from tests.engine.art import rect
from tests.engine.checks import assert_color
from tests.engine.dice import Dice
from tests.engine.test_random_scenes import EVERYTHING

SIZE = 640, 480
PHOTO = {"image": art.smooth(0, *SIZE)}
DISC = {"image": art.cut_out(art.smooth(1, 200, 200))}


@pytest.fixture
def cpu():
    with Compositor(backend="CPU") as opened:
        yield opened


@pytest.fixture
def dispatches(monkeypatch):
    seen, run = [], CpuDevice.run
    monkeypatch.setattr(
        CpuDevice, "run", lambda device, dispatch: seen.append(dispatch) or run(device, dispatch)
    )
    return seen


def calls_to(monkeypatch, owner, name):
    calls, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(given) or method(*given, **named))
    return calls


def scene(*layers, **fields):
    return art.scene(*layers, size=SIZE, **fields)


def scattered(layer, count):
    poses = np.random.default_rng(count).uniform(0, (*SIZE, 360), (count, 3)).tolist()
    return [layer | {"x": x, "y": y, "rotation": turn, "anchor": "center"} for x, y, turn in poses]


def kinds(dispatches):
    return Counter(each.kernel for each in dispatches if each.kernel != "occlude")


@pytest.mark.parametrize(
    "fields", [{}, {"radius": 5}, {"mask": {"image": art.grey(0, 9, 9)}}, {"blend": "hue"}]
)
def test_plain_layers_are_one_dispatch_and_take_no_python_of_their_own(cpu, dispatches, monkeypatch, fields):
    nodes = calls_to(monkeypatch, Node, "__init__")
    cpu.render(scene(PHOTO, *scattered(DISC | fields, 300)))
    assert kinds(dispatches) == {"blend": 1} and not nodes


@pytest.mark.parametrize("effect", [{}, {"blend": "overlay"}, {"blur": 9}, {"outline": {"width": 3}}])
@pytest.mark.parametrize("lid", [PHOTO, {"fill": "red"}], ids=["image", "fill"])
def test_what_an_opaque_layer_hides_is_neither_decoded_nor_drawn(cpu, dispatches, effect, lid):
    cpu.render(scene(DISC | effect, lid))
    assert kinds(dispatches) == {"blend": 1}
    assert all(getattr(each.key, "size", None) != (200, 200) for each in dispatches[-1].textures)


@pytest.mark.parametrize("order", [1, -1], ids=["listed first", "listed last"])
def test_what_a_layer_hides_where_it_is_nearer_is_not_decoded(cpu, dispatches, order):
    wall = PHOTO | {"depth": [0.1, 0.9, 0.9, 0.1]}
    for x, shows in (0, False), (440, True):
        cpu.render(scene(*[DISC | {"x": x, "depth": 0.5}, wall][::order]))
        assert shows == any(getattr(each.key, "size", 0) == (200, 200) for each in dispatches[-1].textures)


def test_plain_layers_cross_in_fog_without_the_general_kernel(cpu, monkeypatch):
    loaded = calls_to(monkeypatch, cpu_device, "address_of")
    wall, title = {"fill": "blue", "depth": [0, 1, 1, 0]}, {"text": "MMMMM", "size": 140, "color": "red"}
    pixels = cpu.render(scene(wall, title, fog={"color": "#888"})).array
    is_red = pixels[..., 0] > pixels[..., 2]
    assert is_red[:, 321:].any() and not is_red[:, :319].any()
    assert ("blend",) not in loaded


def test_a_motion_blur_30_times_as_long_takes_under_three_times_the_reads(cpu, dispatches):
    def taps(length):
        dispatches.clear()
        cpu.render(scene(PHOTO, DISC | {"motion_blur": {"length": length, "angle": 40}}))
        return sum(each.fields["params"][0] for each in dispatches if each.kernel == "convolve_taps")

    assert 0 < taps(500) < 3 * taps(16)


def test_a_wide_blur_costs_no_more_than_a_narrow_one(cpu, dispatches):
    def taps(sigma):
        dispatches.clear()
        cpu.render(scene(PHOTO, DISC | {"blur": sigma, "x": 200, "y": 150}))
        return sum(
            area_of(each.rect) * each.fields["params"][2] for each in dispatches if each.kernel == "convolve"
        )

    assert taps(40) < taps(2) < 2 * 8 * 240 * 240


@pytest.mark.parametrize("blur", [2, 3])
def test_layers_of_one_shape_share_their_shadow(cpu, dispatches, blur):
    cards = (
        rect("white", 9 * at, 5 * at, 60, 40, radius=8, shadow={"y": 2, "blur": blur}) for at in range(50)
    )
    cpu.render(scene(*cards))
    assert kinds(dispatches) == {"blend": 2, "convolve": 2}


def test_nested_shadows_cost_in_proportion_to_their_depth(cpu, dispatches):
    def prims(depth):
        layer = {"fill": "red"}
        for _ in range(depth):
            layer = {"layers": [layer], "shadow": {"x": 2, "blur": 1}}
        dispatches.clear()
        cpu.render(art.scene(layer))
        return sum(len(each.prims) for each in dispatches if each.kernel == "blend")

    assert prims(24) <= 2.1 * prims(12)


SHADOW, OVERLAY = {"x": 2, "y": 1, "color": "#0008"}, [{"overlay": {"color": "#08f3", "blend": "multiply"}}]
NESTINGS = {
    "passing through with an overlay": {"blend": "pass-through", "styles": OVERLAY},
    "passing through with a shadow": {
        "blend": "pass-through",
        "styles": [{"drop_shadow": {"size": 2, "x": 1}}],
    },
    "styles and a shadow": {"styles": OVERLAY, "shadow": SHADOW},
    "fill opacity and a shadow": {"fill_opacity": 0.9, "shadow": SHADOW},
    "fill opacity and an outline": {"fill_opacity": 0.9, "outline": {"width": 1}},
    "knockout and a shadow": {"knockout": True, "shadow": SHADOW},
    "cast onto a sibling": {"shadow": SHADOW | {"onto": "floor"}},
    "reflected": {"reflection": {"onto": "floor"}},
    "under a lens": {"depth": [0, 0.4, 0.4, 0], "lens": {"focus": 0.2, "blur": 2}},
}


def nested(name, depth):
    layer = rect("#f00c", 20, 10, 20, 14)
    for level in range(depth):
        floor = rect("#0a08", 16 + level, 18, 24, 20, id=f"floor-{level}")
        floor |= {"depth": [0.9, 0.3, 0.3, 0.9]} if "lens" in name else {}
        fields = json.loads(json.dumps(NESTINGS[name]).replace("floor", f"floor-{level + 1}"))
        layer = {"layers": [floor, layer], **fields}
    return art.scene(rect("tan", 0, 20, 64, 28, id=f"floor-{depth}"), layer)


@pytest.mark.parametrize("name", NESTINGS)
def test_groups_that_are_read_twice_cost_in_proportion_to_their_depth(cpu, dispatches, monkeypatch, name):
    planned = calls_to(monkeypatch, Painter, "draws_of")

    def work(depth):
        dispatches.clear(), planned.clear()
        cpu.render(nested(name, depth))
        return np.array([len(planned), sum(len(each.prims) for each in dispatches if each.kernel == "blend")])

    four, eight, twelve = map(work, (4, 8, 12))
    assert (twelve - eight <= 1.1 * (eight - four)).all()


@pytest.mark.parametrize("name", sorted(NESTINGS.keys() - {"under a lens", "styles and a shadow"}))
def test_such_groups_are_as_the_model_draws_them(compositor, name):
    """It has no lens over a varying depth, and no plain shadow beside styles."""
    assert_color(compositor, nested(name, 3))


def test_a_polygon_is_one_pass_however_many_edges_it_has(cpu, dispatches):
    turns = np.exp(2j * np.pi * np.arange(4096) / 4096) * 200 + (240 + 240j)
    alpha = cpu.render(scene({"fill": "red", "shape": np.c_[turns.real, turns.imag].tolist()})).array[..., 3]
    assert alpha.sum() / 255 == pytest.approx(np.pi * 200**2, abs=3)
    assert kinds(dispatches) == {"polygon": 1, "blend": 1}


@pytest.mark.parametrize("fields", [{"blend": "hue"}, {"blur": 50}, {"shadow": {"blur": 2}}])
def test_too_much_work_is_refused_before_any_of_it_is_planned(cpu, monkeypatch, fields):
    lists = calls_to(monkeypatch, Builder, "colors")
    with pytest.raises(LimitExceeded, match="max_work"):
        cpu.render(art.scene(*[{"fill": "#f008", **fields}] * 100, size=(10_000, 10_000)))
    assert not lists


def test_images_count_at_the_size_at_which_they_are_drawn():
    with Compositor(max_decoded_bytes=100_000) as small:
        assert small.render(scene(*({"image": art.noise(seed, 200, 200), "width": 20} for seed in range(9))))


def test_a_long_render_can_be_stopped_between_bands(cpu, dispatches):
    def check():
        if kinds(dispatches):
            raise TimeoutError

    with watched(Watch(check)), pytest.raises(TimeoutError):
        cpu.render(art.scene(*[{"fill": "#f001"}] * 100, size=(2000, 2000)))
    assert 0 < area_of(dispatches[-1].rect) < 2000 * 2000 / 3


def test_no_scene_compiles_anything(cpu):
    cpu._backend.warm_up()
    compiled = len(kernels._loaded)
    for dice in map(Dice, range(10)):
        cpu.render(dice.scene(dice.siblings(EVERYTHING.split(), 8)))
    assert len(kernels._loaded) == compiled


def test_a_display_list_is_plain_data(monkeypatch):
    dice, settings, draws = Dice(3), Settings(backend="CPU"), calls_to(monkeypatch, Renderer, "draw")
    board = parse_scene(dice.scene(dice.siblings(EVERYTHING.split(), 12)), settings)
    frame = Engine(settings).render(board, LocalFiles(settings.max_upload_bytes))
    ((renderer, made, out, rects),) = draws
    expected, out.words[:] = frame.array.copy(), 0
    renderer.draw(pickle.loads(pickle.dumps(made)), out, rects)
    assert expected.any() and np.array_equal(frame.array, expected)


def test_the_general_kernel_is_not_loaded_until_a_tile_needs_it(monkeypatch):
    loaded = calls_to(monkeypatch, cpu_device, "address_of")
    red = art.rect("red", 0, 0, 9, 9)
    with Compositor(backend="CPU") as compositor:
        assert compositor.render(scene(red)).array[4, 4].tolist() == [255, 0, 0, 255]
        assert ("blend_plain",) in loaded and ("blend",) not in loaded
        darkened = scene(red, art.rect("#808080", 0, 0, 9, 9, blend="multiply"))
        assert compositor.render(darkened).array[4, 4].tolist() == [128, 0, 0, 255]
