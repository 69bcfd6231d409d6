"""An article as it was extracted from its pages, before it is compared with the stored ones."""

from datetime import datetime
from typing import Literal, Self

from pydantic import JsonValue

from airflow_provider_monitor.model.poll import Validators
from airflow_provider_monitor.model.record import Record

Flag = Literal["paywalled", "partial", "removed"]
Method = Literal["filter", "auto"]

_LONGEST_SHORT_TEXT = 400  # bytes of UTF-8, which says about as much in any script


def is_short(*texts: str) -> bool:
    """Whether there is too little text to tell one article from another."""
    size = sum(len(text[:_LONGEST_SHORT_TEXT].encode(errors="replace")) for text in texts)
    return size < _LONGEST_SHORT_TEXT


class Slide(Record):
    image: str | None = None
    caption: str | None = None
    credit: str | None = None


class Boilerplate(Record):
    """An advert or a teaser box in an article's text."""

    text: str
    """Its first words."""
    selector: str | None = None
    """CSS that would discard it and nothing of the article."""

    def __str__(self) -> str:
        return f"“{self.text}”" + (f" (`{self.selector}`)" if self.selector else "")


class Article(Record):
    url: str
    fetched_at: datetime
    canonical: str | None = None
    """The page's canonical URL, if it can be trusted."""
    title: str | None = None
    title_is_borrowed: bool = False
    """The page has no title, so this is its headline on one listing."""
    text: str = ""
    authors: tuple[str, ...] = ()
    published: datetime | None = None
    date_is_borrowed: bool = False
    """The page has no date, so this is the listing's."""
    language: str | None = None
    image: str | None = None
    fields: dict[str, JsonValue] = {}  # noqa: RUF012 (pydantic copies defaults)
    slides: tuple[Slide, ...] = ()
    media: tuple[str, ...] = ()
    """The players, pictures and files of a page with little text."""
    flags: tuple[Flag, ...] = ()
    falls_short: bool = False
    """Whether the text is much shorter than the page declares."""
    is_live: bool = False
    validators: Validators | None = None
    """Set if one plain request gave all of it."""
    extracted_by: Method = "filter"
    missing: tuple[str, ...] = ()
    """Required fields that have no value."""
    uncaptured: tuple[str, ...] = ()
    """Text and captions of the article that no filter took or discarded."""
    boilerplate: Boilerplate | None = None
    """The first advert or teaser box that a content filter took. It is still in the text."""
    may_have_gallery: bool = True
    """False once it is known that no gallery filter matches its pages."""
    dropped: str | None = None
    """Which processor dropped it, and why."""
    notes: tuple[str, ...] = ()
    """Remarks for the ledger, such as why a field has no value."""

    def flagged(self, flag: Flag) -> Self:
        return self if flag in self.flags else self.replace(flags=(*self.flags, flag))

    @property
    def is_short(self) -> bool:
        return is_short(self.text, *self.captions)

    @property
    def captions(self) -> list[str]:
        return [slide.caption for slide in self.slides if slide.caption]
