"""Drafts the files of an outlet's site from its home page."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from airflow_provider_monitor.capture.discover.candidates import Candidates, SectionCandidate, address
from airflow_provider_monitor.capture.discover.folders import CHECK, SiteFolder, section_stem
from airflow_provider_monitor.capture.discover.outlets import Outlet
from airflow_provider_monitor.capture.discover.sections import FoundSection, SectionFinder
from airflow_provider_monitor.capture.discover.site_feeds import Coverage, SiteFeeds
from airflow_provider_monitor.capture.draft.draft import SectionDraft
from airflow_provider_monitor.capture.draft.live_checks import LiveChecks, fullest_listing
from airflow_provider_monitor.capture.draft.report import report_on, sample_reports, sample_summary
from airflow_provider_monitor.capture.section import SAMPLES
from airflow_provider_monitor.capture.site_probe import SiteProbe, urls_to_sample
from airflow_provider_monitor.capture.yaml_edit.write import Commented, data_of, to_yaml, written
from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.config.loader import SITE_DEFAULTS, parse_section
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import BlockedError, FetchError, MonitorError, RefusedError
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.pipeline.run_kinds.preview import saved_page

_ENOUGH_COVERAGE = 0.9
_SCROLLS_IN_VAIN = (
    3  # after which the site's other sections are not scrolled, since each try needs the browser
)


@dataclass(frozen=True)
class Limits:
    fetch: Fetch
    max_requests: int
    """Half of them may go to finding sections, so that there are enough left to try those."""


@dataclass(frozen=True)
class SectionFile:
    stem: str
    url: str
    text: str
    headlines: int
    """What the file gave when it was run on its listing."""


@dataclass
class SiteDraft:
    home: str
    """The front page's URL, after redirects."""
    defaults: str | None
    """The text of `_site.yaml`. None for a site that exists."""
    sections: list[SectionFile]
    """Only the new ones."""
    left_out: list[SectionCandidate]
    coverage: Coverage
    doubts: list[str] = field(default_factory=list)
    """What a person should look at."""
    notes: list[str] = field(default_factory=list)

    @property
    def files(self) -> dict[str, str]:
        defaults = {f"{SITE_DEFAULTS}.yaml": self.defaults} if self.defaults else {}
        return defaults | {f"{section.stem}.yaml": section.text for section in self.sections}


class _NoFrontPageError(FetchError):
    """The address does not answer, so another spelling of it may."""


def discover(
    outlet: Outlet, site: SiteFolder, limits: Limits, progress: Callable[[str], None] = lambda _: None
) -> SiteDraft:
    """Drafts what the site's folder lacks, and writes nothing."""
    failures = []
    for url in outlet.spellings:
        try:
            return asyncio.run(_discover(url, outlet, site, limits, progress))
        except _NoFrontPageError as error:
            failures.append(str(error))
    raise FetchError("; ".join(failures))


def saved_candidates(url: str, file: Path) -> list[SectionCandidate]:
    """The candidates on a saved front page, those to try first."""
    front = SectionDraft.from_listing(url, Html(saved_page(file, url, Role.LISTING)), None)
    return sorted(_candidates_on(front).ranked(), key=lambda each: bool(each.reason))


async def _discover(
    url: str, outlet: Outlet, site: SiteFolder, limits: Limits, progress: Callable[[str], None]
) -> SiteDraft:
    asked = limits.fetch.model_dump(exclude_defaults=True)
    config = SectionConfig(url=(url,), fetch=site.fetch.model_copy(update=asked))
    async with Fetcher(config, max_requests=limits.max_requests) as fetcher:
        progress(f"Reading {url}")
        probe = SiteProbe(config, fetcher, [])
        try:
            front = SectionDraft.from_listing(url, await fullest_listing(probe, url, None), None)
        except FetchError as error:
            is_answer = isinstance(error, BlockedError | RefusedError)  # which another scheme must not evade
            raise (FetchError if is_answer else _NoFrontPageError)(
                f"{url} could not be read: {error}"
            ) from None
        discovery = _Discovery(config, fetcher, probe, front, progress)
        await discovery.find(site, limits.max_requests)
        return _SiteFiles(discovery, outlet, site).draft()


def _candidates_on(front: SectionDraft) -> Candidates:
    stories = front.explanation.links if front.explanation else []
    candidates = Candidates(front.listing.url, (link.url for link in stories))
    candidates.add_page(front.listing, stories)
    return candidates


