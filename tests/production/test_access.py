import re

import pytest
from compositor.api.server import serve

from compositor import Client, InvalidInput, Settings, Unauthorized
from compositor.cli import main
from compositor.settings import load_settings
from tests.production.helpers import connect
from tests.servers import Server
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
    assert keyed.http.get("/editor/%2e%2e/v1/scenes").status_code == 404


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
        ({"Origin": "http://127.0.0.1:9"}, 403),
    ],
)
def test_a_web_page_cannot_drive_a_keyless_service(server, headers, status):
    assert server.http.post("/v1/composite", json=two_fills(), headers=headers).status_code == status


def test_headers_cannot_go_on_for_ever(keyed):
    with connect(keyed) as caller, pytest.raises(ConnectionError):
        caller.sendall(b"GET /healthz HTTP/1.1\r\nLong: ")
        for _ in range(64):
            caller.sendall(b"a" * 2**20)
    assert keyed.http.get("/healthz").status_code == 200
