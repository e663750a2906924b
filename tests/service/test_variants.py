"""Variants, links, labels and batches through the service and every Python class."""

import base64
import hashlib
import hmac
import io
import json
import random
import struct
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from pycocotools import mask as rle

from compositor import Client, Compositor, DamagedFile, InvalidInput, LimitExceeded, MissingFile
from tests.servers import Server, serving
from tests.service.pictures import BLUE, GREEN, RED, at, decoded, noise, png, solid, two_fills
from tests.service.test_python import session

__all__ = ["session"]

AS_IMAGE = {"fill": None, "width": None, "height": None}


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def labelled():
    scene = two_fills()
    return scene | {"layers": [layer | {"label": layer["id"]} for layer in scene["layers"]]}


def test_variants_come_as_a_zip_and_store_nothing(http, stored):
    variants = [{}, {"name": "../green", "overrides": {"blue": AS_IMAGE | {"image": "g.png"}}}]
    files = {"variants": (None, json.dumps({"variants": variants})), "f": ("g.png", png(solid(GREEN)))}
    response = http.post(f"{stored}/variants?scale=2", files=files).raise_for_status()
    assert "content-length" not in response.headers
    pictures = members(response.content)
    assert {name: at(decoded(data), 0, 63) for name, data in pictures.items()} == {
        "00001.png": BLUE,
        "_green.png": GREEN,
    }
    flags, size = struct.unpack_from("<6xH10xI", response.content)
    assert (flags, size) == (0, len(pictures["00001.png"]))  # For readers that cannot seek.
    assert http.get(stored).json()["revision"] == 1


@pytest.mark.parametrize(
    ("last", "words"),
    [
        ({"overrides": {"green": {"x": 1}}}, "no such layer (variant 2)"),
        ({"overrides": {"red": AS_IMAGE | {"image": "/etc/motd"}}}, "opens no paths (variant 2)"),
        ({"overrides": {"red": {"fill": None, "text": "\u0378"}}}, "no font has U+0378"),
        ({"overrides": {"\ud83d": {"x": 1}}}, "no such layer"),
        ({"name": "00001"}, "variant 1 has taken the name"),
    ],
)
def test_a_bad_variant_fails_alone(http, stored, last, words):
    first, (name, problem), third = members(
        http.post(f"{stored}/variants", content=json.dumps({"variants": [{}, last, {}]})).content
    ).items()
    assert (first[0], third[0], third[1]) == ("00001.png", "00003.png", first[1])
    assert name.endswith(".problem.json") and words in json.loads(problem)["detail"]


def test_the_first_variant_may_be_bad_but_not_all(http, stored):
    bad = {"overrides": {"green": {"x": 1}}}
    zipped = http.post(f"{stored}/variants", json={"variants": [bad, bad, {}]}).content
    assert list(members(zipped)) == ["00001.png.problem.json", "00002.png.problem.json", "00003.png"]
    response = http.post(f"{stored}/variants", json={"variants": [bad, bad]})
    assert response.status_code == 422 and "no such layer (variant 1)" in response.json()["detail"]


def test_a_url_that_fails_spoils_only_its_variant(tmp_path):
    with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as url:
        (tmp_path / "green.png").write_bytes(png(solid(GREEN)))
        variants = {name: {"blue": AS_IMAGE | {"image": f"{url}/{name}.png"}} for name in ("gone", "green")}
        with (
            Compositor(data_dir=tmp_path / "data", allowed_hosts="127.0.0.1") as compositor,
            pytest.raises(MissingFile, match=r"layer 'blue'.*404"),
        ):
            compositor.create_scene(two_fills()).save_variants(tmp_path / "v.zip", variants)
    assert at(decoded(members((tmp_path / "v.zip").read_bytes())["green.png"]), 0, 0) == GREEN


def test_a_picture_that_fails_later_leaves_its_problem_in_the_zip(tmp_path):
    damaged = (whole := png(noise(5)))[:60] + bytes(100) + whole[160:]  # Its header is sound.
    variants = {"a": {}, "b": {"red": AS_IMAGE | {"image": damaged}}, "c": {}}
    with Compositor(data_dir=tmp_path, max_variants=3) as compositor:
        board = compositor.create_scene(two_fills())
        with pytest.raises(DamagedFile, match=r"\(b.png\)"):
            board.save_variants(tmp_path / "v.zip", variants)
        with pytest.raises(LimitExceeded, match="max_variants"):
            board.save_variants(tmp_path / "v.zip", [{}] * 4)
    assert list(members((tmp_path / "v.zip").read_bytes())) == ["a.png", "b.png.problem.json", "c.png"]