class _Discovery:
    """Makes the requests: for the feeds, the sections, their later pages and a few articles."""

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
        candidates = _candidates_on(front)
        self.feeds = SiteFeeds(config, fetcher, candidates)
        self.finder = SectionFinder(probe, candidates, progress)
        self.articles = SectionDraft(front.url, front.listing, front.explanation, notes=probe.notes)
        """Holds the samples, and the content and gallery filters that they give."""
        self.reached: set[str] = set()

    @property
    def new(self) -> list[FoundSection]:
        return [section for section in self.finder.sections if section.draft]

    async def find(self, site: SiteFolder, max_requests: int) -> None:
        finder, front = self.finder, FoundSection.of(self.front, stem="front")
        self.front.feed = None  # it is the whole site's, so the front page would always seem to miss stories
        self._progress("Reading the feeds and sitemaps")
        await self.feeds.read_all(self.front.listing)
        await finder.read_existing(site.sections, self.front.listing)
        await finder.read_candidates(lambda: 2 * self._fetcher.requests < max_requests)
        finder.drop_those_that_add_nothing(front)
        if front.stories and not (site.has(front.url) or site.has(self.front.listing.url)):
            finder.sections.insert(0, front)
        for section in [each for each in self.new if site.is_switched_off(self.stem_of(each))]:
            finder.sections.remove(section)
            self.reached |= section.stories  # they are not wanted, so they are no gap
        await self._check_listings()
        await self._add_feeds(site)
        if not site.exists:
            await self._sample()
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


class _SiteFiles:
    """Divides the drafts' keys between `_site.yaml` and the sections, and runs each file."""

    def __init__(self, found: _Discovery, outlet: Outlet, site: SiteFolder) -> None:
        self._found, self._outlet, self._site = found, outlet, site
        self._doubts, self._notes = found.finder.doubts, found.probe.notes
        self._language = found.front.values()["language"]
        self._drafts = {section: section.draft for section in found.new if section.draft}

    def draft(self) -> SiteDraft:
        found, site = self._found, self._site
        if not (self._drafts or site.sections):
            raise MonitorError(f"{found.front.url} has no stories, and leads to no page or feed that has any")
        shared = None if site.exists else self._shared()
        defaults = site.defaults if shared is None else to_yaml(shared)
        stems = site.free_stems(map(found.stem_of, self._drafts))
        files = [
            self._file(stem, section, defaults) for stem, section in zip(stems, self._drafts, strict=True)
        ]
        coverage = found.feeds.coverage(found.reached)
        if coverage.reached < _ENOUGH_COVERAGE * coverage.stories:
            self._doubts.append(str(coverage))
        if shared is not None:
            self._try_on_articles(defaults)
            checks = "\n".join(CHECK + " ".join(doubt.split()) for doubt in self._doubts)
            defaults = to_yaml({"doubts": Commented(checks)}) + defaults
        self._notes += [f"{url} could not be read: {why}." for url, why in found.feeds.failures.items()]
        return SiteDraft(
            found.front.listing.url,
            None if shared is None else defaults,
            files,
            found.finder.left_out,
            coverage,
            self._doubts,
            self._notes,
        )

    def _shared(self) -> dict[str, object]:
        values, outlet = self._found.articles.values(), self._outlet
        given = {"tags": list(outlet.tags), "language": outlet.language, "timezone": outlet.timezone}
        filters = values["filters"]
        return {
            **{key: values[key] for key in ("watch", "language", "timezone")},
            **{key: value for key, value in given.items() if value},
            "fetch": written(self._found.config.fetch),
            "filters": Commented(filters.comment, filters.value | {"title": self._shared_titles()}),
        }

    def _shared_titles(self) -> object:
        """The title filters that most sections have. None if a section is read without any."""
        counts = Counter(draft.titles.filters for draft in self._drafts.values() if draft.explanation)
        most = max(counts, key=counts.__getitem__, default=())
        return written(most) if counts[most] > 1 and () not in counts else None

    def _file(self, stem: str, section: FoundSection, defaults: str) -> SectionFile:
        draft, path = self._drafts[section], self._site.path / f"{stem}.yaml"
        inherited = parse_section(to_yaml({"url": section.url}), path, defaults)
        values: dict[str, Any] = draft.values()
        needs_browser = data_of(draft.strategy) == "browser" != inherited.fetch.strategy
        titles = draft.titles.filters if draft.titles.filters != inherited.filters.title else ()
        is_translation = (values["language"] or "")[:2] != (self._language or "")[:2]
        own = {
            "name": (self._outlet.name if draft is self._found.front else section.label) or values["name"],
            "feed": draft.feed,
            "watch": None if inherited.watch else values["watch"],
            "language": values["language"] if is_translation else None,
            "timezone": None,
            "fetch": values["fetch"] if needs_browser else None,
            "filters": Commented(
                f"No title filter: {draft.titles.reason}." if draft.titles.reason else "",
                {"title": written(titles)},
            ),
        }
        text = to_yaml(values | own)
        report = report_on(parse_section(text, path, defaults), draft, requests=1)
        if not report.headlines:
            self._doubts.append(f"{path.name} finds no story.")
        elif draft.titles.filters and report.coverage < _ENOUGH_COVERAGE:
            self._doubts.append(f"{path.name} takes {report.coverage:.0%} of its page's stories.")
        self._doubts += [f"{path.name}: {note}" for note in report.notes if note not in draft.notes]
        return SectionFile(stem, section.url, text, report.headlines)

    def _try_on_articles(self, defaults: str) -> None:
        articles = self._found.articles
        config = parse_section(to_yaml({"url": articles.url}), self._site.path / "front.yaml", defaults)
        samples = sample_reports(articles.articles, config)
        self._notes += sample_summary(samples)
        if 2 * sum(bool(sample.characters or sample.slides) for sample in samples) < len(articles.articles):
            self._doubts.append("Most sampled articles gave no text.")
