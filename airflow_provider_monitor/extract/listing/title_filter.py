"""Applies a title filter to a listing: finds the stories in its matches, then reads the parts of each.

A match may be an element, a piece of the page's source or a JSON value.
"""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

import regex

from airflow_provider_monitor.config.filters import Part, TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.images import image_of
from airflow_provider_monitor.extract.dom.locate import Match, find_all, locate
from airflow_provider_monitor.extract.dom.names import is_title
from airflow_provider_monitor.extract.dom.roles import has_tag
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import walk
from airflow_provider_monitor.extract.fields.dates import machine_date, parse_date
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor, stories_among
from airflow_provider_monitor.extract.listing.cards.card import Card, Cards, HeadlineMatch, json_parts
from airflow_provider_monitor.extract.listing.cards.title import own_title
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.headline import PARTS, Headline, Pocket

TimedOutPatterns = dict[str, str]
"""The patterns of `exclude` that ran out of time, each with its error message. They are not tried again."""

_URL = re.compile(r"\s*(?:https?:|\.{0,2}/|\?)[^\s<>]*\s*")
_MAX_INTENDED_NESTING = 8  # matches inside each other, as the levels of a menu are


def apply_title_filter(
    title_filter: TitleFilter, html: Html, config: SectionConfig, timed_out: TimedOutPatterns | None = None
) -> list[HeadlineMatch]:
    """Every story that the filter matches, in page order. Excluded ones are marked, not left out."""
    reader, found = _PartReader(title_filter, html, config), []
    for story in _StoryLocator(title_filter, html).stories():
        headline = reader.headline(story)
        reason = exclusion(title_filter.exclude, headline, timed_out)
        found.append(HeadlineMatch(headline.replace(excluded=reason) if reason else headline, story.element))
    return found


def exclusion(
    patterns: Iterable[str], headline: Headline, timed_out: TimedOutPatterns | None = None
) -> str | None:
    """Why `exclude` drops the headline, if it does. A timeout is noted in `timed_out`, or else raised."""
    for pattern in (pattern for pattern in patterns if pattern not in (timed_out or ())):
        try:
            if any(find_all(pattern, text) for text in (headline.url, headline.title) if text):
                return f"`exclude` matched '{pattern}'"
        except ExtractionError as error:
            if timed_out is None:
                raise
            timed_out[pattern] = f"`exclude` was not applied: {error}"
    return None


@dataclass
class _LocatedStory:
    """A story that a match points to, before its parts are read."""

    url: str
    scope: Match
    """Where the filter's part locators look."""
    card: Card | None
    element: Element | None
    stated: Mapping[str, Match] = field(default_factory=dict)
    """Parts that the filter's own match names, as a regex does with its groups."""
    implied: Mapping[str, Match] = field(default_factory=dict)
    """Parts that are known by convention, as the keys of a JSON object are."""


