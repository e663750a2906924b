import numpy as np
import pytest

from tests.engine import art
from tests.engine.art import rect, scene
from tests.engine.checks import assert_close, assert_color, assert_matches, assert_same, picked
from tests.engine.dice import Dice, seeds
from tests.reference.pipeline import BLEND_OPERATIONS, COMPARISONS, STENCIL_OPERATIONS

FACTORS = [
    *("zero", "one", "src-alpha-saturated"),
    *(
        lead + name
        for name in ("src", "src-alpha", "dst", "dst-alpha", "constant")
        for lead in ("", "one-minus-")
    ),
]
BYTES = [0, 1, 2, 3, 128, 254, 255]


def listed(*layers, **fields):
    return scene(*layers, order="listed", **fields)


def random_stencil(dice):
    return {
        "compare": dice.choice([*COMPARISONS, "always", "always"]),
        "ref": dice.choice(BYTES),
        **dice.maybe(0.3, read_mask=dice.choice(BYTES)),
        **dice.maybe(0.3, write_mask=dice.choice(BYTES)),
        **{outcome: dice.choice(list(STENCIL_OPERATIONS)) for outcome in ("fail", "depth_fail", "pass")},
    }


def random_layer(dice):
    width, height = dice.randint(20, 60), dice.randint(20, 40)
    state = {
        **dice.maybe(0.6, depth_test=dice.choice(list(COMPARISONS))),
        **dice.maybe(0.3, depth_write=False),
        **dice.maybe(0.4, alpha_cutoff=dice.choice([None, 0.3, 0.7])),
        **dice.maybe(0.15, color_write=False),
        **dice.maybe(0.2, scissor=(dice.randint(-5, 20), dice.randint(-5, 20), 40, 30)),
        **dice.maybe(0.7, stencil=random_stencil(dice)),
        **dice.maybe(0.3, stencil_back=random_stencil(dice)),
        **dice.maybe(0.1, blend_func="off"),
        **dice.maybe(0.15, clear=dice.choice([{"depth": 0.5}, {"stencil": dice.choice(BYTES)}])),
    }
    return {
        **dice.choice(
            [{"image": art.patchwork(dice.seed_for_art(), width, height, 8)}, {"fill": dice.color(1)}]
        ),
        "x": dice.randint(-10, 30),
        "y": dice.randint(-10, 20),
        "width": width,
        "height": height,
        "depth": dice.choice([0, 0.25, 0.5, 0.5, 0.7, 1]),
        **dice.maybe(0.4, flip=dice.choice(["x", "y", "both"])),
        **dice.maybe(0.9, state=state),
    }


def stencil_as_red():
    """Layers that paint the stencil's value, a bit each, so that the buffer itself can be compared."""
    return [
        {
            "fill": f"#{bit:02x}0000",
            "blend": "lighter",
            "state": {"stencil": {"compare": "equal", "ref": bit, "read_mask": bit}},
        }
        for bit in (1 << at for at in range(8))
    ]


def read_stencil(compositor, *layers, **fields):
    board = listed(*layers, {"fill": "black"}, *stencil_as_red(), **fields)
    return compositor.render(board).array[..., 0]


@pytest.mark.parametrize("seed", seeds(6))
def test_random_states(compositor, seed):
    dice = Dice(seed)
    layers = [random_layer(dice) for _ in range(6)]
    assert_matches(compositor, listed(*layers, background="#246"), picks=2)
    assert_color(compositor, listed(*layers, {"fill": "black"}, *stencil_as_red()))


@pytest.mark.parametrize("comparison", COMPARISONS)
def test_depth_comparisons(compositor, comparison):
    floor = [rect("black", x, 0, 1, 1, depth=depth) for x, depth in enumerate([0.2, 0.3, 0.4])]
    board = listed(*floor, {"fill": "white", "depth": 0.3, "state": {"depth_test": comparison}}, size=(3, 1))
    passes = COMPARISONS[comparison](0.3, np.array([[0.2, 0.3, 0.4]]))
    assert_close(compositor.render(board).array[..., 0], passes * 255, 0)


@pytest.mark.parametrize("comparison", COMPARISONS)
def test_stencil_comparisons_put_the_reference_first(compositor, comparison):
    marks = [rect("black", x, 0, 1, 1, state={"stencil": {"ref": x, "pass": "replace"}}) for x in range(3)]
    board = listed(
        *marks, {"fill": "white", "state": {"stencil": {"compare": comparison, "ref": 1}}}, size=(3, 1)
    )
    assert_close(
        compositor.render(board).array[..., 0], COMPARISONS[comparison](1, np.array([[0, 1, 2]])) * 255, 0
    )


@pytest.mark.parametrize(
    ("operation", "after"),
    [
        ("keep", [0, 7, 255]),
        ("zero", [0, 0, 0]),
        ("replace", [9, 9, 9]),
        ("invert", [255, 248, 0]),
        ("increment-clamp", [1, 8, 255]),
        ("decrement-clamp", [0, 6, 254]),
        ("increment-wrap", [1, 8, 0]),
        ("decrement-wrap", [255, 6, 254]),
    ],
)
def test_stencil_operations(compositor, operation, after):
    before = [
        rect("red", x, 0, 1, 1, state={"stencil": {"ref": ref, "pass": "replace"}})
        for x, ref in enumerate([0, 7, 255])
    ]
    step = {"fill": "red", "state": {"stencil": {"ref": 9, "pass": operation}}}
    assert read_stencil(compositor, *before, step, size=(3, 1)).tolist() == [after]