def test_variants_labels_and_batches_in_python(session, tmp_path):
    board = session.create_scene(labelled())
    board.save_variants(
        tmp_path / "v.zip", [{"blue": AS_IMAGE | {"image": solid(GREEN)}}, {}], format="webp", quality=100
    )
    assert [at(decoded(data), 0, 0) for data in members((tmp_path / "v.zip").read_bytes()).values()] == [
        GREEN,
        BLUE,
    ]

    frame, labels = session.render_labelled(labelled(), region=(8, 0, 24, 32))
    assert labels.boxes.tolist() == [[8, 0, 24, 32], [0, 0, 8, 32]]
    assert (labels.masks[0] == (frame.array == RED).all(-1)).all() and labels.whole_masks[0].all()
    assert (
        board.labels().visible_fractions.tolist()
        == session.labels(labelled()).visible_fractions.tolist()
        == [0.5, 1]
    )

    report = session.batch(labelled(), [{"blue.fill": "lime"}, {"blue.fill": "?"}], tmp_path, labels="yolo")
    assert (report.drawn, [failure.row for failure in report.failures]) == (1, [2])
    assert at(decoded(Path(tmp_path, "images/00001.png").read_bytes()), 0, 0) == GREEN


def test_labels_as_coco_and_yolo(http):
    path = http.post("/v1/scenes", json=labelled()).headers["location"]
    red, _ = http.get(f"{path}/labels").json()["annotations"]
    assert (red["bbox"], red["category_id"], red["visible_fraction"]) == ([16, 0, 16, 32], 2, 0.5)
    assert rle.area(red["segmentation"]) == 512 and rle.area(red["whole_segmentation"]) == 1024
    lines = http.post("/v1/labels?format=yolo&classes=red,blue", json=labelled()).text
    assert lines == "0 0.750000 0.500000 0.500000 1.000000\n1 0.250000 0.500000 0.500000 1.000000\n"


def test_keypoints_depth_and_the_share_in_the_frame_come_through_every_session(session):
    kite = {"fill": "red", "label": "kite", "x": -5, "width": 20, "height": 10, "depth": 0.25}
    ground = {"fill": "tan", "depth": [0.5, 1, 1, 0.5]}
    scene = {
        "width": 32,
        "height": 16,
        "layers": [ground, kite | {"keypoints": {"tip": (18, 5), "tail": (1, 5)}}],
    }
    depth = session.render(scene, output="depth").array
    ((_, of_many),) = session.render_many([scene], labels=True)
    for labels in session.labels(scene), session.create_scene(scene).labels(), of_many:
        assert (labels.keypoint_names, labels.keypoints.tolist()) == (
            ["tip", "tail"],
            [[[13, 5, 2], [0, 0, 0]]],
        )
        assert labels.oriented_boxes.tolist() == [[[0, 0], [15, 0], [15, 10], [0, 10]]]
        assert labels.in_frame_fractions.tolist() == [0.75]
        assert (labels.depth == depth).all() and (labels.depth[labels.masks[0]] == 0.25).all()


def test_oriented_boxes_and_poses_over_rest(http):
    box = {
        "fill": "red",
        "label": "box",
        "x": 4,
        "width": 8,
        "height": 4,
        "keypoints": {"a": (2, 1), "b": (6, 3)},
    }

    def ask(query, layer=box):
        return http.post(f"/v1/labels?{query}", json={"width": 16, "height": 8, "layers": [layer]})

    def numbers(query):
        return list(map(float, ask(query).text.split()))

    assert numbers("format=yolo-obb") == [0, 0.25, 0, 0.75, 0, 0.75, 0.5, 0.25, 0.5]
    assert numbers("format=yolo-pose") == [0, 0.5, 0.25, 0.5, 0.5, 0.375, 0.125, 2, 0.625, 0.375, 2]
    assert numbers("format=yolo-pose&keypoint_names=c,b,a")[5:] == [0, 0, 0, 0.625, 0.375, 2, 0.375, 0.125, 2]
    assert "'b' is not among" in ask("keypoint_names=a").json()["detail"]
    assert "needs `keypoints`" in ask("format=yolo-pose", box | {"keypoints": None}).json()["detail"]
    assert ask("format=yolo&depth=true").json()["field"] == "depth"


