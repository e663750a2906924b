"""Opens the database, brings it up to date, and translates its errors."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError, IntegrityError

from compositor.errors import Unavailable
from compositor.settings import Settings
from compositor.store.blobs import make_folder, storing

_MIGRATIONS = Path(__file__).with_name("migrations")
_migrating = threading.Lock()  # Alembic keeps its context in globals.


class Database:
    def __init__(self, settings: Settings) -> None:
        with storing():
            make_folder(settings.data_dir)
        url = URL.create("sqlite", database=str(settings.data_dir.absolute() / "compositor.db"))
        self._engine = create_engine(url, connect_args={"timeout": 30}, pool_size=8, max_overflow=-1)
        event.listen(self._engine, "connect", _configure_sqlite)
        self._migrate()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Committed, durably, at the end. A broken constraint is left for the caller to explain."""
        try:
            with self._engine.begin() as connection:
                yield connection
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise Unavailable(f"the database cannot be used: {error.orig}") from error

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        with _migrating, self.transaction() as connection:
            # Python's driver begins no transaction for DDL. This also makes a second process wait its turn.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise Unavailable(f"the database is from a newer release of Compositor ({error})") from error


def _configure_sqlite(connection: Any, _: object) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
