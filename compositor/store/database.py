"""Opens the database, brings it up to date, and translates its errors."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from compositor.errors import InvalidInput, Unavailable, needing
from compositor.settings import Settings
from compositor.store.space import Space
from compositor.util.watch import stage

_MIGRATIONS = Path(__file__).with_name("migrations")
_NEWEST = "5"  # With it, a database that is up to date is opened without a write, and without Alembic.
_PAGE_BYTES = 4096
_migrating = threading.Lock()  # Alembic keeps its context in globals.
# Makes a second process wait its turn to migrate. Python's SQLite driver begins no transaction for DDL.
_LOCK = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(hashtext('compositor'))"}


class Database:
    def __init__(self, settings: Settings) -> None:
        url = settings.database_url
        self._space: Space | None = None
        if url:
            self._engine = _postgresql(url.get_secret_value(), settings.max_connections)
        else:
            self._space = Space(settings.data_dir)
            self._space.make_room()
            self._engine = _sqlite(settings.data_dir, self._space.reserve, settings.max_connections)
        if self._version() != _NEWEST:
            self._migrate()
        self._peeker: sqlite3.Connection | None = None
        if not url:
            self._peeker = sqlite3.connect(str(self._engine.url.database), timeout=0, check_same_thread=False)
        self._peeking = threading.Lock()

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
        except exc.TimeoutError as error:
            raise Unavailable("all connections to the database are in use (max_connections)") from error

    def peek(self, sql: str, *values: object) -> tuple[Any, ...] | None:
        """The one row of a look-up by key, in microseconds. None if it would wait, as on a server or a lock."""
        if not (self._peeker and self._peeking.acquire(blocking=False)):
            return None
        try:
            with stage("store"):
                return next(iter(self._peeker.execute(sql, values).fetchall()), None)
        except sqlite3.Error:  # A transaction then waits, or explains.
            return None
        finally:
            self._peeking.release()

    def claim(self, size: int, reserves: int = 1) -> None:
        """Before storing more. Raises `Unavailable` unless that leaves so many times the disk's reserve."""
        if self._space:
            self._space.claim(size + (reserves - 1) * self._space.reserve)

    def make_room(self) -> None:
        """Before deleting."""
        if self._space:
            self._space.make_room()

    def check(self) -> None:
        """Raise `Unavailable` unless it answers, and could store more."""
        with self.transaction() as connection:
            if self._space:
                self._space.check()
                connection.exec_driver_sql("SELECT * FROM alembic_version").all()
            elif connection.exec_driver_sql("SHOW transaction_read_only").scalar() == "on":
                raise Unavailable("the database is read-only")

    def insert(self, table: Table) -> Any:
        """An INSERT that has the `on_conflict_` methods."""
        return import_module(f"sqlalchemy.dialects.{self._engine.name}").insert(table)

    def close(self) -> None:
        if self._peeker:
            with self._peeking:
                self._peeker.close()
        self._engine.dispose()

    def _version(self) -> object:
        with self.transaction() as connection:
            if not inspect(connection).has_table("alembic_version"):
                return None
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        with _migrating, self.transaction() as connection:
            connection.exec_driver_sql(_LOCK[self._engine.name])
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise Unavailable(f"the database is from a newer release of Compositor ({error})") from error


def json_text(value: object) -> str:
    """For a column. A user's JSON may hold half a surrogate pair, which UTF-8 cannot."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()


def _sqlite(folder: Path, reserve: int, connections: int) -> Engine:
    url = URL.create("sqlite", database=str(folder.absolute() / "compositor.db"))
    engine = create_engine(url, connect_args={"timeout": 30}, pool_size=connections, max_overflow=0)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # Of two processes that switch a new file at once, SQLite refuses one. The other's switch serves both.
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")
        for pragma in (
            "synchronous = FULL",
            "fullfsync = ON",  # On macOS nothing else empties the drive's cache, for the blobs' sake too.
            "foreign_keys = ON",
            # With these two, the log of any deletion fits in the reserve.
            "secure_delete = FAST",
            f"wal_autocheckpoint = {max(1, reserve // 8 // _PAGE_BYTES)}",
        ):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgresql(text: str, connections: int) -> Engine:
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
        return create_engine(url, pool_size=connections, max_overflow=0, pool_pre_ping=True)
