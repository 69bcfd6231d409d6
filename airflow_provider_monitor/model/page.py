"""A fetched page, and the block pages that a site may send in its place."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from http import HTTPStatus
from http.client import responses
from typing import NamedTuple

from airflow_provider_monitor.model.errors import BlockedError, FetchError

MAX_PAGE_BYTES = 20 * 1024 * 1024
MAX_LISTING_BYTES = 50 * 1024 * 1024  # what the sitemap protocol allows

BOX_ATTRIBUTE = "data-monitor-box"
"""The browser writes `left top width height` here on each visible element of a rendered page."""


class Role(StrEnum):
    """Why a page was fetched."""

    LISTING = "listing"
    ARTICLE = "article"
    CONTINUATION = "continuation"
    """A later page of an article."""
    SLIDE = "slide"
    """A later state or page of an article's gallery."""


class Box(NamedTuple):
    """An element's position on the rendered page, in CSS pixels from the top left corner."""

    left: int
    top: int
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Page:
    url: str
    """Where the request ended, after redirects."""
    body: bytes = field(repr=False)
    fetched_at: datetime
    requested_url: str = ""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    """Names are in lower case."""
    role: Role = Role.ARTICLE
    rendered: bool = False
    """Whether the body is a browser's DOM, as UTF-8, and not what the server sent."""
    sent: bytes = field(default=b"", repr=False, compare=False)
    """The body before it was unpacked, which may spare the archive packing it again."""

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()


class BlockKind(StrEnum):
    CONSENT = "consent wall"
    CHALLENGE = "bot challenge"
    MISSING = "soft 404"
    OUTAGE = "outage"


class BlockPage(NamedTuple):
    kind: BlockKind
    sign: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.sign}"

    @property
    def is_block(self) -> bool:
        """Whether the site keeps us out on purpose."""
        return self.kind in (BlockKind.CONSENT, BlockKind.CHALLENGE)

    def error(self) -> FetchError:
        status = HTTPStatus.NOT_FOUND if self.kind is BlockKind.MISSING else None
        return (BlockedError if self.is_block else FetchError)(str(self), status=status)


def status_line(status: int) -> str:
    return f"HTTP {status} {responses.get(status, '')}".strip()
