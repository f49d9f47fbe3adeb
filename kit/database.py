"""The SQL database behind the task board and gather runs: a SQLite file, or PostgreSQL."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sql
from sqlalchemy.dialects import sqlite

from kit.errors import InputError, StoreError

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

FILE_NAME = "kit.db"
LOCK_SECONDS = 30
RETRY_SECONDS = 0.001
CONNECT_SECONDS = 5
# Any number will do, as long as every replica takes the same advisory lock.
_SCHEMA_LOCK = 0x6B6974

_versions = sql.Table(
    "kit_schema",
    sql.MetaData(),
    sql.Column("component", sql.String(64), primary_key=True),
    sql.Column("version", sql.Integer, nullable=False),
)


def timestamp() -> str:
    """Now, as the tables record it."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Database:
    """Safe to share between threads, and between processes that open the same file or URL.

    SQLite runs one write at a time. PostgreSQL runs them side by side, so a write that reads a row and
    then changes it must select it `with_for_update()`.
    """

    def __init__(self, home: Path, url: str | None = None) -> None:
        address = _parse(url) if url else sql.URL.create("sqlite", database=str(home / FILE_NAME))
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.is_postgres = address.get_backend_name() == "postgresql"
        self._secrets = [str(s) for s in (address.password, address.query.get("password")) if s]
        if self.is_sqlite:
            if address.database in (None, "", ":memory:"):
                raise InputError("A SQLite database must be a file. Write it like sqlite:///path/kit.db.")
            self.name = str(Path(str(address.database)).expanduser().absolute())
            self.engine = _sqlite_engine(address.set(database=self.name))
        else:
            self.name = str(
                sql.URL.create(
                    address.get_backend_name(), None, None, address.host, address.port, address.database
                )
            )
            self.engine = _postgres_engine(address)
        self._writing = threading.Lock()
        self._writer: sql.Connection | None = None

    def __repr__(self) -> str:
        return f"<Database {self.name}>"

    @contextmanager
    def read(self) -> Iterator[sql.Connection]:
        """A transaction that sees one moment of the database, and never waits for a writer."""
        with self.errors(), self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[sql.Connection]:
        """A transaction that is on disk when the block ends, or undone if it raises. Do not nest them."""
        with self.errors(), self._sqlite_write() if self.is_sqlite else self.engine.begin() as connection:
            yield connection

    def run(
        self,
        connection: sql.Connection,
        statement: sql.Select[Any] | sql.UpdateBase,
        values: Mapping[str, Any],
    ) -> Sequence[Sequence[Any]]:
        """The rows of a statement that is built once and run often. Its values are text, numbers or None.

        On SQLite it goes straight to the driver: SQLAlchemy's work on each call would keep other writers out.
        """
        if not self.is_sqlite:
            result = connection.execute(statement, values)
            return result.all() if result.returns_rows else []
        text, constants = _for_sqlite(statement, tuple(values))
        with closing(connection.connection.cursor()) as cursor:
            cursor.execute(text, {**constants, **values})
            return cursor.fetchall()

    def prepare(self, component: str, version: int, tables: sql.MetaData) -> None:
        """Create a component's tables unless they exist. Any number of processes may do so at once."""
        mine = _versions.c.component == component
        with self.write() as connection:
            if self.is_postgres:
                connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
            _versions.create(connection, checkfirst=True)
            stored = connection.scalar(sql.select(_versions.c.version).where(mine))
            if stored is not None and stored > version:
                raise StoreError(
                    f"The {component} tables in {self.name} have format {stored}, and this release reads "
                    f"up to {version}. Upgrade evidence-kit."
                )
            if stored != version:
                tables.create_all(connection)
                connection.execute(_versions.delete().where(mine))
                connection.execute(_versions.insert().values(component=component, version=version))

    def insert(self, table: sql.Table) -> "sqlite.Insert | postgresql.Insert":
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        if self.is_sqlite:
            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turn a failure of the driver into a StoreError that holds no password."""
        try:
            yield
        except (TimeoutError, sql.exc.TimeoutError):
            raise StoreError(
                f"The database {self.name} stayed busy for {LOCK_SECONDS} s. Nothing was changed. Try again."
            ) from None
        except (sql.exc.DBAPIError, self.engine.dialect.loaded_dbapi.Error, OSError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0].rstrip(".")
            for secret in self._secrets:
                cause = cause.replace(secret, "***")
            remedy = (
                "Check the file, its folder's permissions and free space."
                if self.is_sqlite
                else "Check that it is running and that its URL is right, then try again."
            )
            raise StoreError(f"Could not use the database {self.name}: {cause}. {remedy}") from None

    def close(self) -> None:
        with self._writing:
            if self._writer is not None:
                # Its settings must not reach the pool.
                self._writer.invalidate()
                self._writer = None
        self.engine.dispose()

    @contextmanager
    def _sqlite_write(self) -> Iterator[sql.Connection]:
        deadline = time.monotonic() + LOCK_SECONDS
        with self._writing:
            if self._writer is None:
                writer = self.engine.connect()
                _retry_while_busy(writer, "PRAGMA busy_timeout=0", deadline)
                _retry_while_busy(writer, "PRAGMA journal_mode=WAL", deadline)
                self._writer = writer
            try:
                with self._writer.begin():
                    _retry_while_busy(self._writer, "BEGIN IMMEDIATE", deadline)
                    yield self._writer
            finally:
                if self._writer.invalidated:
                    self._writer = None


@lru_cache(256)
def _for_sqlite(statement: sql.ClauseElement, names: tuple[str, ...]) -> tuple[str, Mapping[str, Any]]:
    compiled = statement.compile(dialect=sqlite.dialect(paramstyle="named"), column_keys=list(names))
    return str(compiled), compiled.params or {}


def _retry_while_busy(connection: sql.Connection, statement: str, deadline: float) -> None:
    """Retry at a steady pace. SQLite's own handler sleeps ever longer, so a writer can starve for seconds."""
    while True:
        try:
            with closing(connection.connection.cursor()) as cursor:
                cursor.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(RETRY_SECONDS)


