"""A picture that is bound to a prepared template is, byte for byte, that of the same scene drawn alone."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest

from compositor import Compositor, Frame, InvalidInput, LimitExceeded, Settings
from compositor.assets.local import LocalFiles
from compositor.encode import jpeg
from compositor.messages.queries import View
from compositor.render import Engine
from compositor.scene.document import walk
from compositor.scene.edits import apply_overrides
from compositor.scene.parse import parse_scene
from compositor.util.cache import ByteCache
from tests.engine import art
from tests.engine.dice import HEIGHT, WIDTH, Dice, seeds
from tests.engine.test_random_scenes import EVERYTHING
from tests.engine.test_stored_scenes import spread_out
from tests.flow import dice as flows

SETTINGS, FILES = Settings(), LocalFiles(2**30)
ENGINE = Engine(SETTINGS)
SIZE = 4 * WIDTH, 4 * HEIGHT
WORDS = ["", "Harbour", "fjord 🌊 office", "**Two** words", "A title that is long enough to wrap"]


def new_cache():
    return ByteCache(SETTINGS.frame_cache_bytes)


def bound(template, rows, view=None, kept=None, engine=ENGINE):
    """Each row's scene, with a way to draw it."""
    scenes = [apply_overrides(template, row, SETTINGS) for row in rows]
    ways = engine.pictures([(scene, 0) for scene in scenes], FILES, view or View(), kept or new_cache())
    return list(zip(scenes, ways, strict=True))


def template_of(dice, features):
    """With links between its own layers, links within groups, texts, and layers that are laid out."""
    names = [dice.name() for _ in range(4)]
    layers = [
        {"id": "photo", "image": art.noise(0, *SIZE), "depth": 1},
        *spread_out(dice, [dice.siblings(features, 1)[0] for _ in range(5)]),
        *dice.siblings(features, 3),
        {"id": "veil", "fill": {"stops": ["#0000", "#0008"]}, "depth": 0.6},
        {"id": names[0], "text": "Title", "markup": True, "x": 9, "y": 60, "width": 150, "color": "#fffc"},
        {"id": names[1], "text": "Tag", "pin": {"right": 5, "bottom": 5}, "background": "red", "padding": 3},
        {"layout": {"gap": 4}, "y": 120, "layers": [{"id": names[2], "text": "a"}, {"qr": "b", "width": 40}]},
    ]
    fields = dice.choice([{}, {"order": "listed"}, {"blend_space": "linear"}, {"background": "white"}])
    return parse_scene(art.scene(*layers, size=SIZE, **fields), SETTINGS)


def value_for(dice, layer):
    if layer.text is not None:
        return dice.choice([{"text": dice.choice(WORDS)}, {"size": dice.choice([11, 30])}, {"rotation": 9}])
    if layer.image is not None and dice.random() < 0.5 and not layer.crop:
        return {"image": NOISES[dice.randrange(3)]}
    return dice.choice(
        [
            {"opacity": dice.choice([0.3, 1])},
            {"visible": dice.random() < 0.5},
            {"blend": dice.choice(["multiply", "normal", "screen"])},
            {"depth": dice.choice([0, 0.3, 0.9])},
            {"x": dice.number(0, 200)},
            {"blur": 2},
        ]
    )


