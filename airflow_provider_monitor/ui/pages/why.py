"""What happened to a URL."""

from fastapi import APIRouter, Request, Response

from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.store.queries.link_history import link_history
from airflow_provider_monitor.ui.access import LoggedIn
from airflow_provider_monitor.ui.context import Db
from airflow_provider_monitor.ui.rendering import render

router = APIRouter()


@router.get("/why")
def why(request: Request, user: LoggedIn, db: Db, url: str = "") -> Response:
    url, found, problem = url.strip(), None, None
    try:
        if url:
            whole = link_history(db, url)
            concerned = {placement.section for placement in (*whole.placements, *whole.similar)}
            found = link_history(db, url, visible=set(user.readable_among(concerned)))
    except UsageError as error:
        problem = str(error)
    return render(request, "why", url=url, found=found, problem=problem)
