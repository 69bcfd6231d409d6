"""What each section costs and gives, over the last seven days."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, time, timedelta

from sqlalchemy import Connection, case, exists, func, select

from airflow_provider_monitor.model.cost import Figures
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.store.queries.sections import DELAY_PERIOD, delivery_delays, first_found
from airflow_provider_monitor.store.schema import costs, links

_DAY = timedelta(days=1)


def section_figures(
    db: Connection, ids: Collection[str], now: datetime, stopped: Iterable[str]
) -> dict[str, Figures]:
    """Each section's figures. What only the `stopped` sections also found is still a section's own."""
    figures = {id_: Figures() for id_ in ids}
    since = datetime.combine((now - DELAY_PERIOD + _DAY).date(), time(), UTC)

    def days_from(first: datetime | None) -> float:
        return max(1, (now - max(since, first or since)) / _DAY)

    sums = (func.min(costs.c.first_at), func.sum(costs.c.requests), func.sum(costs.c.cpu_seconds))
    spent = select(costs.c.section, *sums).where(costs.c.section.in_(ids), costs.c.day >= since.date())
    for id_, first, requests, seconds in db.execute(spent.group_by(costs.c.section)):
        figures[id_].requests_a_day = round(requests / days_from(first), 1)
        figures[id_].cpu_seconds_a_day = round(seconds / days_from(first), 2)
    for id_, stories, own in _stories(db, ids, since, list(stopped)):
        figures[id_].stories_a_day = round(stories / days_from(first_found(db, id_)), 1)
        figures[id_].own_share = own / stories
    for id_, delay in delivery_delays(db, ids, now - DELAY_PERIOD).items():
        figures[id_].delay_seconds = round(delay.total_seconds())
    return figures


def _stories(
    db: Connection, ids: Collection[str], since: datetime, stopped: list[str]
) -> list[tuple[str, int, int]]:
    """How many stories the polls of each section have found, and how many of them no other section has."""
    other = links.alias()
    elsewhere = exists().where(
        other.c.document_id == links.c.document_id,
        other.c.section != links.c.section,
        other.c.section.not_in(stopped),
    )
    counts = (
        func.count(each.distinct()) for each in (links.c.document_id, case((~elsewhere, links.c.document_id)))
    )
    found = (links.c.section.in_(ids), links.c.first_seen >= since, links.c.days.is_(None))
    # An expression in place of the column keeps the planner on the index of times.
    is_story = (links.c.state + "").in_([State.DELIVERED, State.DUPLICATE]), links.c.document_id + "" != ""
    query = select(links.c.section, *counts).where(*found, *is_story).group_by(links.c.section)
    return [(id_, stories, own) for id_, stories, own in db.execute(query)]