def test_a_turned_layer_counts_once_in_every_pixel(compositor):
    state = {"stencil": {"pass": "increment-clamp"}, "alpha_cutoff": None}
    layer = {"image": art.patchwork(3, 200, 200), "x": -68, "y": -76, "rotation": 33, "state": state}
    assert_close(read_stencil(compositor, layer), 1, 0)


@pytest.mark.parametrize(
    ("placed", "mirrored"),
    [
        ({"flip": "x"}, True),
        ({"flip": "both"}, False),
        ({"corners": [(64, 0), (0, 0), (0, 48), (64, 48)]}, True),
    ],
)
def test_mirrored_layers_use_the_back_stencil(compositor, placed, mirrored):
    state = {"stencil": {"ref": 1, "pass": "replace"}, "stencil_back": {"ref": 2, "pass": "replace"}}
    assert_close(read_stencil(compositor, {"fill": "red", "state": state, **placed}), 1 + mirrored, 0)


@pytest.mark.parametrize("seed", seeds(10))
def test_random_blend_functions(compositor, seed):
    dice = Dice(seed)
    parts = [
        {
            "src_factor": dice.choice(FACTORS),
            "dst_factor": dice.choice(FACTORS),
            "operation": dice.choice(BLEND_OPERATIONS),
        }
        for _ in range(2)
    ]
    source = {"image": art.noise(1, 64, 48, False)}
    source["state"] = {"blend_func": {"color": parts[0], "alpha": parts[1], "constant": dice.color(1)}}
    # Colour can come to exceed alpha, which only shows on something opaque.
    ground = {"fill": "black", "blend": "destination-over"}
    assert_color(compositor, listed({"image": art.noise(0, 64, 48, False)}, source, ground))


@pytest.mark.parametrize(("compare", "red"), [("greater", 0), ("never", 0), ("equal", 255)])
def test_a_stencil_with_both_masks_empty_still_tests(compositor, compare, red):
    stencil = {"compare": compare, "ref": 1, "read_mask": 0, "write_mask": 0, "pass": "replace"}
    layer = {"fill": "red", "state": {"stencil": stencil}}
    assert compositor.render(listed(layer, background="black")).array[5, 5, 0] == red
    assert not read_stencil(compositor, layer).any()


def test_with_no_state_the_list_alone_decides(compositor):
    layers = [{"image": art.patchwork(at, 64, 48, 10), "rotation": at * 25} for at in range(3)]
    assert_same(
        compositor, listed(*(layer | {"depth": at / 2} for at, layer in enumerate(layers))), scene(*layers)
    )


def test_clear_fragments_that_write_depth_punch_a_hole(compositor):
    ring = art.cut_out(art.solid((255, 0, 0, 255), 48, 48), hole=0.5)

    def centre(**state):
        far = {"id": "far", "fill": "blue", "depth": 0.9, "state": {"depth_test": "less"}}
        board = listed({"image": ring, "depth": 0.1, "state": state}, far, background="white")
        return tuple(compositor.render(board).array[24, 24, :3]), picked(compositor, board, 24, 24)

    assert centre(alpha_cutoff=None) == ((255, 255, 255), None)
    assert centre() == centre(alpha_cutoff=None, depth_write=False) == ((0, 0, 255), "far")


def test_varying_depth_meets_the_depth_test(compositor):
    slope = {"fill": "red", "depth": [0, 1, 1, 0]}
    board = listed(slope, {"fill": "blue", "depth": 0.25, "state": {"depth_test": "less"}})
    assert_same(compositor, board, scene({"fill": "red"}, rect("blue", 16, 0, 48, 48)))
    assert_matches(compositor, board)


def test_a_listed_group_has_buffers_of_its_own(compositor):
    inner = {"fill": "red", "state": {"depth_test": "less", "stencil": {"compare": "equal", "ref": 0}}}
    outer = rect("blue", 0, 0, 30, 48, depth=0, state={"stencil": {"ref": 1, "pass": "replace"}})
    after = {"fill": "lime", "state": {"stencil": {"compare": "equal", "ref": 1}, "scissor": (0, 0, 64, 9)}}
    board = listed(outer, {"layers": [inner], "order": "listed"}, after)
    assert_same(compositor, board, scene({"fill": "red"}, rect("lime", 0, 0, 30, 9)))


def test_state_applies_to_modes_groups_and_effects(compositor):
    window = rect(
        "red", 10, 8, 30, 25, state={"color_write": False, "stencil": {"ref": 1, "pass": "replace"}}
    )
    inside = {"state": {"stencil": {"compare": "equal", "ref": 1}}}
    layers = (
        {"image": art.smooth(0, 64, 48)},
        window,
        {"image": art.smooth(1, 64, 48), "blend": "overlay", **inside},
        {"layers": [rect("red", 0, 0, 20, 20), rect("blue", 5, 5, 20, 20)], "opacity": 0.5, **inside},
        rect("lime", 30, 20, 20, 20, blur=2, **inside),
    )
    assert_matches(compositor, listed(*layers))


def test_the_scissor_is_on_the_canvas(compositor):
    layer = {"fill": "red", "state": {"scissor": (10, 6, 20, 30)}}
    assert_matches(compositor, listed(layer), scale=1.5, region=(4, 8, 40, 30))
