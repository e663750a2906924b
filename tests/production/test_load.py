"""One turn and two places in each lane."""

import json

import pytest

from compositor import Client, TimedOut
from tests.production.helpers import connect, head, jobs, metric, slow_scene, writes_held_up
from tests.servers import Server, until
from tests.service.pictures import two_fills


@pytest.fixture(scope="module")
def narrow(tmp_path_factory):
    limits = {"max_jobs": 1, "max_queue": 2, "max_queue_bytes": 2**20}
    with Server(tmp_path_factory.mktemp("data"), **limits) as running:
        yield running
        until(lambda: metric(running, "compositor_jobs") == metric(running, "compositor_queue_bytes") == 0)
        assert "Traceback" not in running.log


@pytest.fixture(scope="module")
def hasty(tmp_path_factory):
    with Server(
        tmp_path_factory.mktemp("data"), max_jobs=1, queue_timeout=0.2, request_timeout=0.5
    ) as running:
        yield running


def create(server):
    return server.http.post("/v1/scenes", json=two_fills())


def test_a_full_queue_refuses_while_picks_and_health_checks_pass(narrow, pool):
    stored = create(narrow).headers["location"]
    with writes_held_up(narrow):
        admitted = [pool.submit(create, narrow) for _ in range(3)]
        until(lambda: (jobs(narrow, "working"), jobs(narrow, "waiting")) == (1, 2))
        for refused in (create(narrow), narrow.http.get(f"{stored}/image")):
            assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert narrow.http.get(f"{stored}/pick?x=1&y=1").json()["hit"]["layer"] == "blue"
        assert narrow.http.get("/healthz").status_code == narrow.http.get("/readyz").status_code == 200
    assert [answer.result().status_code for answer in admitted] == [201] * 3
    assert "queue;dur=" in admitted[2].result().headers["server-timing"]


def test_waiting_work_is_dropped_when_its_caller_goes(narrow, pool):
    body, before = json.dumps(two_fills()).encode(), narrow.http.get("/v1/scenes").json()["scenes"]
    with writes_held_up(narrow):
        first = pool.submit(create, narrow)
        until(lambda: jobs(narrow, "working"))
        with connect(narrow) as caller:
            caller.sendall(head("POST", "/v1/scenes", len(body)) + body)
            until(lambda: jobs(narrow, "waiting"))
        until(lambda: not jobs(narrow, "waiting"))
    assert first.result().status_code == create(narrow).status_code == 201
    assert len(narrow.http.get("/v1/scenes").json()["scenes"]) == len(before) + 2


def test_picks_pass_a_long_render_which_stops_when_its_caller_goes(narrow):
    body, stored = json.dumps(slow_scene()).encode(), create(narrow).headers["location"]
    with connect(narrow) as caller:
        caller.sendall(head("POST", "/v1/composite", len(body)) + body)
        until(lambda: jobs(narrow, "working"))
        for x in range(5):
            assert narrow.http.get(f"{stored}/pick?x={x}&y=1").json()["hit"]["layer"] == "blue"
        assert jobs(narrow, "working")
    (line,) = until(lambda: [line for line in narrow.events("request") if line["route"] == "composite"])
    assert (line["status"], "encode" in line["ms"]) == (400, False)


def test_slow_callers_hold_no_turn_but_their_bytes_count(narrow):
    body = json.dumps({"width": 3000, "height": 3000, "background": "red"}).encode()
    with connect(narrow) as uploader:
        uploader.sendall(head("POST", "/v1/assets", 2**21) + bytes(2**19))
        until(lambda: metric(narrow, "compositor_queue_bytes") == 2**19)
        assert create(narrow).status_code == 201
        with connect(narrow) as downloader:
            downloader.sendall(head("POST", "/v1/composite?format=npy", len(body)) + body)
            until(lambda: metric(narrow, "compositor_queue_bytes") > 2**25)
            assert jobs(narrow, "working") == 0
            assert "max_queue_bytes" in create(narrow).json()["detail"]
    until(lambda: metric(narrow, "compositor_queue_bytes") == 0)
    assert narrow.http.post("/v1/assets", content=bytes(2**21)).status_code == 415


def test_edits_that_wait_for_their_scene_hold_no_turn(tmp_path, pool):
    with Server(tmp_path, max_jobs=2) as server:
        busy, other = (create(server).headers["location"] for _ in range(2))
        with writes_held_up(server):
            edits = [
                pool.submit(server.http.patch, f"{busy}/layers/blue", json={"x": x}) for x in range(1, 7)
            ]
            until(lambda: (jobs(server, "working", "quick"), jobs(server, "waiting", "quick")) == (1, 5))
            assert server.http.get(f"{other}/pick?x=1&y=1", timeout=5).json()["hit"]["layer"] == "blue"
        assert sorted(each.result().json()["revision"] for each in edits) == [2, 3, 4, 5, 6, 7]


def test_a_cancelled_download_of_variants_stops_quietly(narrow):
    body, stored = json.dumps({"variants": [{}] * 500}).encode(), create(narrow).headers["location"]
    for cancelled in range(1, 6):
        with connect(narrow) as caller:
            caller.sendall(head("POST", f"{stored}/variants?scale=20", len(body)) + body)
            assert caller.recv(4096).startswith(b"HTTP/1.1 200 ")
        until(
            lambda wanted=cancelled: (
                [line["route"] for line in narrow.events("request")].count("get_variants") == wanted
            )
        )
    assert "Traceback" not in narrow.log


def test_work_has_a_deadline(hasty):
    with Client(hasty.url) as client, pytest.raises(TimedOut, match="request_timeout"):
        client.render(slow_scene())
    assert metric(hasty, "compositor_requests_total", route="composite") == 1


def test_waiting_has_a_deadline(hasty, pool):
    with writes_held_up(hasty):
        first = pool.submit(create, hasty)
        until(lambda: jobs(hasty, "working"))
        refused = create(hasty)
    assert (refused.status_code, first.result().status_code) == (429, 201)
    assert "queue_timeout" in refused.json()["detail"]


def test_a_body_has_a_deadline(hasty):
    with connect(hasty) as caller:
        caller.sendall(head("POST", "/v1/assets", 100) + b"half")
        assert caller.recv(4096).startswith(b"HTTP/1.1 400 ")
