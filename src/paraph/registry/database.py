"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import exc

from paraph.errors import WrongCall
from paraph.registry.errors import Unavailable

MIGRATIONS = Path(__file__).parent / "migrations"
PATIENCE = 20
"""Seconds that a write waits for its turn."""
_WRITERS = 0x706172617068
"""Names the PostgreSQL advisory lock that writers take."""


class Database:
    def __init__(self, url: str | Path) -> None:
        """`url` is PostgreSQL's or SQLite's, or the path of an SQLite file."""
        self.url = _parsed(url)
        self.sqlite = self.url.get_backend_name() == "sqlite"
        self._turn = threading.Lock()  # SQLite's own lock is polled, so waiting for it is slow and unfair
        postgres = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "client_encoding": "utf8"}
        try:
            self.engine = sa.create_engine(
                self.url,
                isolation_level="AUTOCOMMIT",  # transactions are begun by hand, since the two differ in how
                hide_parameters=True,
                pool_size=8,
                pool_use_lifo=True,  # the connection last used has its statements prepared and its pages at hand
                max_overflow=24,
                pool_timeout=PATIENCE,
                connect_args={"timeout": PATIENCE} if self.sqlite else postgres,
            )
        except ModuleNotFoundError as error:
            raise WrongCall('PostgreSQL needs the `postgres` extra: in a clone, pip install ".[postgres]".') from error
        sa.event.listen(self.engine, "connect", _set_up_sqlite if self.sqlite else _set_up_postgres)

    def __str__(self) -> str:
        return str(self.url.database if self.sqlite else self.url.set(query={}))  # a URL prints without its password

    def rows(self, query: sa.Executable, parameters: dict[str, Any]) -> list[sa.Row[Any]]:
        """The answer to a query that changes nothing."""
        with self._borrowed() as db:
            return list(_first(db, partial(db.execute, query, parameters)))

    @contextmanager
    def connect(self, opening: str = "SELECT 1") -> Iterator[sa.Connection]:
        """Each statement stands alone, unless `opening` begins a transaction."""
        with self._borrowed() as db:
            _first(db, partial(db.exec_driver_sql, opening)).close()
            yield db

    @contextmanager
    def _borrowed(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as db:
                yield db
        except (exc.DBAPIError, exc.TimeoutError) as error:
            if isinstance(error, exc.IntegrityError | exc.DataError):
                raise
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise Unavailable(f"{self}: the database cannot be used ({cause}). Check it, and try again.") from error

    def snapshot(self) -> AbstractContextManager[sa.Connection]:
        """All statements see the same moment."""
        return self.connect("BEGIN" if self.sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """All or nothing, and one at a time across every process that shares the database."""
        if not self._turn.acquire(timeout=PATIENCE):
            raise Unavailable(f"{self}: the database is busy. Try again.")
        try:
            begin = "BEGIN IMMEDIATE" if self.sqlite else f"BEGIN; SELECT pg_advisory_xact_lock({_WRITERS})"
            with self.connect(begin) as db:
                yield db
                db.commit()
        finally:
            self._turn.release()

    def exists(self) -> bool:
        """Whether it holds a registry's tables. Asking makes no file."""
        if self.sqlite and not Path(str(self)).exists():
            return False
        with self.connect() as db:
            return sa.inspect(db).has_table("alembic_version")

    def is_current(self) -> bool:
        """Whether the schema is this version's. Alembic would say so too, but takes long to import."""
        latest = max(path.name for path in (MIGRATIONS / "versions").glob("[0-9]*.py")).partition("_")[0]
        if not self.exists():
            return False
        with self.connect() as db:
            version = db.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if version > latest:
            raise Unavailable(f"{self}: a newer Paraph wrote this registry. Upgrade Paraph.")
        return version == latest

    def migrate(self) -> None:
        if self.sqlite:
            _create_private(Path(str(self)))
        if self.is_current():
            return
        from alembic import command, config

        with self.write() as db:
            settings = config.Config(attributes={"connection": db})
            settings.set_main_option("script_location", "paraph.registry:migrations")
            command.upgrade(settings, "head")

    def prepare(self) -> None:
        """Migrate, and let SQLite be read while it is written to."""
        if not self.sqlite:
            self._check_encoding()
            self.migrate()
            return
        from filelock import FileLock

        _create_private(Path(str(self)))
        # A change of journal does not wait for a writer, so processes that start together take turns at both.
        with FileLock(f"{self}.lock"):
            self.migrate()
            with self.connect() as db:
                db.exec_driver_sql("PRAGMA journal_mode = WAL")

    def _check_encoding(self) -> None:
        """Ids come in any script. SQL_ASCII will do, since it keeps bytes as they come."""
        with self.connect() as db:
            encoding = db.scalar(sa.text("SHOW server_encoding"))
        if encoding not in ("UTF8", "SQL_ASCII"):
            remedy = "Make one with `createdb --encoding=UTF8 --locale=C --template=template0`."
            raise Unavailable(f"{self}: a database in {encoding} cannot hold every name. {remedy}")

    def scrub(self) -> None:
        """Drop the copies of erased rows that SQLite's log still holds. PostgreSQL drops its own as it vacuums."""
        if self.sqlite:
            with self._turn, self.connect() as db:
                # A long reader, such as an export, is not waited for: the next scrub catches up.
                db.exec_driver_sql("PRAGMA busy_timeout = 500")
                db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                db.exec_driver_sql(f"PRAGMA busy_timeout = {PATIENCE * 1000}")

    def close(self) -> None:
        self.engine.dispose()


def _first[T](db: sa.Connection, statement: Callable[[], T]) -> T:
    """Run again if the database restarted while the connection lay in the pool. A ping would cost every use a trip."""
    try:
        return statement()
    except exc.DBAPIError as error:
        if not error.connection_invalidated:
            raise
    db.rollback()
    return statement()


def _parsed(url: str | Path) -> sa.URL:
    if isinstance(url, Path):
        return sa.URL.create("sqlite", database=str(url))
    try:
        parsed = sa.make_url(url)
    except exc.ArgumentError, ValueError:
        parsed = sa.URL.create("unknown")
    if parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.drivername == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return parsed
    raise WrongCall("PARAPH_DATABASE_URL must look like postgresql://user:password@host/name or sqlite:///path.")


def _create_private(path: Path) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise Unavailable(
            f"{path}: cannot be created ({error.strerror}). Set PARAPH_HOME to another folder."
        ) from error


def _set_up_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = FULL")


def _set_up_postgres(connection: Any, _: Any) -> None:
    connection.execute(f"SET lock_timeout = '{PATIENCE}s'")
