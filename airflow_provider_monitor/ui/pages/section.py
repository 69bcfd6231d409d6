"""One section: its health, its links over time, its headlines, and what is stuck."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Request, Response

from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import FindingKind
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.pipeline.frontier.requeue import retry_links
from airflow_provider_monitor.store.queries import sections as queries
from airflow_provider_monitor.store.queries.runs import latest_runs, written_by_others_since
from airflow_provider_monitor.store.tables.links import EventOrigin
from airflow_provider_monitor.ui.access import LoggedIn
from airflow_provider_monitor.ui.charts import DAY, HOUR, Chart, Period
from airflow_provider_monitor.ui.context import PAGE_SIZE, Db, OpenStore, Paged, ReadableSection, section_path
from airflow_provider_monitor.ui.rendering import redirect, render
from airflow_provider_monitor.ui.status import SectionHealth

router = APIRouter()

_PERIODS = {"48h": Period(48, HOUR), "14d": Period(14, DAY), "90d": Period(90, DAY)}
_SERIES = (State.DELIVERED, State.DUPLICATE, queries.FAILED, State.WAITING, State.EXCLUDED)
_REPAIRABLE = {
    FindingKind.NO_MATCH,
    FindingKind.LOW_YIELD,
    FindingKind.MISSED,
    FindingKind.PAGINATION,
    FindingKind.FALLBACK,
    FindingKind.BOILERPLATE,
    FindingKind.FAILING,
}
_RUNS_SHOWN = 8


@router.get("/dags/{dag_id}")
def dag_tab(request: Request, dag_id: str) -> Response:
    return redirect(request, section_path(dag_id))


@router.get("/sections/{site}/{slug}")
def section_page(
    request: Request,
    user: LoggedIn,
    section: ReadableSection,
    db: Db,
    paging: Paged,
    span: Literal["48h", "14d", "90d"] | None = None,
    retried: int | None = None,
) -> Response:
    now, id_ = datetime.now(UTC), section.id
    summary = queries.section_summaries(db, id_).get(id_) or queries.SectionSummary(id_)
    health = SectionHealth.of(section.dag, summary, now)
    first_found = queries.first_found(db, id_)
    span = span or ("14d" if first_found and now - first_found > 2 * DAY else "48h")
    starts, hourly = _PERIODS[span].starts(now), _PERIODS[span].step == HOUR
    open_counts = queries.open_counts(db, [id_])[id_]
    written_by = written_by_others_since(db, id_, starts[0])
    return render(
        request,
        "section",
        section=section,
        health=health,
        is_repairable=any(finding.kind in _REPAIRABLE for finding in health.findings),
        has_links=first_found is not None,
        delay=queries.delivery_delays(db, [id_], now - queries.DELAY_PERIOD).get(id_),
        span=span,
        hourly=hourly,
        chart=Chart.of(queries.states_over_time(db, [id_], starts[0], hourly=hourly)[id_], starts, *_SERIES),
        written_by=written_by,
        readable=user.readable_among(written_by),
        groups=by_group(queries.current_headlines(db, [id_])),
        left_out=queries.left_out_boxes(db, id_),
        open_counts=open_counts,
        open_links=queries.open_links(db, id_, paging.skip, PAGE_SIZE),
        runs=latest_runs(db, id_, _RUNS_SHOWN),
        may_edit=user.may_edit(section.dag),
        retried=retried,
        now=now,
        paging=paging,
        has_more=open_counts.total() > paging.skip + PAGE_SIZE,
    )


@router.post("/sections/{site}/{slug}/retry")
def retry(
    request: Request,
    user: LoggedIn,
    section: ReadableSection,
    store: OpenStore,
    link: Annotated[int | None, Form()] = None,
) -> Response:
    """Makes one stuck link due, or all of them. The section's next run does the fetching."""
    if not user.may_edit(section.dag):
        raise HTTPException(403, "Retrying links takes the right to edit this section's DAG.")
    reason, origin = f"tried again at the request of {user.name}", EventOrigin(datetime.now(UTC), "retry")
    with store.write(section.site) as tables:
        count = retry_links(tables, section.id, reason, origin, lambda each: link in (None, each.id))
    return redirect(request, section.path, retried=count)


def by_group(headlines: Iterable[Headline]) -> list[tuple[str, str | None, list[Headline]]]:
    """Title, key and headlines of each content group in page order, and then of the rest."""
    groups: dict[tuple[int, str, str | None], list[Headline]] = defaultdict(list)
    for headline in headlines:
        if headline.excluded:
            groups[2, "Excluded", None].append(headline)
        elif pocket := headline.pocket:
            groups[0, pocket.title or pocket.key, pocket.key].append(headline)
        else:
            groups[1, "In no group", None].append(headline)
    return [(*group[1:], groups[group]) for group in sorted(groups, key=lambda group: group[0])]
