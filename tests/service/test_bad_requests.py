import json

import pytest

from tests.servers import Server
from tests.service.pictures import noise, png, two_fills


def problem(response, status):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()


def everything_stored(server):
    return sorted(server.data_dir.glob("assets/*/*")), server.http.get("/v1/scenes?limit=1000").json()


@pytest.mark.parametrize(
    ("data", "status"),
    [(png(noise(20))[:-900], 422), (b"%PDF-1.4", 415), (b"", 415)],
    ids=["cut", "pdf", "empty"],
)
def test_a_bad_file_is_named_and_nothing_is_stored(server, stored, data, status):
    http, before = server.http, everything_stored(server)
    files = [("f", ("good.png", png(noise(21)))), ("f", ("bad.png", data))]
    problem(http.post("/v1/assets", content=data), status)
    for method, path in (("POST", "/v1/composite"), ("POST", "/v1/scenes"), ("PUT", stored)):
        answer = problem(http.request(method, path, files=files), status)
        assert (answer["layer"], answer["field"]) == ("bad.png", "image")
    assert everything_stored(server) == before


def test_a_stale_edit_stores_none_of_its_files(server, stored):
    before = everything_stored(server)
    problem(server.http.put(stored, files={"f": png(noise(22))}, headers={"If-Match": '"9"'}), 412)
    assert everything_stored(server) == before


def test_the_service_opens_no_path_and_no_url(server, stored, tmp_path):
    (tmp_path / "private.png").write_bytes(png(noise(23)))
    asset = server.http.post("/v1/assets", content=png(noise(24))).headers["location"]
    for name in (str(tmp_path / "private.png"), (tmp_path / "private.png").as_uri(), server.url + asset):
        layer = {"image": name, "fill": None}
        for path, body in (
            ("/v1/composite", {"layers": [layer]}),
            (f"{stored}/layers", layer),
            (f"{stored}/image", {"overrides": {"red": layer}}),
        ):
            words = "COMPOSITOR_ALLOWED_HOSTS" if name.startswith("http") else "opens no paths"
            assert words in problem(server.http.post(path, json=body), 422)["detail"]


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("format=bmp", "format"),
        ("format=jpeg&output=ids", "format"),
        ("scale=0", "scale"),
        ("scale=nan", "scale"),
        ("region=1,2", "region"),
        ("region=0,0,a,1", "region[2]"),
        ("fromat=png", "fromat"),
    ],
)
def test_a_wrong_parameter_is_named(http, query, field):
    assert problem(http.post(f"/v1/composite?{query}", json=two_fills()), 422)["field"] == field


def test_unreadable_requests(http, stored):
    problem(http.post("/v1/composite", content=b"{nope"), 400)
    problem(http.post("/v1/composite", content=b"x", headers={"Content-Type": "multipart/form-data"}), 400)
    whole = http.build_request("POST", "/v1/composite", files={"f": png(noise(1))})
    for body in (whole.read()[:-20], b"junk"):
        headers = {"Content-Type": whole.headers["content-type"]}
        problem(http.post("/v1/composite", content=body, headers=headers), 400)
    problem(http.patch(f"{stored}/layers/red", content=b'{"mask":' * 900 + b"1" + b"}" * 900), 422)
    problem(http.post("/v1/composite", content=rb'{"layers": [{"id": "\ud800", "image": "a"}]}'), 422)
    problem(http.post(f"{stored}/layers", content=rb'{"text": "\ud800"}'), 422)
    assert problem(http.post(f"{stored}/layers/red/order", json={"to": "up"}), 422)["field"] == "to"
    assert problem(http.get(f"{stored}/pick?x=1"), 422)["field"] == "y"


def test_what_is_not_there(http, stored):
    for path in ("/v1/scenes/nothing", "/v1/scenes/nothing/image", "/v1/assets/sha256:00", "/v2"):
        problem(http.get(path), 404)
    assert problem(http.delete(f"{stored}/layers/nobody"), 404)["layer"] == "nobody"
    assert "POST" in http.get("/v1/composite").headers["allow"]
    problem(http.get("/v1/composite"), 405)


def test_limits_on_bytes_hold_with_and_without_a_stated_length(tmp_path):
    with Server(tmp_path, max_upload_bytes=5000, max_request_bytes=12_000, max_scene_bytes=400) as server:
        http, small = server.http, png(noise(1))
        assert http.post("/v1/composite", files=[("f", small)] * 2).status_code == 200
        for response, limit in (
            (http.post("/v1/assets", content=bytes(5001)), "max_upload_bytes"),
            (http.post("/v1/assets", content=iter([bytes(3000)] * 2)), "max_upload_bytes"),
            (http.post("/v1/composite", files={"f": bytes(5001)}), "max_upload_bytes"),
            (http.post("/v1/composite", files=[("f", small)] * 4), "max_request_bytes"),
            (http.post("/v1/composite", content=json.dumps(two_fills()).ljust(401)), "max_scene_bytes"),
        ):
            assert limit in problem(response, 413)["detail"]
        stored = http.post("/v1/scenes", json=two_fills()).headers["location"]
        problem(http.patch(f"{stored}/layers/red", json={"label": "é" * 150}), 413)