def _parse(url: str) -> sql.URL:
    try:
        address = sql.make_url(url.strip())
    except (sql.exc.ArgumentError, ValueError):
        address = None
    # After a stray @, part of the password would pass for the host and be shown in errors.
    if address is None or (address.get_backend_name() != "sqlite" and url.count("@") > 1):
        raise InputError(
            "The database URL cannot be read. Write it like postgresql://user:password@host:5432/name, "
            "with %40 for an @ in the password."
        )
    if address.get_backend_name() in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg")
    if address.get_backend_name() != "sqlite":
        raise InputError(f"The kit cannot use {address.drivername}. Give a postgresql:// or sqlite:/// URL.")
    return address


def _sqlite_engine(address: sql.URL) -> sql.Engine:
    # With no isolation level the driver starts no transaction itself, so `read` and `write` choose the kind.
    options = {"timeout": LOCK_SECONDS, "isolation_level": None}
    engine = sql.create_engine(address, connect_args=options, hide_parameters=True, max_overflow=-1)

    @sql.event.listens_for(engine, "connect")
    def make_durable(connection: Any, _: object) -> None:
        connection.execute("PRAGMA synchronous=FULL")

    return engine


def _postgres_engine(address: sql.URL) -> sql.Engine:
    # Without these, a server that vanishes holds each call for many minutes.
    limits = {"connect_timeout": str(CONNECT_SECONDS), "tcp_user_timeout": "15000", "keepalives_idle": "10"}
    address = address.set(query={**limits, "client_encoding": "utf8", **address.query})
    try:
        return sql.create_engine(address, pool_pre_ping=True, pool_timeout=LOCK_SECONDS, hide_parameters=True)
    except ImportError:
        raise InputError('PostgreSQL needs its driver. In your clone, run `pip install ".[team]"`.') from None
