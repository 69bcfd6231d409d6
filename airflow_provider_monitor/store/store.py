"""Opens the SQL store, and gives connections and transactions on it."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    StaticPool,
    create_engine,
    event,
    inspect,
    make_url,
    text,
)
from sqlalchemy.exc import ArgumentError, DBAPIError, NoSuchModuleError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from airflow_provider_monitor.model.errors import StoreError, UsageError
from airflow_provider_monitor.store import schema
from airflow_provider_monitor.store.tables.alerts import Alerts
from airflow_provider_monitor.store.tables.base import BUSY_SECONDS, take_lock
from airflow_provider_monitor.store.tables.clock import Clock
from airflow_provider_monitor.store.tables.costs import Costs
from airflow_provider_monitor.store.tables.documents import Documents
from airflow_provider_monitor.store.tables.hosts import Hosts
from airflow_provider_monitor.store.tables.links import Links
from airflow_provider_monitor.store.tables.matches import AlertQueue, Matches
from airflow_provider_monitor.store.tables.names import Names
from airflow_provider_monitor.store.tables.outbox import Outbox
from airflow_provider_monitor.store.tables.pages import Pages
from airflow_provider_monitor.store.tables.reprints import Reprints
from airflow_provider_monitor.store.tables.runs import Runs
from airflow_provider_monitor.store.tables.sections import Sections
from airflow_provider_monitor.store.tables.watches import Watches

# Left alone, libpq waits minutes for a host that is gone, and hours on a dead connection.
_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "application_name": "monitor",
}


class Tables:
    """All the tables, on one connection."""

    def __init__(self, connection: Connection) -> None:
        self.sections = Sections(connection)
        self.names = Names(connection)
        self.costs = Costs(connection)
        self.runs = Runs(connection)
        self.pages = Pages(connection)
        self.links = Links(connection)
        self.documents = Documents(connection)
        self.reprints = Reprints(connection)
        self.outbox = Outbox(connection)
        self.alerts = Alerts(connection)
        self.alert_queue = AlertQueue(connection)
        self.matches = Matches(connection)
        self.hosts = Hosts(connection)
        self.clock = Clock(connection)
        self.watches = Watches(connection)


class Store:
    """The SQL database, in SQLite or PostgreSQL. Its failures come out as `StoreError`."""

    def __init__(self, url: str | URL, connections: int = 2) -> None:
        """`connections` to PostgreSQL are kept open. Ten more are opened when they are needed."""
        try:
            self.url = make_url(url)
        except (ArgumentError, ValueError):
            raise UsageError("the store's URL is not a SQL URL like postgresql://user@host/monitor") from None
        if "@" in (self.url.host or ""):  # the rest of the password would be shown as the host
            raise UsageError("the store's URL has an `@` in its password; write that as %40")
        self._is_sqlite = self.url.get_backend_name() == "sqlite"
        if not self._is_sqlite and self.url.get_backend_name() not in ("postgresql", "postgres"):
            raise UsageError(f"the store must be SQLite or PostgreSQL, not {self.url.get_backend_name()}")
        # SQLite makes a waiting writer sleep and try again. Our own threads can queue instead.
        self._write_lock: AbstractContextManager[Any] = threading.Lock() if self._is_sqlite else nullcontext()
        self.engine = self._sqlite() if self._is_sqlite else self._postgresql(connections)

    @classmethod
    def open(cls, url: str, *, create: bool = True, connections: int = 2) -> Self:
        """The store, migrated to this release. Readers pass `create=False`."""
        store = cls(url, connections)
        file = Path(store.url.database or "") if store._is_sqlite else None
        if file and create:
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise StoreError(f"cannot make the store's folder {file.parent}: {error.strerror}") from None
        revision = None if file and not file.exists() else store._revision()
        if revision is None and not create:
            raise UsageError(
                f"there is no store at {store}; run a section first, or set MONITOR_HOME or MONITOR_STORE"
            )
        if revision != schema.REVISION:
            store._migrate()
        return store

    @classmethod
    def in_memory(cls) -> Self:
        """A store with only the throttle's tables, for commands that make requests and store nothing."""
        store = cls("sqlite://")
        schema.metadata.create_all(store.engine, [schema.host_queues, schema.robots])
        return store

    def __str__(self) -> str:
        return (self._is_sqlite and self.url.database) or self.url.set(query={}).render_as_string()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Tables]:
        with self.connection() as connection:
            yield Tables(connection)

    @contextmanager
    def write(self, lock: str) -> Iterator[Tables]:
        """The tables in one transaction. `lock` is the site for its sections, or a robots.txt's origin."""
        with self.transaction(lock) as connection:
            yield Tables(connection)

    @contextmanager
    def autocommit(self) -> Iterator[Tables]:
        """The tables, for statements that each stand alone. It spares PostgreSQL a lock and a transaction."""
        with self.transaction("") if self._is_sqlite else self.connection() as connection:
            if not self._is_sqlite:
                connection.execution_options(isolation_level="AUTOCOMMIT")
            yield Tables(connection)

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """A plain connection, for SQL that only reads."""
        shares_connection = isinstance(self.engine.pool, StaticPool)
        with self._as_store_error(), self._write_lock if shares_connection else nullcontext():  # noqa: SIM117
            with self.engine.connect() as connection:
                yield connection

    @contextmanager
    def transaction(self, *locks: str) -> Iterator[Connection]:
        """A plain connection in one transaction. Those that name the same lock run one after the other."""
        with self._as_store_error(), self._write_lock, self.engine.begin() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            for lock in sorted(locks):
                take_lock(connection, lock)
            yield connection

    def wipe_deleted(self) -> str | None:
        """Rewrites SQLite's files without the bytes of deleted rows. Otherwise, says where those remain."""
        if not self._is_sqlite:
            return "PostgreSQL's files until `VACUUM FULL`, and its write-ahead log until that is recycled"
        with self._write_lock, self.connection() as db:
            db.exec_driver_sql("INSERT INTO search_words (search_words) VALUES ('optimize')")
            db.exec_driver_sql("PRAGMA temp_store=FILE")  # VACUUM copies the whole store there
            db.exec_driver_sql("VACUUM")
            is_busy = db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        return f"{self}-wal, since a reader kept it busy; run this command again" if is_busy else None

    @contextmanager
    def _as_store_error(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = " ".join(str(error.orig).split())
            raise StoreError(f"the store at {self} failed: {cause}") from error
        except PoolTimeout as error:
            raise StoreError(f"the store at {self} is too slow: all connections stay busy") from error

    def _sqlite(self) -> Engine:
        options = {"timeout": BUSY_SECONDS, "isolation_level": None, "check_same_thread": False}
        pool = {} if self.url.database else {"poolclass": StaticPool}
        engine = create_engine(self.url, connect_args=options, **pool)
        event.listen(engine, "connect", _configure_sqlite)
        return engine

    def _postgresql(self, connections: int) -> Engine:
        url = self.url if "+" in self.url.drivername else self.url.set(drivername="postgresql+psycopg2")
        url = url.set(query={**_POSTGRESQL_DEFAULTS, **url.query})
        # Behind a pooler such as PgBouncer, the next transaction may lack the statements that one prepared.
        options = {"prepare_threshold": None} if url.drivername.endswith("+psycopg") else {}
        try:
            return create_engine(
                url, connect_args=options, pool_size=connections, pool_pre_ping=True, hide_parameters=True
            )
        except NoSuchModuleError:
            raise UsageError(
                f"the store's URL must start with postgresql://, not {url.drivername}://"
            ) from None
        except ImportError as error:
            raise UsageError(f"a PostgreSQL store needs the `postgres` extra ({error})") from None

    def _revision(self) -> str | None:
        with self.connection() as connection:
            if not inspect(connection).has_table(schema.VERSION_TABLE):
                return None
            return connection.scalar(text(f"SELECT version_num FROM {schema.VERSION_TABLE}"))  # type: ignore[no-any-return]

    def _migrate(self) -> None:
        from airflow_provider_monitor.store.migrations import upgrade

        with self.transaction("migration") as connection:
            upgrade(connection, str(self))


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    _use_write_ahead_log(connection)
    connection.execute("PRAGMA secure_delete=FAST")  # some builds write zeros over each page that is freed
    connection.execute("PRAGMA temp_store=MEMORY")


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # Changing the journal of a new file does not wait for other processes, as every other statement does.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
