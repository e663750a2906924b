"""A service under load starts helper processes, and callers cannot tell."""

import io
import json
import signal
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import httpx
import psutil
import pytest
from PIL import Image

from tests.production.helpers import connect, head, jobs, metric, slow_scene
from tests.servers import Server, has_ended, serving, until
from tests.service.pictures import decoded, noise, png, two_fills


def with_a_helper(server):
    """Sends small requests side by side until one has started."""
    before, enough = len(server.events("helper ready")), threading.Event()
    busy = {"width": 64, "height": 64, "layers": [{"fill": "red", "x": x} for x in range(200)]}

    def call():
        with httpx.Client(trust_env=False) as http:
            while not enough.is_set():
                http.post(f"{server.url}/v1/layout", json=busy)

    callers = [threading.Thread(target=call) for _ in range(6)]
    for each in callers:
        each.start()
    try:
        return psutil.Process(until(lambda: server.events("helper ready")[before:], 90)[0]["pid"])
    finally:
        enough.set()
        for each in callers:
            each.join()


class Gate:
    """A web server that holds a download up, and with it one request in the worker. Others then go to the helper."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()
        gate = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                if self.path == "/held.png":
                    gate.reached.set()
                    gate.opened.wait(60)
                self.send_response(200)
                self.send_header("Content-Length", str(len(data := png(noise(1)))))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_):
                pass

        self.handler = Handler


@contextmanager
def helped(folder, **settings):
    gate = Gate()
    limits = {"max_processes": 2, "max_jobs": 4, "url_timeout": 60, "queue_timeout": 60, **settings}
    with serving(gate.handler) as files, Server(folder, allowed_hosts=files[7:], **limits) as server:
        server.files, server.helper = files, with_a_helper(server)
        body = json.dumps({"layers": [{"image": f"{files}/held.png"}]}).encode()
        with connect(server) as held:
            held.sendall(head("POST", "/v1/composite", len(body)) + body)
            assert gate.reached.wait(30)
            server.release = gate.opened.set
            try:
                yield server
            finally:
                gate.opened.set()


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    with helped(tmp_path_factory.mktemp("data"), request_timeout=3) as server:
        yield server
        assert "Traceback" not in server.log


@contextmanager
def paused(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def test_a_lone_caller_starts_no_helper(server):
    for _ in range(200):
        server.http.post("/v1/composite", json=two_fills())
    assert metric(server, "compositor_processes") == 1


def test_a_helper_gives_the_workers_answers_under_its_log_and_its_metrics(busy, server, pool):
    assert metric(busy, "compositor_processes") == 2
    count = metric(busy, "compositor_requests_total", route="composite", status="200")
    with paused(busy.helper):
        asked = pool.submit(
            busy.http.post, "/v1/composite", json=two_fills(), headers={"X-Request-ID": "mine"}
        )
        until(lambda: jobs(busy, "working"))
        assert busy.http.get("/healthz").is_success and not asked.done()
    assert asked.result().content == server.http.post("/v1/composite", json=two_fills()).content
    assert "draw;dur=" in asked.result().headers["server-timing"]
    (line,) = until(lambda: [line for line in busy.events("request") if line["request_id"] == "mine"])
    assert (line["route"], "draw" in line["ms"]) == ("composite", True)
    assert metric(busy, "compositor_requests_total", route="composite", status="200") == count + 1
    moving = two_fills() | {"duration": 0.2}
    for path, scene in (
        ("composite?format=gif", moving),
        ("composite?format=bmpx", moving),
        ("composite", {"layers": [{"fill": "no colour"}]}),
        ("pick?x=1&y=1", moving),
        ("layout", moving),
    ):
        there, here = (each.http.post(f"/v1/{path}", json=scene) for each in (busy, server))
        assert (there.status_code, there.content) == (here.status_code, here.content)


def test_a_helper_sees_each_edit_and_deletion_at_once(busy):
    stored = busy.http.post("/v1/scenes", json=two_fills()).headers["location"]
    link = busy.http.post(f"{stored}/links", json={}).json()["path"]
    for red in range(3):
        busy.http.patch(f"{stored}/layers/blue", json={"fill": f"rgb({red} 0 0)"})
        assert decoded(busy.http.post(f"{stored}/image", json={}).content)[2, 2, 0] == red
    assert busy.http.get(link).status_code == 200
    busy.http.delete("/v1/link-secret")
    assert busy.http.get(link).status_code == 403

    asset, cached = (
        busy.http.post("/v1/assets", content=png(noise(5))),
        metric(busy, "compositor_texture_bytes"),
    )
    scene = {"layers": [{"image": asset.json()["id"]}]}
    assert (decoded(busy.http.post("/v1/composite", json=scene).content) == noise(5)).all()
    assert metric(busy, "compositor_texture_bytes") > cached
    busy.http.delete(asset.headers["location"])
    assert busy.http.post("/v1/composite", json=scene).status_code == 422


def test_downloads_and_long_animations_are_left_to_the_worker(busy):
    answer = busy.http.post("/v1/composite", json={"layers": [{"image": f"{busy.files}/free.png"}]})
    assert (decoded(answer.content) == noise(1)).all()
    layer = {"fill": "red", "width": 9, "height": 9, "animate": {"x": [[0, 0], [20, 600]]}}
    scene = {"width": 640, "height": 64, "duration": 20, "fps": 25, "layers": [layer]}
    answer = busy.http.post("/v1/composite?format=gif", json=scene)
    assert "content-length" not in answer.headers
    assert Image.open(io.BytesIO(answer.content)).n_frames == 500


def test_a_helper_stops_when_the_caller_goes_and_at_the_deadline(busy, pool):
    body = json.dumps(slow_scene() | {"width": 4000, "height": 1500}).encode()
    with connect(busy) as caller:
        caller.sendall(head("POST", "/v1/composite", len(body)) + body)
        until(lambda: jobs(busy, "working"))
    (line,) = until(lambda: [line for line in busy.events("request") if line["status"] == 400])
    assert (line["route"], "encode" in line["ms"]) == ("composite", False)
    with paused(busy.helper):
        late = pool.submit(busy.http.post, "/v1/composite", content=body)
        until(lambda: jobs(busy, "working"))
        time.sleep(3)
    assert (late.result().status_code, "request_timeout" in late.result().text) == (503, True)


def test_a_killed_helper_fails_only_its_own_request_and_none_outlives_the_worker(tmp_path, pool):
    with helped(tmp_path) as server:
        server.helper.suspend()
        lost = pool.submit(server.http.post, "/v1/composite", json=two_fills())
        until(lambda: jobs(server, "working"))
        server.helper.kill()
        assert (lost.result().status_code, "has died" in lost.result().text) == (503, True)
        assert server.http.post("/v1/composite", json=two_fills()).status_code == 200
        assert until(lambda: server.events("helper died"))[0]["exit_code"] == -signal.SIGKILL
        assert metric(server, "compositor_restarts_total") == 0
        next_one = with_a_helper(server)
        server.worker.kill()
        until(lambda: has_ended(next_one))


def test_sigterm_to_all_finishes_a_helpers_request(tmp_path, pool):
    with helped(tmp_path) as server:
        with paused(server.helper):
            in_hand = pool.submit(server.http.post, "/v1/composite", json=two_fills())
            until(lambda: jobs(server, "working"))
            server.helper.terminate()
            server.process.terminate()
            server.release()
            time.sleep(0.3)
        assert (in_hand.result().status_code, server.process.wait(20)) == (200, 0)
        assert has_ended(server.helper) and "Traceback" not in server.log and "died" not in server.log
