"""These tests run on the adapter that COMPOSITOR_BACKEND names, or else on the default one."""

import pytest

from compositor import Compositor


@pytest.fixture(scope="session")
def compositor():
    with Compositor() as opened:
        yield opened
