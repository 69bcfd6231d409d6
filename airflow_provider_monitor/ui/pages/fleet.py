"""Every section, those that need attention first."""

from collections import Counter
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from fastapi import APIRouter, Request, Response

from airflow_provider_monitor.config.values import has_any_tag
from airflow_provider_monitor.model.cost import SortKey
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.store.queries import sections as queries
from airflow_provider_monitor.store.queries.figures import section_figures
from airflow_provider_monitor.ui.access import LoggedIn
from airflow_provider_monitor.ui.charts import DAY, Chart, Period
from airflow_provider_monitor.ui.context import PAGE_SIZE, Db, Paged
from airflow_provider_monitor.ui.rendering import render
from airflow_provider_monitor.ui.status import SectionHealth, Status, config_issues_in

router = APIRouter()

_TREND_PERIOD = Period(14, DAY)
_ORDER = {status: position for position, status in enumerate(Status)}


@router.get("/")
def fleet(
    request: Request,
    user: LoggedIn,
    db: Db,
    paging: Paged,
    q: str = "",
    status: str = "",
    site: str = "",
    tag: str = "",
    sort: SortKey | None = None,
) -> Response:
    now, known = datetime.now(UTC), queries.section_summaries(db)
    everything = [
        SectionHealth.of(dag, known.get(id_) or queries.SectionSummary(id_), now)
        for id_, dag in user.sections.items()
    ]
    found = [each for each in everything if not site or each.site == site]
    found = [each for each in found if not tag or has_any_tag(each.dag.tags, [tag])]
    words = q.casefold().split()
    found = [each for each in found if not words or _has_words(each, words)]
    chosen = [each for each in found if not status or status in each.statuses]
    chosen.sort(key=lambda each: (_ORDER[each.status], each.site, each.summary.id))
    page = slice(paging.skip, paging.skip + PAGE_SIZE)
    polled = {each.summary.id for each in everything if each.status not in (Status.PAUSED, Status.REMOVED)}
    measured = [each.summary.id for each in (chosen if sort else chosen[page])]
    figures = section_figures(db, measured, now, stopped=known.keys() - polled)
    if sort:
        chosen.sort(key=lambda each: figures[each.summary.id].rank(sort))
    shown = chosen[page]
    ids, days = [each.summary.id for each in shown], _TREND_PERIOD.starts(now)
    states = queries.states_over_time(db, ids, days[0])
    return render(
        request,
        "fleet",
        form={"q": q, "status": status, "site": site, "tag": tag, "sort": sort},
        size=len(everything),
        sites=sorted({each.site for each in everything}),
        tags=sorted({tag for each in everything for tag in each.tags}, key=str.casefold),
        found=len(found),
        statuses=Counter(status for each in found for status in each.statuses),
        order=list(Status),
        groups=[(*key, list(group)) for key, group in groupby(shown, lambda each: (each.status, each.site))],
        trends={id_: Chart.of(states[id_], days, State.DELIVERED) for id_ in ids},
        figures=figures,
        open_counts=queries.open_counts(db, ids),
        issues=sorted({issue for text in user.config_errors() for issue in config_issues_in(text)}),
        paging=paging,
        total=len(chosen),
        has_more=len(chosen) > paging.skip + PAGE_SIZE,
    )


def _has_words(health: SectionHealth, words: list[str]) -> bool:
    causes = (f"{title} {message}" for _, title, message in health.causes)
    mistakes = (f"{Path(path).name}:{line} {message}" for path, line, message in health.issues)
    text = " ".join([health.summary.id, health.name, *causes, *mistakes]).casefold()
    return all(word in text for word in words)