class _StoryLocator:
    """Finds the stories in a filter's matches."""

    def __init__(self, title_filter: TitleFilter, html: Html) -> None:
        self._filter, self._html, self._cards = title_filter, html, Cards(html)

    def stories(self) -> Iterator[_LocatedStory]:
        if self._filter.regex and not self._filter.jmespath:
            for found in find_all(self._filter.regex, self._html.source):
                yield from self._in_regex_match(found)
            return
        seen: set[tuple[Element | None, str]] = set()
        urls: set[str] = set()
        matches = locate(self._filter, self._html)
        elements = {match.element for match in matches if match.element is not None}
        for match in matches:
            if match.element is not None and self._adds_no_story(match.element, elements, urls):
                continue  # to read each unclosed card whole would take quadratic time
            for story in self._in_value(match) if match.element is None else self._in_element(match):
                if match.element is None or (story.element, story.url) not in seen:  # matches may nest
                    seen.add((story.element, story.url))
                    urls.add(story.url)
                    yield story

    def _adds_no_story(self, match: Element, matches: Container[Element], found: Container[str]) -> bool:
        """Whether a match is inside many others, and its stories outside the inner ones are found already."""
        outer = (ancestor for ancestor in match.iterancestors() if ancestor in matches)
        if self._cards.is_small(match) or next(islice(outer, _MAX_INTENDED_NESTING, None), None) is None:
            return False
        own = walk([match], skip=lambda element: element in matches and element is not match)
        links = (self._cards.link(element) for element in own if element.tag in ("a", "area"))
        stories = stories_among(list(filter(None, links)))
        return bool(stories) and all(link.url in found for link in stories)

    def _in_element(self, match: Match) -> list[_LocatedStory]:
        element = match.tree
        if urls := self._located_urls(match):
            return self._in_element_by_url(urls, match)
        if self._filter.url and not self._filter.enhance:
            return []
        cards = self._cards.at(element)
        # A filter that points at a heading with no link in it has said which text it means.
        is_meant = len(cards) == 1 and is_title(element) and not has_tag(element, "a")
        title = own_title(element) if is_meant else None
        return _on_cards(cards, match, {"title": Match(text=title)} if title else {})

    def _in_element_by_url(self, urls: list[str], match: Match) -> list[_LocatedStory]:
        element, wanted = match.tree, set(urls)
        links = [link for link in self._cards.links_in(element) if link.url in wanted]
        if not links and len(urls) == 1:  # the URL is in an attribute or a script
            return _on_cards([Card(element, Anchor(element, urls[0]), (), self._cards)], match, {})
        linked = {link.url for link in links}
        unlinked = [_LocatedStory(url, Match(), None, element) for url in urls if url not in linked]
        return _on_cards(self._cards.among(links, element), match, {}) + unlinked

    def _in_value(self, match: Match) -> list[_LocatedStory]:
        """The stories in a text node, an attribute or a JSON value."""
        is_text = match.text and not _URL.fullmatch(match.text)
        if is_text and (link := self._cards.by_text.get(match.line())):
            return _on_cards([self._cards.around(link)], match, {})  # as `//h2/a/text()` gives
        implied = json_parts(match.data)
        urls = self._located_urls(match) or self._urls([implied.get("url", match)])
        if isinstance(match.data, dict | list) or not _holds_links(match):
            return self._by_url(urls, match, implied=implied)
        return self._in_markup(match, None, {})

    def _in_regex_match(self, found: regex.Match[str]) -> list[_LocatedStory]:
        match = Match(source=found[0], whole=found[0])
        stated = {name: Match(source=text) for name, text in found.groupdict().items() if text}
        named = set(found.re.groupindex.values())
        unnamed = [Match(source=text) for n, text in enumerate(found.groups(), 1) if text and n not in named]
        if "url" not in found.re.groupindex and unnamed and _is_url(unnamed[0], match):
            stated["url"] = unnamed.pop(0)
        if unnamed and _holds_links(unnamed[0]) and "url" not in stated:
            match = Match(source=unnamed[0].source, whole=found[0])
        elif unnamed:
            stated.setdefault("title", unnamed[0])
        if urls := self._located_urls(match) or self._urls([stated["url"]] if "url" in stated else []):
            return self._by_url(urls, match, found.start(), stated=stated)
        return [] if "url" in stated else self._in_markup(match, found.start(), stated)

    def _in_markup(
        self, match: Match, offset: int | None, stated: Mapping[str, Match]
    ) -> list[_LocatedStory]:
        """The stories in a piece of markup. It is parsed apart from the page, whose own cards are better."""
        stories = _on_cards(self._cards.at(match.tree), match, stated)
        for story in stories:
            card, story.element = self._on_page(story.url, offset)
            story.card = card or story.card
        return stories

    def _by_url(
        self, urls: list[str], match: Match, offset: int | None = None, **parts: Mapping[str, Match]
    ) -> list[_LocatedStory]:
        """The stories at the URLs that a match spells out. If there are several, its parts belong to none."""
        stories = []
        for url in urls:
            card, element = self._on_page(url, offset)
            if len(urls) == 1:
                return [_LocatedStory(url, match, card, element, **parts)]
            stories.append(_LocatedStory(url, Match(element=card.element if card else None), card, element))
        return stories

    def _on_page(self, url: str, offset: int | None) -> tuple[Card | None, Element | None]:
        """The card and the link that the page's tree has for a URL."""
        link = self._cards.link_to(url, offset)
        return (self._cards.around(link), link.element) if link else (None, None)

    def _located_urls(self, match: Match) -> list[str]:
        return self._urls(locate(self._filter.url, self._html, match)) if self._filter.url else []

    def _urls(self, matches: Iterable[Match]) -> list[str]:
        references = (match.reference() for match in matches if isinstance(match.data, str | None))
        urls = map(self._html.resolve, references)
        return list(dict.fromkeys(url for url in urls if url and self._cards.leads_away(url)))


