"""Drafts the files of an outlet's site from its home page."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from airflow_provider_monitor.capture.discover.candidates import SectionCandidate, Source
from airflow_provider_monitor.capture.discover.folders import CHECK, FRONT, SiteFolder, SiteFolders
from airflow_provider_monitor.capture.discover.outlets import Outlet
from airflow_provider_monitor.capture.discover.sections import FoundSection
from airflow_provider_monitor.capture.discover.site_feeds import Coverage
from airflow_provider_monitor.capture.discover.survey import SiteSurvey, candidates_on
from airflow_provider_monitor.capture.draft.draft import SectionDraft
from airflow_provider_monitor.capture.draft.live_checks import fullest_listing
from airflow_provider_monitor.capture.draft.report import report_on, sample_reports, sample_summary
from airflow_provider_monitor.capture.site_probe import SiteProbe
from airflow_provider_monitor.capture.yaml_edit.write import Commented, data_of, to_yaml, written
from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.config.loader import SITE_DEFAULTS, parse_section
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import (
    BlockedError,
    FetchError,
    MonitorError,
    RefusedError,
    UsageError,
)
from airflow_provider_monitor.model.page import Role
from airflow_provider_monitor.pipeline.run_kinds.preview import saved_page

_ENOUGH_COVERAGE = 0.9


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
    """The keys of `_site.yaml`. None for a site that exists."""
    sections: list[SectionFile]
    """Only the new ones."""
    left_out: list[SectionCandidate]
    coverage: Coverage
    doubts: list[str] = field(default_factory=list)
    """What a person should look at."""
    notes: list[str] = field(default_factory=list)

    @property
    def files(self) -> dict[str, str]:
        """The text of each new file. `_site.yaml` begins with the doubts, and ends with what was left out."""
        head = "\n".join(CHECK + " ".join(doubt.split()) for doubt in self.doubts)
        in_menus = (each for each in self.left_out if each.source is Source.MENU)
        foot = "\n".join(" ".join(f"Left out {each.url}: {each.reason}".split()) for each in in_menus)
        head, foot = (to_yaml({"comment": Commented(text)}) for text in (head, foot))
        defaults = {f"{SITE_DEFAULTS}.yaml": head + self.defaults + foot} if self.defaults else {}
        return defaults | {f"{section.stem}.yaml": section.text for section in self.sections}

    def write(self, site: SiteFolder, sites: SiteFolders) -> None:
        """Writes the files, but for pages that another site polls, since their stories would come twice."""
        urls = (self.home, *(each.url for each in self.sections))
        taken = {url: other for url in urls if (other := sites.polling(url) or site) is not site}
        self.sections = [each for each in self.sections if each.url not in taken]
        has_its_own = site.sections or any(each.stem != FRONT for each in self.sections)
        for url, other in taken.items():
            if url == self.home or not has_its_own:
                raise SameOutletError(other, url)
            self.doubts.append(f"{url} is left out: `{other.path.name}` polls it.")
        if self.sections:
            site.write(self.files)
        for url in urls:
            sites.add(site, url)


class SameOutletError(UsageError):
    def __init__(self, site: SiteFolder, url: str) -> None:
        super().__init__(f"it is the same outlet as `{site.path.name}`, which has {url}")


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
    return sorted(candidates_on(front).ranked(), key=lambda each: bool(each.reason))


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
        survey = SiteSurvey(config, fetcher, probe, front, progress)
        await survey.find(site, limits.max_requests)
        return _SiteFiles(survey, outlet, site).draft()


class _SiteFiles:
    """Divides the drafts' keys between `_site.yaml` and the sections, and runs each file."""

    def __init__(self, found: SiteSurvey, outlet: Outlet, site: SiteFolder) -> None:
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
        config = parse_section(to_yaml({"url": articles.url}), self._site.path / f"{FRONT}.yaml", defaults)
        samples = sample_reports(articles.articles, config)
        self._notes += sample_summary(samples)
        if 2 * sum(bool(sample.characters or sample.slides) for sample in samples) < len(articles.articles):
            self._doubts.append("Most sampled articles gave no text.")
