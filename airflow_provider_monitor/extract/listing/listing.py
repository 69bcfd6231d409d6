"""A listing's headlines: from its feed, its title filters, or automatically."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from airflow_provider_monitor.config.filters import Locator, TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import locate
from airflow_provider_monitor.extract.listing.cards.card import Card, Cards, HeadlineMatch, headline_of
from airflow_provider_monitor.extract.listing.feeds import Feed, read_feed
from airflow_provider_monitor.extract.listing.groups.assign import assign_groups_and_columns
from airflow_provider_monitor.extract.listing.title_filter import Runaways, apply_title_filter, exclusion
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.headline import FoundBy, Headline
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.poll import Comparison
from airflow_provider_monitor.model.urls import url_key

_FRAGMENTS_KEPT = 200


class Listing:
    def __init__(self, page: Page, config: SectionConfig) -> None:
        self.html = Html(page, config.encoding)
        self._config = config
        self._failures: list[str] = []
        self._runaways: Runaways = {}

    @property
    def errors(self) -> list[str]:
        """Why a title filter, or an entry of `exclude` or `ignore`, could not run. The others apply."""
        return [*self._failures, *self._runaways.values()]

    @cached_property
    def feed(self) -> Feed | None:
        return None if self.html.page.rendered else read_feed(self.html.page, self._config)

    @cached_property
    def matches(self) -> dict[str, int]:
        """How many stories each title filter found. Empty for a feed."""
        pairs = zip(self._config.filters.title, self._filtered, strict=False)
        return {
            str(rule): len({headline_match.headline.url for headline_match in found}) for rule, found in pairs
        }

    @cached_property
    def automatic(self) -> list[HeadlineMatch]:
        from airflow_provider_monitor.extract.listing.auto.classify import find_headlines

        return find_headlines(self.html, self._config)

    @cached_property
    def taken(self) -> list[HeadlineMatch]:
        """What the feed holds or the title filters match, in page order."""
        if self.feed:
            return [self._judged(HeadlineMatch(headline, None), "feed") for headline in self.feed.headlines]
        return sorted(
            (headline_match for found in self._filtered for headline_match in found), key=self._page_order
        )

    @cached_property
    def untaken(self) -> list[HeadlineMatch]:
        """The stories that are found automatically, and by no title filter."""
        if self.feed:
            return []
        taken = {url_key(headline_match.headline.url) for headline_match in self.taken}
        automatic = {found.headline.url for found in self.automatic}
        others = [
            *self.automatic,
            *(found for found in self._neighbours if found.headline.url not in automatic),
        ]
        return [self._judged(found, "auto") for found in others if url_key(found.headline.url) not in taken]

    @cached_property
    def _neighbours(self) -> list[HeadlineMatch]:
        from airflow_provider_monitor.extract.listing.story_lists import neighbours_of

        return list(map(self._sighting, neighbours_of(self.taken, self.html)))

    @cached_property
    def ignored(self) -> dict[str, list[HeadlineMatch]]:
        """The untaken stories that each entry of `ignore` names."""
        return {each.css or str(each): self._named_by(each) for each in self._config.ignore}

    def unignored(self) -> list[HeadlineMatch]:
        """The untaken stories that `ignore` does not name."""
        named = {id(headline_match) for found in self.ignored.values() for headline_match in found}
        return [headline_match for headline_match in self.untaken if id(headline_match) not in named]

    def headline_matches(self, comparison: Comparison | None = None) -> list[HeadlineMatch]:
        """The stories to collect, in page order and with repeats."""
        if not (self.feed or self._config.filters.title):
            return self.unignored()
        if comparison and 2 * len(self.taken) < comparison.taken:
            return self.every_story()  # the filters have been edited for a newer layout than this page's
        if not (comparison and (comparison.missed or comparison.menu_links)):
            return self.taken
        menu_links = set(comparison.menu_links)
        kept = [
            headline_match for headline_match in self.taken if headline_match.headline.url not in menu_links
        ]
        return sorted([*kept, *self._at(comparison.missed_urls)], key=self._page_order)

    def every_story(self) -> list[HeadlineMatch]:
        """What is taken, and all else that is found automatically and not ignored."""
        return sorted([*self.taken, *self.unignored()], key=self._page_order)

    def headlines(
        self, headline_matches: list[HeadlineMatch] | None = None, *, grouped: bool = False
    ) -> list[Headline]:
        """Those of `sightings()`, unless others are given. `merge` makes one list of several pages'."""
        headline_matches = list(
            map(
                self._with_fragments,
                self.headline_matches() if headline_matches is None else headline_matches,
            )
        )
        if not self.feed and (self.html.page.rendered or (grouped and self._config.groups)):
            return self._placed(headline_matches, grouped)
        return [headline_match.headline for headline_match in headline_matches]

    @cached_property
    def _fragments(self) -> dict[str | None, list[str]]:
        """The places that the page links to within other pages."""
        found = defaultdict(list)
        for href in (
            () if self.feed else self.html.root.xpath("//a/@href[contains(., '#')]", smart_strings=False)
        ):
            if fragment := href.partition("#")[2]:
                found[self.html.resolve(href)].append(fragment)
        return found

    def _with_fragments(self, headline_match: HeadlineMatch) -> HeadlineMatch:
        if not (fragments := self._fragments.get(headline_match.headline.url)):
            return headline_match
        return HeadlineMatch(
            headline_match.headline.replace(fragments=tuple(dict.fromkeys(fragments))[:_FRAGMENTS_KEPT]),
            headline_match.element,
        )

    def _at(self, urls: Iterable[str]) -> Iterator[HeadlineMatch]:
        """The cards of links that are known to be stories, which spares judging the whole page again."""
        cards = Cards(self.html)
        for url in urls:
            found = [self._sighting(cards.around(link)) for link in cards.links_to(url)]
            for headline_match in found or (each for each in self._neighbours if each.headline.url == url):
                yield self._judged(headline_match, "auto")

    def _sighting(self, card: Card) -> HeadlineMatch:
        return HeadlineMatch(headline_of(card, self.html, self._config.timezone), card.link.element)

    def _named_by(self, locator: Locator) -> list[HeadlineMatch]:
        try:
            matches = locate(locator, self.html)
        except ExtractionError as error:
            self._failures.append(str(error))
            return []
        boxes = {match.element for match in matches if match.element is not None}
        boxes |= {link for box in boxes for link in box.iterancestors("a")}
        spelt = [match for match in matches if match.element is None]
        inner = (link.get("href") for match in spelt if match.has_markup for link in match.tree.iter("a"))
        urls = set(map(self.html.resolve, (*inner, *(match.reference() for match in spelt))))
        return [
            each
            for each in self.untaken
            if each.headline.url in urls
            or (
                each.element is not None
                and not boxes.isdisjoint((each.element, *each.element.iterancestors()))
            )
        ]

    @cached_property
    def _filtered(self) -> list[list[HeadlineMatch]]:
        return [] if self.feed else [self._apply(rule) for rule in self._config.filters.title]

    def _apply(self, rule: TitleFilter) -> list[HeadlineMatch]:
        try:
            headline_matches = apply_title_filter(rule, self.html, self._config, self._runaways)
        except ExtractionError as error:
            self._failures.append(str(error))
            return []
        # A story that is turned down by its text is also turned down where only its picture links to it.
        reasons = {s.headline.url: s.headline.excluded for s in headline_matches if s.headline.excluded}
        for headline_match in headline_matches:
            if reason := reasons.get(headline_match.headline.url):
                headline_match.headline = headline_match.headline.replace(excluded=reason)
        return headline_matches

    def _judged(self, headline_match: HeadlineMatch, found_by: FoundBy) -> HeadlineMatch:
        headline = with_exclusion(
            headline_match.headline.replace(found_by=found_by), self._config, self._runaways
        )
        return HeadlineMatch(headline, headline_match.element)

    def _page_order(self, headline_match: HeadlineMatch) -> float:
        position = None if headline_match.element is None else self.html.position(headline_match.element)
        return float("inf") if position is None else position

    def _placed(self, headline_matches: list[HeadlineMatch], grouped: bool) -> list[Headline]:
        headlines = [headline_match.headline for headline_match in headline_matches]
        fixed = {headline.url: headline.pocket for headline in reversed(headlines) if headline.pocket}
        places = assign_groups_and_columns(
            [s.element for s in headline_matches], self.html, self._config.groups if grouped else ()
        )
        return [
            headline.replace(
                pocket=headline.pocket or fixed.get(headline.url) or found.pocket, column=found.column
            )
            for headline, found in zip(headlines, places, strict=True)
        ]


def with_exclusion(headline: Headline, config: SectionConfig, runaways: Runaways) -> Headline:
    """A headline that no one filter owns answers to the `exclude` of them all."""
    patterns = (pattern for rule in config.filters.title for pattern in rule.exclude)
    reason = exclusion(patterns, headline, runaways)
    return headline if reason == headline.excluded else headline.replace(excluded=reason)


def merge_headlines(headlines: Iterable[Headline]) -> dict[str, Headline]:
    """Each story once, by its key, ranked from 1. A story that any filter keeps is kept."""
    merged: dict[str, Headline] = {}
    for headline in headlines:
        key = url_key(headline.url)
        merged[key] = _joined(merged[key], headline) if key in merged else headline
    kept = [key for key, headline in merged.items() if not headline.excluded]
    return merged | {key: merged[key].replace(rank=rank) for rank, key in enumerate(kept, 1)}


def _joined(first: Headline, repeat: Headline) -> Headline:
    return (
        first.filled_from(repeat)
        .replace(excluded=first.excluded and repeat.excluded)
        .also_under(repeat.pockets)
    )
