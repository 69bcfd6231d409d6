"""The links of a listing: what each is for, and which of a card's links lead to stories."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import islice
from urllib.parse import urlsplit

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import Match, destination_of
from airflow_provider_monitor.extract.dom.names import HEADINGS, is_title, name_words
from airflow_provider_monitor.extract.dom.text import BLOCK_TAGS
from airflow_provider_monitor.extract.listing.cards.title import accessible_name, own_title
from airflow_provider_monitor.extract.vocabulary.controls import (
    AUTHOR_FOLDER,
    PAGER_FOLDER,
    PAGER_PARAMETER,
    TAG_FOLDER,
)
from airflow_provider_monitor.extract.vocabulary.phrases import holds_date
from airflow_provider_monitor.extract.vocabulary.sentences import is_headline_length, word_count
from airflow_provider_monitor.model.urls import url_key


class LinkRole(StrEnum):
    """What a link is that goes with stories but is none. The values are shown to users."""

    TAG = "a tag or category"
    AUTHOR = "an author's page"
    COMMENTS = "a link to comments"
    SHARE = "a share button"
    PAGINATION = "pagination"


_ROLE_BY_REL = {
    "tag": LinkRole.TAG,
    "category": LinkRole.TAG,
    "author": LinkRole.AUTHOR,
    "next": LinkRole.PAGINATION,
    "prev": LinkRole.PAGINATION,
}
_ROLE_BY_URL = {
    LinkRole.TAG: re.compile(rf"/{TAG_FOLDER}/[^/\d][^/]*/?$|[?&](?:tag|cat|category)=[^&]*$"),
    LinkRole.AUTHOR: re.compile(rf"/{AUTHOR_FOLDER}/(?:\d+/)?[^/]+/?$|[?&]author=[^&]*$"),
    LinkRole.COMMENTS: re.compile(r"/comments/?$|[?&]replytocom="),
    LinkRole.SHARE: re.compile(
        r"/(?:share|sharer|intent|shareArticle)(?:[/.?]|$)|[?&]share=|[?&](?:u|url)=https?(?::|%3A)"
    ),
    LinkRole.PAGINATION: re.compile(rf"/{PAGER_FOLDER}[/-]?\d+/?(?:\?|$)|[?&]{PAGER_PARAMETER}=\d+$"),
}
# Fewer than the names of boilerplate, since a role rules a story out: `kommentar` is also an opinion piece.
_ROLE_BY_NAME = {
    LinkRole.TAG: {"tag", "tags", "category", "categories", "cat", "kicker", "topic", "rubric", "eyebrow"},
    LinkRole.AUTHOR: {"author", "authors", "byline", "avatar"},
    LinkRole.COMMENTS: {"comment", "comments"},
    LinkRole.SHARE: {"share", "sharing", "social"},
    LinkRole.PAGINATION: {"pagination", "pager", "paging"},
}
_SURELY_A_TAG = re.compile(r"/(?:tag|category)(?:/[a-z]+(?:-[a-z]+)?){1,3}/?$")
# The end of text that continues in the link. After a time, a colon or a dash, a headline begins instead.
_ENDS_IN_PROSE = re.compile(r"[^\W\d][,.(\"“]?\s*\Z")
# Comments and scripts are matched only to step over them: their links are not in the tree.
_LINK_IN_SOURCE = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)
    |<a\s(?:[^<>]*?\s)??href\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_ANCESTORS_COMPARED = 6
_LINKS_ASKED_FOR_TEXT = 8


@dataclass(eq=False)
class Anchor:
    """An element that leads to another web page."""

    element: Element
    url: str

    @cached_property
    def text(self) -> str | None:
        """The title that the link itself carries."""
        return own_title(self.element)

    @cached_property
    def heading(self) -> Element | None:
        """The heading, by tag or by name, that is around the link or inside it."""
        near = [*islice(self.element.iterancestors(), 2), *islice(self.element.iter("*"), 40)]
        return next(filter(is_title, near), None)

    @cached_property
    def role(self) -> LinkRole | None:
        """None for a link that may lead to a story."""
        for relation in self.element.get("rel", "").split():
            if relation in _ROLE_BY_REL:
                return _ROLE_BY_REL[relation]
        if _SURELY_A_TAG.search(self.url):
            return LinkRole.TAG
        if self.heading is not None and is_headline_length(self.text):
            return None  # some sites keep their stories under /topics/ or /people/
        by_url = next((role for role, pattern in _ROLE_BY_URL.items() if pattern.search(self.url)), None)
        if by_url or is_headline_length(self.text):
            return by_url
        words = name_words(self.element).union(*map(name_words, islice(self.element.iterancestors(), 1)))
        return next((role for role, names in _ROLE_BY_NAME.items() if words & names), None)

    @cached_property
    def is_in_prose(self) -> bool:
        """Whether it is a few words within running text."""
        parent = self.element.getparent()
        if parent is None or self.heading is not None or (parent.tag != "p" and len(self.element)):
            return False
        previous = self.element.getprevious()
        before = parent.text if previous is None else "" if previous.tag in BLOCK_TAGS else previous.tail
        if not before or holds_date(before) or not _ENDS_IN_PROSE.search(before):
            return False
        return word_count(f"{before} {self.element.tail or ''}") >= (4 if parent.tag == "p" else 6)

    @cached_property
    def url_shape(self) -> tuple[str, ...]:
        """The host, the kind of each path segment, and the query's keys. Stories of any section share it."""
        parts = urlsplit(self.url)
        segments = [_segment_kind(segment) for segment in parts.path.split("/") if segment]
        return (parts.netloc, *segments, *sorted(re.findall(r"([^&=]+)=", parts.query)))


