"""A section: one YAML file, one DAG."""

import re
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from pydantic import Field as Key
from pydantic import field_validator, model_validator

from airflow_provider_monitor.config.block import Block
from airflow_provider_monitor.config.emit import Destination
from airflow_provider_monitor.config.fetching import Backfill, Fetch, Pagination, PoolSource, Strategy
from airflow_provider_monitor.config.filters import Field, Filters, Group, Locator
from airflow_provider_monitor.config.processors import ProcessorEntry
from airflow_provider_monitor.config.values import (
    Duration,
    Encoding,
    Language,
    Many,
    Schedule,
    Tags,
    Url,
    Watch,
    Zone,
    suggestion,
    variables_in,
)
from airflow_provider_monitor.model.pool import ARTICLES, RESERVED_POOLS
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.model.urls import host_of, resolve

NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,99}")  # Airflow refuses a longer tag
HEARTBEAT = timedelta(hours=6)
DAG_ID_PREFIX = "monitor."
RUN_PARAMETERS = frozenset({"since", "until", "urls", "replay", "retry", "refetch", "refetch_only"})

BUILT_IN_FIELDS = {"title": "text", "published": "date", "authors": "text", "image": "image"}
"""Fields that replace a document's automatic values, with their types."""


class SectionConfig(Block):
    """One polled part of a site."""

    url: Many[Url] = Key(min_length=1)
    """The listings to poll: pages, feeds or sitemaps."""
    name: str | None = None
    """What people call the section."""
    tags: Tags = ()
    """Labels such as a country, a tier or a licence, for DAGs and documents. They add to the site's."""
    schedule: Schedule | None = timedelta(minutes=15)
    """An interval, a cron string in the section's zone, or `null` for none. With `watch` it is `6h`."""
    watch: Watch = None
    """How often to check the listings between runs: an interval from `10s`, or `auto` to learn it."""
    timezone: Zone = "UTC"
    """The zone of times that the site prints without one, and of a backfill's days."""
    language: Language | None = None
    """The language of dates and numbers, such as `es` or `en-GB`. By default, what each page declares."""
    encoding: Encoding | None = None
    """The pages' real encoding, for a site that declares a wrong one."""
    paused: bool = False
    """Whether the DAG is paused when Airflow first sees it."""
    revisit: Many[Duration] = (timedelta(hours=2), timedelta(days=1))
    """Read each article again at these times after it was first read. With `[]`, only on a sign of change."""
    feed: Many[Url] = ()
    """The section's feeds or sitemaps, which are read each hour for stories that the listing did not give."""
    fetch: Fetch = Key(default_factory=Fetch)
    """How pages are requested."""
    pagination: Pagination | None = None
    """How the listing goes on. Without it a poll reads one page, and more only to close a gap."""
    pools: dict[str, Many[PoolSource]] = Key(default={})
    """Link pools by name. Their pages are read as listings, but those of `articles` as articles."""
    filters: Filters = Key(default_factory=Filters)
    """What to take from listings and articles."""
    ignore: Many[Locator] = ()
    """Boxes on the listing whose stories are not wanted. What a title filter takes is taken all the same."""
    unmatched: Literal["exclude", "collect"] = "exclude"
    """`exclude` the boxes that no title filter takes on the first poll, or `collect` and report them."""
    groups: Many[Group] = ()
    """The listing's content groups."""
    fields: dict[str, Field] = Key(default={})
    """Values to read on each article. `title`, `published`, `authors` and `image` replace automatic ones."""
    processors: Many[ProcessorEntry] = ()
    """Processors from installed packages, which enrich or drop each article, in this order."""
    backfill: Backfill = Key(default_factory=Backfill)
    """Where a backfill finds past stories."""
    emit: Many[Destination] = Key(default_factory=lambda: (Destination(jsonl="documents"),), min_length=1)
    """Where documents go. By default, JSON Lines files in `documents` under the home folder."""

    @model_validator(mode="after")
    def _watched_sections_run_seldom(self) -> Self:
        if self.watch and "schedule" not in self.model_fields_set:
            vars(self)["schedule"] = HEARTBEAT  # the model is frozen
        return self

    @field_validator("pools")
    @classmethod
    def _pools_are_valid(cls, pools: dict[str, tuple[PoolSource, ...]]) -> dict[str, tuple[PoolSource, ...]]:
        listing_pools = pools.keys() - {ARTICLES}
        for name, sources in pools.items():
            if not NAME.fullmatch(name):
                raise ValueError(f"`{name}` is not a pool name; use lower-case letters, digits, `-` and `_`")
            if name in RESERVED_POOLS:
                raise ValueError(f"the name `{name}` is taken by a built-in pool")
            variables = {word for source in sources for url in source.url for word in variables_in(url)}
            if taken := sorted(variables & RUN_PARAMETERS):
                raise ValueError(
                    f"the variable `{taken[0]}` has the name of a built-in run parameter; rename it"
                )
            for origin in (source.from_pool for source in sources):
                if origin and origin not in listing_pools:
                    raise ValueError(f"`{name}` is filled from `{origin}`, which is no pool of listings"
                                     + suggestion(origin, listing_pools))  # fmt: skip
        return pools

    @field_validator("fields")
    @classmethod
    def _built_in_fields_keep_their_types(cls, fields: dict[str, Field]) -> dict[str, Field]:
        for name, field in fields.items():
            expected = BUILT_IN_FIELDS.get(name)
            if not expected and name.lower() in BUILT_IN_FIELDS:
                raise ValueError(f"`{name}` would be a custom field; did you mean `{name.lower()}`?")
            if expected and field.type not in (None, expected) and (name, field.type) != ("image", "url"):
                raise ValueError(f"`{name}` always has the type `{expected}`")
        return fields

    def with_strategy(self, strategy: Strategy) -> Self:
        return self.model_copy(update={"fetch": self.fetch.model_copy(update={"strategy": strategy})})

    @cached_property
    def article_rules(self) -> str:
        """A hash of the keys that decide what is read from an article."""
        keys = {"filters": {"content", "gallery"}, "fields": True, "timezone": True, "language": True}
        keys["processors"] = True
        return digest(self.model_dump(mode="json", include=keys, exclude_defaults=True))  # type: ignore[arg-type]

    @property
    def pool_variables(self) -> list[str]:
        return sorted({name for template in self._pool_urls() for name in variables_in(template)})

    def _pool_urls(self) -> list[str]:
        return [url for sources in self.pools.values() for source in sources for url in source.url]

    @property
    def named_hosts(self) -> frozenset[str]:
        """The hosts that the config's author chose. Only these may be on a private network."""
        urls = [*self.url, *self.feed, *self.backfill.sitemap, self.backfill.url or "", *self._pool_urls()]
        return frozenset(host_of(url) for url in map(resolve, urls) if url)


