import io
import json

import numpy as np
import pytest
from PIL import Image

from compositor import Compositor
from tests.service.pictures import BLUE, GREEN, RED, at, decoded, noise, png, ring, solid, two_fills

STACK = [("a", ("back.png", png(solid(RED)))), ("b", ("ring.png", png(ring(BLUE))))]


def test_files_alone_are_stacked_in_order(http):
    picture = decoded(http.post("/v1/composite", files=STACK).content)
    assert (at(picture, 2, 2), at(picture, 16, 16)) == (BLUE, RED)
    hit = http.post("/v1/pick?x=16&y=16", files=STACK).json()["hit"]
    assert hit == {"layer": "back.png", "groups": [], "depth": 0.5, "alpha": 1, "u": 16.5, "v": 16.5}
    stack = http.post("/v1/pick?x=2&y=2&all=true", files=STACK).json()["stack"]
    assert [hit["layer"] for hit in stack] == ["ring.png", "back.png"]


def test_repeated_and_missing_file_names(http):
    files = [
        ("f", ("a.png", png(noise(1)))),
        ("f", ("a.png", png(noise(2)))),
        ("bare", (None, png(noise(3)))),
    ]
    layers = http.post("/v1/layout", files=files).json()["layers"]
    assert [layer["id"] for layer in layers] == ["a.png", "a.png-2", "bare"]
    refused = http.post("/v1/composite", files=files, data={"scene": '{"layers": [{"image": "a.png"}]}'})
    assert (refused.status_code, refused.json()["layer"]) == (422, "layer-1")


@pytest.mark.parametrize("file_name", [None, "scene.json"])
def test_a_scene_part_names_the_other_parts(http, file_name):
    scene = json.dumps({"layers": [{"image": "ring.png"}, {"image": "back.png", "x": 16}]}).encode("utf-16")
    picture = decoded(http.post("/v1/composite", files=[*STACK, ("scene", (file_name, scene))]).content)
    assert (at(picture, 2, 2), at(picture, 30, 2), at(picture, 13, 13)[3]) == (BLUE, RED, 0)


@pytest.mark.parametrize("format", ["png", "jpeg", "webp", "avif"])
def test_formats_scale_and_region(http, format):
    response = http.post(
        f"/v1/composite?format={format}&scale=2&region=16,0,16,8&quality=95", json=two_fills()
    )
    assert response.headers["content-type"] == f"image/{format}"
    assert Image.open(io.BytesIO(response.content)).format == format.upper()
    np.testing.assert_allclose(decoded(response.content), solid(RED, 32, 16), atol=3)


def test_the_id_map_follows_the_layout(http, stored):
    numbers = {layer["id"]: layer["number"] for layer in http.get(f"{stored}/layout").json()["layers"]}
    ids = np.load(io.BytesIO(http.get(f"{stored}/image?output=ids&format=npy").content))
    assert (ids.dtype, ids[0, 0], ids[0, 31]) == (np.uint32, numbers["blue"], numbers["red"])


def test_an_asset_from_upload_to_deletion(http):
    data = png(noise(10, side=7))
    asset = http.post("/v1/assets", content=data).json()
    path = f"/v1/assets/{asset['id']}"
    assert (asset["width"], asset["height"]) == (7, 7)
    assert http.post("/v1/assets", files={"file": data}).json() == asset
    assert http.head(path).headers["content-length"] == str(len(data))
    fetched = http.get(path)
    assert (fetched.content, fetched.headers["content-type"]) == (data, "image/png")
    assert "sandbox" in fetched.headers["content-security-policy"]

    scene = {"layers": [{"image": asset["id"]}]}
    stored = http.post("/v1/scenes", json=scene).headers["location"]
    np.testing.assert_array_equal(decoded(http.get(f"{stored}/image").content), noise(10, side=7))
    assert [http.delete(target).status_code for target in (path, stored, path, path)] == [409, 204, 204, 404]
    assert http.head(path).status_code == 404
    assert http.post("/v1/composite", json=scene).status_code == 422


def test_reordering_never_changes_the_canvas(http):
    files = [("f", ("big", png(solid(RED, 40, 30)))), ("f", ("small", png(solid(BLUE, 8, 8))))]
    stored = http.post("/v1/scenes", files=files).headers["location"]
    http.post(f"{stored}/layers/big/order", json={"to": "front"}).raise_for_status()
    np.testing.assert_array_equal(decoded(http.get(f"{stored}/image").content), solid(RED, 40, 30))


def test_every_change_honours_if_match(http, stored):
    changes = [
        ("POST", "/layers", {"id": "new", "fill": "lime"}),
        ("PATCH", "/layers/new", {"x": 4}),
        ("POST", "/layers/new/order", {"to": "back"}),
        ("POST", "/pick-to-front", {"x": 20, "y": 2}),
        ("DELETE", "/layers/new", None),
        ("PUT", "", two_fills()),
        ("DELETE", "", None),
    ]
    for revision, (method, path, body) in enumerate(changes, 1):
        tag = http.get(stored).headers["etag"]
        assert tag == f'"{revision}"'
        for stale in (f'"{revision - 1}"', "nonsense"):
            assert (
                http.request(method, stored + path, json=body, headers={"If-Match": stale}).status_code == 412
            )
        assert http.request(method, stored + path, json=body, headers={"If-Match": tag}).is_success
    assert http.get(stored).status_code == 404


