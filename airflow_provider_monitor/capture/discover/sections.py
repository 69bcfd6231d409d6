"""Reads an outlet's candidates, and keeps as sections those that add stories."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from airflow_provider_monitor.capture.discover.candidates import (
    SHOP,
    UNCERTAIN,
    Candidates,
    SectionCandidate,
    Source,
    address,
    is_under,
)
from airflow_provider_monitor.capture.draft.draft import SectionDraft
from airflow_provider_monitor.capture.draft.live_checks import fullest_listing
from airflow_provider_monitor.capture.site_probe import SiteProbe
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.article.metadata.structured_data import StructuredData
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.listing.auto.classify import story_links
from airflow_provider_monitor.extract.listing.auto.url_features import UrlFeatures
from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.model.errors import FetchError, MonitorError, RefusedError
from airflow_provider_monitor.model.headline import Headline

_SAME_PAGE_SHARE = 0.8
_MAX_SECOND_LOOKS = 10
_STORIES_OF_A_SECTION = 3


@dataclass(eq=False)
class FoundSection:
    url: str
    headlines: list[Headline]
    draft: SectionDraft | None = None
    """None for a section that has its file already."""
    label: str | None = None
    """Its name in the menu."""
    stem: str | None = None
    """Its file's name, if that does not come from its address."""
    stories: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self.stories = {address(each.url) for each in self.headlines if not each.excluded}

    @classmethod
    def of(cls, draft: SectionDraft, label: str | None = None, stem: str | None = None) -> "FoundSection":
        return cls(draft.url, Listing(draft.listing.page, draft.config).headlines(), draft, label, stem)


