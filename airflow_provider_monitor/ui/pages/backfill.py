"""The Section page's Backfill action, and the progress of its runs."""

from datetime import UTC, date, datetime
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response

from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.time import day_of
from airflow_provider_monitor.store.queries.runs import run_named
from airflow_provider_monitor.store.queries.sections import backfill_links_to_fetch, zone_of
from airflow_provider_monitor.ui.access import LoggedIn, backfill_runs
from airflow_provider_monitor.ui.context import Db, ReadableSection
from airflow_provider_monitor.ui.rendering import redirect, render

router = APIRouter()

_RUNS_SHOWN = 5
_EARLIEST_ZONE = "Pacific/Kiritimati"  # stands in for the zone of a section that has never run


@router.get("/sections/{site}/{slug}/backfill")
def form(request: Request, user: LoggedIn, section: ReadableSection, db: Db) -> Response:
    zone = zone_of(db, section.id)
    may_trigger = user.may_trigger(section.dag)
    return render(
        request, "parts/backfill", section=section, zone=zone, today=_today(zone), may_trigger=may_trigger
    )


@router.post("/sections/{site}/{slug}/backfill")
def start(
    request: Request,
    user: LoggedIn,
    section: ReadableSection,
    db: Db,
    since: Annotated[date, Form()],
    until: Annotated[date, Form()],
) -> Response:
    """Triggers one run for the days, unless one is already under way for them."""
    if not user.may_trigger(section.dag):
        raise HTTPException(403, "A backfill takes the right to trigger this section's DAG.")
    if section.dag.is_stale or section.dag.has_broken_config:
        raise UsageError("the section's file is missing or has a mistake, so it cannot be backfilled")
    if since > until:
        raise UsageError(f"the first day, {since}, is later than the last, {until}")
    if since > _today(zone_of(db, section.id)):
        raise UsageError(f"{since} has not begun")
    under_way = {(run.since, run.until) for run in backfill_runs(section.dag, _RUNS_SHOWN) if not run.is_over}
    if (str(since), str(until)) not in under_way:
        user.trigger(section.dag, {"since": str(since), "until": str(until)})
    return redirect(request, section.path)


@router.get("/sections/{site}/{slug}/backfill/progress")
def progress(request: Request, section: ReadableSection, db: Db) -> Response:
    runs = backfill_runs(section.dag, _RUNS_SHOWN)
    records = {run.id: run_named(db, section.id, run.id) for run in runs}
    return render(
        request,
        "parts/backfill_progress",
        section=section,
        runs=runs,
        counts={id_: record.counts if record else {} for id_, record in records.items()},
        to_fetch=backfill_links_to_fetch(db, section.id) if runs else 0,
    )


def _today(zone: str | None) -> date:
    return day_of(datetime.now(UTC), zone or _EARLIEST_ZONE)