def test_a_link_that_follows_shows_the_latest_revision_and_can_be_cached(session, server, http):
    board = session.create_scene(two_fills())
    with pytest.raises(InvalidInput, match="no such layer"):
        board.link({"green": {"x": 1}})
    if isinstance(session, Compositor):
        assert board.link(base="https://example.com/").startswith("https://example.com/v1/links/")
        return
    link = board.link(
        {"blue": {"fill": None, "image": solid(GREEN)}}, scale=2, follow=True, expires_in=float("inf")
    )
    first = http.get(f"{link}?utm_source=feed")
    assert (at(decoded(first.content), 0, 63), first.headers["cache-control"]) == (
        GREEN,
        "public, max-age=300",
    )
    unchanged = {"If-None-Match": first.headers["etag"]}
    assert http.get(link, headers=unchanged).status_code == 304
    board.update("red", fill="blue")
    assert at(decoded(http.get(link, headers=unchanged).content), 63, 0) == BLUE


def test_a_link_can_be_signed_by_hand_as_the_manual_says(http, stored):
    def base64url(data):
        return base64.urlsafe_b64encode(data).decode().rstrip("=")

    variant = base64url(json.dumps({"scene": stored.split("/")[-1]}).encode()) + ".jpg"
    secret = http.get("/v1/link-secret").json()["secret"]
    signature = base64url(hmac.new(secret.encode(), variant.encode(), hashlib.sha256).digest())
    assert http.get(f"/v1/links/{signature}/{variant}").headers["content-type"] == "image/jpeg"


def test_links_need_no_key_and_hold_until_they_are_changed_expired_or_revoked(tmp_path, http):
    key = "a-key-of-some-length"
    with Compositor(data_dir=tmp_path) as other, Server(tmp_path, api_key=key) as server:
        board = other.create_scene(two_fills())
        link = board.link({"blue": {"fill": None, "image": solid(GREEN)}}, expires_in=100)
        response = server.http.get(link)
        assert at(decoded(response.content), 0, 0) == GREEN
        assert 0 < int(response.headers["cache-control"].split("=")[1]) <= 101
        assert server.http.head(link).status_code == 200
        assert server.http.get("/v1/link-secret").status_code == 401

        places = range(len("/v1/links/"), len(link), 7)
        changed = [link[:at] + "ab"[link[at] == "a"] + link[at + 1 :] for at in places if link[at] != "/"]
        for refused in *changed, link.replace(".png", ".npy"), link + "é", board.link(expires_in=-1):
            assert server.http.get(refused).status_code == 403
        assert http.get(link).status_code == 403  # Another service has another secret.

        with Client(server.url, key=key) as client:
            same = client.get_scene(board.id)
            earlier = same.link()
            client.revoke_links()
            assert [server.http.get(each).status_code for each in (link, earlier, same.link())] == [
                403,
                403,
                200,
            ]
        with pytest.raises(LimitExceeded, match="longer than"):
            board.link({"red": {"fill": None, "text": "a" * 7000}})


def test_parts_since_an_earlier_picture_add_up_to_the_whole(http):
    dot = {"id": "dot", "fill": "#00f8", "width": 9, "height": 9, "shadow": {"x": 20, "blur": 2}}
    stored = http.post("/v1/scenes", json={"width": 250, "height": 150, "layers": [dot]}).headers["location"]
    dice, since, shown, sent = random.Random(3), "", None, 0
    for step in range(20):
        if step != 5:  # Once nothing changes.
            body = {"overrides": {"dot": {"x": 12 * step + dice.random(), "y": 7 * step}}}
        query = {"scale": 1 if step < 15 else 0.9}
        answer = http.post(f"{stored}/image", params=query | {"since": since}, json=body)
        since, part = answer.headers["compositor-picture"], decoded(answer.content)
        assert ("compositor-offset" in answer.headers) == (step not in (0, 15))
        if offset := answer.headers.get("compositor-offset"):
            x, y = map(int, offset.split(","))
            shown[y : y + part.shape[0], x : x + part.shape[1]] = part
            sent = max(sent, part.size)
        else:
            shown = part.copy()
        assert (shown == decoded(http.post(f"{stored}/image", params=query, json=body).content)).all()
    assert sent < shown.size / 4
