"""Tells the checks which DAGs are paused or gone.

A trigger cannot ask. Airflow stops a paused DAG's trigger only when it next parses the file, and that of a
removed DAG never. So this runs in the triggerer's main process, which has Airflow's database.
"""

import logging
import time
from contextlib import closing, suppress
from typing import Any, NoReturn

from airflow.models import DagModel
from airflow.models.asset import AssetModel, DagScheduleAssetReference
from airflow.models.dagbag import DagPriorityParsingRequest
from airflow.utils.session import create_session
from sqlalchemy import Select, select
from sqlalchemy.exc import IntegrityError

from airflow_provider_monitor.config.section import asset_uri_of, section_of_asset
from airflow_provider_monitor.hooks.settings import airflow_settings
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.triggers.listings import LISTINGS

log = logging.getLogger(__name__)

_EVERY_SECONDS = 5
_WATCHED = select(AssetModel.uri).join(AssetModel.scheduled_dags).join(DagScheduleAssetReference.dag)
_OURS = AssetModel.uri.like(asset_uri_of("%", LISTINGS))


def keep_pauses_current() -> NoReturn:
    while True:
        try:
            while not _sections(_WATCHED.where(_OURS).limit(1)):  # until then, no store is needed
                time.sleep(_EVERY_SECONDS)
            with closing(Store.open(airflow_settings().store)) as store:
                while True:
                    _copy_pauses(store)
                    time.sleep(_EVERY_SECONDS)
        except Exception:
            log.exception("The checks could not be told which DAGs are paused")
            time.sleep(_EVERY_SECONDS)


def _copy_pauses(store: Store) -> None:
    paused = _sections(_WATCHED.where(_OURS, DagModel.is_paused | DagModel.is_stale))
    with store.autocommit() as tables:
        resumed = tables.watches.pause_only(paused)
    if resumed:
        _parse_soon({asset_uri_of(section, LISTINGS) for section in resumed})


def _sections(query: Select[Any]) -> set[str]:
    with create_session() as session:
        return {section for uri in session.scalars(query) if (section := section_of_asset(uri, LISTINGS))}


def _parse_soon(uris: set[str]) -> None:
    """Has Airflow parse the files of these assets' DAGs. Only that brings back a trigger which it removed."""
    with create_session() as session:
        rows = session.execute(
            _WATCHED.add_columns(DagModel.bundle_name, DagModel.relative_fileloc).where(_OURS)
        )
        files = {(bundle, file) for uri, bundle, file in rows if uri in uris}
    for file in files:
        with suppress(IntegrityError), create_session() as session:  # it may have been asked for already
            session.add(DagPriorityParsingRequest(*file))
