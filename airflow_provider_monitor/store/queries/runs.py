"""What runs did: their counts, the last stage that each link reached, and who wrote shared stories."""

from collections import defaultdict
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, func, select

from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import Finding
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.store.schema import documents, events, links, outbox, runs
from airflow_provider_monitor.store.tables.base import by_first_column


class RunRecord(NamedTuple):
    id: int
    name: str
    kind: str
    started_at: datetime
    finished_at: datetime | None
    counts: dict[str, dict[str, int]]
    """By stage."""
    findings: list[Finding]


class LinkResult(NamedTuple):
    """A link's last event in a run."""

    headline: Headline
    state: str
    text: str
    total: int
    """How many links ended at the same stage."""


_RUNS = select(*runs.c[RunRecord._fields])


def run_named(db: Connection, section: str, name: str) -> RunRecord | None:
    row = db.execute(_RUNS.where(runs.c.section == section, runs.c.name == name)).first()
    return _record(*row) if row else None


def latest_runs(db: Connection, section: str, limit: int) -> list[RunRecord]:
    query = _RUNS.where(runs.c.section == section).order_by(runs.c.started_at.desc()).limit(limit)
    return [_record(*row) for row in db.execute(query)]


def link_results(db: Connection, run: int, section: str, limit: int) -> dict[str, list[LinkResult]]:
    """The results by stage, at most `limit` for each. Links of other sections are left out."""
    # Being put in a group is no result.
    of_run = (events.c.run == run, events.c.stage != Stage.GROUPS)
    last = select(func.max(events.c.id)).where(*of_run).group_by(events.c.link)
    position = func.row_number().over(partition_by=events.c.stage, order_by=events.c.id).label("position")
    total = func.count().over(partition_by=events.c.stage).label("total")
    ended = (
        select(events.c.stage, links.c.headline, events.c.state, events.c.text, total, position)
        .join(links, links.c.id == events.c.link)
        .where(events.c.id.in_(last), links.c.section + "" == section)
        .subquery()
    )
    by_stage = defaultdict(list)
    for row in db.execute(select(ended).where(ended.c.position <= limit).order_by(ended.c.position)):
        headline = Headline.model_validate_json(row.headline)
        by_stage[row.stage].append(LinkResult(headline, row.state, row.text, row.total))
    return by_stage


def excluded_by_titles(db: Connection, run: int) -> int:
    """How many links have their exclusion by a title filter in the run's history."""
    excluded = (events.c.run == run, events.c.stage == Stage.TITLES, events.c.state == State.EXCLUDED)
    return db.execute(select(func.count(events.c.link.distinct())).where(*excluded)).scalar_one()


def written_by_others_in(db: Connection, section: str, run: int) -> dict[str, int]:
    """How many of the stories that the run finished each other section had already written to the sinks."""
    finished = (events.c.run == run, events.c.stage == Stage.EMIT, events.c.state == State.DELIVERED)
    of_run = links.c.id.in_(select(events.c.link).where(*finished))
    return _written_by_others(db, section, of_run, is_own=outbox.c.run + 0 == run)


def written_by_others_since(db: Connection, section: str, since: datetime) -> dict[str, int]:
    """The same for the delivered stories that the section has found since then."""
    found = (links.c.section == section) & (links.c.first_seen >= since) & (links.c.state == State.DELIVERED)
    return _written_by_others(db, section, found, is_own=outbox.c.section + "" == section)


def _written_by_others(
    db: Connection, section: str, chosen: ColumnElement[bool], is_own: ColumnElement[bool]
) -> dict[str, int]:
    """`is_own` compares an expression, which keeps the planner on the outbox's index of documents."""
    query = (
        select(documents.c.section, func.count())
        .join(links, (links.c.document_id == documents.c.id) & (documents.c.revision == 1))
        .where(chosen, documents.c.section != section)
        .where(~exists().where(outbox.c.document_id == documents.c.id, outbox.c.alert.is_(None), is_own))
    )
    return by_first_column(db.execute(query.group_by(documents.c.section).order_by(documents.c.section)))


def _record(*values: Any) -> RunRecord:
    *plain, by_stage = values
    findings = (Finding.model_validate(found) for listed in by_stage.values() for found in listed)
    return RunRecord._make([*plain, list(dict.fromkeys(findings))])
