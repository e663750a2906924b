"""What is kept of a stored scene's last picture, and of its hits, never shows."""

import numpy as np
import pytest

from compositor import Compositor
from compositor.render.picking import picks
from compositor.render.prepared import template
from compositor.scene.document import walk
from tests.engine import art
from tests.engine.dice import HEIGHT, WIDTH, Dice, seeds
from tests.engine.test_random_scenes import EVERYTHING


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with Compositor(data_dir=tmp_path_factory.mktemp("data")) as opened:
        yield opened


def spread_out(dice, layers):
    """Over a canvas four times as wide and high, so that an edit leaves most of it alone."""
    return [
        {
            "id": dice.name(),
            "layers": [layer],
            "x": dice.randint(0, 3 * WIDTH),
            "y": dice.randint(0, 3 * HEIGHT),
        }
        | dice.common()
        for layer in layers
    ]


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.parametrize("features", ["", "masks modes effects outlines", EVERYTHING])
@pytest.mark.parametrize("most_views", [2, 1000], ids=["often laid out anew", "laid out in parts"])
def test_every_edit_gives_the_pixels_of_a_whole_picture(stored, monkeypatch, features, seed, most_views):
    monkeypatch.setattr(template, "_MOST_VIEWS", most_views)
    dice = Dice(f"edits {features} {seed}")
    layers = spread_out(dice, [dice.siblings(features.split(), 1)[0] for _ in range(12)])
    board = stored.create_scene(
        {"layers": [{"image": art.noise(seed, 4 * WIDTH, 4 * HEIGHT), "depth": 1}, *layers]}
    )
    for _ in range(10):
        assert np.array_equal(board.render().array, stored.render(board.scene).array)
        name, inner = dice.choice(board.scene.layers[1:]).id, dice.choice(list(walk(board.scene.layers))).id
        dice.choice(
            [
                lambda name, _: board.update(name, x=dice.number(0, 300), rotation=dice.choice([0, 20])),
                lambda name, _: board.update(name, visible=dice.random() < 0.5),
                lambda name, _: board.move(name, dice.choice(["front", "back", "forward"])),
                lambda name, _: board.remove(name),
                lambda _, inner: board.update(inner, opacity=dice.number(0.2, 1)),
                lambda *_: board.add(**dice.plain_layer()),
            ]
        )(name, inner)


def test_a_small_edit_draws_little_and_a_changed_frame_spoils_nothing(stored, drawn_pixels):
    dot = art.rect("red", 40, 40, 20, 20, id="dot")
    board = stored.create_scene({"layers": [{"image": art.noise(0, 640, 480)}, dot]})
    board.render().array[:] = 0
    drawn_pixels.clear()
    board.update("dot", x=60)
    picture = board.render().array
    assert 0 < sum(drawn_pixels) <= 64 * 64
    assert np.array_equal(picture, stored.render(board.scene).array)


def test_what_lies_between_two_edits_is_not_drawn(stored, drawn_pixels):
    bars = [art.rect("red", 0, y, 640, 96, id=f"bar-{y}") for y in (0, 192)]
    board = stored.create_scene({"layers": [{"image": art.noise(0, 640, 480)}, *bars]})
    board.render()
    drawn_pixels.clear()
    for bar in bars:
        board.update(bar["id"], opacity=0.5)
    picture = board.render().array
    assert drawn_pixels == [640 * 96] * 2
    assert np.array_equal(picture, stored.render(board.scene).array)


def test_an_array_that_is_changed_in_place_is_drawn_anew(stored):
    board = stored.create_scene(art.scene({"id": "photo", "image": art.noise(0, 9, 9)}, size=(400, 400)))
    pixels = art.solid((255, 0, 0, 255), 9, 9)
    board.render({"photo": {"image": pixels}})
    pixels[..., 1] = 255
    assert board.render({"photo": {"image": pixels}}).array[4, 4].tolist() == [255, 255, 0, 255]


def test_a_shadow_follows_its_caster_onto_a_layer_that_did_not_change(stored):
    caster = art.rect("red", 10, 10, 20, 20, id="box", shadow={"x": 200, "onto": "floor"})
    board = stored.create_scene(
        art.scene(art.rect("white", 200, 0, 80, 80, id="floor"), caster, size=(600, 400))
    )
    board.render()
    board.update("box", y=40)
    assert np.array_equal(board.render().array, stored.render(board.scene).array)


