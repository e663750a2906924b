import re
from pathlib import Path

import httpx
import pytest
from compositor.api.server import serve

from compositor import Client, InvalidInput, Settings, Unauthorized
from compositor.cli import main
from compositor.settings import load_settings
from tests.production.helpers import connect
from tests.servers import COMMAND, Server
from tests.service.pictures import noise, two_fills

KEYS = "an-old-key-that-is-long-enough", "a-new-key-that-is-long-enough"
SITE = "https://app.example"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    settings = {"api_key": ", ".join(KEYS), "cors_origins": SITE, "log_level": "debug"}
    with Server(tmp_path_factory.mktemp("data"), **settings) as running:
        yield running
        assert "long-enough" not in running.log


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "a-name"])
def test_only_loopback_is_served_with_no_key(host, monkeypatch):
    monkeypatch.setattr("compositor.api.server._listen", lambda *_: pytest.fail("it would have listened"))
    with pytest.raises(InvalidInput, match="COMPOSITOR_API_KEY"):
        serve(Settings(), host, 0)


@pytest.mark.parametrize("key", ["hunter2", ",", " ", f"{KEYS[0]},hunter2", "hunter2 " * 9])
def test_a_weak_key_is_refused_and_not_shown(key):
    with pytest.raises(InvalidInput, match="16 or more") as raised:
        load_settings(api_key=key)
    assert "hunter2" not in str(raised.value)


def test_the_doctor_shows_no_key(monkeypatch, capsys):
    monkeypatch.setenv("COMPOSITOR_API_KEY", KEYS[0])
    assert main(["doctor"]) == 0
    assert "COMPOSITOR_API_KEY=***" in capsys.readouterr().out


def test_every_call_needs_a_key_but_health_and_signed_links(keyed):
    open_calls = set()
    for path, operations in keyed.http.get("/openapi.json").json()["paths"].items():
        for method in operations:
            answer = keyed.http.request(method, re.sub(r"{.*?}", "x", path))
            if answer.status_code == 401:
                assert answer.headers["www-authenticate"] == "Bearer"
            else:
                open_calls.add(path.partition("{")[0])
    assert open_calls == {"/healthz", "/readyz", "/v1/links/"}
    assert [keyed.http.get(path).status_code for path in ("/", "/docs", "/editor/logo.svg")] == [200] * 3
    for outside in "%2e%2e/v1/scenes", "%2e%2e/__init__.py", __file__:
        assert keyed.http.get(f"/editor/{outside}").status_code == 404
    for method, path in (
        ("GET", "/nothing"),
        ("POST", "/healthz"),
        ("HEAD", "/v1/scenes"),
        ("PUT", "/v1/links/a/b"),
    ):
        assert keyed.http.request(method, path).status_code == 401


def test_each_key_opens_it_under_any_host_name_and_nothing_else_does(keyed):
    for key in KEYS:
        assert keyed.http.get("/v1/scenes", headers=bearer(key) | {"Host": "app.example"}).status_code == 200
    for wrong in (KEYS[0][:-1], KEYS[0] + "x", ", ".join(KEYS)):
        assert keyed.http.get("/v1/scenes", headers=bearer(wrong)).status_code == 401
    assert keyed.http.get("/v1/scenes", params={"key": KEYS[0]}).status_code == 401
    assert keyed.http.get("/v1/scenes", headers={"Authorization": b"Bearer \xff"}).status_code == 401


def test_a_client_signs_in(keyed, monkeypatch):
    scene = {"layers": [{"image": noise(1)}]}
    with Client(keyed.url) as client, pytest.raises(Unauthorized):
        client.render(scene)
    with Client(keyed.url, key=KEYS[1]) as client:
        assert (client.render(scene).array == noise(1)).all()
    monkeypatch.setenv("COMPOSITOR_API_KEY", ",".join(KEYS))
    with Client(keyed.url) as client:
        assert client.pick(scene, 1, 1)


def test_cors_is_for_the_named_origins_alone(keyed, server):
    def allowed(service, origin):
        asking = {"Access-Control-Request-Method": "PATCH", "Access-Control-Request-Headers": "authorization"}
        answer = service.http.options("/v1/scenes", headers={"Origin": origin, **asking})
        return answer.headers.get("access-control-allow-origin")

    assert [allowed(keyed, SITE), allowed(keyed, "https://other.example"), allowed(server, SITE)] == [
        SITE,
        None,
        None,
    ]
    assert (
        keyed.http.get("/v1/scenes", headers={"Origin": SITE}).headers["access-control-allow-origin"] == SITE
    )


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        ({"Origin": SITE}, 403),
        ({"Origin": "null"}, 403),
        ({"X-Forwarded-For": "127.0.0.9"}, 403),
        ({"Forwarded": "for=127.0.0.9"}, 403),
        ({"Via": "1.1 proxy"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
    ],
)
def test_a_web_page_cannot_drive_a_keyless_service(server, headers, status):
    assert server.http.post("/v1/composite", json=two_fills(), headers=headers).status_code == status


def test_a_proxy_that_adds_no_header_cannot_either(server):
    with connect(server) as nginx:
        nginx.sendall(b"GET /v1/link-secret HTTP/1.0\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n")
        assert nginx.recv(4096).startswith(b"HTTP/1.1 403 ")


def test_the_environments_key_goes_only_to_its_own_service(monkeypatch):
    """Nothing is sent: a stand-in takes the requests."""
    sent = []

    def take(_, request, **__):
        sent.append(request.headers.get("authorization"))
        return httpx.Response(204)

    monkeypatch.setattr(httpx.Client, "send", take)
    monkeypatch.setenv("COMPOSITOR_API_KEY", KEYS[0])
    monkeypatch.setenv("COMPOSITOR_URL", "https://ours.test")
    for url in (
        None,
        "https://ours.test:443/",
        "http://ours.test",
        "https://ours.test:8443",
        "https://other.test",
    ):
        Client(url).revoke_links()
    Client("https://other.test", key=KEYS[1]).revoke_links()
    assert sent == [f"Bearer {KEYS[0]}"] * 2 + [None] * 3 + [f"Bearer {KEYS[1]}"]


def test_the_editors_media_types_do_not_come_from_the_system(tmp_path):
    command = "import mimetypes; mimetypes.add_type('text/plain', '.js')"
    (tmp_path / "sitecustomize.py").write_text(command)
    with Server(tmp_path, command=("env", f"PYTHONPATH={tmp_path}", *COMMAND)) as server:
        assert server.http.get("/editor/js/main.js").headers["content-type"].startswith("text/javascript")


def test_compose_passes_on_every_setting():
    compose = (Path(__file__).parents[2] / "compose.yaml").read_text()
    passed = {name.lower() for name in re.findall(r"^ +COMPOSITOR_(\w+):", compose, re.MULTILINE)}
    assert set(Settings.model_fields) - passed == {"data_dir", "url"}


def test_headers_cannot_go_on_for_ever(keyed):
    with connect(keyed) as caller, pytest.raises(ConnectionError):
        caller.sendall(b"GET /healthz HTTP/1.1\r\nLong: ")
        for _ in range(64):
            caller.sendall(b"a" * 2**20)
    assert keyed.http.get("/healthz").status_code == 200
