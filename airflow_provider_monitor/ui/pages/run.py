"""One run, as a funnel from headlines to documents."""

from collections.abc import Mapping
from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.store.queries.runs import link_results, run_named
from airflow_provider_monitor.ui.context import Db, ReadableSection, section_path
from airflow_provider_monitor.ui.rendering import redirect, render

router = APIRouter()

_LINKS_SHOWN = 100
# The title of each stage's output, and the counts that add up to it.
_OUTPUTS = {
    Stage.LISTING: ("Headlines found", {Count.HEADLINES, Count.NEW, Count.REOPENED, Count.STORED_ARTICLES}),
    Stage.TITLES: ("Links to read", {Count.NEW, Count.REOPENED}),
    Stage.GROUPS: ("Content groups", set()),  # it places known headlines too, and drops none
    Stage.FETCH: ("Articles fetched", {Count.FETCHED, Count.SHARED}),
    Stage.CONTENT: ("Articles read", {Count.BY_FILTER, Count.FELL_BACK, Count.AUTOMATICALLY}),
    Stage.GALLERY: ("Checked for slides", {Count.WITH_A_GALLERY, Count.WITHOUT_A_GALLERY}),
    Stage.DEDUP: ("New or changed", {Count.NEW, Count.REVISED, Count.KNOWN_FROM_ANOTHER_SECTION}),
    Stage.ALERTS: ("Matches of alerts", {Count.MATCHES}),
    Stage.EMIT: ("Documents delivered", {Count.DOCUMENTS}),
}
# Counts that describe a stage's work, and are neither passed on nor dropped.
_OF_LISTINGS = {Count.PAGES, Count.STORED_LISTINGS, Count.TRIED_AGAIN, Count.IN_A_GROUP, Count.IN_NO_GROUP}
_DETAILS = _OF_LISTINGS | {Count.ARTICLES, Count.GALLERIES, Count.REVISIONS, Count.STORIES}
_LABELS: dict[str, str] = {
    Count.PAGES: "listing pages",
    Count.KNOWN: "known from earlier runs",
    Count.REOPENED: "to be read again",
    Count.SHARED: "already stored",
    Count.POSTPONED: "put off, as the site asked",
    Count.BY_FILTER: "by a content filter",
    Count.FELL_BACK: "automatically, as no filter matched",
    Count.DUPLICATE: "duplicates",
    Count.GONE: "gone from the site",
}


class Step(NamedTuple):
    stage: str
    title: str
    passed: int
    details: dict[str, int]
    drops: dict[str, int]


@router.get("/dags/{dag_id}/run")
def run_tab(request: Request, dag_id: str, name: str) -> Response:
    return redirect(request, f"{section_path(dag_id)}/run", name=name)


@router.get("/sections/{site}/{slug}/run")
def run_page(request: Request, section: ReadableSection, db: Db, name: str) -> Response:
    run = run_named(db, section.id, name)
    steps = [_step(stage, run.counts[stage]) for stage in _OUTPUTS if run and stage in run.counts]
    return render(
        request,
        "run",
        section=section,
        name=name,
        run=run,
        steps=steps,
        widest=max([1, *(step.passed + sum(step.drops.values()) for step in steps)]),
        link_results=link_results(db, run.id, section.id, _LINKS_SHOWN) if run else {},
    )


def _step(stage: Stage, counts: Mapping[str, int]) -> Step:
    """The stage's row in the funnel. A count that is not listed here shows as a drop, so none is hidden."""
    title, passing = _OUTPUTS[stage]
    details, drops = dict[str, int](), dict[str, int]()
    for name, count in counts.items():
        if count and name not in (Count.HEADLINES, Count.DOCUMENTS):
            (details if name in passing | _DETAILS else drops)[_LABELS.get(name, name)] = count
    return Step(stage, title, sum(counts.get(name, 0) for name in passing), details, drops)