def test_an_edit_that_changes_nothing_makes_no_revision(http, stored):
    assert http.patch(f"{stored}/layers/blue", json={"width": 16}).json()["revision"] == 1
    raised = http.post(f"{stored}/pick-to-front", json={"x": 2, "y": 2}).json()
    assert (raised["hit"]["layer"], raised["raised"], raised["revision"]) == ("blue", True, 1)
    missed = http.post(f"{stored}/pick-to-front", json={"x": -5, "y": 2}).json()
    assert missed == {"hit": None, "raised": False, "revision": 1}


def test_a_listed_order_is_never_changed(http):
    stored = http.post("/v1/scenes", json=two_fills() | {"order": "listed"}).headers["location"]
    assert http.post(f"{stored}/layers/red/order", json={"to": "front"}).status_code == 409
    answer = http.post(f"{stored}/pick-to-front", json={"x": 20, "y": 2}).json()
    assert (answer["hit"]["layer"], answer["raised"], answer["revision"]) == ("red", False, 1)


def test_an_images_etag_covers_the_revision_and_the_query(http, stored):
    cached = {"If-None-Match": http.get(f"{stored}/image").headers["etag"]}
    assert http.get(f"{stored}/image", headers=cached).status_code == 304
    assert http.get(f"{stored}/image?scale=2", headers=cached).status_code == 200
    http.patch(f"{stored}/layers/red", json={"fill": "lime"})
    assert at(decoded(http.get(f"{stored}/image", headers=cached).content), 20, 2) == GREEN


def test_a_layer_and_an_override_can_bring_their_files(http, stored):
    added = http.post(f"{stored}/layers", files=STACK, data={"layer": '{"id": "é ?#%", "image": "ring.png"}'})
    assert http.patch(added.headers["location"], json={"x": 0}).json()["scene"]["layers"][-1]["x"] == 0
    variant = json.dumps({"overrides": {"é ?#%": {"image": "back.png"}}})
    assert (
        at(decoded(http.post(f"{stored}/image", files=STACK, data={"variant": variant}).content), 2, 2) == RED
    )
    assert at(decoded(http.get(f"{stored}/image").content), 2, 2) == BLUE


def test_every_example_in_the_openapi_document_runs(http):
    document = http.get("/openapi.json").json()
    scene_media = document["paths"]["/v1/scenes"]["post"]["requestBody"]["content"]["application/json"]
    ran = 0
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            if "requestBody" not in operation:
                continue
            content = operation["requestBody"]["content"]
            kind, example = next(
                (kind, media["example"]) for kind, media in content.items() if "example" in media
            )
            given = {each["name"]: each for each in operation.get("parameters", ()) if each["required"]}
            values = {
                name: each["schema"].get("examples", each["schema"].get("enum", [5]))[0]
                for name, each in given.items()
            }
            values["scene_id"] = http.post("/v1/scenes", json=scene_media["example"]).json()["id"]
            if path == "/v1/jobs":
                example = example | {"scene": values["scene_id"]}
            response = http.request(
                method,
                path.format(**values),
                params={name: values[name] for name, each in given.items() if each["in"] == "query"},
                content=example if isinstance(example, str) else json.dumps(example),
                headers={"Content-Type": kind},
            )
            assert response.is_success, (method, path, response.text)
            assert str(response.status_code) in operation["responses"]
            ran += 1
    assert ran >= 11
    assert {"Scene", "Layer"} <= set(document["components"]["schemas"])


def test_health(http, server):
    assert server.url.startswith("http://127.0.0.1:")
    assert http.get("/healthz").json() == {"status": "ok"}
    assert http.get("/readyz").json()["adapter"]["max_texture_side"] >= 256


def test_slips_with_curl_are_named(http):
    without_at = http.post("/v1/composite", files={"f": (None, "photo.jpg")})
    assert "it begins 'photo.jpg'" in without_at.json()["detail"]
    misnamed = http.post("/v1/composite", files={"f": ("my.json", "{}")})
    assert "'my.json' as the part named 'scene'" in misnamed.json()["detail"]


def test_cached_picks_see_the_edits_of_another_process_at_once(server, http):
    with Compositor(data_dir=server.data_dir) as other:
        board = other.create_scene(two_fills())

        def picked(**query):
            url = f"/v1/scenes/{board.id}/pick"
            return {http.get(url, params={"x": x, "y": 1, **query}).json()["hit"]["layer"] for x in (1, 2, 3)}

        assert picked() == {"blue"}
        assert "draw" not in http.get(f"/v1/scenes/{board.id}/pick?x=9&y=9").headers["server-timing"]
        board.move("red", "front")
        assert (picked(), picked(revision=1), picked()) == ({"red"}, {"blue"}, {"red"})
        board.delete()
        assert http.get(f"/v1/scenes/{board.id}/pick?x=1&y=1").status_code == 404
