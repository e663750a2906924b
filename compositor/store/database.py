"""Opens the database, brings it up to date, and translates its errors."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from compositor.errors import InvalidInput, Unavailable, needing
from compositor.settings import Settings
from compositor.store.blobs import make_folder, storing
from compositor.util.watch import stage

_MIGRATIONS = Path(__file__).with_name("migrations")
_migrating = threading.Lock()  # Alembic keeps its context in globals.
# Makes a second process wait its turn to migrate. Python's SQLite driver begins no transaction for DDL.
_LOCK = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(hashtext('compositor'))"}


class Database:
    def __init__(self, settings: Settings) -> None:
        url = settings.database_url
        self._engine = _postgresql(url.get_secret_value()) if url else _sqlite(settings.data_dir)
        self._migrate()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Committed, durably, at the end. A broken constraint is left for the caller to explain."""
        try:
            with stage("store"), self._engine.begin() as connection:
                yield connection
        except IntegrityError:
            raise
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise Unavailable(f"the database cannot be used: {cause}") from error

    def insert(self, table: Table) -> Any:
        """An INSERT that has the `on_conflict_` methods."""
        return import_module(f"sqlalchemy.dialects.{self._engine.name}").insert(table)

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        with _migrating, self.transaction() as connection:
            connection.exec_driver_sql(_LOCK[self._engine.name])
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise Unavailable(f"the database is from a newer release of Compositor ({error})") from error


def _sqlite(folder: Path) -> Engine:
    with storing():
        make_folder(folder)
    url = URL.create("sqlite", database=str(folder.absolute() / "compositor.db"))
    engine = create_engine(url, connect_args={"timeout": 30}, pool_size=8, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # Of two processes that switch a new file at once, SQLite refuses one. The other's switch serves both.
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")
        for pragma in ("synchronous = FULL", "foreign_keys = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql(text: str) -> Engine:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise InvalidInput("COMPOSITOR_DATABASE_URL should be postgresql://USER:PASSWORD@HOST/DATABASE")
    timeouts = {"connect_timeout": "5", "tcp_user_timeout": "30000"}
    url = url.set(drivername="postgresql+psycopg", query={**timeouts, **url.query})
    with needing("replicas"):
        # With the ping, a restart of the database fails no request that comes after it.
        return create_engine(url, pool_size=8, max_overflow=-1, pool_pre_ping=True)
