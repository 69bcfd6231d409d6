"""All SQL, behind one object."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from airflow_provider_monitor.store.clock import Clock
from airflow_provider_monitor.store.database import Database
from airflow_provider_monitor.store.documents import Documents
from airflow_provider_monitor.store.hosts import Hosts
from airflow_provider_monitor.store.links import Links
from airflow_provider_monitor.store.outbox import Outbox
from airflow_provider_monitor.store.pages import Pages
from airflow_provider_monitor.store.runs import Runs
from airflow_provider_monitor.store.sections import Sections


class Tables:
    """The tables, as one connection sees them."""

    def __init__(self, connection: Connection) -> None:
        self.sections = Sections(connection)
        self.runs = Runs(connection)
        self.pages = Pages(connection)
        self.links = Links(connection)
        self.documents = Documents(connection)
        self.outbox = Outbox(connection)
        self.hosts = Hosts(connection)
        self.clock = Clock(connection)


class Store(Database):
    @contextmanager
    def read(self) -> Iterator[Tables]:
        with self.reading() as connection:
            yield Tables(connection)

    @contextmanager
    def write(self, lock: str) -> Iterator[Tables]:
        """`lock` is the site for anything about its sections, and the host for pacing."""
        with self.writing(lock) as connection:
            yield Tables(connection)
