import pytest

from tests.service.pictures import two_fills


@pytest.fixture
def http(server):
    return server.http


@pytest.fixture
def stored(http):
    """The path of a new scene of two fills."""
    return http.post("/v1/scenes", json=two_fills()).raise_for_status().headers["location"]