def _on_cards(cards: list[Card], match: Match, stated: Mapping[str, Match]) -> list[_LocatedStory]:
    """The stories of a match's cards. If there are several, the parts of each are read on its own card."""
    if len(cards) == 1:
        return [_LocatedStory(cards[0].link.url, match, cards[0], cards[0].link.element, stated)]
    return [_LocatedStory(c.link.url, Match(element=c.element), c, c.link.element) for c in cards]


def _holds_links(match: Match) -> bool:
    return "href" in (match.source or "").lower() and match.tree.find(".//a[@href]") is not None


def _is_url(group: Match, whole: Match) -> bool:
    text = group.source or ""
    if _URL.fullmatch(text):
        return True
    if _holds_links(whole):
        return "<" not in text and group.reference() in whole.tree.xpath(".//@href")
    return not re.search(r"[\s<]", text)


class _PartReader:
    """Reads a story's parts. A locator beats a regex's group, which beats what `enhance` finds."""

    def __init__(self, title_filter: TitleFilter, html: Html, config: SectionConfig) -> None:
        self._filter, self._html, self._config = title_filter, html, config
        self._pocket = Pocket(**title_filter.pocket.model_dump()) if title_filter.pocket else None

    def headline(self, story: _LocatedStory) -> Headline:
        parts = {name: value for name in PARTS if (value := self._part(name, story))}
        return self._from_card(story).replace(**parts, pocket=self._pocket, found_by="filter")

    def _from_card(self, story: _LocatedStory) -> Headline:
        if story.card and self._filter.enhance:
            return story.card.read(self._config.timezone).headline
        title = line_of(story.card.link.element) if story.card and not self._filter.title else None
        return Headline(url=story.url, title=title or None)

    def _part(self, name: str, story: _LocatedStory) -> str | datetime | None:
        locator: Part | None = getattr(self._filter, name)
        matches = locate(locator, self._html, story.scope) if locator else []
        matches += [story.stated[name]] if name in story.stated else []
        value = next(filter(None, (self._value(name, match) for match in matches)), None)
        if value or not self._filter.enhance or name not in story.implied:
            return value
        if name == "date":
            return machine_date(story.implied[name].line(), self._config.timezone)
        return self._value(name, story.implied[name])

    def _value(self, name: str, match: Match) -> str | datetime | None:
        if name == "date":
            return self._date(match)
        return image_of(match, self._html) if name == "image" else match.line()

    def _date(self, match: Match) -> datetime | None:
        stamp = None if match.element is None else match.element.get("datetime")
        zone, language = self._config.timezone, self._config.language or self._html.root.get("lang")
        texts, now = filter(None, (stamp, match.line())), self._html.page.fetched_at
        moments = (parse_date(text, zone=zone, language=language, now=now) for text in texts)
        return next(filter(None, moments), None)
