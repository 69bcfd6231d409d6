"""The health of the sections, and what each has found recently."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median_high
from typing import Any, NamedTuple

from sqlalchemy import Connection, Text, cast, func, select

from airflow_provider_monitor.config.loader import files_named, load_section
from airflow_provider_monitor.model.errors import ConfigError, UsageError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import (
    Finding,
    FindingKind,
    Level,
    broken,
    level_of,
    warning,
    without_config_errors,
)
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.model.poll import CrawlState, StoryBox
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.store.schema import documents, links, outbox, pages, sections
from airflow_provider_monitor.store.tables.sections import Sections
from airflow_provider_monitor.store.tables.watches import Watches, WatchStatus, with_watch_findings

DELAY_PERIOD = timedelta(days=7)
_GRACE = timedelta(minutes=15)

FAILED = "failed"
"""Counted in place of `quarantined`, and of `waiting` after a failure."""


@dataclass(frozen=True)
class SectionStatus:
    """A row of `monitor status`."""

    section: str
    level: Level
    findings: list[Finding]
    polled_at: datetime | None
    checked_at: datetime | None
    news_at: datetime | None
    waiting: int
    quarantined: int
    is_removed: bool
    """Whether its file is gone."""

    @property
    def health(self) -> str:
        return "removed" if self.is_removed and not self.findings else self.level.name.lower()


class SectionSummary(NamedTuple):
    """What the pages need of a section's row. The defaults are for one that has never run."""

    id: str
    name: str | None = None
    findings: str = "[]"
    """As JSON, since a large fleet shows few of them."""
    polled_at: datetime | None = None
    news_at: datetime | None = None
    interval_seconds: float | None = None
    config: str = ""
    """The digest of its config, which it has once a run of any kind has begun."""
    watch: WatchStatus | None = None

    @property
    def checked_at(self) -> datetime | None:
        return _last_check(self.polled_at, self.watch)


class OpenLink(NamedTuple):
    """A link that is waiting or quarantined."""

    id: int
    headline: Headline
    state: str
    reason: str
    failures: int
    due_at: datetime | None


class StoredPage(NamedTuple):
    warc_ref: str
    key: str
    role: str
    fetched_at: datetime


def fleet_status(db: Connection, now: datetime) -> list[SectionStatus]:
    """Every section, worst first. Those whose files are gone come last, unless they have work left."""
    counts = [
        select(func.count()).where(links.c.section == sections.c.id, links.c.state == state).scalar_subquery()
        for state in (State.WAITING, State.QUARANTINED)
    ]
    columns = sections.c["id", "path", "findings", "polled_at", "news_at", "interval_seconds"]
    statuses, watches = [], Watches(db).statuses()
    for row in db.execute(select(*columns, *counts)):
        section, path, stored, polled_at, news_at, interval, waiting, quarantined = row
        is_gone, overdue = is_removed(Path(path)), not_polled(polled_at, interval, now)
        has_work_left = (is_gone or overdue) and Sections(db).has_work_left(section)
        watch = watches.get(section)
        findings = [*with_watch_findings(_still_true(stored, Path(path)), watch, now), *overdue]
        if has_work_left:
            cause = f"{path} is gone" if is_gone else "It is not polled"
            message = f"{cause}, and it has stories that are not delivered yet."
            findings.append(broken(FindingKind.STRANDED, message))
        elif is_gone:
            findings = []
        findings.sort(key=lambda finding: -finding.level)
        times = (polled_at, _last_check(polled_at, watch), news_at)
        statuses.append(
            SectionStatus(section, level_of(findings), findings, *times, waiting, quarantined, is_gone)
        )
    return sorted(statuses, key=lambda status: (-status.level, status.is_removed, status.section))


def not_polled(polled_at: datetime | None, interval_seconds: float | None, now: datetime) -> list[Finding]:
    """A warning if three polls have been missed, which no run can report."""
    if not (polled_at and interval_seconds):
        return []
    if now < polled_at + timedelta(seconds=3 * interval_seconds) + _GRACE:
        return []
    advice = "Check that its DAG is not paused and the scheduler runs."
    return [warning(FindingKind.NOT_POLLED, f"Not polled since {polled_at:%F %R} UTC. {advice}")]