class SectionFinder:
    def __init__(self, probe: SiteProbe, candidates: Candidates, progress: Callable[[str], None]) -> None:
        self._probe, self._candidates, self._progress = probe, candidates, progress
        self._read: set[str] = set()
        self.sections: list[FoundSection] = []
        self.left_out: list[SectionCandidate] = []
        self.doubts: list[str] = []

    async def read_existing(self, sections: Sequence[Section], front: Html) -> None:
        """Reads the sections that have files, for their stories and their sub-menus."""
        self._read |= {address(front.url), *(address(url) for section in sections for url in section.url)}
        for section in sections:
            for url in section.url:
                if listing := await self._probe.try_listing(url, section.filters.title):
                    self._read.add(address(listing.html.url))
                    self.sections.append(FoundSection(url, Listing(listing.html.page, section).headlines()))
                    if not listing.feed:
                        self._candidates.add_page(listing.html, story_links(listing.html))

    async def read_candidates(self, may_go_on: Callable[[], bool]) -> None:
        """Reads the best candidate that is left, for as long as it may. Each page may name further ones."""
        while waiting := [
            c for c in self._candidates.ranked() if not c.reason and address(c.url) not in self._read
        ]:
            if not may_go_on():
                self.doubts.append(
                    f"{len(waiting)} pages were past --max-requests, such as {waiting[0].url}."
                )
                break
            self._progress(f"Reading {waiting[0].url} ({len(waiting) - 1} to go)")
            self._read.add(address(waiting[0].url))
            if reason := await self._try(waiting[0]):
                self.left_out.append(replace(waiting[0], reason=reason))
        self.left_out += [each for each in self._candidates.ranked() if each.reason]

    def drop_those_that_add_nothing(self, front: FoundSection) -> None:
        """A page that mixes the stories of others goes before those, and a sub-section before its parent."""

        def own_share(section: FoundSection) -> tuple[float, int, int]:
            stories = len(section.stories)
            return len(_in_own_folder(section)) / stories, -address(section.url).count("/"), -stories

        for section in sorted((each for each in reversed(self.sections) if each.draft), key=own_share):
            others = [
                other
                for other in self.sections
                if other is not section and address(other.url) != address(front.url)
            ]
            if _repeats(section, front) or not _adds_a_story(section, others):
                self.sections.remove(section)
                source = Source.MENU if section.label else Source.PAGE
                self.left_out.append(SectionCandidate(section.url, source, section.label, "it adds no story"))

    async def check_left_out(self, reached: set[str], may_go_on: Callable[[], bool]) -> None:
        """Reads the menus' pages whose address may mislead, and doubts those with stories of their own."""
        explained = (each.draft.explanation for each in self.sections if each.draft)
        shown = [link.url for each in explained if each for link in each.links]
        known = reached.union(map(address, shown))  # a box such as "Most read" stands on any page
        patterns = {UrlFeatures.of(url).pattern for url in shown}
        uncertain = [
            each for each in self.left_out if each.source is Source.MENU and each.reason in UNCERTAIN
        ]
        for candidate in takewhile(lambda _: may_go_on(), uncertain[:_MAX_SECOND_LOOKS]):
            urls = await self._stories_on(candidate.url)
            if candidate.reason == SHOP:  # its wares look like stories, but have addresses of their own kind
                urls = [url for url in urls if UrlFeatures.of(url).pattern in patterns]
            if (missed := len(set(map(address, urls)) - known)) >= _STORIES_OF_A_SECTION:
                self.doubts.append(
                    f"{candidate.url} is left out ({candidate.reason}), but lists {missed} stories that no"
                    " section has. Add it with `monitor capture`."
                )

    async def _stories_on(self, url: str) -> list[str]:
        try:
            html = (await self._probe.listing(url, ())).html
        except MonitorError:
            return []
        urls = () if _is_article(html) else (link.url for link in story_links(html))
        return [url for url in urls if self._candidates.is_own(url) and UrlFeatures.of(url).is_like_a_story]

    async def _try(self, candidate: SectionCandidate) -> str | None:
        """Adds the candidate as a section, or returns why it is none."""
        earlier_notes = len(self._probe.notes)
        try:
            html = await fullest_listing(self._probe, candidate.url, None)
            if address(html.url) != address(candidate.url):
                if address(html.url) in self._read or not self._candidates.is_own(html.url):
                    return f"it leads to {html.url}"
                self._read.add(address(html.url))
            draft = SectionDraft.from_listing(candidate.url, html, None)
        except MonitorError as error:
            is_absent = isinstance(error, RefusedError) or (
                isinstance(error, FetchError) and error.status in (404, 410)
            )
            if candidate.source in (Source.MENU, Source.PAGE) and not is_absent:
                self.doubts.append(f"{candidate.url} may be a section, but could not be read: {error}.")
            return str(error)
        if not draft.explanation:
            return "a feed"
        if candidate.source is not Source.MENU and _is_article(html):
            return "an article"
        self._candidates.add_page(html, draft.explanation.links)
        section = FoundSection.of(draft, candidate.label)
        own = [each for each in section.headlines if self._candidates.is_own(each.url)]
        if not section.stories or (len(own) < 2 and not _in_own_folder(section)):
            self.doubts += self._probe.notes[earlier_notes:]  # the browser failed, so scripts may list them
            return "it lists no stories of the site"
        self.sections.append(section)
        return None


def _is_article(html: Html) -> bool:
    declared = StructuredData(html)
    return "article" in declared.meta("og:type") and any(declared.meta("article:published_time"))


def _in_own_folder(section: FoundSection) -> set[str]:
    return {
        address(each.url) for each in section.headlines if is_under(each.url, section.url)
    } & section.stories


def _adds_a_story(section: FoundSection, others: list[FoundSection]) -> bool:
    """Whether the others lack one of its stories. For those in its folder, only sections above it count."""
    above = [other for other in others if is_under(section.url, other.url) or not other.draft]
    own = _in_own_folder(section).difference(*(other.stories for other in above))
    return bool(own or section.stories.difference(*(other.stories for other in others)))


def _repeats(section: FoundSection, front: FoundSection) -> bool:
    """Whether it is the front page again, and not just a small section that the front shows in full."""
    is_same = section.stories <= front.stories and len(section.stories) >= _SAME_PAGE_SHARE * len(
        front.stories
    )
    goes_further = section.draft and section.draft.pagination and not (front.draft and front.draft.pagination)
    return is_same and not goes_further and not _in_own_folder(section)
