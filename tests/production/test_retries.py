"""A client against a server that answers from a script."""

import threading
from contextlib import contextmanager, nullcontext
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from compositor import Busy, CompositorError, Unavailable
from compositor.sdk.client.connection import Connection, parse_url
from tests.backing import free_port

DROP = 0


@contextmanager
def scripted(statuses):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            if (status := statuses.pop(0)) != DROP:
                self.send_response(status)
                if status == 429:
                    self.send_header("Retry-After", "2")
                self.end_headers()

        do_GET = do_PUT = do_DELETE = do_POST  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr("compositor.sdk.client.connection.sleep", (seen := []).append)
    return seen


@pytest.mark.parametrize(
    ("call", "statuses", "error"),
    [
        ("POST /v1/scenes/1/layers", [429, 429, 200], None),
        ("POST /v1/composite", [429] * 4, Busy),
        ("POST /v1/composite", [503, 502, 200], None),
        ("POST /v1/assets", [DROP, 200], None),
        ("GET /v1/scenes/1/image", [DROP, DROP], Unavailable),
        ("GET /v1/scenes/1/image", [500], CompositorError),
        ("POST /v1/scenes", [503], Unavailable),
        ("POST /v1/scenes/1/layers", [DROP], Unavailable),
        ("POST /v1/scenes/1/pick-to-front", [DROP], Unavailable),
        ("PUT /v1/scenes/1", [DROP], Unavailable),
        ("DELETE /v1/scenes/1", [503], Unavailable),
    ],
)
def test_only_what_is_safe_is_repeated(call, statuses, error, pauses):
    left = list(statuses)
    with scripted(left) as url, pytest.raises(error) if error else nullcontext():
        Connection(parse_url(url), None, 10, 3, None).send(*call.split())
    assert (left, len(pauses)) == ([], len(statuses) - 1)
    assert pauses == sorted(pauses)
    assert all((pause > 2) == (status == 429) for pause, status in zip(pauses, statuses, strict=False))


def test_any_call_is_repeated_if_it_was_never_sent(pauses):
    with pytest.raises(Unavailable, match="no answer"):
        Connection(parse_url(f"http://127.0.0.1:{free_port()}"), None, 10, 3, None).send("POST", "/v1/scenes")
    assert len(pauses) == 3
