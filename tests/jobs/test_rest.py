import json
import random
import subprocess
import time

import httpx
import pytest
from standardwebhooks import Webhook

from compositor import Client, TooLarge
from tests.jobs.shop import HOSTS, by_batch, receiver, stock, unzipped
from tests.servers import COMMAND, Server, until
from tests.service.pictures import RED, png, solid, two_fills


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data"), max_job_rows=1000, **HOSTS) as running:
        yield running
        assert "Traceback" not in running.log


@pytest.fixture
def http(service):
    return service.http


@pytest.fixture
def scene(http):
    return http.post("/v1/scenes", json=two_fills()).json()["id"]


def events(response):
    lines = filter(None, response.iter_lines())
    return ((name.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))) for name in lines)


def finished(http, answer):
    assert answer.status_code == 202, answer.text
    with http.stream("GET", f"{(path := answer.headers['location'])}/events") as stream:
        *before, (name, job) = events(stream)
    assert name == "end" and all(each == "progress" for each, _ in before)
    return path, job


def test_a_table_and_its_photos_in_one_request(service, http, tmp_path):
    _, bad = stock(tmp_path, 10)
    with Client(service.url) as client:
        asked = {"job": json.dumps({"scene": client.create_scene(tmp_path / "scene.json").id})}
    files = [
        ("files", (each.name, each.read_bytes())) for each in tmp_path.iterdir() if each.suffix != ".json"
    ]
    path, job = finished(http, http.post("/v1/jobs", data=asked, files=files))
    failures = [(each["row"] - 1, each["file_name"], each["layer"]) for each in job["failures"]]
    assert failures == [
        (n, f"card-{n - 1}.png", layer) for n, layer in zip(bad, ["photo", "photo", "title"], strict=True)
    ]
    assert unzipped(http.get(f"{path}/zip").content) == by_batch(tmp_path)[1]
    assert http.get(f"{path}/files/card-0.png").headers["content-type"] == "image/png"
    assert [http.get(f"{path}/files/{name}").status_code for name in ("card-1.png", "%00", "..%2Fx")] == [
        404
    ] * 3


def test_no_row_opens_a_path(http, tmp_path):
    (secret := tmp_path / "secret.png").write_bytes(png(solid(RED)))
    asset = http.post("/v1/assets", content=png(solid(RED, 3, 3))).json()["id"]
    layers = [{"id": "a", "image": asset}, {"id": "b", "image": asset, "bind": {"image": "{{ stem }}"}}]
    scene = http.post("/v1/scenes", json={"data": {"stem": asset}, "layers": layers}).json()["id"]
    made = {"b.bind": {"image": "{{ stem }}.png"}, "stem": str(secret)[:-4]}
    rows = [{"a": str(secret)}, {"stem": str(secret)}, {"a": "alias"}, {"a.mask.image": str(secret)}, made]
    asked = {"scene": scene, "rows": [{"stem": asset} | row for row in rows], "files": {"alias": str(secret)}}
    _, job = finished(http, http.post("/v1/jobs", json=asked))
    assert (job["state"], job["drawn"], job["failed"]) == ("done", 0, 5)
    for field in "table", "profile":
        asked = {"scene": scene, "rows": None if field == "table" else [{}], field: str(secret)}
        assert "opens no paths" in http.post("/v1/jobs", json=asked).json()["cause"]


def test_any_range_of_the_zip_is_that_part_of_it(http, scene):
    rows = [{"blue.x": x % 32, "blue.label": "blue", "file": f"größe {x}"} for x in range(1000)]
    path, _ = finished(http, http.post("/v1/jobs", json={"scene": scene, "rows": rows, "labels": ["yolo"]}))
    whole, chance = http.get(f"{path}/zip"), random.Random(5)
    size, tag = int(whole.headers["content-length"]), whole.headers["etag"]
    listed = {each["name"]: each["bytes"] for each in http.get(f"{path}/files").json()["files"]}
    assert {name: len(data) for name, data in unzipped(whole.content).items()} == listed
    assert len(listed) == 2002
    for start, stop in [
        (0, 1),
        (size - 1, size),
        *(sorted(chance.sample(range(size), 2)) for _ in range(30)),
    ]:
        part = http.get(f"{path}/zip", headers={"Range": f"bytes={start}-{stop - 1}", "If-Range": tag})
        assert (part.status_code, part.content) == (206, whole.content[start:stop])
    assert (
        http.get(f"{path}/zip", headers={"Range": "bytes=9-", "If-Range": '"old"'}).content == whole.content
    )
    assert http.get(f"{path}/zip", headers={"Range": f"bytes={size}-"}).status_code == 416


