import time
from http.server import BaseHTTPRequestHandler

import pytest

from compositor import Client, InvalidInput, Settings, Unavailable
from compositor.service.storage import Storage
from tests.servers import Server, serving
from tests.service.pictures import BLUE, RED, at, ring, solid
from tests.service.racing import race_edits


def test_two_replicas_are_one_service(postgres, shared, tmp_path):
    with (
        Server(tmp_path / "a", **shared) as a,
        Server(tmp_path / "b", **shared) as b,
        Client(a.url) as first,
        Client(b.url) as second,
    ):
        here = first.create_scene({"layers": [{"id": "photo", "image": solid(RED)}]})
        there = second.get_scene(here.id)
        assert at(there.render().array, 2, 2) == RED
        here.add(id="ring", image=ring(BLUE))
        assert (there.pick(2, 2).layer, at(there.render().array, 2, 2)) == ("ring", BLUE)
        there.pick_to_front(16, 16)
        assert (here.pick(2, 2).layer, at(here.render().array, 2, 2)) == ("photo", RED)
        race_edits(first, second)
        assert list(tmp_path.iterdir()) == []

        postgres.stop()
        try:
            refused, unready = a.http.get(f"/v1/scenes/{here.id}"), a.http.get("/readyz")
            assert (refused.status_code, unready.status_code, a.http.get("/healthz").status_code) == (
                503,
                503,
                200,
            )
            assert "the database cannot be used" in refused.text
            assert "127.0.0.1" not in unready.text
            assert "hunter2" not in refused.text + a.log
        finally:
            postgres.start()
        assert here.pick(2, 2).layer == there.pick(2, 2).layer == "photo"


def test_wrong_settings_are_explained(shared):
    for wrong, kind, words in (
        ({"bucket_url": None}, InvalidInput, "together"),
        ({"database_url": "mysql://u:hunter2@127.0.0.1/d"}, InvalidInput, "should be postgresql://"),
        ({"database_url": "hunter2"}, InvalidInput, "should be postgresql://"),
        ({"database_url": shared["database_url"] + "x"}, Unavailable, "does not exist"),
        ({"bucket_url": "s3://absent"}, Unavailable, "NoSuchBucket"),
        ({"bucket_url": "test"}, Unavailable, "the bucket cannot be used"),
    ):
        with pytest.raises(kind, match=words) as raised:
            Storage(Settings(**shared | wrong)).check()
        assert "hunter2" not in str(raised.value)


def test_a_transfer_may_take_longer_than_half_a_minute(shared, long, monkeypatch):
    if not long:
        pytest.skip("takes over a minute: use --long")
    blob = bytes(35)

    class SlowBucket(BaseHTTPRequestHandler):
        def do_PUT(self):
            time.sleep(len(self.rfile.read(len(blob))))
            self.answer(0)

        def do_GET(self):
            self.answer(len(blob))

        def answer(self, length):
            self.send_response(200)
            for name, value in (
                ("ETag", '"1"'),
                ("Last-Modified", self.date_time_string()),
                ("Content-Length", length),
            ):
                self.send_header(name, value)
            self.end_headers()
            for _ in range(length):
                time.sleep(1)
                self.wfile.write(b"\0")

    with serving(SlowBucket) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        blobs = Storage(Settings(**shared)).blobs
        blobs.put("slow", blob)
        assert blobs.get("slow") == blob
