"""Runs a draft on its own pages, and reports how good it is."""

from collections import Counter
from collections.abc import Sequence

from airflow_provider_monitor.capture.draft.draft import SectionDraft
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.listing.auto.classify import RejectedLink, Segmenter
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.record import Record
from airflow_provider_monitor.pipeline.run_kinds.preview import article_in, preview_page


class SampleReport(Record):
    url: str
    extracted_by: str
    characters: int
    slides: int
    uncaptured: tuple[str, ...]


class DraftReport(Record):
    strategy: str
    """How the listing was read: `http`, `browser` or `input`."""
    segmenter: Segmenter | str | None
    """What found most stories: `semantic`, `list` or `cluster`, or else `hint` or `feed`."""
    headlines: int
    coverage: float
    """The share of the page's articles that the draft finds."""
    reason: str | None
    """Why there is no title filter."""
    filters: dict[str, int]
    groups: dict[str, int]
    samples: tuple[SampleReport, ...]
    requests: int
    notes: tuple[str, ...]
    left_out: tuple[RejectedLink, ...]

    def summary(self) -> list[str]:
        found = f"{self.headlines} headlines on this page, which is {self.coverage:.0%} of its articles"
        listing = f"{found}; {len(self.groups)} groups; {len(self.left_out)} other links left out."
        return [
            f"No title filter: {self.reason}." if self.reason else listing,
            *sample_summary(self.samples),
            *self.notes,
        ]


def sample_reports(articles: Sequence[Html], config: SectionConfig) -> tuple[SampleReport, ...]:
    return tuple(filter(None, (_sample(html, config) for html in articles)))


def sample_summary(samples: Sequence[SampleReport]) -> list[str]:
    filtered = sum(sample.extracted_by == "filter" for sample in samples)
    galleries = sum(bool(sample.slides) for sample in samples)
    read = f"{filtered} read by the content filter, {galleries} with a gallery"
    return [
        *([f"{len(samples)} articles sampled: {read}."] if samples else []),
        *(f"No filter takes “{s.uncaptured[0][:80]}” in {s.url}" for s in samples if s.uncaptured),
    ]


def report_on(config: SectionConfig, draft: SectionDraft, requests: int) -> DraftReport:
    preview, explanation = preview_page(config, draft.listing.page), draft.explanation
    kept = {headline.url: headline for headline in preview.headlines if not headline.excluded}
    return DraftReport(
        strategy="input" if not requests else "browser" if draft.listing.page.rendered else "http",
        segmenter="feed" if not explanation else "hint" if draft.hint else explanation.segmenter,
        headlines=len(kept),
        coverage=round(draft.titles.coverage, 3) if explanation else 1.0,
        reason=draft.titles.reason,
        filters=dict(preview.results[0].matches),
        groups=Counter(pocket.key for headline in kept.values() for pocket in headline.pockets),
        samples=sample_reports(draft.articles, config),
        requests=requests,
        notes=(*draft.notes, *(finding.message for finding in preview.findings)),
        left_out=tuple(link for link in _rejected(draft, preview.headlines) if link.url not in kept),
    )


def _rejected(draft: SectionDraft, previewed: list[Headline]) -> list[RejectedLink]:
    """Every link of the page, each with the reason that applies if the draft does not keep it."""
    found, untaken = draft.explanation, {link.url for link in draft.untaken()}
    reasons = {link.url: (link.text, link.reason) for link in (found.left_out if found else ())}
    for story in (match.headline for match in (found.headline_matches if found else ())):
        boxed = draft.ignored and story.url not in untaken
        reasons[story.url] = story.title, "in a box under `ignore`" if boxed else "no title filter matches it"
    reasons |= {story.url: (story.title, story.excluded or "") for story in previewed}
    return [RejectedLink(url=url, text=text, reason=reason) for url, (text, reason) in reasons.items()]


def _sample(html: Html, config: SectionConfig) -> SampleReport | None:
    try:
        read = article_in([html], config)
    except MonitorError:
        return None
    sizes = {"characters": len(read.text), "slides": len(read.slides)}
    return SampleReport(url=html.url, extracted_by=read.extracted_by, uncaptured=read.uncaptured, **sizes)
