"""`Compositor`, `Client` and `AsyncClient` pass the same tests."""

import asyncio
import inspect
import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import compositor
from compositor import AsyncBoard, AsyncClient, Board, Client, Compositor, Layer, Scene
from tests.service.pictures import BLUE, GREEN, RED, at, noise, png, ring, solid, two_fills


async def _listed(items):
    return [each async for each in items]


class Awaited:
    """Lets a blocking test drive the asynchronous classes."""

    def __init__(self, target):
        self._target = target

    def __getattr__(self, name):
        member = getattr(self._target, name)

        def call(*args, **kwargs):
            result = member(*args, **kwargs)
            result = asyncio.run(_listed(result) if hasattr(result, "__aiter__") else result)
            return Awaited(result) if isinstance(result, AsyncBoard) else result

        return call if callable(member) else member


@pytest.fixture(scope="module", params=["Compositor", "Client", "compressed", "AsyncClient"])
def session(request, server, tmp_path_factory):
    made = {
        "Compositor": lambda: Compositor(data_dir=tmp_path_factory.mktemp("local")),
        "Client": lambda: Client(server.url),
        "compressed": lambda: Client(server.url, compress=True),
        "AsyncClient": lambda: Awaited(AsyncClient(server.url)),
    }[request.param]()
    yield made
    made.close()


def surface(kind):
    members = {name: getattr(kind, name) for name in dir(kind) if not name.startswith("_")}
    return {
        name: list(inspect.signature(member).parameters.values()) if callable(member) else None
        for name, member in members.items()
    }


def test_the_classes_have_the_same_methods():
    assert surface(Compositor) == surface(Client) == surface(AsyncClient)
    assert surface(Board) == surface(AsyncBoard)
    assert all(inspect.isclass(getattr(compositor, name)) for name in compositor.__all__ if name[0].isupper())


def test_every_way_to_name_an_image_gives_the_same_picture(session, tmp_path):
    pixels, path = noise(30), tmp_path / "noise.png"
    path.write_bytes(png(pixels))
    for image in (path, str(path), png(pixels), Image.fromarray(pixels), pixels, session.upload(path).id):
        np.testing.assert_array_equal(session.render(Scene(layers=[Layer(image=image)])).array, pixels)
    np.testing.assert_array_equal(session.render(path).array, pixels)


def test_a_change_to_a_file_an_array_or_an_image_shows(session, tmp_path):
    array, image, path = solid(RED), Image.new("RGBA", (32, 32), RED), tmp_path / "a.npy"
    np.save(path, array)
    scenes = [Scene(layers=[Layer(image=file)]) for file in (array, image, path)]
    assert [at(session.render(scene).array, 1, 1) for scene in scenes] == [RED] * 3
    array[1, 1] = GREEN
    image.putpixel((1, 1), GREEN)
    before = path.stat()
    np.save(path, array)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [at(session.render(scene).array, 1, 1) for scene in scenes] == [GREEN] * 3


def test_a_scene_file_names_files_relative_to_itself(session, tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art" / "ring.png").write_bytes(png(ring(BLUE)))
    path = tmp_path / "scene.json"
    path.write_text(json.dumps({"layers": [{"fill": "red"}, {"id": "ring", "image": "art/ring.png"}]}))
    assert session.pick(path, 16, 16).layer == "layer-1"
    assert session.pick(path, 99, 16) is None
    assert [hit.layer for hit in session.pick_all(str(path), 2, 2)] == ["ring", "layer-1"]
    assert session.layout(path).width == 32
    ids = session.render(path, output="ids", region=(8, 16, 8, 1)).array
    assert ids.tolist() == [[2, 2, 2, 2, 1, 1, 1, 1]]


def test_a_scene_may_be_json_text(session):
    assert at(session.render(json.dumps(two_fills())).array, 2, 2) == BLUE


def test_a_board_from_creation_to_deletion(session):
    scene = Scene(layers=[Layer(id="photo", image=solid(RED), depth=0.2)])
    board = session.create_scene(scene)
    scene.layers[0].x = board.scene.layers[0].x = 99  # Neither is the stored scene.
    assert board.add(Layer(id="ring", image=ring(BLUE))) == "ring"
    assert [hit.layer for hit in board.pick_all(2, 2)] == ["ring", "photo"]

    raised = board.pick_to_front(16, 16)
    assert (raised.hit.layer, raised.raised, board.revision) == ("photo", True, 3)
    assert [layer.id for layer in board.scene.layers] == ["ring", "photo"]
    board.move("photo", "backward")
    board.update("ring", x=np.float32(8), image=ring(GREEN))
    assert (at(board.render().array, 2, 2), at(board.render(scale=2).array, 20, 4)) == (RED, GREEN)
    assert at(board.render({"photo": {"image": solid(BLUE)}}).array, 2, 2) == BLUE
    assert board.layout().layers[1].corners[0] == (8, 0)

    group = board.add(layers=[])
    board.add(fill="blue", width=4, height=4, parent=group)
    assert session.get_scene(board.id).pick(2, 2).groups == [group]
    board.remove(group)
    with pytest.raises(compositor.StaleRevision):
        board.replace(two_fills(), if_revision=1)
    board.replace(two_fills(), if_revision=board.revision)
    assert (session.list_scenes()[0].id, session.list_scenes()[0].revision) == (board.id, 9)
    board.delete()
    with pytest.raises(compositor.NotFound):
        board.refresh()


def test_an_asset_can_be_fetched_and_deleted(session):
    data = png(noise(31, side=5))
    asset = session.upload(data)
    assert (asset.width, asset.height, session.download(asset.id)) == (5, 5, data)
    session.delete_asset(asset.id)
    with pytest.raises(compositor.NotFound):
        session.download(asset.id)


def test_a_font_is_an_asset_with_no_size(session):
    font = session.upload(next(Path(compositor.__file__).parent.rglob("*.[ot]tf")))
    assert (font.width, font.height, font.media_type[:5]) == (None, None, "font/")
    with pytest.raises(compositor.UnsupportedFile):
        session.create_scene({"layers": [{"image": font.id}]})


@pytest.mark.parametrize(
    ("fields", "error", "field"),
    [
        ({"image": "nowhere.png"}, compositor.MissingFile, "image"),
        ({"image": "sha256:" + "0" * 64}, compositor.MissingFile, "image"),
        ({"image": png(noise(32))[:-900]}, compositor.DamagedFile, "image"),
        ({"image": solid(RED), "mask": {"image": b"words"}}, compositor.UnsupportedFile, "mask.image"),
        ({"image": np.zeros((2, 2), np.int64)}, compositor.InvalidInput, "image"),
        ({"image": solid(RED), "opacity": 2}, compositor.InvalidInput, "opacity"),
    ],
)
def test_errors_are_the_same_everywhere(session, fields, error, field):
    for call in (session.render, session.create_scene):
        with pytest.raises(error) as caught:
            call({"width": 8, "height": 8, "layers": [{"id": "bad", **fields}]})
        assert (caught.value.layer, caught.value.field.split(".")[0]) == ("bad", field.split(".")[0])


@pytest.mark.parametrize("name", ["..", ".", "", "red/../.."])
def test_no_layer_id_reaches_the_scene_itself(session, name):
    board = session.create_scene(two_fills())
    with pytest.raises(compositor.NotFound):
        board.remove(name)
    board.refresh()
    assert board.revision == 1
