import pytest

from tests.servers import Server
from tests.service.pictures import two_fills


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as running:
        yield running
        assert "Traceback" not in running.log


@pytest.fixture
def http(server):
    return server.http


@pytest.fixture
def stored(http):
    """The path of a new scene of two fills."""
    return http.post("/v1/scenes", json=two_fills()).raise_for_status().headers["location"]
