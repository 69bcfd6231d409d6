"""Frees listed links that robots.txt forbade and now allows. It asks only the stored copy of that file."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from airflow_provider_monitor.fetch.robots import FORBIDDEN, Robots
from airflow_provider_monitor.model.errors import FetchError, RefusedError
from airflow_provider_monitor.model.link import HoldReason, Link
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.run import Run


async def refusal_reason(link: Link, error: RefusedError, run: Run) -> str:
    """A link that only leads to a forbidden address must be told apart, or every poll would request it."""
    if str(error) == FORBIDDEN and await _allowed([link], run):
        return "robots.txt does not allow the address that it redirects to"
    return str(error)


def free_allowed(refused: Sequence[Link], run: Run) -> None:
    forbidden = [link for link in refused if link.reason == FORBIDDEN]
    if forbidden and (allowed := asyncio.run(_allowed(forbidden, run))):
        with run.write() as tables:
            freed = [
                link.again(Stage.FETCH, "robots.txt now allows it", run.now())
                for link in tables.links.by_id(allowed)
                if link.hold == HoldReason.REFUSAL
            ]
            tables.links.save(freed, run.stamp())


async def _allowed(links: Sequence[Link], run: Run) -> list[int]:
    robots, ids = Robots(run.store, run.section.fetch.user_agent, _no_download), []
    for link in links:
        with suppress(FetchError):
            await robots.permit(link.url)
            ids.append(link.id)
    return ids


async def _no_download(url: str) -> NoReturn:
    raise FetchError(f"{url} is not stored")
