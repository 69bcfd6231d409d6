"""Each section's config as last run, its crawl state, its health, its listings and its open polls."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import delete, exists, select, update

from airflow_provider_monitor.config.loader import parse_section
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.config.values import has_any_tag
from airflow_provider_monitor.model.errors import ConfigError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.health import Finding, Level, level_of, without_config_errors
from airflow_provider_monitor.model.poll import CrawlState, ListingPage, Poll
from airflow_provider_monitor.model.states import Stage, State
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.store.schema import (
    former_configs,
    links,
    listings,
    marked_folders,
    outbox,
    polls,
    sections,
)
from airflow_provider_monitor.store.tables.base import TableGateway, by_first_column

MAX_HEADLINES_KEPT = 300


@dataclass(frozen=True)
class SectionState:
    """What is stored of a section between runs."""

    config: str
    path: str
    source: str
    site_source: str
    crawl_state: CrawlState
    level: Level
    polled_at: datetime | None
    news_at: datetime | None

    def section(self) -> Section:
        """The section as it last ran."""
        return parse_section(self.source, Path(self.path), self.site_source)


_STATE = select(*(sections.c[field.name] for field in fields(SectionState)))


class Sections(TableGateway):
    def state(self, section: str) -> SectionState | None:
        row = self.db.execute(_STATE.where(sections.c.id == section)).first()
        if row is None:
            return None
        crawl_state = CrawlState.model_validate_json(row.crawl_state)
        return replace(SectionState(*row), crawl_state=crawl_state, level=Level(row.level))

    def level(self, section: str) -> Level:
        return Level(self.db.scalar(select(sections.c.level).where(sections.c.id == section)) or 0)

    def register(self, section: Section, config: str, crawl_state: CrawlState) -> None:
        schedule = section.schedule
        values = {
            "site": section.site,
            "name": section.name,
            "tags": section.tags,
            "path": str(section.path.absolute()),
            "source": section.source,
            "site_source": section.site_source,
            "config": config,
            "timezone": section.timezone,
            "interval_seconds": schedule.total_seconds() if isinstance(schedule, timedelta) else None,
            "crawl_state": crawl_state.model_dump_json(),
        }
        insert = self._insert(sections).values(id=section.id, **values)
        self.db.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))

    def paths(self, site: str | None = None) -> dict[str, Path]:
        """Where each section's file was when it last ran."""
        query = select(sections.c.id, sections.c.path)
        rows = self.db.execute(query.where(sections.c.site == site) if site else query)
        return {row.id: Path(row.path) for row in rows}

    def configs(self, *, site: str | None = None, mentioning: str = "") -> dict[str, Section]:
        """The sections as they last ran, of a site or with some text in their files."""
        has_text = (sections.c.source + sections.c.site_source).icontains(mentioning, autoescape=True)
        query = select(sections.c.id, sections.c.source, sections.c.path, sections.c.site_source)
        rows = self.db.execute(
            query.where(sections.c.site == site if site else has_text, sections.c.config != "")
        )
        found = {}
        for id_, source, path, site_source in rows:
            with suppress(ConfigError):  # it names a plugin that this machine lacks
                found[id_] = parse_section(source, Path(path), site_source)
        return found

    def tags(self, ids: Iterable[str] | None = None) -> dict[str, list[str]]:
        """The tags that these sections, or all, last ran with."""
        query = select(sections.c.id, sections.c.tags)
        return by_first_column(
            self.db.execute(query) if ids is None else self._where_in(query, sections.c.id, ids)
        )

    def tagged(self, wanted: Sequence[str]) -> list[str]:
        return [id_ for id_, tags in self.tags().items() if has_any_tag(tags, wanted)]

    def has_work_left(self, section: str, due_by: datetime | None = None) -> bool:
        """Whether a poll, a link or a document is unfinished. A planned revisit does not count."""
        is_due = links.c.due_at <= due_by if due_by else links.c.due_at.is_not(None)
        under_way = (links.c.state == State.WAITING) | (links.c.stage != Stage.FETCH)
        pending = (outbox.c.site == section.partition("/")[0], outbox.c.delivered_at.is_(None))
        work = (
            exists().where(polls.c.section == section)
            | exists().where(links.c.section == section, is_due, under_way)
            | exists().where(outbox.c.section == section, *pending)
        )
        return bool(self.db.scalar(select(work)))

    def note_replaced(self, section: str, config: str, run: int, now: datetime) -> None:
        self._upsert(former_configs, section=section, config=config, replaced_at=now, replaced_by=run)

    def was_replaced(self, section: str, config: str, since: datetime, but_by: int) -> bool:
        """Whether another run has replaced this config since then."""
        former = former_configs.c
        later = (former.config.in_([config, ""]), former.replaced_at > since, former.replaced_by != but_by)
        return self.db.scalar(select(former.config).where(former.section == section, *later)) is not None

    def marked_on(self, name: str) -> str | None:
        """The machine that first wrote this marker file."""
        return self.db.scalars(select(marked_folders.c.machine).filter_by(name=name)).first()

    def note_first_mark(self, name: str, machine: str) -> bool:
        """Records that the machine wrote this marker file. False if one is recorded already."""
        new = self._insert(marked_folders).values(name=name, machine=machine).on_conflict_do_nothing()
        return self.db.scalar(new.returning(marked_folders.c.name)) is not None

    def mark_unloadable(self, section: str, path: str, findings: Sequence[Finding]) -> None:
        """Adds the mistakes of a broken file to what the last poll found. Adds the row if there is none."""
        blank = {"source": "", "site_source": "", "config": "", "crawl_state": "{}"}
        new = self._insert(sections).values(id=section, site=section.partition("/")[0], path=path, **blank)
        self.db.execute(new.on_conflict_do_nothing())
        stored = self.db.scalars(select(sections.c.findings).where(sections.c.id == section)).one()
        self.set_health(section, [*findings, *without_config_errors(map(Finding.model_validate, stored))])

    def save_crawl_state(self, section: str, crawl_state: CrawlState, **times: datetime) -> None:
        self._set(section, crawl_state=crawl_state.model_dump_json(), **times)

    def set_health(self, section: str, findings: Sequence[Finding]) -> None:
        listed = [finding.model_dump(mode="json") for finding in findings]
        self._set(section, level=int(level_of(findings)), findings=listed)

    def set_headlines(self, section: str, headlines: Sequence[Headline]) -> None:
        shown = {"url", "title", "rank", "pocket", "found_by", "excluded"}
        kept = headlines[:MAX_HEADLINES_KEPT]
        self._set(section, headlines=[headline.model_dump(mode="json", include=shown) for headline in kept])

    def listed_keys(self, section: str) -> set[str]:
        """The URL keys of the first headlines of the latest poll."""
        listed = self.db.scalar(select(sections.c.headlines).where(sections.c.id == section)) or ()
        return {url_key(headline["url"]) for headline in listed}

    def listing(self, section: str, url: str) -> ListingPage | None:
        query = select(listings.c.page).where(listings.c.section == section, listings.c.key == url_key(url))
        stored = self.db.scalar(query)
        return ListingPage.model_validate_json(stored) if stored else None

    def keep_listing(self, section: str, page: ListingPage) -> None:
        self._upsert(listings, section=section, key=url_key(page.url), page=page.model_dump_json())

    def forget_listings(self, section: str) -> None:
        self.db.execute(delete(listings).where(listings.c.section == section))

    def add_poll(self, section: str, poll: Poll) -> None:
        new = polls.insert().values(section=section, stage=Stage.TITLES, poll=poll.model_dump_json())
        self.db.execute(new)

    def open_polls(self, section: str, *stages: Stage) -> dict[int, Poll]:
        """The polls that wait for one of the stages, by id and oldest first."""
        query = select(polls).filter_by(section=section).where(polls.c.stage.in_(stages)).order_by(polls.c.id)
        return {row.id: Poll.model_validate_json(row.poll) for row in self.db.execute(query)}

    def advance_poll(self, poll_id: int, to: Stage | None) -> None:
        this = polls.c.id == poll_id
        self.db.execute(update(polls).where(this).values(stage=to) if to else delete(polls).where(this))

    def _set(self, section: str, **values: Any) -> None:
        self.db.execute(update(sections).where(sections.c.id == section).values(values))
