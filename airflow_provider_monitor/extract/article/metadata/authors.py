"""Finds an article's authors."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from airflow_provider_monitor.extract.article.metadata.bylines import LABEL, names_in
from airflow_provider_monitor.extract.article.metadata.structured_data import plain
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import is_named
from airflow_provider_monitor.extract.dom.text import line_of, lines_of
from airflow_provider_monitor.extract.vocabulary.class_names import name_pattern

_META_NAMES = """author article:author og:article:author parsely-author sailthru.author cxenseparse:author
    dc.creator dcterms.creator citation_author byl""".split()  # noqa: SIM905
_BYLINE_NAME = re.compile(r"author|byline|autor|auteur|writer", re.IGNORECASE)
_PROFILE = re.compile(r"/(?:aut(?:h?or|eur)\w*|profiles?|by|journalist\w*|writers?|staff)/\w", re.IGNORECASE)
_DETAIL_NAME = name_pattern("job|jobtitle|role|position|designation|occupation|location|date|timestamp")
_PARTICLES = frozenset({"al", "bin", "da", "de", "del", "den", "der", "di", "dos", "la", "van", "von"})
_MOST_WORDS = 4


def authors_of(page: ArticlePage) -> tuple[str, ...]:
    """The names from the first source that has any. The site's own name counts only if nobody else's does."""
    site_names: tuple[str, ...] = ()
    for source in _sources(page):
        names = _names(source)
        if not all(map(page.is_site_name, names)):
            return names
        site_names = site_names or names
    # Class names are the weakest source: an `author` element may be a button to follow one.
    return site_names or _names(_printed_byline(page.near_headline())) or _labelled_byline(page)


def _sources(page: ArticlePage) -> Iterator[Iterable[str]]:
    yield (_name_in(author) for author in page.values("author"))
    yield from (page.meta(name) for name in _META_NAMES)
    yield _authors_in_byline(list(filter(_is_marked_author, page.near_headline())))


def _names(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for text in texts for name in names_in(text)))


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
            yield name.get("content") or next(iter(_first_line(name)), "")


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
    """Its first line that is more than a label, without the parts that are named for a job or a date."""
    skipped = {
        part
        for part in byline.iterdescendants("*")
        if part.tag in ("button", "time") or is_named(part, _DETAIL_NAME)
    }
    return [line for line in lines_of(byline, skipped) if not LABEL.fullmatch(line)][:1]


def _labelled_byline(page: ArticlePage) -> tuple[str, ...]:
    """The names in a line under the headline that only its label marks as the byline."""
    found = (_names([line]) for line in page.lines_under_headline if LABEL.match(line))
    return next((names for names in found if names and all(map(_is_spelled_as_a_name, names))), ())


def _is_spelled_as_a_name(text: str) -> bool:
    """Whether it is unlike the rest of `By the end of the year` or `Von Berlin nach Paris`."""
    words = [word for word in text.split() if word not in _PARTICLES]
    return 0 < len(words) <= _MOST_WORDS and not any(word[0].islower() or word[0].isdigit() for word in words)
