"""Finds a listing's articles with no filter."""

from collections import Counter
from dataclasses import dataclass

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.auto.headlines.candidates import candidates_of
from airflow_provider_monitor.extract.auto.headlines.verdicts import Segmenter, Verdict, judge
from airflow_provider_monitor.extract.cards.enhance import headline_of
from airflow_provider_monitor.extract.cards.link import Anchor
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.titles import HeadlineMatch
from airflow_provider_monitor.model.record import Record

__all__ = ["Explanation", "RejectedLink", "Segmenter", "explain_headlines", "find_headlines", "story_links"]


class RejectedLink(Record):
    """A link that was not taken for a story."""

    url: str
    text: str | None
    reason: str


@dataclass(frozen=True)
class Explanation:
    headline_matches: list[HeadlineMatch]
    segmenters: dict[str, Segmenter]
    """What found each story, by URL."""
    left_out: list[RejectedLink]
    """Every other web page that the listing links to, once."""

    @property
    def links(self) -> list[Anchor]:
        return [
            Anchor(each.element, each.headline.url)
            for each in self.headline_matches
            if each.element is not None
        ]

    @property
    def segmenter(self) -> Segmenter | None:
        """The one that found most."""
        counts = Counter(self.segmenters.values())
        return max(counts, key=counts.__getitem__, default=None)


def find_headlines(html: Html, config: SectionConfig) -> list[HeadlineMatch]:
    """Each appearance of a story, in page order."""
    return _sightings(judge(candidates_of(html)), html, config)


def story_links(html: Html) -> list[Anchor]:
    """The links that `find_headlines` would read."""
    return [verdict.candidate.link for verdict in judge(candidates_of(html)) if verdict.segmenter]


def explain_headlines(html: Html, config: SectionConfig) -> Explanation:
    verdicts = judge(candidates_of(html))
    segmenters = {v.candidate.link.url: v.segmenter for v in reversed(verdicts) if v.segmenter}
    return Explanation(
        headline_matches=_sightings(verdicts, html, config),
        segmenters=segmenters,
        left_out=_left_out([verdict for verdict in verdicts if verdict.candidate.link.url not in segmenters]),
    )


def _sightings(verdicts: list[Verdict], html: Html, config: SectionConfig) -> list[HeadlineMatch]:
    cards = (verdict.candidate.card for verdict in verdicts if verdict.segmenter)
    return [HeadlineMatch(headline_of(card, html, config.timezone), card.link.element) for card in cards]


def _left_out(verdicts: list[Verdict]) -> list[RejectedLink]:
    links: dict[str, RejectedLink] = {}
    for verdict in verdicts:
        link = verdict.candidate.link
        links.setdefault(link.url, RejectedLink(url=link.url, text=link.text, reason=verdict.reason))
    return list(links.values())
