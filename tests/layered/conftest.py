from tests.engine.conftest import compositor
from tests.service.conftest import http

__all__ = ["compositor", "http"]
