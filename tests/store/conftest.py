from contextlib import closing
from secrets import token_hex

import pytest

from compositor import Settings
from compositor.service.storage import Storage
from tests.backing import Postgres, s3_server


@pytest.fixture(scope="package")
def postgres():
    with closing(Postgres()) as running, s3_server():
        yield running


@pytest.fixture
def shared(postgres):
    """The settings that lead to a new database and a new part of the bucket."""
    return {"database_url": postgres.new_database(), "bucket_url": f"s3://test/{token_hex(4)}"}


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    """Settings for each kind of storage in turn."""
    return {"data_dir": tmp_path} if request.param == "sqlite" else request.getfixturevalue("shared")


@pytest.fixture
def open_storage(place):
    """Each call stands for another process."""
    opened = []

    def open_one():
        opened.append(Storage(Settings(**place)))
        return opened[-1]

    yield open_one
    for storage in opened:
        storage.close()


@pytest.fixture
def open_store(open_storage):
    return lambda: open_storage().open()
