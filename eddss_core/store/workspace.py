"""A workspace: one database, in a folder or on a PostgreSQL server, that holds any number of markets."""

import os
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from sqlalchemy import URL, Connection, Engine, QueuePool, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DatabaseError

from eddss_core.errors import EddssError, missing_extra

DEMO = "demo:"
"""The location of a workspace that lives in memory and holds only the sample."""
FILE = "eddss.sqlite"
REVISION = "0001"
_PATIENCE_SECONDS = 120


class Workspace:
    """Opens `location` and brings its tables up to date.

    `location` is a folder, a `postgresql://` URL or `DEMO`. It defaults to the variable `EDDSS_WORKSPACE`, and
    then to the user's data folder. With `create=False`, a place that holds no workspace is an error.
    """

    def __init__(self, location: str | os.PathLike[str] | None = None, *, create: bool = True) -> None:
        place = str(location or os.environ.get("EDDSS_WORKSPACE") or user_data_path("eddss", appauthor=False))
        self.is_demo = place == DEMO
        self.name = place
        """The location, without its password."""
        if self.is_demo:
            memory = {"vfs": "memdb", "uri": "true"}
            self.engine = _sqlite(
                URL.create("sqlite", database=f"file:/{secrets.token_hex(8)}", query=memory)
            )
            self._anchor = self.engine.connect()  # The database lasts as long as one connection does.
        elif "://" in place:
            self.engine = _postgres(place)
            self.name = self.engine.url.set(drivername="postgresql", query={}).render_as_string()
        else:
            self.engine = _sqlite(URL.create("sqlite", database=str(_database_file(Path(place), create))))
        try:
            self._migrate(create)
        except DatabaseError as error:
            raise EddssError(f"this workspace cannot be opened: {error.orig}", file=self.name) from None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A connection that sees the database as it stood at its first query."""
        with self.engine.connect() as db:
            if db.dialect.name == "sqlite":
                db.exec_driver_sql("BEGIN")
            else:
                db.execution_options(isolation_level="REPEATABLE READ")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends, and leaves no trace if the block fails."""
        with self.engine.begin() as db:
            if db.dialect.name == "sqlite":
                db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self, create: bool) -> None:
        with self.reading() as db:
            known = inspect(db).has_table("alembic_version")
            if known and db.scalar(text("SELECT version_num FROM alembic_version")) == REVISION:
                return
        if not (known or create):
            raise EddssError("there is no workspace here", file=self.name)
        from alembic import command, config, util

        settings = config.Config()
        settings.set_main_option("script_location", "eddss_core.store:migrations")
        with self.writing() as db:
            take_turns(db)
            settings.attributes["connection"] = db
            try:
                command.upgrade(settings, "head")
            except util.CommandError:
                raise EddssError("a newer EDDSS wrote this workspace: upgrade", file=self.name) from None


def take_turns(db: Connection) -> None:
    """Make a write that is about no single market wait for others of its kind. SQLite has one writer anyway."""
    if db.dialect.name == "postgresql":
        db.execute(text("SELECT pg_advisory_xact_lock(hashtext('eddss'))"))


def _database_file(folder: Path, create: bool) -> Path:
    file = folder.expanduser().absolute() / FILE
    if not file.exists():
        if not create:
            raise EddssError("there is no workspace here", file=str(folder))
        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.touch(mode=0o600)
        except OSError as error:
            raise EddssError(f"a workspace cannot be made here: {error.strerror}", file=str(folder)) from None
    return file


def _sqlite(url: URL) -> Engine:
    options = {"timeout": _PATIENCE_SECONDS, "isolation_level": None, "check_same_thread": False}
    engine = create_engine(
        url, connect_args=options, poolclass=QueuePool, max_overflow=-1, hide_parameters=True
    )
    event.listen(engine, "connect", _make_durable)
    return engine


def _make_durable(connection: sqlite3.Connection, _: Any) -> None:
    # SQLite does not wait for a lock when two processes switch a new file to WAL at once.
    for attempts_left in reversed(range(100)):
        try:
            connection.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON"
            )
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not attempts_left:
                raise
            time.sleep(0.05)


def _postgres(address: str) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise EddssError("a workspace is a folder, or a URL such as postgresql://user@host/database")
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            pool_timeout=_PATIENCE_SECONDS,
            hide_parameters=True,
        )
    except ImportError:
        raise missing_extra("PostgreSQL", "postgres") from None
