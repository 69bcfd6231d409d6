"""A listing's headlines: from its feed, its title filters, or automatically."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from airflow_provider_monitor.config.filters import Locator, TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import locate
from airflow_provider_monitor.extract.dom.tree import is_within_any
from airflow_provider_monitor.extract.listing.cards.card import Cards, HeadlineMatch
from airflow_provider_monitor.extract.listing.feeds import Feed, read_feed
from airflow_provider_monitor.extract.listing.groups.assign import assign_groups_and_columns
from airflow_provider_monitor.extract.listing.title_filter import (
    TimedOutPatterns,
    apply_title_filter,
    exclusion,
)
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.headline import FoundBy, Headline
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.poll import Comparison
from airflow_provider_monitor.model.urls import url_key

_FRAGMENTS_KEPT = 200


class Listing:
    """One page of a listing, read with a section's config. Each result is worked out on first use."""

    def __init__(self, page: Page, config: SectionConfig) -> None:
        self.html = Html(page, config.encoding)
        self._config = config
        self._failures: list[str] = []
        self._timed_out: TimedOutPatterns = {}

    @property
    def errors(self) -> list[str]:
        """Why a title filter, or an entry of `exclude` or `ignore`, could not run. The others apply."""
        return [*self._failures, *self._timed_out.values()]

    @cached_property
    def feed(self) -> Feed | None:
        """None unless the page is a feed or a sitemap."""
        return None if self.html.page.rendered else read_feed(self.html.page, self._config)

    @cached_property
    def matches(self) -> dict[str, int]:
        """How many stories each title filter found. Empty for a feed."""
        return {str(rule): len({each.headline.url for each in found}) for rule, found in self._filtered}

    @cached_property
    def automatic(self) -> list[HeadlineMatch]:
        """What automatic extraction finds, whatever the title filters say."""
        from airflow_provider_monitor.extract.listing.auto.classify import find_headlines

        return find_headlines(self.html, self._config)

    @cached_property
    def taken(self) -> list[HeadlineMatch]:
        """What the feed holds or the title filters match, in page order."""
        if self.feed:
            return [self._marked(HeadlineMatch(headline, None), "feed") for headline in self.feed.headlines]
        return sorted((each for _, found in self._filtered for each in found), key=self._page_order)

    @cached_property
    def untaken(self) -> list[HeadlineMatch]:
        """The stories that are found automatically, and by no title filter."""
        if self.feed:
            return []
        taken = {url_key(each.headline.url) for each in self.taken}
        automatic = {each.headline.url for each in self.automatic}
        others = [*self.automatic, *(each for each in self._siblings if each.headline.url not in automatic)]
        return [self._marked(each, "auto") for each in others if url_key(each.headline.url) not in taken]

    @cached_property
    def ignored(self) -> dict[str, list[HeadlineMatch]]:
        """The untaken stories that each entry of `ignore` names."""
        return {each.css or str(each): self._named_by(each) for each in self._config.ignore}

    def unignored(self) -> list[HeadlineMatch]:
        """The untaken stories that `ignore` does not name."""
        named = {id(each) for found in self.ignored.values() for each in found}
        return [each for each in self.untaken if id(each) not in named]

    def every_story(self) -> list[HeadlineMatch]:
        """What is taken, and all else that is found automatically and not ignored."""
        return sorted([*self.taken, *self.unignored()], key=self._page_order)

    def headline_matches(self, comparison: Comparison | None = None) -> list[HeadlineMatch]:
        """The stories to collect, in page order and with repeats.

        The page's `comparison` adds the stories that the filters missed, and takes out the links in menus.
        """
        if not (self.feed or self._config.filters.title):
            return self.unignored()
        if comparison and 2 * len(self.taken) < comparison.taken:
            return self.every_story()  # the filters have been edited for a newer layout than this page's
        if not (comparison and (comparison.missed or comparison.menu_links)):
            return self.taken
        menu_links = set(comparison.menu_links)
        kept = [each for each in self.taken if each.headline.url not in menu_links]
        return sorted([*kept, *self._stories_at(comparison.missed_urls)], key=self._page_order)

    def headlines(
        self, headline_matches: list[HeadlineMatch] | None = None, *, grouped: bool = False
    ) -> list[Headline]:
        """The headlines of the given matches, or of `headline_matches()`. `grouped` adds content groups."""
        found = self.headline_matches() if headline_matches is None else headline_matches
        headlines = [self._with_fragments(each.headline) for each in found]
        groups = self._config.groups if grouped else ()
        if self.feed or not (groups or self.html.page.rendered):
            return headlines
        by_filter = {headline.url: headline.pocket for headline in reversed(headlines) if headline.pocket}
        placements = assign_groups_and_columns([each.element for each in found], self.html, groups)
        return [
            headline.replace(pocket=headline.pocket or by_filter.get(headline.url) or pocket, column=column)
            for headline, (pocket, column) in zip(headlines, placements, strict=True)
        ]

    @cached_property
    def _filtered(self) -> list[tuple[TitleFilter, list[HeadlineMatch]]]:
        return [] if self.feed else [(rule, self._apply(rule)) for rule in self._config.filters.title]

    def _apply(self, rule: TitleFilter) -> list[HeadlineMatch]:
        try:
            found = apply_title_filter(rule, self.html, self._config, self._timed_out)
        except ExtractionError as error:
            self._failures.append(str(error))
            return []
        # A story that is excluded by its text is also excluded where only its picture links to it.
        reasons = {each.headline.url: each.headline.excluded for each in found if each.headline.excluded}
        for each in found:
            if reason := reasons.get(each.headline.url):
                each.headline = each.headline.replace(excluded=reason)
        return found

    @cached_property
    def _siblings(self) -> list[HeadlineMatch]:
        from airflow_provider_monitor.extract.listing.story_lists import sibling_cards

        return [card.read(self._config.timezone) for card in sibling_cards(self.taken, self.html)]

    def _stories_at(self, urls: Iterable[str]) -> Iterator[HeadlineMatch]:
        """Reads the cards of URLs that are known to be stories, without classifying the page's links."""
        cards = Cards(self.html)
        for url in urls:
            linked = [cards.around(link).read(self._config.timezone) for link in cards.links_to(url)]
            for story in linked or (each for each in self._siblings if each.headline.url == url):
                yield self._marked(story, "auto")

    def _named_by(self, locator: Locator) -> list[HeadlineMatch]:
        """The untaken stories that are inside a match of the locator, or whose URL it spells out."""
        try:
            matches = locate(locator, self.html)
        except ExtractionError as error:
            self._failures.append(str(error))
            return []
        boxes = {match.element for match in matches if match.element is not None}
        boxes |= {link for box in boxes for link in box.iterancestors("a")}
        texts = [match for match in matches if match.element is None]
        inner = (link.get("href") for match in texts if match.has_markup for link in match.tree.iter("a"))
        urls = set(map(self.html.resolve, (*inner, *(match.reference() for match in texts))))
        return [
            each
            for each in self.untaken
            if each.headline.url in urls or (each.element is not None and is_within_any(each.element, boxes))
        ]

    def _marked(self, story: HeadlineMatch, found_by: FoundBy) -> HeadlineMatch:
        """A story that no filter found, marked with what found it and with why it is excluded."""
        headline = with_exclusion(story.headline.replace(found_by=found_by), self._config, self._timed_out)
        return HeadlineMatch(headline, story.element)

    def _with_fragments(self, headline: Headline) -> Headline:
        fragments = tuple(dict.fromkeys(self._fragments.get(headline.url, ())))
        return headline.replace(fragments=fragments[:_FRAGMENTS_KEPT]) if fragments else headline

    @cached_property
    def _fragments(self) -> dict[str | None, list[str]]:
        """By URL, the places within other pages that this page links to."""
        hrefs = () if self.feed else self.html.root.xpath("//a/@href[contains(., '#')]", smart_strings=False)
        found = defaultdict(list)
        for href in hrefs:
            if fragment := href.partition("#")[2]:
                found[self.html.resolve(href)].append(fragment)
        return found

    def _page_order(self, story: HeadlineMatch) -> float:
        position = None if story.element is None else self.html.position(story.element)
        return float("inf") if position is None else position


def with_exclusion(headline: Headline, config: SectionConfig, timed_out: TimedOutPatterns) -> Headline:
    """The headline with `excluded` set by the `exclude` of all the section's title filters."""
    patterns = (pattern for rule in config.filters.title for pattern in rule.exclude)
    reason = exclusion(patterns, headline, timed_out)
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
    excluded = first.excluded and repeat.excluded
    return first.filled_from(repeat).replace(excluded=excluded).also_under(repeat.pockets)