class PageLinks:
    """Looks up the links of one page. An element always gives the same `Anchor`."""

    def __init__(self, html: Html) -> None:
        self.html = html
        self._own_keys = {url_key(url) for url in (html.url, html.page.requested_url) if url}
        self._links: dict[Element, Anchor | None] = {}

    def leads_away(self, url: str) -> bool:
        return url_key(url) not in self._own_keys

    def link(self, element: Element) -> Anchor | None:
        """None unless the element leads to another web page."""
        if element not in self._links:
            url = self.html.resolve(destination_of(element))
            self._links[element] = Anchor(element, url) if url and self.leads_away(url) else None
        return self._links[element]

    def links_in(self, element: Element) -> Iterator[Anchor]:
        return filter(None, map(self.link, element.iter("a", "area")))

    def links_to(self, url: str) -> list[Anchor]:
        return self._by_url.get(url, [])

    def link_to(self, url: str, offset: int | None = None) -> Anchor | None:
        """The first link to `url` from this offset in the page's source on, or else the last."""
        links = self.links_to(url)
        if len(links) < 2 or offset is None:
            return links[0] if links else None
        return links[min(bisect_right(self._offsets[url], offset), len(links) - 1)]

    @cached_property
    def by_text(self) -> dict[str | None, Anchor]:
        """The first link with each text."""
        return {link.text: link for link in reversed(list(self.links_in(self.html.root)))}

    def text_for(self, url: str) -> str | None:
        """The text of the first link to `url` that has any."""
        return next((link.text for link in self.links_to(url)[:_LINKS_ASKED_FOR_TEXT] if link.text), None)

    @cached_property
    def _by_url(self) -> dict[str, list[Anchor]]:
        links = defaultdict(list)
        for link in self.links_in(self.html.root):
            links[link.url].append(link)
        return links

    @cached_property
    def _offsets(self) -> dict[str | None, list[int]]:
        offsets = defaultdict(list)
        for found in _LINK_IN_SOURCE.finditer(self.html.source):
            if reference := found[2] or found[3] or found[4]:
                offsets[self.html.resolve(Match(source=reference).reference())].append(found.end())
        return offsets


def stories_among(links: Sequence[Anchor]) -> list[Anchor]:
    """The main link and any that lead to further stories, one for each URL, in page order."""
    if len(links) < 2:
        return list(links)
    main, *competing_links = sorted(links, key=prominence, reverse=True)
    chosen = {main.url: main}
    for link in competing_links:
        if link.url not in chosen and is_another_story(link, main):
            chosen[link.url] = link
    return [link for link in links if chosen.get(link.url) is link]


def prominence(link: Anchor) -> tuple[bool, ...]:
    """A sort key, which is greatest for the main link of a card."""
    is_long, has_heading = is_headline_length(link.text), link.heading is not None
    return (
        link.role is None,
        not link.is_in_prose,
        has_heading and is_long,
        link.heading is not None and link.heading.tag in HEADINGS[:4],
        is_long,
        has_heading,
        link.text is None and accessible_name(link.element) is not None,
    )


def is_another_story(other: Anchor, main: Anchor) -> bool:
    """Whether `other` leads to a story of its own. When in doubt it does, so that no story is lost."""
    if other.role not in (None, main.role) or (other.is_in_prose and not main.is_in_prose):
        return False
    return is_headline_length(other.text) or _is_like(other, main)


def _is_like(short: Anchor, main: Anchor) -> bool:
    """Whether a link with few words has the place or the URL of a story like `main`."""
    parent, main_parent = short.element.getparent(), main.element.getparent()
    if parent is None or main_parent is None:
        return False
    is_same_shape = short.url_shape == main.url_shape
    is_same_deep_shape = is_same_shape and len(short.url_shape) > 2  # kickers lead to `/world`
    if parent is main_parent:
        return is_same_deep_shape or (is_same_shape and not is_headline_length(main.text))
    if _ancestor_tags(short) == _ancestor_tags(main):
        return parent.tag == "li" or name_words(parent) == name_words(main_parent) or is_same_deep_shape
    return (is_same_deep_shape and parent.tag == "li") or (is_same_shape and short.heading is not None)


def _ancestor_tags(link: Anchor) -> list[object]:
    return [ancestor.tag for ancestor in islice(link.element.iterancestors(), _ANCESTORS_COMPARED)]


def _segment_kind(segment: str) -> str:
    if segment.isdigit():
        return "number"
    return "id" if re.search(r"\d{4}", segment) and "-" not in segment else "words"
