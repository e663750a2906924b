"""A client against a server that answers from a script."""

import threading
from contextlib import contextmanager, nullcontext
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from compositor import Busy, CompositorError, NotFound, Scene, Settings, Unavailable
from compositor.backend import Checked
from compositor.messages.links import LinkRequest
from compositor.messages.queries import Encoding, ExportQuery, LabelQuery, LayoutQuery, PickQuery, View
from compositor.sdk.client.connection import Connection, parse_url
from compositor.sdk.client.remote import Remote
from tests.backing import free_port

DROP = 0


@contextmanager
def scripted(statuses):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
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


SCENE, VIEW, POINT = Checked(Scene()), View(), PickQuery(x=1, y=1)
SAFE = {
    "render": lambda remote: remote.render(SCENE, None),
    "output": lambda remote: list(remote.output(SCENE, VIEW, Encoding())),
    "frames": lambda remote: remote.frames(SCENE, VIEW),
    "pick": lambda remote: remote.pick(SCENE, POINT),
    "layout": lambda remote: remote.layout(SCENE, LayoutQuery()),
    "labels": lambda remote: remote.labels(SCENE, LabelQuery()),
    "export": lambda remote: remote.export(SCENE, ExportQuery(format="zip")),
    "upload": lambda remote: remote.assets.upload(b"file"),
    "fetch": lambda remote: remote.assets.upload("https://files.test/a.png"),
    "image": lambda remote: remote.scenes.render("1", None, None, None),
    "variant": lambda remote: remote.scenes.render("1", None, None, {"a": {}}),
    "variants": lambda remote: remote.scenes.variants("1", None, [], None, Encoding()),
    "link": lambda remote: remote.scenes.link("1", LinkRequest()),
}
CHANGES = {
    "create": lambda remote: remote.scenes.create(SCENE, None),
    "add": lambda remote: remote.scenes.add_layer("1", {}, None, None),
    "raise": lambda remote: remote.scenes.pick_to_front("1", POINT, None),
    "replace": lambda remote: remote.scenes.replace("1", SCENE, None),
    "delete": lambda remote: remote.scenes.delete("1", None),
}


@pytest.mark.parametrize(
    ("call", "statuses", "error"),
    [
        ("delete", [429, 429, 200], None),
        ("add", [429, 429, 404], NotFound),
        ("render", [429] * 4, Busy),
        ("output", [503, 502, 200], None),
        ("image", [DROP, DROP], Unavailable),
        ("image", [500], CompositorError),
        *((call, [status, 404], NotFound) for call in SAFE for status in (DROP, 503)),
        *((call, [status], Unavailable) for call in CHANGES for status in (DROP, 503)),
    ],
)
def test_only_what_is_safe_is_repeated(call, statuses, error, pauses):
    left = list(statuses)
    with scripted(left) as url, pytest.raises(error) if error else nullcontext():
        (SAFE | CHANGES)[call](Remote(Connection(parse_url(url), None, 10, 3, None), Settings()))
    assert (left, len(pauses)) == ([], len(statuses) - 1)
    assert pauses == sorted(pauses)
    assert all((pause > 2) == (status == 429) for pause, status in zip(pauses, statuses, strict=False))


def test_any_call_is_repeated_if_it_was_never_sent(pauses):
    with pytest.raises(Unavailable, match="no answer"):
        Connection(parse_url(f"http://127.0.0.1:{free_port()}"), None, 10, 3, None).send("POST", "/v1/scenes")
    assert len(pauses) == 3
