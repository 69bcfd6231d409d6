"""Finds when an article was first published."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from functools import partial
from itertools import islice

from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.text import clean, line_of
from airflow_provider_monitor.extract.dom.tree import parent_of
from airflow_provider_monitor.extract.fields.dates import parse_date

_META_NAMES = """article:published_time og:article:published_time og:published_time article:published
    datepublished pubdate publishdate publish-date publish_date published_time publication_date
    parsely-pub-date sailthru.date cxenseparse:publishtime cxenseparse:recs:publishtime dcterms.issued
    dc.date.issued dcterms.created dcterms.date dc.date citation_publication_date date""".split()  # noqa: SIM905
_DATE_NAME = re.compile(r"date|time|publish|posted|meta|byline|fecha|datum", re.IGNORECASE)
_NOT_PUBLICATION = re.compile(r"updat|modif|clock|today|current", re.IGNORECASE)
# Only with its year: "5 minutes ago" would give another time at each download.
_WITH_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d{8}|\d\d?[./]\d\d?[./]\d\d(?!\d)")
_SCRIPT_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_LONGEST_DATELINE = 100
_BARE_DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{2,4}(?:\W{1,3}\d\d?:\d\d(?::\d\d)?)?")
_BARE_DATE_REACH = 5  # elements after the headline; further on, such a line may be a cell of a table
_OFFSET = re.compile(r":\d\d.*(?:Z|[+-]\d\d:?\d\d|GMT|UTC)$")


def published_of(page: ArticlePage, zone: str, language: str | None) -> datetime | None:
    """The time that the page states for machines, or else the date that it prints near the headline."""
    read = partial(parse_date, zone=zone, language=language, now=page.html.page.fetched_at)
    stated = ((text, read(text)) for text in _machine_times(page) if _WITH_YEAR.search(text))
    return _most_exact(stated) or next(filter(None, map(read, _printed(page))), None)


def _most_exact(stated: Iterable[tuple[str, datetime | None]]) -> datetime | None:
    """The first time, or a later mention of it that adds the hour or the offset."""
    best = None
    for text, moment in stated:
        if moment is None or (best and abs(moment - best) >= timedelta(days=1)):
            continue
        if _OFFSET.search(text):
            return moment
        if best is None or best.time() == time():
            best = moment
    return best


def _machine_times(page: ArticlePage) -> Iterator[str]:
    yield from page.texts("datePublished")
    yield from page.meta(*_META_NAMES)
    for marked in page.html.root.xpath("(//@itemprop[contains(., 'datePublished')])[1]/.."):
        yield marked.get("content") or marked.get("datetime") or line_of(marked)
    times = (each for each in page.near_headline() if each.tag == "time" and not _is_another_time(each))
    yield from islice(filter(None, (each.get("datetime") for each in times)), 1)
    yield from page.texts("dateCreated")


def _is_another_time(element: Element) -> bool:
    """Whether its names mark it as the time of an update, or as the current time."""
    names = f"{element.get('class')} {element.get('itemprop')}"
    around = parent_of(element).get("class")
    return bool(_NOT_PUBLICATION.search(f"{names} {around}")) and "publish" not in names.lower()


def _printed(page: ArticlePage) -> Iterator[str]:
    yield from _SCRIPT_DATE.findall(page.html.source)[:1]  # JSON-LD with a syntax error
    near = list(page.near_headline())
    for element in filter(_is_named_date, near):
        for text in map(line_of, (element, *element.iterchildren("span"))):
            if len(text) <= _LONGEST_DATELINE and _WITH_YEAR.search(text):
                yield text
    unnamed = (clean(each.text or "") for each in near[:_BARE_DATE_REACH] if not _is_another_time(each))
    yield from filter(_BARE_DATE.fullmatch, unnamed)


def _is_named_date(element: Element) -> bool:
    is_named = element.tag == "time" or _DATE_NAME.search(element.get("class", element.get("id", "")))
    return bool(is_named) and not _is_another_time(element)
