"""Names, revisions and pinned links through REST and every Python class."""

import numpy as np
import pytest

from compositor import Client, DamagedFile, InvalidInput, LimitExceeded, NotFound, StaleRevision
from compositor.assets.source import asset_id
from tests.service.pictures import BLUE, GREEN, RED, at, decoded, noise, png, two_fills
from tests.service.test_python import session

__all__ = ["session"]


def test_a_name_is_beside_the_document(session):
    board = session.create_scene(two_fills(), name="Spring sale")
    board.rename(name := f'Été ,"scene": {board.id}')
    assert (board.name, board.revision, session.get_scene(board.id).name) == (name, 1, name)
    board.update("blue", x=1)
    assert [(each.id, each.name) for each in session.list_scenes(search=f"ÉTÉ {board.id}")] == [
        (board.id, board.name)
    ]
    with pytest.raises(StaleRevision):
        board.rename("late", if_revision=1)
    with pytest.raises(InvalidInput, match="'name'"):
        board.rename("a" * 257)
    board.rename(None)
    assert board.name is None


def test_earlier_revisions_are_read_drawn_and_restored(session):
    board = session.create_scene(two_fills())
    board.remove("blue")
    assert [each.revision for each in board.revisions()] == [2, 1]
    assert (at(board.render(revision=1).array, 0, 0), at(board.render().array, 0, 0)) == (BLUE, RED)
    assert (board.pick(0, 0, revision=1).layer, len(board.layout(revision=1).layers)) == ("blue", 2)
    earlier = session.get_scene(board.id, revision=1)
    assert (len(earlier.scene.layers), earlier.pick(0, 0).layer) == (2, "blue")
    earlier.refresh()
    assert earlier.pick(0, 0).layer == "red"
    with pytest.raises(NotFound, match="no revision 3"):
        board.render(revision=3)
    board.restore(1)
    assert (board.revision, board.pick(0, 0).layer) == (3, "blue")


def test_a_revision_in_the_query(http, stored):
    http.delete(f"{stored}/layers/blue")
    answer = http.get(f"{stored}?revision=1")
    assert (answer.headers["etag"], len(answer.json()["scene"]["layers"])) == ('"1"', 2)
    assert [http.get(f"{stored}?revision={number}").status_code for number in (3, 0, 10**30)] == [
        404,
        422,
        422,
    ]


def test_a_link_outlives_edits_and_works_on_any_page(server, http):
    with Client(server.url) as client:
        board = client.create_scene(two_fills())
        link = board.link({"blue": {"fill": "lime"}})
        board.remove("blue")
        answer = http.get(link, headers={"Origin": "https://shop.example", "X-Forwarded-For": "127.0.0.9"})
        assert (at(decoded(answer.content), 0, 0), answer.headers["access-control-allow-origin"]) == (
            GREEN,
            "*",
        )
        assert at(decoded(http.get(board.link(revision=1)).content), 0, 0) == BLUE


def test_what_could_not_be_drawn_is_neither_stored_nor_signed(session):
    board = session.create_scene(two_fills())
    for refused, kind in (
        (lambda: board.update("blue", blur=1000), LimitExceeded),
        (lambda: board.add(fill="red", blur=1000), LimitExceeded),
        (lambda: board.replace(two_fills() | {"width": 120_000}), LimitExceeded),
        (lambda: session.create_scene(two_fills() | {"width": 120_000}), LimitExceeded),
        (lambda: board.link({"blue": {"blur": 1000}}), LimitExceeded),
        (lambda: board.link(scale=1000), LimitExceeded),
        (lambda: board.link(region=(0, 0, 99, 99)), InvalidInput),
        (lambda: board.link(size=(17_000, 1), format="webp"), InvalidInput),
        (lambda: board.link({"blue": {"fill": None, "image": asset_id(b"")}}), InvalidInput),
        (lambda: board.link(expires_in=float("nan")), InvalidInput),
    ):
        with pytest.raises(kind):
            refused()
    assert len(board.revisions()) == 1


@pytest.mark.parametrize("harm", [lambda data: data[:99], lambda data: data[:-30] + bytes(30)])
def test_a_damaged_copy_is_neither_served_nor_drawn_and_is_mended_by_sending_it(server, http, harm):
    data = png(pixels := noise(len(harm(bytes(999)))))
    name = http.post("/v1/assets", content=data).json()["id"]
    scene = {"layers": [{"image": name}]}

    def damage():
        (copy,) = server.data_dir.glob(f"assets/*/{name[7:]}*")
        copy.write_bytes(harm(data))

    with Client(server.url) as client:
        for mend in (
            lambda: http.post("/v1/assets", content=data),
            lambda: http.post("/v1/scenes", files={"f": data}),
            lambda: client.render({"layers": [{"image": data}]}),
        ):
            damage()
            with pytest.raises((DamagedFile, NotFound)):
                client.download(name)
            mend()
            assert client.download(name) == data
        np.testing.assert_array_equal(client.render(scene).array, pixels)


def test_a_repeated_replacement_is_stored_once(server):
    scene = {"width": 8, "height": 8}
    path = server.http.post("/v1/scenes", json=scene).headers["Location"]

    def put(key):
        headers = {"If-Match": '"1"', "Idempotency-Key": key}
        return server.http.put(path, json=scene | {"background": "red"}, headers=headers)

    first = put("one").json()
    server.http.put(path, json=scene).raise_for_status()
    assert (put("one").json(), first["revision"]) == (first, 2)
    assert put("another").status_code == 412
    assert server.http.get(path).json()["revision"] == 3
