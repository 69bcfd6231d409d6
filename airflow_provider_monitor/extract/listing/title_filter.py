"""Applies a title filter to a listing. Its matches may be elements, source text or JSON."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import regex

from airflow_provider_monitor.config.filters import Part, TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.images import image_of
from airflow_provider_monitor.extract.dom.locate import Match, find_all, locate
from airflow_provider_monitor.extract.dom.names import (
    is_title,
)
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.fields.dates import machine_date, parse_date
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor
from airflow_provider_monitor.extract.listing.cards.card import (
    Card,
    Cards,
    HeadlineMatch,
    adds_no_story,
    headline_of,
)
from airflow_provider_monitor.extract.listing.cards.title import own_title
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.headline import PARTS, Headline, Pocket

_ADDRESS = re.compile(r"\s*(?:https?:|\.{0,2}/|\?)[^\s<>]*\s*")

Runaways = dict[str, str]
"""The patterns of `exclude` that ran out of time, each with its complaint. They are not tried again."""

# Comments and scripts are matched only to step over them: their links are not in the tree.
_ANCHOR = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)
    |<a\s(?:[^<>]*?\s)??href\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)

_KEYS = {
    "url": ("url", "link", "href", "permalink", "canonicalurl", "weburl", "uri", "path", "@id"),
    "title": ("headline", "title", "name"),
    "subtitle": ("subtitle", "standfirst", "summary", "description", "excerpt"),
    "date": ("datepublished", "publishedat", "published", "pubdate", "date"),
    "image": ("image", "imageurl", "thumbnail", "thumbnailurl"),
}
_INNER_KEYS = ("rendered", "url", "href", "src", "text")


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


class SourceLinks:
    def __init__(self, html: Html, cards: Cards) -> None:
        self._html = html
        self._cards = cards

    def find(self, url: str, offset: int | None = None) -> Anchor | None:
        """The page's link to `url`. Of several, the first from this offset in the source on."""
        links = self._cards.links_to(url)
        if len(links) < 2 or offset is None:
            return links[0] if links else None
        return links[min(bisect_right(self._offsets[url], offset), len(links) - 1)]

    def worded(self, text: str) -> Anchor | None:
        """The page's link that has this text."""
        return self._by_text.get(text)

    @cached_property
    def _by_text(self) -> dict[str | None, Anchor]:
        return {link.text: link for link in reversed(list(self._cards.links_in(self._html.root)))}

    @cached_property
    def _offsets(self) -> dict[str | None, list[int]]:
        offsets = defaultdict(list)
        for anchor in _ANCHOR.finditer(self._html.source):
            if reference := anchor[2] or anchor[3] or anchor[4]:
                offsets[self._html.resolve(Match(source=reference).reference())].append(anchor.end())
        return offsets


def json_parts(data: object) -> dict[str, Match]:
    if not isinstance(data, dict):
        return {}
    values = {key.lower().replace("_", ""): _text(value) for key, value in data.items()}
    texts = {part: next(filter(None, map(values.get, keys)), None) for part, keys in _KEYS.items()}
    own = {part: Match(data=text, source=text) for part, text in texts.items() if text}
    item = data.get("item")  # where a schema.org list keeps each story
    return json_parts({"url": item} if isinstance(item, str) else item) | own


def _text(value: object) -> str | None:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, _INNER_KEYS)), None)
    return value if isinstance(value, str) else None
