"""Decides which of a listing's links are stories. Similar links are classified together."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from statistics import fmean

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.listing.auto.candidates import Candidate, Region, candidates_of
from airflow_provider_monitor.extract.listing.auto.features import SIGNALS, Signal, veto
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor
from airflow_provider_monitor.extract.listing.cards.card import HeadlineMatch, headline_of
from airflow_provider_monitor.model.record import Record

_ENOUGH = 2.0
_GRAVE = -2.0  # no company makes up for a signal of this weight
_ALONE = -1.0  # a lone link that is no heading is more often a notice than a story
_IN_A_ROW = 0.5
_KIN = 2.0
_FEWEST_KIN = 2
_WORDS_OF_A_HEADING = 3

__all__ = ["Explanation", "RejectedLink", "Segmenter", "explain_headlines", "find_headlines", "story_links"]


class Segmenter(StrEnum):
    SEMANTIC = "semantic"
    """The markup calls it a heading or an article."""
    LIST = "list"
    """It is one of a row of links from one template."""
    CLUSTER = "cluster"
    """Its words and its address are like those of stories."""


@dataclass(eq=False)
class Verdict:
    candidate: Candidate
    signals: list[Signal]
    veto: str | None
    segmenter: Segmenter | None = None
    """None if the link is no story."""

    @cached_property
    def score(self) -> float:
        return sum(signal.weight for signal in self.signals)

    @cached_property
    def is_suspect(self) -> bool:
        return any(signal.weight <= _GRAVE for signal in self.signals)

    @property
    def reason(self) -> str:
        """Why it was left out."""
        against = next((signal.reason for signal in self.signals if signal.weight < 0), None)
        return self.veto or against or "neither its text nor its address is like a story's"


def judge(candidates: list[Candidate]) -> list[Verdict]:
    verdicts = [Verdict(c, [signal for signal in SIGNALS if signal.applies(c)], veto(c)) for c in candidates]
    lists = _lists(verdicts)
    for members in lists:
        _judge_list(members)
    _admit_kin([verdict for verdict in verdicts if not verdict.veto])
    for members in lists:
        _admit_stragglers(members)
    if sum(verdict.segmenter is not None for verdict in verdicts) < 2:
        _admit_best_list(lists)
    _settle_repeats(verdicts)
    return verdicts


def _lists(verdicts: list[Verdict]) -> list[list[Verdict]]:
    lists = defaultdict(list)
    for verdict in verdicts:
        if not verdict.veto:
            lists[verdict.candidate.template].append(verdict)
    return list(lists.values())


def _judge_list(members: list[Verdict]) -> None:
    trusted = [member.score for member in members if not member.is_suspect]
    usual = fmean(trusted or [0])
    overall = fmean(member.score for member in members)
    company = _company(members)
    for member in members:
        score = min(member.score, overall) if member.is_suspect else (member.score + 2 * usual) / 3
        if score + company >= _ENOUGH or (member.score >= 2 * _ENOUGH and not member.is_suspect):
            member.segmenter = _segmenter(member.candidate, len(members))


def _company(members: list[Verdict]) -> float:
    if len(members) == 1 and members[0].candidate.link.heading is None:
        return _ALONE
    return _IN_A_ROW if len(members) > 2 and fmean(member.candidate.words for member in members) >= 4 else 0


def _admit_kin(verdicts: list[Verdict]) -> None:
    """Admits doubtful links whose addresses are built like those of the stories found so far."""
    everyone = Counter(verdict.candidate.address.family for verdict in verdicts if not verdict.is_suspect)
    stories = Counter(verdict.candidate.address.family for verdict in verdicts if verdict.segmenter)
    for verdict in verdicts:
        family = verdict.candidate.address.family
        is_kin = stories[family] >= max(_FEWEST_KIN, everyone[family] * 0.5)
        bonus = _KIN if verdict.candidate.address.has_own_family and not verdict.is_suspect else _KIN / 2
        if is_kin and not verdict.segmenter and verdict.score + bonus >= _ENOUGH:
            verdict.segmenter = Segmenter.CLUSTER


def _admit_stragglers(members: list[Verdict]) -> None:
    """In a list that is mostly stories, a one-word link with an address like theirs is one too."""
    families = Counter(member.candidate.address.family for member in members if member.segmenter)
    for member in members:
        is_like_most = families[member.candidate.address.family] >= max(2, len(members) * 0.6)
        if is_like_most and not member.segmenter and not member.is_suspect:
            member.segmenter = Segmenter.LIST


def _settle_repeats(verdicts: list[Verdict]) -> None:
    """A story appears wherever its title is printed. A stray picture or "Read more" is no appearance."""
    titled = {v.candidate.link.url for v in verdicts if v.segmenter and v.candidate.card.printed_title}
    for verdict in (verdict for verdict in verdicts if verdict.candidate.link.url in titled):
        if not verdict.candidate.card.printed_title:
            verdict.segmenter = None
        elif not (verdict.segmenter or verdict.veto or verdict.is_suspect) and verdict.candidate.words >= 4:
            verdict.segmenter = Segmenter.CLUSTER


def _admit_best_list(lists: list[list[Verdict]]) -> None:
    """On a small, plain page nothing stands out, yet its one row of links is its stories."""
    rows = [[m for m in members if not (m.is_suspect or _is_in_masthead(m.candidate))] for members in lists]
    worded = [row for row in rows if len(row) >= 2 and fmean(member.score for member in row) > -1.5]
    if not worded and len(rows) == 1 and rows[0] and _is_bare(rows[0]):
        worded = rows
    for member in max(worded, key=lambda row: fmean(member.score for member in row), default=[]):
        member.segmenter = _segmenter(member.candidate, 2)


def _is_bare(row: list[Verdict]) -> bool:
    """Whether the page says next to nothing besides these links, and runs no script that could add to it."""
    root = row[0].candidate.link.element.getroottree().getroot()
    words = len(line_of(root).split()) - sum(member.candidate.words for member in row)
    return words <= _WORDS_OF_A_HEADING and root.find(".//script") is None


def _is_in_masthead(candidate: Candidate) -> bool:
    return candidate.link.heading is None and bool(candidate.link.element.xpath("ancestor::header"))


def _segmenter(candidate: Candidate, list_length: int) -> Segmenter:
    if candidate.link.heading is not None or candidate.region is Region.ARTICLE:
        return Segmenter.SEMANTIC
    return Segmenter.LIST if list_length > 1 else Segmenter.CLUSTER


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
