"""Turns the matches of a title filter into stories, whether they are elements, source text or JSON."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import regex

from airflow_provider_monitor.config.filters import TitleFilter
from airflow_provider_monitor.extract.cards.card import Card, Cards
from airflow_provider_monitor.extract.cards.json_card import json_parts
from airflow_provider_monitor.extract.cards.names import is_title
from airflow_provider_monitor.extract.cards.nesting import adds_no_story
from airflow_provider_monitor.extract.cards.source_links import SourceLinks
from airflow_provider_monitor.extract.cards.title import own_title
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.locate import Match, locate
from airflow_provider_monitor.extract.timed_regex import find_all

_ADDRESS = re.compile(r"\s*(?:https?:|\.{0,2}/|\?)[^\s<>]*\s*")


@dataclass
class Find:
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


class Finder:
    """Turns a filter's matches into stories."""

    def __init__(self, title_filter: TitleFilter, html: Html) -> None:
        self._filter = title_filter
        self._html = html
        self._cards = Cards(html)
        self._source_links = SourceLinks(html, self._cards)

    def finds(self) -> Iterator[Find]:
        if self._filter.regex and not self._filter.jmespath:
            for found in find_all(self._filter.regex, self._html.source):
                yield from self._in_regex_match(found)
            return
        seen: set[tuple[Element | None, str]] = set()
        urls: set[str] = set()
        matches = locate(self._filter, self._html)
        elements = {match.element for match in matches if match.element is not None}
        for match in matches:
            if match.element is not None and adds_no_story(match.element, elements, urls, self._cards):
                continue  # to read each unclosed card whole would take quadratic time
            for find in self._in_match(match):
                if match.element is None or (find.element, find.url) not in seen:  # matches may nest
                    seen.add((find.element, find.url))
                    urls.add(find.url)
                    yield find

    def _in_match(self, match: Match) -> list[Find]:
        if match.element is not None:
            return self._in_element(match, match.element)
        is_wording = match.text and not _ADDRESS.fullmatch(match.text)
        if is_wording and (link := self._source_links.worded(match.line())):
            return [self._in_tree(self._cards.around(link), match, 1, {})]  # as `//h2/a/text()` gives
        implied = json_parts(match.data)
        urls = self._located_urls(match) or self._urls([implied.get("url", match)])
        if isinstance(match.data, dict | list) or not self._holds_links(match):
            return self._off_tree(urls, match, implied=implied)
        return self._in_markup(match)

    def _in_element(self, match: Match, element: Element) -> list[Find]:
        located = locate(self._filter.url, self._html, match) if self._filter.url else []
        if urls := self._urls(located):
            return self._at_urls(urls, match, element)
        if self._filter.url and not self._filter.enhance:
            return []
        cards = self._cards.at(element)
        stated = _title_at(element, cards)
        return [self._in_tree(card, match, len(cards), stated) for card in cards]

    def _at_urls(self, urls: list[str], match: Match, element: Element) -> list[Find]:
        wanted = set(urls)
        links = [link for link in self._cards.links_in(element) if link.url in wanted]
        if not links and len(urls) == 1:
            return [Find(urls[0], match, self._cards.unlinked(element, urls[0]), element)]
        cards, linked = self._cards.among(links, element), {link.url for link in links}
        bare = [Find(url, Match(), None, element) for url in urls if url not in linked]
        return [self._in_tree(card, match, len(cards), {}) for card in cards] + bare

    def _in_tree(self, card: Card, match: Match, stories: int, stated: Mapping[str, Match]) -> Find:
        scope = match if stories == 1 else Match(element=card.element)
        return Find(card.link.url, scope, card, card.link.element, stated)

    def _in_regex_match(self, found: regex.Match[str]) -> list[Find]:
        match = Match(source=found[0], whole=found[0])
        stated = {name: Match(source=text) for name, text in found.groupdict().items() if text}
        named = set(found.re.groupindex.values())
        unnamed = [Match(source=text) for n, text in enumerate(found.groups(), 1) if text and n not in named]
        if "url" not in found.re.groupindex and unnamed and self._is_address(unnamed[0], match):
            stated["url"] = unnamed.pop(0)
        if unnamed and self._holds_links(unnamed[0]) and "url" not in stated:
            match = Match(source=unnamed[0].source, whole=found[0])
        elif unnamed:
            stated.setdefault("title", unnamed[0])
        if urls := self._located_urls(match) or self._urls([stated["url"]] if "url" in stated else []):
            return self._off_tree(urls, match, found.start(), stated=stated)
        return [] if "url" in stated else self._in_markup(match, found.start(), stated)

    def _in_markup(
        self, match: Match, offset: int | None = None, stated: Mapping[str, Match] | None = None
    ) -> list[Find]:
        """The stories in a piece of markup, which is parsed apart from the page."""
        cards = self._cards.at(match.tree)
        finds = [
            self._in_tree(card, match, len(cards), stated if stated and len(cards) == 1 else {})
            for card in cards
        ]
        for find in finds:
            link = self._source_links.find(find.url, offset)
            find.element = link.element if link else None
            find.card = self._cards.around(link) if link else find.card
        return finds

    def _off_tree(
        self, urls: list[str], match: Match, offset: int | None = None, **parts: Mapping[str, Match]
    ) -> list[Find]:
        """A match with several addresses is a list, whose title or picture is no one story's."""
        finds = []
        for url in urls:
            link = self._source_links.find(url, offset)
            card, element = (self._cards.around(link), link.element) if link else (None, None)
            if len(urls) == 1:
                return [Find(url, match, card, element, **parts)]
            finds.append(Find(url, Match(element=card.element if card else None), card, element))
        return finds

    def _located_urls(self, match: Match) -> list[str]:
        return self._urls(locate(self._filter.url, self._html, match)) if self._filter.url else []

    def _urls(self, matches: Iterable[Match]) -> list[str]:
        spelled = (match for match in matches if isinstance(match.data, str | None))
        urls = (self._html.resolve(match.reference()) for match in spelled)
        return list(dict.fromkeys(url for url in urls if url and self._cards.leads_away(url)))

    def _holds_links(self, match: Match) -> bool:
        return "href" in (match.source or "").lower() and match.tree.find(".//a[@href]") is not None

    def _is_address(self, group: Match, whole: Match) -> bool:
        text = group.source or ""
        if _ADDRESS.fullmatch(text):
            return True
        if self._holds_links(whole):
            return "<" not in text and group.reference() in whole.tree.xpath(".//@href")
        return not re.search(r"[\s<]", text)


def _title_at(match: Element, cards: list[Card]) -> dict[str, Match]:
    """A filter that points at a heading has said which text it means."""
    is_meant = len(cards) == 1 and is_title(match) and next(match.iter("a"), None) is None
    title = own_title(match) if is_meant else None
    return {"title": Match(text=title)} if title else {}
