"""`render_many` gives what `render` would for each scene, in order."""

import asyncio
from itertools import count, islice

import numpy as np
import pytest
from PIL import Image

from compositor import AsyncClient, Client, Compositor, DamagedFile, InvalidInput, Layer, LimitExceeded, Scene
from tests.engine import art
from tests.engine.dice import HEIGHT, WIDTH, Dice, seeds
from tests.engine.test_random_scenes import EVERYTHING
from tests.service.pictures import png, solid


@pytest.fixture(scope="module")
def local():
    with Compositor() as compositor:
        yield compositor


@pytest.fixture(params=["Compositor", "Client"])
def session(request, local, server):
    if request.param == "Compositor":
        yield local
    else:
        with Client(server.url) as client:
            yield client


def filled(level, **fields):
    return {"width": 4, "height": 4, "layers": [{"fill": f"rgb({level} 0 0)", **fields}]}


def levels(frames):
    return [int(frame.array[0, 0, 0]) for frame in frames]


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("features", ["", "masks modes effects outlines clips groups", EVERYTHING])
def test_each_picture_is_that_of_render(local, features, seed):
    dice = Dice(f"many {features} {seed}")
    canvases = [{}, {}, {}, {"size": (WIDTH + 3, HEIGHT - 5)}, {"background": "teal"}, {"dpi": 300}]
    scenes = [
        art.scene(*dice.siblings(features.split(), dice.randrange(4)), **{"size": (WIDTH, HEIGHT)} | canvas)
        for canvas in dice.sample(canvases, 3)
        for _ in range(3)
    ]
    view = dice.choice([{}, {}, {"scale": 1.5}, {"region": (5, 3, 30, 20)}, {"output": "ids"}])
    for scene, frame in zip(scenes, local.render_many(scenes, **view), strict=True):
        alone = local.render(scene, **view)
        assert np.array_equal(frame.array, alone.array) and frame.dpi == alone.dpi


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("fields", [{}, {"order": "listed"}, {"blend_space": "linear", "background": "tan"}])
def test_small_scenes_share_a_layout_and_a_dispatch(local, laid_out, drawn_pixels, fields, seed):
    dice = Dice(f"pages {fields} {seed}")

    def layer():
        content = dice.choice([{"image": art.noise(seed, 30, 20)}, {"fill": dice.color(), "width": 25}])
        return content | {
            **dice.choice([{}, {"rotation": 30}, {"scale": 3}, {"radius": 6}, {"visible": False}]),
            **dice.choice(
                [{}, {"mask": {"image": art.noise(1, 9, 9)}}, {"blend": "dissolve"}, {"blend": "screen"}]
            ),
            "x": dice.randint(-40, 50),
            "y": dice.randint(-40, 50),
            "depth": dice.choice([0.2, 0.7]),
        }

    scenes = [art.scene(layer(), layer(), layer(), size=(50, 37), **fields) for _ in range(12)]
    assert len(list(local.render_many(scenes))) == 12
    assert laid_out == [36] and len(drawn_pixels) == 1
    for view in {}, {"scale": 0.7}, {"region": (3, 20, 30, 15)}:
        for scene, frame in zip(scenes, local.render_many(scenes, **view), strict=True):
            assert np.array_equal(frame.array, local.render(scene, **view).array)


def test_an_endless_iterator_is_read_only_a_little_ahead(local):
    numbers = count()
    assert levels(islice(local.render_many(filled(n % 256) for n in numbers), 3)) == [0, 1, 2]
    assert next(numbers) <= 100


@pytest.mark.parametrize("reused", ["dict", "Scene", "array", "image", "path"])
def test_an_iterator_may_change_what_it_has_given(session, reused, tmp_path):
    document, model = filled(0), Scene(width=4, height=4, layers=[Layer(fill="black")])
    files = {"array": solid((0, 0, 0, 255)), "image": Image.new("RGB", (4, 4)), "path": tmp_path / "a.png"}

    def scenes():
        for level in range(5):
            document["layers"][0]["fill"] = model.layers[0].fill = f"rgb({level} 0 0)"
            files["array"][..., 0] = level
            files["image"].putpixel((0, 0), (level, 0, 0))
            files["path"].write_bytes(png(files["array"]))
            yield {"dict": document, "Scene": model}.get(reused) or {"layers": [{"image": files[reused]}]}
        files["path"].unlink()

    assert levels(session.render_many(scenes())) == list(range(5))


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        (filled(9, opacity=7), InvalidInput),
        ({"width": 4, "height": 4, "layers": [{"text": "\u0378"}]}, InvalidInput),
        ({"width": 4, "height": 4, "layers": [{"image": png(art.noise(1, 16, 16))[:-300]}]}, DamagedFile),
        (filled(9, blur=1000, scale=1000), LimitExceeded),
    ],
)
def test_an_error_comes_after_the_scenes_before_it(session, bad, error):
    frames = session.render_many([filled(1), filled(2), bad, filled(3)])
    assert levels(islice(frames, 2)) == [1, 2]
    with pytest.raises(error):
        next(frames)


def test_a_hidden_image_is_not_decoded(local):
    damaged = png(art.noise(1, 16, 16))[:-300]
    scene = {"width": 16, "height": 16, "layers": [{"image": damaged}, {"fill": "rgb(7 0 0)"}]}
    assert levels(local.render_many([scene, scene])) == [7, 7]


def test_labels_come_with_each_picture(session):
    scenes = [filled(n, label="box", width=n) for n in (1, 2, 3)]
    for n, (frame, labels) in enumerate(session.render_many(scenes, labels=True, scale=2), 1):
        assert levels([frame]) == [n] and [each.visible.area for each in labels.objects] == [16 * n]


def test_the_asynchronous_client_iterates(server):
    async def drawn():
        async with AsyncClient(server.url) as client:
            return [frame async for frame in client.render_many(map(filled, range(3)))]

    assert levels(asyncio.run(drawn())) == [0, 1, 2]


def test_no_scenes_give_no_pictures_and_one_scene_is_refused(local):
    assert list(local.render_many([])) == []
    with pytest.raises(TypeError, match="use render"):
        local.render_many(filled(1))
