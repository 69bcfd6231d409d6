"""Finds when an article was first published."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, time, timedelta
from functools import partial
from itertools import islice, pairwise

from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import HEADINGS
from airflow_provider_monitor.extract.dom.text import clean, line_of
from airflow_provider_monitor.extract.dom.tree import lineage, parent_of
from airflow_provider_monitor.extract.fields.calendars import with_common_year
from airflow_provider_monitor.extract.fields.dates import day_in, parse_date, without_update
from airflow_provider_monitor.extract.fields.printed_dates import PrintedDate
from airflow_provider_monitor.extract.vocabulary.dates import PUBLISHED, UPDATED
from airflow_provider_monitor.extract.vocabulary.sentences import word_count

_Test = Callable[[Element], bool]

_META_NAMES = """article:published_time og:article:published_time og:published_time article:published
    datepublished pubdate publishdate publish-date publish_date published_time publication_date
    parsely-pub-date sailthru.date cxenseparse:publishtime cxenseparse:recs:publishtime dcterms.issued
    dc.date.issued dcterms.created dcterms.date dc.date citation_publication_date date""".split()  # noqa: SIM905
_DATE_NAME = re.compile(r"date|time|publish|posted|meta|byline|fecha|datum", re.IGNORECASE)
_NOT_PUBLICATION = re.compile(r"updat|modif|clock|today|current", re.IGNORECASE)
_WITH_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)|\d{8}|\d\d?[./]\d\d?[./]\d\d(?!\d)")
_DIGIT = re.compile(r"\d|[一二三四五六七八九十]月")  # or a month in Chinese numerals
_LABEL = re.compile(f"{PUBLISHED}|{UPDATED}", re.IGNORECASE)
_UPDATE_LABEL = re.compile(rf"{UPDATED}(?:(?!{PUBLISHED})\D)*$", re.IGNORECASE)
_LONGEST_LABEL = 30  # characters
_LABEL_DEPTH = 2  # levels from a date up to what its label stands beside
_BAR = re.compile(r" [|•·/–—-] ")
_MOST_WORDS = 6  # as in `lunes, 3 de mayo de 2027`
_DAY = timedelta(days=1)
_SCRIPT_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_LONGEST_DATELINE = 100
_BARE_DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{2,4}(?:\W{1,3}\d\d?:\d\d(?::\d\d)?)?")
_BARE_DATE_REACH = 5  # elements after the headline; further on, such a line may be a cell of a table
_OFFSET = re.compile(r":\d\d.*(?:Z|[+-]\d\d:?\d\d|GMT|UTC)$")


def published_of(page: ArticlePage, zone: str, language: str | None) -> datetime | None:
    """The time that the page states for machines, or else the date that it prints near the headline."""
    now = page.html.page.fetched_at
    read = partial(parse_date, zone=zone, language=language, now=now)
    find = partial(day_in, zone=zone, language=language, now=now)

    def fixed(text: str) -> datetime | None:
        # Not "5 minutes ago", which would give another time at each download.
        return read(text) if _WITH_YEAR.search(text) else (found := find(text)) and found.moment

    def dateline(line: str) -> datetime | None:
        found = find(line) if _DIGIT.search(line) else None
        is_dateline = found and (
            found.has_clock or _LABEL.search(line) or _is_only_a_date(with_common_year(line), found)
        )
        return found.moment if found and is_dateline and found.moment <= now + _DAY else None

    def readings() -> Iterator[datetime | None]:
        yield _most_exact((text, fixed(text)) for text in _machine_times(page))
        yield from map(fixed, map(without_update, _printed(page, unless=_is_labelled_as_update)))
        yield from map(dateline, map(without_update, _after_labels(page.lines_under_headline)))
        # A page that prints only when it was changed.
        yield from map(fixed, _near_times(page))
        yield from map(fixed, _printed(page))

    return next(filter(None, readings()), None)


def _is_only_a_date(line: str, found: PrintedDate) -> bool:
    """Whether it is too short to be a subheading or a standfirst that mentions a day."""
    return found.has_year and all(
        word_count(part) <= _MOST_WORDS for part in _BAR.split(line) if _WITH_YEAR.search(part)
    )


def _after_labels(lines: list[str]) -> Iterator[str]:
    """The lines, each with the label that stands on a line of its own before it."""
    for before, line in pairwise(["", *lines]):
        yield line if _DIGIT.search(before) or word_count(before) > 2 else f"{before} {line}"


def _most_exact(stated: Iterable[tuple[str, datetime | None]]) -> datetime | None:
    """The first time, or a later mention of it that adds the hour or the offset."""
    best = None
    for text, moment in stated:
        if moment is None or (best and abs(moment - best) >= _DAY):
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
    yield from _near_times(page, unless=_is_labelled_as_update)
    yield from page.texts("dateCreated")


def _near_times(page: ArticlePage, unless: _Test = lambda _: False) -> Iterator[str]:
    """The value of the first `time` element near the headline."""
    times = (each for each in page.near_headline() if each.tag == "time" and not _is_another_time(each))
    return islice(filter(None, (each.get("datetime") for each in times if not unless(each))), 1)


def _is_labelled_as_update(element: Element) -> bool:
    """Whether its own text, or else the nearest label before it, says that it is the time of a change."""
    own = line_of(element)
    if _LABEL.search(own):
        return not _DIGIT.search(without_update(own))
    before = next(filter(None, map(_text_before, islice(lineage(element), _LABEL_DEPTH))), "")
    return len(before) <= _LONGEST_DATELINE and bool(_UPDATE_LABEL.search(before[-_LONGEST_LABEL:]))


def _text_before(element: Element) -> str:
    """The text that stands right before it in its parent."""
    previous = next(element.itersiblings("*", preceding=True), None)
    if previous is None:
        return clean(parent_of(element).text or "")
    return clean(previous.tail or "") or ("" if previous.tag in HEADINGS else line_of(previous))


def _is_another_time(element: Element) -> bool:
    """Whether its names mark it as the time of an update, or as the current time."""
    names = f"{element.get('class')} {element.get('itemprop')}"
    around = parent_of(element).get("class")
    return bool(_NOT_PUBLICATION.search(f"{names} {around}")) and "publish" not in names.lower()


def _printed(page: ArticlePage, unless: _Test = lambda _: False) -> Iterator[str]:
    yield from _SCRIPT_DATE.findall(page.html.source)[:1]  # JSON-LD with a syntax error
    near = list(page.near_headline())
    for element in filter(_is_named_date, near):
        for part in (element, *element.iterchildren("span")):
            text = line_of(part)
            if len(text) <= _LONGEST_DATELINE and _DIGIT.search(text) and not unless(part):
                yield text
    unnamed = (clean(each.text or "") for each in near[:_BARE_DATE_REACH] if not _is_another_time(each))
    yield from filter(_BARE_DATE.fullmatch, unnamed)


def _is_named_date(element: Element) -> bool:
    is_named = element.tag == "time" or _DATE_NAME.search(element.get("class", element.get("id", "")))
    return bool(is_named) and not _is_another_time(element)