def test_a_tile_is_laid_out_twice_for_all_its_picks(stored, laid_out):
    dice = Dice("kept hits")
    board = stored.create_scene(dice.scene(dice.siblings(["groups", "masks", "depths"], 6)))
    points = [(dice.uniform(-5, WIDTH), dice.uniform(0, HEIGHT), dice.choice([0, 4])) for _ in range(40)]
    expected = [stored.pick(board.scene, x, y, radius=radius) for x, y, radius in points]
    assert len({hit and hit.layer for hit in expected}) > 2
    board.pick(-1, -1)
    laid_out.clear()
    assert [board.pick(x, y, radius=radius) for x, y, radius in points] == expected
    assert len(laid_out) == 2
    board.add(id="lid", fill="red")
    assert board.pick(5, 5).layer == "lid"


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.parametrize("features", ["", "masks modes effects outlines", EVERYTHING])
def test_hits_that_outlive_an_edit_are_those_of_a_fresh_pick(stored, monkeypatch, features, seed):
    monkeypatch.setattr(picks, "_TILE", 64)
    dice = Dice(f"cached hits {features} {seed}")
    layers = spread_out(dice, [dice.siblings(features.split(), 1)[0] for _ in range(18)])
    board, hits = stored.create_scene(art.scene(*layers, size=(4 * WIDTH, 4 * HEIGHT))), set()
    points = [
        (layer["x"] + WIDTH / 2 + step, layer["y"] + HEIGHT / 2) for layer in layers[:9] for step in (0, 3)
    ]
    for _ in range(6):
        for n, point in enumerate(points):
            options = {"radius": 7 * (n % 4 < 2), "threshold": 0.1 if n < 14 else 0.6}
            hit = board.pick(*point, **options)
            assert hit == stored.pick(board.scene, *point, **options)
            hits.add(hit and hit.layer)
        assert board.pick_all(*points[0]) == stored.pick_all(board.scene, *points[0])
        name, (x, y) = dice.choice(board.scene.layers).id, dice.choice(points)
        dice.choice(
            [
                lambda name, x, y: board.update(name, x=x - WIDTH / 2, y=y - HEIGHT / 2),
                lambda name, *_: board.move(name, dice.choice(["front", "back"])),
                lambda name, *_: board.remove(name),
                lambda _, x, y: board.add(**art.rect("red", x + 5, y, 9, 9)),
            ]
        )(name, x, y)
    assert len(hits) > 2


def test_an_edit_elsewhere_leaves_the_hits(stored, drawn_pixels):
    dots = [art.rect("red", 40 * at, 0, 30, 30, id=f"d{at}") for at in range(30)]
    board = stored.create_scene(art.scene(*dots, size=(1200, 100)))
    board.pick(5, 5), board.pick(6, 5)
    drawn_pixels.clear()
    board.remove("d20")
    assert board.pick(45, 5).layer == "d1" and not drawn_pixels


@pytest.mark.parametrize("edit", ["update", "move", "remove", "add"])
def test_an_edit_lays_out_only_a_layer_that_is_new(stored, laid_out, edit):
    dots = [art.rect("#f008", at % 30 * 20, at // 30 * 20, 30, 30, id=f"d{at}") for at in range(600)]
    board = stored.create_scene(art.scene(*dots, size=(640, 480)))
    board.update("d0", x=1)
    board.render()
    laid_out.clear()
    arguments = {
        "update": ("d99",),
        "move": ("d99", "front"),
        "remove": ("d99",),
        "add": (dots[0] | {"id": "new"},),
    }
    getattr(board, edit)(*arguments[edit], **{"x": 170} if edit == "update" else {})
    picture = board.render().array
    assert sum(laid_out) == (1 if edit in ("update", "add") else 0)
    assert np.array_equal(picture, stored.render(board.scene).array)


@pytest.mark.parametrize("seed", seeds(2))
def test_the_first_pick_after_an_edit_lays_out_little_and_is_right(stored, laid_out, seed):
    dice = Dice(f"first picks {seed}")
    layers = spread_out(dice, [dice.siblings(EVERYTHING.split(), 1)[0] for _ in range(20)])
    layers = [layer | {"depth": 0.5} for layer in layers]
    board = stored.create_scene(art.scene(*layers, size=(4 * WIDTH, 4 * HEIGHT)))
    counts, hits = [], 0
    for layer in layers:
        board.update(layer["id"], x=layer["x"] + 1)
        point = layer["x"] + WIDTH / 2, layer["y"] + HEIGHT / 2
        laid_out.clear()
        hit = board.pick(*point, radius=9)
        counts += laid_out
        assert hit == stored.pick(board.scene, *point, radius=9)
        hits += hit is not None
    assert hits > 5 and np.median(counts) < len(list(walk(board.scene.layers)))


def test_an_edit_far_from_a_knockout_gives_the_pixels_of_a_whole_picture(stored):
    veils = [{"image": art.noise(n, 200, 200, opaque=False), "x": 200, "opacity": 0.5} for n in range(17)]
    board = stored.create_scene(
        art.scene(
            art.rect("red", 0, 0, 20, 20, knockout=True),
            *veils,
            art.rect("#808080", 200, 0, 150, 200, id="far", opacity=0.5),
            art.rect("#00ff00", 200, 0, 200, 90, opacity=0.5),
            size=(400, 200),
            background="white",
        )
    )
    board.render()
    board.update("far", x=240)
    assert np.array_equal(board.render().array, stored.render(board.scene).array)
