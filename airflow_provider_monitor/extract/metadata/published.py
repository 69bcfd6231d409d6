"""When an article was first published."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta

from airflow_provider_monitor.extract.dates import parse_date
from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.metadata.byline import near_headline
from airflow_provider_monitor.extract.metadata.claims import Claims
from airflow_provider_monitor.extract.text import line_of

_META_NAMES = """article:published_time og:article:published_time og:published_time article:published
    datepublished pubdate publishdate publish-date publish_date published_time publication_date
    parsely-pub-date sailthru.date cxenseparse:publishtime cxenseparse:recs:publishtime dcterms.issued
    dc.date.issued dcterms.created dcterms.date dc.date citation_publication_date date""".split()  # noqa: SIM905
_DATE_NAME = re.compile(r"date|time|publish|posted|meta|byline|fecha|datum", re.IGNORECASE)
_NOT_PUBLICATION = re.compile(r"updat|modif|clock|today|current", re.IGNORECASE)
# Only with its year: "5 minutes ago" would give another time at each reading.
_PRINTED_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d\d?[./]\d\d?[./]\d\d(?!\d)")
_SCRIPT_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_LONGEST_DATELINE = 100


def published_of(
    claims: Claims, headline: Element | None, zone: str, language: str | None
) -> datetime | None:
    """The first time that the page gives, or a later mention of it that adds the hour or the offset."""
    now = claims.html.page.fetched_at
    best: tuple[int, datetime] | None = None
    for text in _machine_times(claims, headline):
        if moment := parse_date(text, zone=zone, language=language, now=now):
            detail = _detail(text, moment)
            if best is None or (detail > best[0] and abs(moment - best[1]) < timedelta(days=1)):
                best = detail, moment
            if best[0] == _FULL_DETAIL:
                break
    if best:
        return best[1]
    printed = (parse_date(text, zone=zone, language=language, now=now) for text in _printed(claims, headline))
    return next(filter(None, printed), None)


_FULL_DETAIL = 2


def _detail(text: str, moment: datetime) -> int:
    has_offset = bool(re.search(r":\d\d.*(?:Z|[+-]\d\d:?\d\d|GMT|UTC)$", text))
    return _FULL_DETAIL if has_offset else int(moment.time() != time())


def _machine_times(claims: Claims, headline: Element | None) -> Iterator[str]:
    root = claims.html.root
    yield from claims.texts("datePublished")
    yield from claims.meta(*_META_NAMES)
    for marked in root.xpath("(//@itemprop[contains(., 'datePublished')])[1]/.."):
        yield marked.get("content") or marked.get("datetime") or line_of(marked)
    times = [e for e in near_headline(root, headline) if e.tag == "time" and e.get("datetime")]
    yield from [e.get("datetime", "") for e in sorted(times, key=_is_of_a_change)[:1]]
    yield from claims.texts("dateCreated")


def _is_of_a_change(element: Element) -> bool:
    names = f"{element.get('class')} {element.get('itemprop')}"
    return bool(_NOT_PUBLICATION.search(names)) and "publish" not in names


def _printed(claims: Claims, headline: Element | None) -> Iterator[str]:
    yield from _SCRIPT_DATE.findall(claims.html.source)[:1]  # JSON-LD with a syntax error
    for element in near_headline(claims.html.root, headline):
        is_named = element.tag == "time" or _DATE_NAME.search(element.get("class", element.get("id", "")))
        if is_named and not _is_of_a_change(element):
            text = line_of(element)
            if len(text) <= _LONGEST_DATELINE and _PRINTED_DATE.search(text):
                yield text
