"""Finds an article's authors."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from airflow_provider_monitor.extract.article.metadata.structured_data import plain
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.text import line_of, lines_of
from airflow_provider_monitor.extract.vocabulary.credits import AND, BY

_META_NAMES = """author article:author og:article:author parsely-author sailthru.author cxenseparse:author
    dc.creator dcterms.creator citation_author byl""".split()  # noqa: SIM905
_BY = re.compile(rf"^{BY}\b:?\s+", re.IGNORECASE)
_LIST = re.compile(rf"\s*[;|]\s*|\s*(?:,|,? (?:&|{AND}) )\s*(?=\S+ \S)")
_NOT_A_NAME = re.compile(r": |https?:|^www\.|@|\d{3}|\d:\d|^\W*$|^\d+$")
_BYLINE_NAME = re.compile(r"author|byline|autor|auteur|writer", re.IGNORECASE)
_PROFILE = re.compile(r"/(?:aut(?:h?or|eur)\w*|profiles?|by|journalist\w*|writers?|staff)/\w", re.IGNORECASE)
_LONGEST_NAME = 60


def authors_of(page: ArticlePage) -> tuple[str, ...]:
    """The names from the first source that has any. The site's own name counts only if nobody else's does."""
    site_names: tuple[str, ...] = ()
    for source in _sources(page):
        names = _names(source)
        if not all(map(page.is_site_name, names)):
            return names
        site_names = site_names or names
    # Class names are the weakest source: an `author` element may be a button to follow one.
    return site_names or _names(_printed_byline(page.near_headline()))


def _sources(page: ArticlePage) -> Iterator[Iterable[str]]:
    yield (_name_in(author) for author in page.values("author"))
    yield from (page.meta(name) for name in _META_NAMES)
    yield _authors_in_byline(list(filter(_is_marked_author, page.near_headline())))


def _names(texts: Iterable[str]) -> tuple[str, ...]:
    parts = (part.strip(" ,") for text in texts for part in _LIST.split(_BY.sub("", text)))
    names = (part for part in parts if len(part) <= _LONGEST_NAME and not _NOT_A_NAME.search(part))
    return tuple(dict.fromkeys(names))


def _name_in(author: Any) -> str:
    if isinstance(author, dict):
        author = author.get("name") or f"{author.get('givenName') or ''} {author.get('familyName') or ''}"
    if isinstance(author, list):
        author = "; ".join(name for name in author if isinstance(name, str))
    return plain(author) if isinstance(author, str) else ""


def _is_marked_author(element: Element) -> bool:
    if "author" in (*element.get("itemprop", "").split(), *element.get("rel", "").split()):
        return True
    return element.tag == "a" and bool(_PROFILE.search(element.get("href", "")) and line_of(element))


def _authors_in_byline(marked: list[Element]) -> Iterator[str]:
    """The first marked author, and those beside it. The others belong to cards of other articles."""
    byline = marked and marked[0].xpath("ancestor::*[position() <= 2][not(self::body)]")[:1]
    for element in marked:
        if element is marked[0] or any(holder in byline for holder in element.iterancestors()):
            name = next(iter(element.xpath(".//*[@itemprop='name']")), element)
            yield name.get("content") or next(iter(lines_of(name)), "")


def _printed_byline(near: Iterable[Element]) -> list[str]:
    """The first line of the innermost element that is named for the author."""
    byline = None
    for element in near:
        if byline is not None and byline not in element.iterancestors():
            break
        if _BYLINE_NAME.search(element.get("class", "")) and _names(_first_line(element)):
            byline = element
    return [] if byline is None else _first_line(byline)


def _first_line(byline: Element) -> list[str]:
    return lines_of(byline, set(byline.iter("button", "time")))[:1]
