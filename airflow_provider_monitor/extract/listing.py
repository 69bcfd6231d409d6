"""A listing's headlines: from its feed, its title filters, or automatically."""

from collections.abc import Iterable
from functools import cached_property

from airflow_provider_monitor.config.filters import TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.feeds import Feed, read_feed
from airflow_provider_monitor.extract.groups import place
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.titles import Runaways, Sighting, apply_title_filter, exclusion
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.urls import url_key


class Listing:
    def __init__(self, page: Page, config: SectionConfig) -> None:
        self.html = Html(page, config.encoding)
        self._config = config
        self._failures: list[str] = []
        self._runaways: Runaways = {}

    @property
    def errors(self) -> list[str]:
        """Why a title filter or a pattern of `exclude` could not run. The others still apply."""
        return [*self._failures, *self._runaways.values()]

    @cached_property
    def feed(self) -> Feed | None:
        return None if self.html.page.rendered else read_feed(self.html.page, self._config)

    @cached_property
    def matches(self) -> dict[str, int]:
        """How many stories each title filter found. Empty for a feed."""
        pairs = zip(self._config.filters.title, self._filtered, strict=False)
        return {str(rule): len({sighting.headline.url for sighting in found}) for rule, found in pairs}

    @cached_property
    def automatic(self) -> list[Sighting]:
        from airflow_provider_monitor.extract.auto.headlines import find_headlines

        return find_headlines(self.html, self._config)

    @property
    def main_list(self) -> list[Headline]:
        """What the busiest filter found, which is the part of the page that moves on as news comes."""
        busiest = max(self._filtered, key=len, default=[])
        return [sighting.headline for sighting in busiest] or self.headlines(falls_back=True)

    def headlines(self, *, falls_back: bool = False, grouped: bool = False) -> list[Headline]:
        """In page order, with repeats. `merge` makes one list of several pages' headlines."""
        if self.feed:
            return [self._judged(headline) for headline in self.feed.headlines]
        sightings = [sighting for found in self._filtered for sighting in found]
        if falls_back or not self._config.filters.title:
            taken = {url_key(sighting.headline.url) for sighting in sightings}
            others = (found for found in self.automatic if url_key(found.headline.url) not in taken)
            sightings += [Sighting(self._judged(found.headline), found.element) for found in others]
        sightings.sort(key=self._page_order)
        if self.html.page.rendered or (grouped and self._config.groups):
            return self._placed(sightings, grouped)
        return [sighting.headline for sighting in sightings]

    @cached_property
    def _filtered(self) -> list[list[Sighting]]:
        return [] if self.feed else [self._apply(rule) for rule in self._config.filters.title]

    def _apply(self, rule: TitleFilter) -> list[Sighting]:
        try:
            sightings = apply_title_filter(rule, self.html, self._config, self._runaways)
        except ExtractionError as error:
            self._failures.append(str(error))
            return []
        # A story that is turned down by its text is also turned down where only its picture links to it.
        reasons = {s.headline.url: s.headline.excluded for s in sightings if s.headline.excluded}
        for sighting in sightings:
            if reason := reasons.get(sighting.headline.url):
                sighting.headline = sighting.headline.but(excluded=reason)
        return sightings

    def _judged(self, headline: Headline) -> Headline:
        return judged(headline, self._config, self._runaways)

    def _page_order(self, sighting: Sighting) -> float:
        position = None if sighting.element is None else self.html.position(sighting.element)
        return float("inf") if position is None else position

    def _placed(self, sightings: list[Sighting], grouped: bool) -> list[Headline]:
        headlines = [sighting.headline for sighting in sightings]
        fixed = {headline.url: headline.pocket for headline in reversed(headlines) if headline.pocket}
        places = place([s.element for s in sightings], self.html, self._config.groups if grouped else ())
        return [
            headline.but(
                pocket=headline.pocket or fixed.get(headline.url) or found.pocket, column=found.column
            )
            for headline, found in zip(headlines, places, strict=True)
        ]


def judged(headline: Headline, config: SectionConfig, runaways: Runaways) -> Headline:
    """A headline that no one filter owns answers to the `exclude` of them all."""
    patterns = (pattern for rule in config.filters.title for pattern in rule.exclude)
    reason = exclusion(patterns, headline, runaways)
    return headline if reason == headline.excluded else headline.but(excluded=reason)


def merge(headlines: Iterable[Headline]) -> dict[str, Headline]:
    """Each story once, by its key, ranked from 1. A story that any filter keeps is kept."""
    merged: dict[str, Headline] = {}
    for headline in headlines:
        key = url_key(headline.url)
        merged[key] = _joined(merged[key], headline) if key in merged else headline
    kept = [key for key, headline in merged.items() if not headline.excluded]
    return merged | {key: merged[key].but(rank=rank) for rank, key in enumerate(kept, 1)}


def _joined(first: Headline, repeat: Headline) -> Headline:
    return (
        first.filled_from(repeat).but(excluded=first.excluded and repeat.excluded).also_under(repeat.pockets)
    )
