from tests.batch.project import project
from tests.engine.conftest import compositor

__all__ = ["compositor", "project"]