NOISES = [art.noise(n, *SIZE, opaque=n > 0) for n in range(3)]


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("features", ["", "masks modes effects outlines clips groups", EVERYTHING])
def test_bound_rows_give_the_files_of_lone_renders(features, seed):
    dice = Dice(f"rows {features} {seed}")
    template, drawn = template_of(dice, features.split()), 0
    layers = list(walk(template.layers))
    columns = [template.layers[0], *dice.sample(layers, 2), *(each for each in layers if each.text)]
    view = dice.choice([View(), View(), View(scale=1.5), View(region=(20, 30, 150, 120))])
    for count in 1, 3, 1, 4:
        rows = []
        while len(rows) < count:
            row = {layer.id: value_for(dice, layer) for layer in columns if dice.random() < 0.4}
            try:
                apply_overrides(template, row, SETTINGS)
            except InvalidInput:
                continue
            rows.append(row)
        for scene, draw in bound(template, rows, view, f"{features} {seed}"):
            frame, alone, format = draw(), ENGINE.render(scene, FILES, view), dice.choice(["png", "jpeg"])
            assert frame.encode(format) == alone.encode(format)
            assert np.array_equal(frame.array, alone.array)
            drawn += 1
    assert drawn == 9


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("features", ["", "masks modes effects outlines clips groups", EVERYTHING])
def test_layers_that_change_in_most_rows_give_the_files_of_lone_renders(features, seed):
    dice = Dice(f"overlays {features} {seed}")
    template = template_of(dice, features.split())
    moving, title = dice.sample(template.layers[1:6], 2), template.layers[-3]
    rows = [
        {layer.id: {"x": dice.number(0, 200)} for layer in moving if n != 5}
        | {title.id: {"text": f"{dice.choice(WORDS)} {min(n, 6)}"}}
        for n in range(9)
    ]
    format = dice.choice(["png", "jpeg"])
    for scene, frame in [(scene, draw()) for scene, draw in bound(template, rows)]:
        alone = ENGINE.render(scene, FILES)
        assert frame.encode(format) == alone.encode(format)
        assert np.array_equal(frame.array, alone.array)


@pytest.mark.parametrize("seed", seeds(6))
def test_bound_rows_of_a_flow_give_the_pixels_of_lone_renders(seed):
    dice, kept, view = flows.Dice(seed), new_cache(), View(scale=0.25)
    written = dice.scene() | {"layers": [{"id": "it", "text": "a", "background": "blue"}]}
    written["layers"] += [dice.layer(1, written["layout"], (True, True)) for _ in range(3)]
    template = parse_scene(written, SETTINGS)
    texts = [layer.id for layer in walk(template.layers) if layer.text]
    for count in 1, 3, 1, 4:
        rows = [{dice.choice(texts): {"text": "aa " * dice.randint(0, 9)}} for _ in range(count)]
        for scene, draw in bound(template, rows, view, kept):
            assert np.array_equal(draw().array, ENGINE.render(scene, FILES, view).array)


CARD = art.scene(
    {"id": "photo", "image": art.noise(0, 640, 480)},
    {"fill": {"stops": ["#0000", "#000c"]}},
    {"id": "title", "text": "?", "x": 20, "y": 20},
    size=(640, 480),
)


def card(**fields):
    return parse_scene(CARD | fields, SETTINGS)


def titles(*texts):
    return [{"title": {"text": text}} for text in texts]


@pytest.mark.parametrize("fields", [{}, {"padding": 10}], ids=["pixels", "laid out"])
def test_only_what_is_bound_is_laid_out_and_drawn(fields, laid_out, drawn_pixels):
    template, kept = card(**fields), new_cache()
    bound(template, titles("first"), kept=kept)[0][1]()
    laid_out.clear(), drawn_pixels.clear()
    for _, draw in bound(template, titles("a", "b", "c"), kept=kept):
        draw()
    assert laid_out == [3] and 0 < sum(drawn_pixels) < 640 * 480 / 20


def test_a_layer_that_always_changes_is_erased_only_once(drawn_pixels):
    rows, counts = [{"title": {"x": 500 * (n % 2), "y": 70 * n}} for n in range(6)], []
    for _, draw in bound(card(), rows):
        drawn_pixels.clear()
        draw()
        counts.append(len(drawn_pixels))
    assert counts == [1, 2, 2, 1, 1, 1]


def test_a_layer_whose_keyframes_have_ended_is_not_laid_out_again(laid_out):
    moving, held = ({"fill": "red", "animate": {"x": [[0, 0], [end, 9]]}} for end in (9, 1))
    scene, kept = parse_scene(art.scene({"fill": "blue"}, moving, held), SETTINGS), new_cache()
    for time in 2, 3:
        ENGINE.render(scene, FILES, View(time=time), kept)
    assert laid_out == [3, 1]


def test_a_layer_that_a_flow_has_not_moved_is_not_laid_out_again(laid_out):
    tile = {"fill": "red", "width": 20, "height": 20}
    layers = tile, tile | {"id": "it"}, tile, tile | {"pin": {"right": 0}}
    template, kept = parse_scene(art.scene(*layers, size=(200, 20), layout={}), SETTINGS), new_cache()
    for row in {}, {"it": {"width": 30}}:
        bound(template, [row], kept=kept)
    assert laid_out == [4, 2]


