"""What a request gave back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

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
    """An element's place on the rendered page, in CSS pixels from the top left corner."""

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
