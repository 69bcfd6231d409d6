"""Applies a title filter to a listing."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from airflow_provider_monitor.config.filters import Part, TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.cards.enhance import headline_of
from airflow_provider_monitor.extract.dates import machine_date, parse_date
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.images import image_of
from airflow_provider_monitor.extract.locate import Match, locate
from airflow_provider_monitor.extract.text import line_of
from airflow_provider_monitor.extract.timed_regex import find_all
from airflow_provider_monitor.extract.title_matches import Find, Finder
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.headline import PARTS, Headline, Pocket

Runaways = dict[str, str]
"""The patterns of `exclude` that ran out of time, each with its complaint. They are not tried again."""


@dataclass
class HeadlineMatch:
    """One appearance of a story on a listing."""

    headline: Headline
    element: Element | None
    """Its link in the page's tree. None if only a script or a comment holds it."""


def apply_title_filter(
    title_filter: TitleFilter, html: Html, config: SectionConfig, runaways: Runaways | None = None
) -> list[HeadlineMatch]:
    """Every story that the filter matches, in page order. Excluded ones are marked, not left out."""
    finds = Finder(title_filter, html).finds()
    reader = _Reader(title_filter, html, config, runaways)
    return [HeadlineMatch(reader.headline(find), find.element) for find in finds]


def exclusion(patterns: Iterable[str], headline: Headline, runaways: Runaways | None = None) -> str | None:
    """Why `exclude` turns the headline down. Given `runaways`, a timeout is noted there and keeps it."""
    for pattern in (pattern for pattern in patterns if pattern not in (runaways or ())):
        try:
            if any(find_all(pattern, text) for text in (headline.url, headline.title) if text):
                return f"`exclude` matched '{pattern}'"
        except ExtractionError as error:
            if runaways is None:
                raise
            runaways[pattern] = f"`exclude` was not applied: {error}"
    return None


class _Reader:
    """Reads a story's parts. A locator beats a regex's group, which beats what `enhance` finds."""

    def __init__(
        self, title_filter: TitleFilter, html: Html, config: SectionConfig, runaways: Runaways | None
    ) -> None:
        self._runaways = runaways
        self._filter = title_filter
        self._html = html
        self._config = config
        self._pocket = Pocket(**title_filter.pocket.model_dump()) if title_filter.pocket else None

    def headline(self, find: Find) -> Headline:
        parts = {name: value for name in PARTS if (value := self._part(name, find))}
        headline = self._from_card(find).replace(**parts, pocket=self._pocket, found_by="filter")
        reason = exclusion(self._filter.exclude, headline, self._runaways)
        return headline.replace(excluded=reason) if reason else headline

    def _from_card(self, find: Find) -> Headline:
        if find.card is None:
            return Headline(url=find.url)
        if self._filter.enhance:
            return headline_of(find.card, self._html, self._config.timezone)
        title = None if self._filter.title else line_of(find.card.link.element)
        return Headline(url=find.url, title=title or None)

    def _part(self, name: str, find: Find) -> str | datetime | None:
        locator: Part | None = getattr(self._filter, name)
        matches = locate(locator, self._html, find.scope) if locator else []
        matches += [find.stated[name]] if name in find.stated else []
        value = next(filter(None, (self._value(name, match) for match in matches)), None)
        if value or not self._filter.enhance or name not in find.implied:
            return value
        if name == "date":
            return machine_date(find.implied[name].line(), self._config.timezone)
        return self._value(name, find.implied[name])

    def _value(self, name: str, match: Match) -> str | datetime | None:
        if name == "date":
            return self._date(match)
        if name == "image":
            return image_of(match, self._html)
        return match.line()

    def _date(self, match: Match) -> datetime | None:
        stamp = None if match.element is None else match.element.get("datetime")
        zone, language = self._config.timezone, self._config.language or self._html.root.get("lang")
        moments = (
            parse_date(text, zone=zone, language=language, now=self._html.page.fetched_at)
            for text in (stamp, match.line())
            if text
        )
        return next(filter(None, moments), None)
