"""The alerts with their health and matches, one alert, and the trial of a query."""

from datetime import UTC, datetime

import yaml
from fastapi import APIRouter, HTTPException, Request, Response
from sqlalchemy import Connection

from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.pipeline.alerts.report import snippet_of
from airflow_provider_monitor.query.parser import parse
from airflow_provider_monitor.query.snippet import Snippet, snippet
from airflow_provider_monitor.store.queries.alerts import (
    MATCHES,
    AlertStatus,
    alert_statuses,
    matches_by_day,
    recent_matches,
)
from airflow_provider_monitor.store.queries.search import Results, Search, search_page
from airflow_provider_monitor.ui.access import LoggedIn, User
from airflow_provider_monitor.ui.charts import DAY, Chart, Period
from airflow_provider_monitor.ui.context import PAGE_SIZE, Db, Paged, Paging, ReadableSections
from airflow_provider_monitor.ui.rendering import render

router = APIRouter()

_TREND_PERIOD, _HISTORY_PERIOD = Period(14, DAY), Period(30, DAY)


@router.get("/alerts")
def alerts_page(
    request: Request,
    user: LoggedIn,
    db: Db,
    readable: ReadableSections,
    paging: Paged,
    q: str = "",
    name: str = "",
) -> Response:
    if q.strip():
        return _trial(request, db, readable, paging, q.strip())
    everything = _visible(user, db)
    word = name.strip().casefold()
    chosen = [each for each in everything if word in f"{each.alert.name} {each.alert.query}".casefold()]
    shown, days = chosen[paging.skip : paging.skip + PAGE_SIZE], _TREND_PERIOD.starts(datetime.now(UTC))
    counts = matches_by_day(db, [each.alert.name for each in shown], readable, days[0])
    return render(
        request,
        "alerts",
        name=name,
        size=len(everything),
        rows=[(each, Chart.of(counts[each.alert.name], days, MATCHES)) for each in shown],
        paging=paging,
        total=len(chosen),
        has_more=len(chosen) > paging.skip + PAGE_SIZE,
    )


@router.get("/alerts/{name}")
def alert_page(request: Request, user: LoggedIn, db: Db, readable: ReadableSections, name: str) -> Response:
    status = next((each for each in _visible(user, db) if each.alert.name == name), None)
    if status is None:
        raise HTTPException(404, f"There is no alert `{name}` that you may see.")
    days = _HISTORY_PERIOD.starts(datetime.now(UTC))
    chart = Chart.of(matches_by_day(db, [name], readable, days[0])[name], days, MATCHES)
    recent = [(*each, snippet_of(each.clipping)) for each in recent_matches(db, name, readable, PAGE_SIZE)]
    return render(request, "alert", alert_status=status, chart=chart, recent=recent)


def _trial(request: Request, db: Connection, readable: list[str], paging: Paging, query: str) -> Response:
    """The stored documents that an alert with this query would match."""
    try:
        results, mistake = search_page(db, Search(readable, parse(query)), paging.skip, PAGE_SIZE), None
    except UsageError as error:
        results, mistake = Results([]), error
    return render(
        request,
        "alert_trial",
        status=400 if mistake else 200,
        query=query,
        mistake=mistake,
        results=results,
        rows=[(each, Snippet.whole(each, hits), snippet(each, hits)) for each, hits, _ in results.found],
        file=yaml.safe_dump({"query": " ".join(query.split())}, allow_unicode=True, width=float("inf")),
        paging=paging,
    )


def _visible(user: User, db: Connection) -> list[AlertStatus]:
    """An alert that covers none of the user's sections is for other people's clients."""
    statuses = alert_statuses(db)
    if user.reads_every_section:
        return statuses
    return [s for s in statuses if s.alert.config and any(map(s.alert.scope.includes_section, user.sections))]