def test_a_damaged_pack_is_an_error_and_not_a_wrong_picture(service, http, scene):
    path, _ = finished(http, http.post("/v1/jobs", json={"scene": scene, "rows": [{"blue.x": 3}]}))
    picture = http.get(f"{path}/files/00001.png").content
    (pack,) = (each for each in service.data_dir.glob("assets/*/*") if each.read_bytes() == picture)
    pack.write_bytes(picture[:-1] + b"?")
    assert "damaged" in http.get(f"{path}/files/00001.png").json()["cause"]
    assert (http.delete(path).status_code, pack.exists(), http.get(path).status_code) == (204, False, 404)


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"rows": [{}] * 1001}, 422, "max_job_rows"),
        ({"rows": [{}] * 501, "size": ["9x9", "8x8"]}, 422, "max_job_rows"),
        ({"rows": []}, 422, "one or more"),
        ({"table": "data:,blue.x%0A1"}, 422, "or else"),
        ({"rows": None, "table": "data:,price%0A1"}, 422, "no column"),
        ({"scene": "\0"}, 404, "no scene"),
        ({"revision": 9}, 404, "no revision"),
        ({"executor": "x"}, 422, "no such field"),
        ({"rows": None, "table": "data:,blue.x%0A1", "encoding": "a\0"}, 422, "no encoding"),
        ({"labels": "coco", "classes": ["\ud83d"]}, 422, "half a character"),
        ({"qualty": 3}, 422, "quality"),
        ({"webhook": "http://localhost:1/"}, 422, "allowed_hosts"),
        ({"webhook": "ftp://127.0.0.1/"}, 422, "http"),
        ({"webhook": "http://127.0.0.1/\0"}, 422, "non-printable"),
    ],
)
def test_refusals(http, scene, fields, status, cause):
    before = http.get("/v1/jobs").json()["jobs"][:1]
    answer = http.post("/v1/jobs", content=json.dumps({"scene": scene, "rows": [{"blue.x": 1}]} | fields))
    assert (answer.status_code, cause in answer.text) == (status, True), answer.text
    assert http.get("/v1/jobs", params={"limit": 1}).json()["jobs"] == before


def test_a_webhook_is_signed_and_tried_again_and_follows_no_redirect(service, http, scene):
    with receiver(307) as (url, calls):
        asked = {"scene": scene, "rows": [{"blue.x": 1}, {"blue.x": "far"}], "webhook": url}
        path, job = finished(http, http.post("/v1/jobs", json=asked))
        until(lambda: len(calls) == 2)
        verify = Webhook(http.get("/v1/webhook-secret").json()["secret"]).verify
        assert [verify(body, headers) for headers, body in calls] == [
            {"type": "job.done", "timestamp": job["ended"], "data": job}
        ] * 2
        http.delete("/v1/webhook-secret")
        http.post(f"{path}/retry")
        until(lambda: len(calls) == 3)
    Webhook(http.get("/v1/webhook-secret").json()["secret"]).verify(calls[2][1], calls[2][0])
    first, again, retried = (headers["webhook-id"] for headers, _ in calls)
    assert first == again != retried
    assert url not in service.log


def test_a_scenes_revisions_are_events(http, scene):
    with http.stream("GET", f"/v1/scenes/{scene}/events") as stream:
        heard = events(stream)
        assert next(heard) == ("revision", {"revision": 1, "name": None})
        http.patch(f"/v1/scenes/{scene}/layers/blue", json={"x": 2})
        assert next(heard) == ("revision", {"revision": 2, "name": None})
        http.delete(f"/v1/scenes/{scene}")
        assert list(heard) == [("deleted", {})]
    assert http.get(f"/v1/scenes/{scene}/events").status_code == 404


def test_limits_and_expiry_and_a_stop_with_a_stream_open(tmp_path):
    stock(tmp_path, 5000)
    with Server(tmp_path / "data", max_queued_jobs=1, max_job_bytes=10**6, job_days=3 / 86_400) as server:
        with Client(server.url) as client:
            board = client.create_scene(tmp_path / "scene.json")
            job = board.submit(tmp_path / "rows.csv")
            refused = server.http.post("/v1/jobs", json={"scene": board.id, "rows": [{}]})
            assert (refused.status_code, "max_queued_jobs" in refused.text) == (429, True)
            with pytest.raises(TooLarge, match="max_job_bytes"):
                job.wait()
            size, expires = sum(each.bytes for each in job.files()), job.status().expires
            assert 900_000 < size <= 10**6
        with httpx.stream("GET", f"{server.url}/v1/scenes/{board.id}/events", trust_env=False):
            server.process.terminate()
            assert server.process.wait(20) == 0
    until(lambda: time.time() > expires.timestamp())
    done = subprocess.run(
        [*COMMAND, "collect", "--data-dir", tmp_path / "data"], capture_output=True, text=True
    )
    assert done.stdout == f"job {job.id}\nDeleted 1 ({size:,} bytes)\n"
    assert len(list(tmp_path.glob("data/assets/*/*"))) == 3  # The photos.
