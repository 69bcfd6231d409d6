"""The rules that say which pages to request, and how."""

from datetime import timedelta
from typing import Literal, Self

from pydantic import Field, model_validator

from airflow_provider_monitor import __version__
from airflow_provider_monitor.config.block import Block
from airflow_provider_monitor.config.filters import Locator
from airflow_provider_monitor.config.values import (
    ConnectionId,
    Css,
    DayTemplate,
    Duration,
    Many,
    Seconds,
    Url,
    UrlTemplate,
)

Strategy = Literal["auto", "http", "browser"]


class Fetch(Block):
    """How pages are requested."""

    strategy: Strategy = "auto"
    """`http`, `browser`, or `auto`: HTTP, and the browser for pages that need it."""
    delay: Seconds = Field(default=1, ge=0, le=3600)
    """Seconds between requests to one host, over all sections. A longer `Crawl-delay` wins."""
    concurrency: int = Field(default=2, ge=1, le=64)
    """Requests in flight to one host, over all sections."""
    timeout: Seconds = Field(default=30, gt=0, le=600)
    """Seconds for one request or one rendering, from start to end."""
    budget: Duration = timedelta(minutes=5)
    """How long a scheduled run fetches articles, at most one interval. The rest wait for the next run."""
    user_agent: str = Field(default=f"airflow-provider-monitor/{__version__}", pattern=r"^[ -~]+$")
    """Sent with each request, and looked up in robots.txt. Add a way to reach you."""
    connection: Many[ConnectionId] = ()
    """Connections with a site's headers, cookies or login. Each goes only to its own host."""
    proxy: ConnectionId | None = None
    """The connection of an HTTP proxy, through which all pages are requested."""
    wait_for: Css | None = None
    """In the browser, a listing is ready when this appears. By default, when a title filter matches."""
    consent: Css | None = None
    """In the browser, a consent button to click when it is there."""


class Pagination(Block):
    """How a listing goes on. With none of `next`, `more` and `scroll`, `rel=next` links are followed."""

    next: Locator | None = None
    """The link to the next page."""
    more: Css | None = None
    """A "load more" button. Needs the browser."""
    scroll: bool = False
    """The listing grows when it is scrolled to its end. Needs the browser."""
    max_pages: int = Field(default=5, ge=1, le=1000)
    """Pages to read on each poll, the first included. A poll goes deeper by itself to close a gap."""

    @model_validator(mode="after")
    def _has_one_method(self) -> Self:
        if sum(map(bool, (self.next, self.more, self.scroll))) > 1:
            raise ValueError("takes only one of `next`, `more` and `scroll`")
        return self

    @property
    def in_browser(self) -> bool:
        return bool(self.more or self.scroll)

    def __str__(self) -> str:
        if self.next:
            return f"next: {{{self.next}}}"
        return f"more: {self.more}" if self.more else "scroll: true" if self.scroll else "rel=next"


class PoolSource(Locator):
    """Where a pool's URLs come from: links on pages, or a URL with variables."""

    from_pool: str | None = Field(default=None, alias="from")
    """Look for the links on this pool's pages, and not on the start pages. It may be the pool itself."""
    url: Many[UrlTemplate] = ()
    """Fixed URLs. A `{name}` in one is filled from `with`, or from the run's parameter of that name."""
    variables: dict[str, Many[str]] = Field(default={}, alias="with")
    """Values for the variables in `url`. Every combination is used."""
    optional: bool = False
    """This locator may find no link at times."""

    def _has_target(self) -> bool:
        return True

    @model_validator(mode="after")
    def _is_links_or_url(self) -> Self:
        if super()._has_target() == bool(self.url):
            raise ValueError("needs either `url`, or one of `css`, `xpath`, `regex` and `json`")
        if self.url and self.from_pool:
            raise ValueError("`from` goes with a locator, not with `url`")
        if self.variables and not self.url:
            raise ValueError("`with` goes with `url`")
        return self


class Backfill(Block):
    """Where a backfill finds past stories. With neither key it follows the pagination."""

    url: DayTemplate | None = None
    """The archive page of one day, such as `https://news.example.com/archive/{date:%Y/%m/%d}/`."""
    sitemap: Many[Url] = ()
    """Sitemaps or sitemap indexes."""
