"""The pages of an outlet that may be sections, by their addresses and by where they are linked."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from urllib.parse import urlsplit

from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.listing.auto.candidates import Region, page_regions
from airflow_provider_monitor.extract.listing.auto.url_features import UrlFeatures
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor, LinkRole, PageLinks
from airflow_provider_monitor.extract.vocabulary.controls import (
    AUTHOR_FOLDER,
    KEYWORD_FOLDER,
    SHOP_FOLDER,
    TOPIC_FOLDER,
)
from airflow_provider_monitor.extract.vocabulary.sentences import word_count
from airflow_provider_monitor.model.urls import origin_of, url_key

SHOP = "a shop or adverts"
_ABOUT, _AUTHOR, _LIKE_A_STORY = "about the site itself", "an author's page", "its address is like a story's"
UNCERTAIN = (SHOP, _ABOUT, _AUTHOR, _LIKE_A_STORY)
"""The reasons that an address may give wrongly: `/jobs/`, `/legal/` and `/people/royals/` can be sections."""

_MAX_LABEL_WORDS = 5
_MAX_FOLDER_DEPTH = 2
_LEFT_OUT = {
    "a tag": re.compile(rf"/{KEYWORD_FOLDER}(?:/|$)|[?&]tag="),
    _AUTHOR: re.compile(rf"/{AUTHOR_FOLDER}/|/authors?$|[?&]author="),
    "a login": re.compile(r"/(?:o?auth|sso|wp-login|wp-admin)\b|[?&](?:redirect|return)\w*=", re.IGNORECASE),
    "a mobile edition": re.compile(r"^(?:m|mobile|amp)\."),
}
_TOPIC = re.compile(rf"/{TOPIC_FOLDER}(?:/|$)")
_SHOP = re.compile(rf"^{SHOP_FOLDER}\.|^[^/]*/{SHOP_FOLDER}(?:[/.]|$)")
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|json|txt|ics|mp4)$")
_DATED = re.compile(r"/(?:19|20)\d\d[/-]?\d\d?(?:[/-]|\d\d|$)")  # a year alone may name an election
_CONTROLS = (LinkRole.SHARE, LinkRole.COMMENTS, LinkRole.PAGINATION)


class Source(StrEnum):
    """Where a candidate was found. Those of an earlier kind are tried first."""

    MENU = "menu"
    FOLDER = "story folder"
    PAGE = "link"
    FEED = "feed"
    FOOTER = "footer"
    SITEMAP = "sitemap"


@dataclass(frozen=True)
class SectionCandidate:
    url: str
    source: Source
    label: str | None = None
    reason: str | None = None
    """Why it is no section."""


def address(url: str) -> str:
    """What the spellings of a page share: with either scheme, `www.`, an index file or a last slash."""
    page, port = UrlFeatures.of(url_key(url)), urlsplit(url).port
    return f"{page.host}{f':{port}' if port else ''}{page.path}{'?' if page.query else ''}{page.query}"


def is_under(url: str, section_url: str) -> bool:
    return address(url).startswith(f"{address(section_url)}/")


class Candidates:
    """The candidates of one outlet, each once."""

    def __init__(self, home: str, stories: Iterable[str]) -> None:
        under = Counter(is_under(url, home) for url in stories)
        # `example.com/en/` is an outlet of its own, and `example.com/home/` is only a front page.
        self._scope = address(home if under[True] > under[False] else origin_of(home))
        self._story_folders: Counter[str] = Counter()
        self._stories: set[str] = set()
        self._home = address(home)
        self._found: dict[str, SectionCandidate] = {}

    def is_own(self, url: str) -> bool:
        """Whether the page is the outlet's: in its folder, or on its host or a subdomain of that."""
        page = address(url)
        is_inside = f"{page.partition('?')[0]}/".startswith(f"{self._scope}/")
        return is_inside or re.split("[/?]", page)[0].endswith(f".{self._scope}")

    def add_page(self, html: Html, stories: list[Anchor]) -> None:
        """Adds its menus and its stories' folders. Other links count on the front, or below the page."""
        self.add_stories(link.url for link in stories)
        regions, is_front = page_regions([link.element for link in stories]), address(html.url) == self._home
        for link in PageLinks(html).links_in(html.root):
            label, region = line_of(link.element), regions[link.element]
            is_short = word_count(label) <= _MAX_LABEL_WORDS
            if region is Region.ADVERT or link.role in _CONTROLS:
                continue
            if region is Region.MENU and (is_short or not UrlFeatures.of(link.url).is_like_a_story):
                self.add(link.url, Source.MENU, label)
            elif (
                link.role is not LinkRole.AUTHOR
                and label
                and is_short
                and (is_front or is_under(link.url, html.url))
            ):
                self.add(link.url, Source.FOOTER if region is Region.FOOTER else Source.PAGE, label)

    def add_stories(self, urls: Iterable[str]) -> None:
        """Adds each folder that holds two stories."""
        for url in urls:
            if address(url) not in self._stories:
                self._stories.add(address(url))
                for folder in folders_of(url):
                    self._story_folders[address(folder)] += 1
                    if self._story_folders[address(folder)] > 1:
                        self.add(folder, Source.FOLDER)

    def add(self, url: str, source: Source, label: str | None = None) -> None:
        """Adds a page that may be a listing. Any page that a menu names is added, so that it is reported."""
        key, page = address(url), UrlFeatures.of(url)
        if (
            page.is_file
            or _DOCUMENT.search(page.path)
            or (page.is_social and not self.is_own(url))
            or key in (self._home, self._scope)
        ):
            return
        if not (source is Source.MENU and label) and (not self.is_own(url) or self._is_story(url)):
            return
        new = SectionCandidate(url_key(url), source, label or None)
        known = self._found.setdefault(address(url), new)
        best = min(known, new, key=_rank)
        # A link's spelling of the address is the site's own, and a folder's is a guess.
        linked = min(known, new, key=lambda each: each.source in (Source.FOLDER, Source.FEED))
        self._found[address(url)] = replace(best, url=linked.url, label=best.label or linked.label)

    def ranked(self) -> list[SectionCandidate]:
        """Each with its reason to be left out, if it has one, and in the order in which to try them."""
        in_menu = [
            key for key, each in self._found.items() if each.source is Source.MENU and self.is_own(each.url)
        ]
        topics = sum(bool(_TOPIC.search(key)) for key in in_menu)
        are_topics_sections = topics >= max(3, len(in_menu) / 3)
        ranked = sorted(self._found.values(), key=_rank)
        return [replace(each, reason=self._reason(each, are_topics_sections)) for each in ranked]

    def _is_story(self, url: str) -> bool:
        is_like_one = address(url) in self._stories or UrlFeatures.of(url).is_like_a_story
        return is_like_one and address(url) not in self._story_folders

    def _reason(self, candidate: SectionCandidate, are_topics_sections: bool) -> str | None:
        page, key = UrlFeatures.of(candidate.url), address(candidate.url)
        if not self.is_own(candidate.url):
            return "outside the outlet's address"
        if _TOPIC.search(key) and not (are_topics_sections and candidate.source is Source.MENU):
            return "a tag"
        if reason := next((why for why, pattern in _LEFT_OUT.items() if pattern.search(key)), None):
            return reason
        if page.is_archive:
            return "an archive"
        # A menu may know its sections by number, as in `?cat=12`, or by a few words.
        if self._is_story(candidate.url) and (page.slug_words >= 5 or _DATED.search(page.path)):
            return "a story" if key in self._stories or _DATED.search(page.path) else _LIKE_A_STORY
        if self._story_folders[key] > 1:  # `/legal/` may be about courts, and `/jobs/` about work
            return None
        if page.is_advert or _SHOP.search(key):
            return SHOP
        return _ABOUT if page.is_service else None


def _rank(candidate: SectionCandidate) -> tuple[int, int]:
    return list(Source).index(candidate.source), address(candidate.url).count("/")


def folders_of(url: str) -> Iterator[str]:
    """The URLs of the first folders above a story, up to one that is a number or a date."""
    folder = f"{origin_of(url)}/"
    for name in urlsplit(url).path.strip("/").split("/")[:-1][:_MAX_FOLDER_DEPTH]:
        if re.search(r"^\d|\d{4}", name) or UrlFeatures.of(f"{folder}{name}").is_like_a_story:
            return
        yield (folder := f"{folder}{name}/")
