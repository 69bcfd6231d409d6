"""Small pages of our own, and the selectors that fit both them and the prepared corpus."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from benchmarks.checks import marker
from benchmarks.server import Site

PUBLISHED, AUTHOR = "2025-03-04T09:30:00+00:00", "Harbour Desk"
FILTERS = {"title": ["a.bench-link"], "content": [".bench-body"]}
FIELDS = {
    "title": "h1.bench-title",
    "published": {"css": "meta[name=bench-published]", "attr": "content"},
    "authors": {"css": "meta[name=bench-author]", "attr": "content"},
    "image": {"css": "meta[name=bench-image]", "attr": "content"},
}
_SENTENCES = (
    "The harbour board agreed to dredge the northern channel before the autumn tides.",
    "Ferry crews said that the sandbank had added a quarter of an hour to each crossing.",
    "The work will be paid for from mooring fees, which stay as they are until spring.",
    "A survey boat is to chart the bed first, and its findings will be made public.",
)


class Teaser(NamedTuple):
    url: str
    title: str


def facts(published: str = PUBLISHED, author: str = AUTHOR) -> dict[str, str]:
    return {"bench-published": published, "bench-author": author, "bench-image": "/pictures/lead.jpg"}


def title(number: int) -> str:
    return f"{marker(number)} Harbour board agrees to dredge the channel"


def paragraphs(number: int) -> list[str]:
    # Texts that differ only by a marker would be one notice behind many headlines.
    opening = f"{marker(number)} opens the report on berth {number} of the harbour."
    return [opening, *(f"{a} {b}" for a in _SENTENCES for b in _SENTENCES[:3])]


def page(name: str, body: str, language: str = "en") -> str:
    meta = "".join(f'<meta name="{key}" content="{value}">' for key, value in facts().items())
    head = f"<head><title>{name}</title>{meta}</head>"
    return f'<!doctype html><html lang="{language}">{head}<body>{body}</body></html>'


def article(number: int, extra: str = "", language: str = "en") -> str:
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs(number))
    body = f'<h1 class="bench-title">{title(number)}</h1><div class="bench-body">{text}</div><!-- end -->'
    return page(title(number), f"<article>{body}{extra}</article>", language)


def add_articles(site: Site, count: int) -> list[Teaser]:
    return [
        Teaser(site.add(f"/articles/{number}", article(number)), title(number)) for number in range(count)
    ]


def cards(teasers: Iterable[Teaser]) -> str:
    return "\n".join(
        f'<article><h3><a class="bench-link" href="{url}">{escape(text)}</a></h3></article>'
        for url, text in teasers
    )


def listing(teasers: Iterable[Teaser]) -> str:
    return page("News", f"<main>{cards(teasers)}</main>")
