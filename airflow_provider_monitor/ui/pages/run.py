"""One run, as a funnel from headlines to documents."""

from fastapi import APIRouter, Request, Response

from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.store.queries import runs as queries
from airflow_provider_monitor.store.queries.sections import current_headlines
from airflow_provider_monitor.ui.access import LoggedIn
from airflow_provider_monitor.ui.context import Db, ReadableSection, section_path
from airflow_provider_monitor.ui.funnel import funnel
from airflow_provider_monitor.ui.rendering import redirect, render

router = APIRouter()

_LINKS_SHOWN = 100


@router.get("/dags/{dag_id}/run")
def run_tab(request: Request, dag_id: str, name: str) -> Response:
    return redirect(request, f"{section_path(dag_id)}/run", name=name)


@router.get("/sections/{site}/{slug}/run")
def run_page(request: Request, user: LoggedIn, section: ReadableSection, db: Db, name: str) -> Response:
    if not (run := queries.run_named(db, section.id, name)):
        return render(request, "run", section=section, name=name, run=None)
    results = queries.link_results(db, run.id, section.id, _LINKS_SHOWN)
    written_by = queries.written_by_others_in(db, section.id, run.id)
    steps = funnel(run.counts, queries.excluded_by_titles(db, run.id), sum(written_by.values()))
    shown = {result.headline.url for result in results[Stage.TITLES]}
    return render(
        request,
        "run",
        section=section,
        name=name,
        run=run,
        steps=steps,
        is_quiet=run.finished_at and run.counts.get(Stage.LISTING) and Stage.TITLES not in run.counts,
        has_repeats=any(Count.REPEATS in counts for counts in run.counts.values()),
        widest=max([1, *(step.passed + step.dropped for step in steps)]),
        link_results=results,
        written_by=written_by,
        readable=user.readable_among(written_by),
        still_excluded=[h for h in current_headlines(db, [section.id]) if h.excluded and h.url not in shown],
    )
