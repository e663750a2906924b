from tests.engine.conftest import compositor

__all__ = ["compositor"]