class Section(SectionConfig):
    """A config together with its file, from which it gets its id."""

    site: str = Key(exclude=True)
    slug: str = Key(exclude=True)
    path: Path = Key(exclude=True)
    source: str = Key(exclude=True, repr=False)
    """The file as written."""
    site_source: str = Key("", exclude=True, repr=False)
    """The site's defaults as written."""

    @property
    def id(self) -> str:
        return f"{self.site}/{self.slug}"


def stages_of(config: SectionConfig, *, has_alerts: bool = False) -> list[Stage]:
    """The stages that a section needs, in order."""
    unused = {Stage.GROUPS: not config.groups, Stage.GALLERY: not config.filters.gallery}
    unused[Stage.ALERTS] = not has_alerts
    return [stage for stage in Stage if not unused.get(stage)]


def dag_id_of(section_id: str) -> str:
    return DAG_ID_PREFIX + section_id.replace("/", ".")


def section_id_of(dag_id: str) -> str | None:
    """The section that a DAG polls, or None if the DAG is not a section's."""
    names = dag_id.removeprefix(DAG_ID_PREFIX).split(".")
    is_ours = dag_id.startswith(DAG_ID_PREFIX) and len(names) == 2 and all(map(NAME.fullmatch, names))
    return "/".join(names) if is_ours else None


def asset_uri_of(section_id: str, subject: str = "documents") -> str:
    return f"monitor://{section_id}/{subject}"


def section_of_asset(uri: str, subject: str = "documents") -> str | None:
    """The section whose documents or listings an asset stands for, or None if it is another asset."""
    found = re.fullmatch(asset_uri_of("(.+)", subject), uri)
    return found[1] if found else None