def test_a_backdrop_that_comes_back_is_not_drawn_again(drawn_pixels):
    photos, template, kept = [art.noise(n, 640, 480) for n in (1, 2)], card(), new_cache()
    rows = [{"photo": {"image": photos[n % 2]}, "title": {"text": str(n)}} for n in range(6)]
    for n, (_, draw) in enumerate(bound(template, rows, kept=kept)):
        drawn_pixels.clear()
        draw()
        assert drawn_pixels == [640 * 480] if n < 4 else 0 < sum(drawn_pixels) < 640 * 480 / 20


def test_only_new_bands_are_encoded(monkeypatch):
    strips, encode = [], jpeg._strip
    monkeypatch.setattr(
        jpeg, "_strip", lambda pixels, *rest: strips.append(len(pixels)) or encode(pixels, *rest)
    )
    (_, first), (_, second) = bound(card(), titles("a", "b"), kept=new_cache())
    first().encode("jpeg")
    assert sum(strips) == 480
    (frame := second()).encode("jpeg")
    assert 480 < sum(strips) < 600
    assert len(frame.encode("jpeg", 40)) < 0.7 * len(frame.encode("jpeg"))
    assert frame.encode("jpeg", 40) == Frame(frame.array).encode("jpeg", 40)


@pytest.mark.parametrize(
    "taken", [lambda frame: frame, copy.copy, lambda frame: pickle.loads(pickle.dumps(frame))]
)
def test_a_frame_that_is_changed_is_encoded_anew_and_spoils_no_other(taken):
    (_, first), (scene, second) = bound(card(), titles("a", "b"), kept=new_cache())
    frame = first()
    before = frame.encode()
    (frame := taken(frame)).array[400:] = 255
    assert frame.encode() != before
    assert second().encode() == ENGINE.render(scene, FILES).encode()


def test_a_bad_row_fails_alone():
    (_, good), (_, bad), (scene, after) = bound(card(), titles("a", "\u0378", "b"), kept=new_cache())
    good()
    with pytest.raises(InvalidInput, match="no font"):
        bad()
    assert np.array_equal(after().array, ENGINE.render(scene, FILES).array)


def test_limits_are_each_picture_s_own():
    engine = Engine(Settings(max_decoded_bytes=4 * 640 * 480 + 1000))
    rows = [{"photo": {"image": art.noise(n, 640, 480)}} for n in range(3)]
    *small, (_, large) = bound(card(), [*rows, {"photo": {"image": art.noise(0, 800, 480)}}], engine=engine)
    assert [draw().width for _, draw in small] == [640] * 3
    with pytest.raises(LimitExceeded, match="max_decoded_bytes"):
        large()


def test_a_stored_scene_notices_its_first_percentage(tmp_path):
    with Compositor(data_dir=tmp_path) as compositor:
        board = compositor.create_scene(art.scene(art.rect("red", 0, 0, 9, 9, id="it"), size=(200, 9)))
        board.render()
        for _ in range(2):
            assert board.render({"it": {"width": "50%"}}).array[0, [99, 100], 3].tolist() == [255, 0]


@pytest.mark.parametrize("job", ["batch", "frames", "variants"])
def test_a_job_that_has_ended_keeps_none_of_its_files(job, tmp_path):
    with Compositor(data_dir=tmp_path / "data") as compositor:
        pixels = art.noise(0, 30, 30)
        scene, alive = art.scene({"id": "it", "image": pixels}), weakref.ref(pixels)
        if job == "batch":
            assert compositor.batch(scene, [{"it.image": pixels[:9]}] * 2, tmp_path / "out").drawn == 2
        elif job == "frames":
            scene["layers"][0]["animate"] = {"x": [[0, 0], [1, 9]]}
            assert len(list(compositor.frames(scene))) > 1
        else:
            board = compositor.create_scene(art.scene({"id": "it", "image": art.noise(1, 30, 30)}))
            board.save_variants(tmp_path / "all.zip", [{"it": {"image": pixels}}] * 2)
        del scene, pixels
        gc.collect()
        assert alive() is None
