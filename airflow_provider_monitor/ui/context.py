"""The dependencies of routes: the store, the section that the path names, and a page of a long list."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Query, Request
from sqlalchemy import Connection

from airflow_provider_monitor.config.section import section_id_of
from airflow_provider_monitor.hooks.settings import airflow_settings
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.store.queries.sections import section_ids
from airflow_provider_monitor.store.schema import metadata
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.ui.access import LoggedIn, SectionDag

PAGE_SIZE = 50


def _store(request: Request) -> Iterator[Store]:
    """The store or, until a run has created it, an empty one in memory."""
    url = airflow_settings().store
    try:
        store = Store.open(url, create=False)
    except UsageError as error:
        request.state.no_store = str(error)
        store = Store("sqlite://")
        metadata.create_all(store.engine)
    with closing(store):
        yield store


OpenStore = Annotated[Store, Depends(_store)]


def _connection(store: OpenStore) -> Iterator[Connection]:
    with store.connection() as db:
        yield db


Db = Annotated[Connection, Depends(_connection)]


def _readable_sections(user: LoggedIn, db: Db) -> list[str]:
    return [id_ for id_ in section_ids(db) if id_ in user.sections]


ReadableSections = Annotated[list[str], Depends(_readable_sections)]


@dataclass(frozen=True)
class SectionRef:
    """The section that a page is about."""

    id: str
    dag: SectionDag

    @property
    def site(self) -> str:
        return self.id.partition("/")[0]

    @property
    def path(self) -> str:
        return f"/sections/{self.id}"


def _readable_section(site: str, slug: str, user: LoggedIn) -> SectionRef:
    section = f"{site}/{slug}"
    dag = user.readable_among([section]).get(section)
    if dag is None:
        raise HTTPException(404, f"Airflow has no DAG for `{section}` that you may read.")
    return SectionRef(section, dag)


ReadableSection = Annotated[SectionRef, Depends(_readable_section)]


def section_path(dag_id: str) -> str:
    """The path of the Section page for a DAG."""
    if section := section_id_of(dag_id):
        return f"/sections/{section}"
    raise HTTPException(404, "This DAG is not a section's. Sections are listed under Monitor, in the menu.")


@dataclass(frozen=True)
class Paging:
    page: Annotated[int, Query(ge=1, le=100_000)] = 1

    @property
    def skip(self) -> int:
        return (self.page - 1) * PAGE_SIZE


Paged = Annotated[Paging, Depends()]