def section_ids(db: Connection) -> list[str]:
    return list(db.scalars(select(sections.c.id)).all())


def sections_called(name: str, ids: Iterable[str]) -> list[str]:
    """The section with this id, or the sections of the site with this name."""
    if chosen := sorted(id_ for id_ in ids if name in (id_, id_.partition("/")[0])):
        return chosen
    raise UsageError(f"no section or site called `{name}` has run; a section's id is `site/section`")


def sections_tagged(db: Connection, tags: Sequence[str]) -> list[str]:
    if tagged := Sections(db).tagged(tags):
        return tagged
    raise UsageError(f"no section with the tag `{'` or `'.join(tags)}` has run")


def section_summaries(db: Connection, only: str | None = None) -> dict[str, SectionSummary]:
    columns = [
        cast(sections.c[n], Text) if n == "findings" else sections.c[n] for n in SectionSummary._fields[:-1]
    ]
    query = select(*columns).where(sections.c.id == only) if only else select(*columns)
    watches = Watches(db).statuses(only)
    return {row[0]: SectionSummary._make((*row, watches.get(row[0]))) for row in db.execute(query).all()}


def delivery_delays(db: Connection, ids: Collection[str], since: datetime) -> dict[str, timedelta]:
    """For each section, the median time from publication to first delivery of the stories since then."""
    delivered = func.min(outbox.c.delivered_at).label("delivered")
    query = (
        select(documents.c.section, documents.c.published, delivered)
        .join(outbox, (outbox.c.document_id == documents.c.id) & (outbox.c.revision == documents.c.revision))
        .where(documents.c.section.in_(ids), documents.c.created_at >= since, documents.c.revision == 1)
        .where(documents.c.id == documents.c.article_id, documents.c.published >= since)
        .group_by(documents.c.id, documents.c.section, documents.c.published)
    )
    began = {section: first_found(db, section) or since for section in ids}
    delays = defaultdict(list)
    for section, published, delivered_at in db.execute(query):
        is_exact = published.second or published.minute % 15  # a bare date is midnight in some zone
        if delivered_at and is_exact and began[section] <= published <= delivered_at:
            delays[section].append(delivered_at - published)
    return {section: median_high(each) for section, each in delays.items()}


def current_headlines(db: Connection, ids: Collection[str]) -> list[Headline]:
    stored = db.scalars(select(sections.c.headlines).where(sections.c.id.in_(ids)))
    return [Headline.model_validate(headline) for listed in stored for headline in listed]


def left_out_boxes(db: Connection, section: str) -> list[StoryBox]:
    """The boxes on the section's listings that its config leaves out on purpose."""
    stored = db.scalar(select(sections.c.crawl_state).where(sections.c.id == section))
    boxes = CrawlState.model_validate_json(stored).of_any_page().left_out if stored else ()
    return list({(box.selector, box.headings): box for box in boxes}.values())


