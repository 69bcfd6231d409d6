"""Makes a discovery's requests: for the feeds, the sections, their later pages and a few articles."""

from collections.abc import Callable
from itertools import chain, zip_longest

from airflow_provider_monitor.capture.discover.candidates import Candidates, address
from airflow_provider_monitor.capture.discover.folders import FRONT, SiteFolder, section_stem
from airflow_provider_monitor.capture.discover.sections import FoundSection, SectionFinder
from airflow_provider_monitor.capture.discover.site_feeds import SiteFeeds
from airflow_provider_monitor.capture.draft.draft import SectionDraft
from airflow_provider_monitor.capture.draft.live_checks import LiveChecks
from airflow_provider_monitor.capture.section import SAMPLES
from airflow_provider_monitor.capture.site_probe import SiteProbe, urls_to_sample
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.fetch.fetcher import Fetcher

_SCROLLS_IN_VAIN = 3  # then no other section is scrolled, since each try needs the browser


def candidates_on(front: SectionDraft) -> Candidates:
    stories = front.explanation.links if front.explanation else []
    candidates = Candidates(front.listing.url, (link.url for link in stories))
    candidates.add_page(front.listing, stories)
    return candidates


class SiteSurvey:
    """What the live site shows of its sections, their coverage and its articles."""

    def __init__(
        self,
        config: SectionConfig,
        fetcher: Fetcher,
        probe: SiteProbe,
        front: SectionDraft,
        progress: Callable[[str], None],
    ) -> None:
        self._fetcher, self._progress = fetcher, progress
        self.config, self.probe, self.front = config, probe, front
        candidates = candidates_on(front)
        self.feeds = SiteFeeds(config, fetcher, candidates)
        self.finder = SectionFinder(probe, candidates, progress)
        self.articles = SectionDraft(front.url, front.listing, front.explanation, notes=probe.notes)
        """Holds the samples, and the content and gallery filters that they give."""
        self.reached: set[str] = set()

    @property
    def new(self) -> list[FoundSection]:
        return [section for section in self.finder.sections if section.draft]

    async def find(self, site: SiteFolder, max_requests: int) -> None:
        finder, front = self.finder, FoundSection.of(self.front, stem=FRONT)
        self.front.feed = None  # it is the whole site's, so the front page would always seem to miss stories
        self._progress("Reading the feeds and sitemaps")
        await self.feeds.read_all(self.front.listing)
        await finder.read_existing(site.sections, self.front.listing)
        await finder.read_candidates(lambda: 2 * self._fetcher.requests < max_requests)
        finder.drop_those_that_add_nothing(front)
        if not front.stories:
            self.probe.notes.append("The home page lists no stories, so it has no file.")
        elif not (site.has(front.url) or site.has(self.front.listing.url)):
            finder.sections.insert(0, front)
        for section in [each for each in self.new if site.is_switched_off(self.stem_of(each))]:
            finder.sections.remove(section)
            self.reached |= section.stories  # they are not wanted, so they are no gap
        await self._check_listings()
        await self._add_feeds(site)
        if not site.exists:
            await self._sample()
        await finder.check_left_out(self.reached, lambda: self._fetcher.requests < max_requests)
        if self._fetcher.requests >= max_requests:
            finder.doubts.append(f"The limit of {max_requests} requests was reached before all was tried.")

    def stem_of(self, section: FoundSection) -> str:
        return section.stem or section_stem(section.url, self.front.listing.url, section.label)

    async def _check_listings(self) -> None:
        unpaged, scrolls = 0, False
        for section in self.new:
            if draft := section.draft:
                self._progress(f"Trying the pagination of {section.url}")
                draft.notes = self.probe.notes
                checks = LiveChecks(draft, self.probe, self.config.fetch.strategy)
                section.headlines = await checks.check_listing(
                    may_scroll=scrolls or unpaged < _SCROLLS_IN_VAIN
                )
                draft.strategy = checks.strategy()
                unpaged += not draft.pagination
                scrolls |= bool(draft.pagination and draft.pagination.scroll)

    async def _add_feeds(self, site: SiteFolder) -> None:
        """Tries each section's own feed, and makes a section of any other with stories that they miss."""
        own = [url for section in site.sections for url in section.feed]
        for draft in (section.draft for section in self.new if section.draft):
            if draft.feed and not await self.feeds.feed(draft.feed):
                draft.feed = None
            own += [draft.feed] if draft.feed else []
        for url in own:
            self.reached.update(source.stories if (source := await self.feeds.feed(url)) else ())
        self.reached.update(
            address(each.url) for section in self.finder.sections for each in section.headlines
        )
        self.reached.update(
            key
            for each in self.feeds.sources.values()
            if site.has(each.lasting_url or each.url)
            for key in each.stories
        )
        before = self.feeds.coverage(self.reached)
        for source in self.feeds.closing_the_gap(self.reached):
            draft = SectionDraft.from_listing(source.lasting_url or source.url, Html(source.page), None)
            if not site.is_switched_off(stem := "news-sitemap" if source.is_sitemap else "site-feed"):
                self.finder.sections.append(FoundSection.of(draft, stem=stem))
        if self.feeds.coverage(self.reached) != before:
            self.probe.notes.append(
                f"A feed or the news sitemap was added as a section. Without it: {before}"
            )

    async def _sample(self) -> None:
        """Samples articles of all sections, and drafts the filters for them once."""
        self._progress("Sampling articles")
        in_turn = chain.from_iterable(zip_longest(*(section.headlines for section in self.new)))
        urls = urls_to_sample(list(filter(None, in_turn)), SAMPLES)
        await LiveChecks(self.articles, self.probe, self.config.fetch.strategy).sample(urls)
        if 2 * len(self.articles.articles) < len(urls):
            self.finder.doubts.append(
                f"Only {len(self.articles.articles)} of {len(urls)} sampled articles could be read."
            )