def states_over_time(
    db: Connection, ids: Collection[str], since: datetime, *, hourly: bool = False
) -> dict[str, dict[datetime, Counter[str]]]:
    """For each section, and each day or hour in UTC, the present states of the links found then."""
    period = func.substr(cast(links.c.first_seen, Text), 1, len("2000-01-01 00" if hourly else "2000-01-01"))
    found = select(links.c.section, period.label("period"), links.c.state, (links.c.failures > 0).label("f"))
    recent = found.where(links.c.section.in_(ids), links.c.first_seen >= since).subquery()
    counts: dict[str, dict[datetime, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    rows = db.execute(select(recent, func.count()).group_by(*recent.c))
    for section, start, state, has_failed, count in rows:
        is_failed = state == State.QUARANTINED or (state == State.WAITING and has_failed)
        moment = datetime.fromisoformat(f"{start}:00Z" if hourly else f"{start} 00:00Z")
        counts[section][moment][FAILED if is_failed else state] += count
    return counts


def zone_of(db: Connection, section: str) -> str | None:
    return db.scalars(select(sections.c.timezone).where(sections.c.id == section)).first()


def first_found(db: Connection, section: str) -> datetime | None:
    return db.scalars(select(func.min(links.c.first_seen)).where(links.c.section == section)).first()


def open_counts(db: Connection, ids: Collection[str]) -> dict[str, Counter[str]]:
    """How many links of each section are waiting or quarantined."""
    query = select(links.c.section, links.c.state, func.count()).where(*_open_in(ids))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for section, state, count in db.execute(query.group_by(links.c.section, links.c.state)):
        counts[section][state] = count
    return counts


def backfill_links_to_fetch(db: Connection, section: str) -> int:
    waiting = (links.c.section == section, links.c.state == State.WAITING, links.c.stage == Stage.FETCH)
    return db.execute(select(func.count()).where(*waiting, links.c.days.is_not(None))).scalar_one()


def open_links(db: Connection, section: str, skip: int, limit: int) -> list[OpenLink]:
    """Quarantined links, then those that failed most."""
    query = select(*links.c[OpenLink._fields]).where(*_open_in([section]))
    order = (links.c.state, links.c.failures.desc(), links.c.id.desc())
    rows = db.execute(query.order_by(*order).offset(skip).limit(limit))
    return [OpenLink(id_, Headline.model_validate_json(text), *rest) for id_, text, *rest in rows]


def stored_pages(db: Connection, section: str, start_urls: Sequence[str], limit: int) -> list[StoredPage]:
    """The latest copies of the start pages, of `limit` further listings, and of the newest articles.

    A backfill's articles are given only if there are no others.
    """
    entry = select(*pages.c[StoredPage._fields])
    listed = entry.filter_by(section=section, role=Role.LISTING).order_by(pages.c.fetched_at.desc())
    of_listings = (
        *(listed.filter_by(key=url_key(url)).limit(1) for url in start_urls),
        listed.where(pages.c.live).limit(limit),
    )
    # An expression in place of a column keeps the planner on the index of keys.
    copy = pages.alias()
    copies = (copy.c.key == links.c.key, copy.c.section + "" == section, copy.c.role + "" == Role.ARTICLE)
    latest_copy = select(copy.c.warc_ref).where(*copies).order_by(copy.c.fetched_at.desc()).limit(1)
    articles = (
        entry.join_from(links, pages, pages.c.warc_ref == latest_copy.correlate(links).scalar_subquery())
        .where(links.c.section == section)
        .order_by(links.c.first_seen.desc(), links.c.id)  # a revisit fetches old stories last
        .limit(limit)
    )
    rows = [row for query in of_listings for row in db.execute(query)]
    rows += db.execute(articles.where(links.c.days.is_(None))).all() or db.execute(articles).all()
    newest: dict[str, StoredPage] = {}
    for row in rows:
        newest.setdefault(row.key, StoredPage(*row))
    return list(newest.values())


def has_page(db: Connection, section: str, warc_ref: str) -> bool:
    """Whether the archived page is the section's. Ask this before reading a `warc_ref` that a user gave."""
    query = select(pages.c.key).where(pages.c.warc_ref == warc_ref, pages.c.section == section)
    return db.scalar(query) is not None


def _still_true(stored: list[object], path: Path) -> list[Finding]:
    """The stored findings, without the config's mistakes if its file loads again."""
    findings = list(map(Finding.model_validate, stored))
    if (others := without_config_errors(findings)) != findings:
        with suppress(ConfigError):
            load_section(path)
            return others
    return findings


def _last_check(polled_at: datetime | None, watch: WatchStatus | None) -> datetime | None:
    """When the listings were last read, by a run or by a check."""
    return max(filter(None, (polled_at, watch.checked_at if watch else None)), default=None)


def is_removed(path: Path) -> bool:
    """Whether the section's file is gone. False on a machine that lacks the whole folder of configs."""
    return path.parent.parent.is_dir() and not files_named(path.parent, path.stem)


def _open_in(ids: Collection[str]) -> tuple[Any, ...]:
    return links.c.section.in_(ids), links.c.state.in_([State.WAITING, State.QUARANTINED])
