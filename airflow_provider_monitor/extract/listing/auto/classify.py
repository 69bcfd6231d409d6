"""Decides which of a listing's links are stories. Similar links are classified together."""

from collections import Counter, defaultdict
from enum import StrEnum
from statistics import fmean, mode

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.listing.auto.candidates import Candidate, Region, candidates_of
from airflow_provider_monitor.extract.listing.auto.features import LINK_FEATURES, ruled_out_as
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor
from airflow_provider_monitor.extract.listing.cards.card import HeadlineMatch
from airflow_provider_monitor.extract.vocabulary.sentences import word_count
from airflow_provider_monitor.model.record import Record

# On the scale of the features' weights.
_STORY_SCORE = 2.0
_SUSPECT_WEIGHT = -2.0  # a link with a feature this bad gains nothing from the other links of its list
_SINGLE_LINK_PENALTY = -1.0  # a link that is in no list and is no heading is most often a notice
_LIST_BONUS = 0.5
_URL_PATTERN_BONUS = 2.0

_FEWEST_WITH_A_PATTERN = 2  # stories
_WORDS_OF_A_HEADING = 3


class Segmenter(StrEnum):
    """The kind of evidence by which a story was found."""

    SEMANTIC = "semantic"
    """The markup calls it a heading or an article."""
    LIST = "list"
    """It is one of a row of links from one template."""
    CLUSTER = "cluster"
    """Its text and its URL are like those of stories."""


class RejectedLink(Record):
    """A link that was not taken for a story."""

    url: str
    text: str | None
    reason: str


class Explanation:
    """The stories that automatic extraction finds, and why it leaves out each other link."""

    def __init__(self, html: Html, config: SectionConfig) -> None:
        scored = _classify(html)
        self.html = html
        self.links = [each.card.link for each in scored if each.segmenter]
        self.headline_matches = [each.card.read(config.timezone) for each in scored if each.segmenter]
        self.segmenters = {each.card.link.url: each.segmenter for each in reversed(scored) if each.segmenter}
        """What found each story, by URL."""
        self.segmenter = mode(self.segmenters.values()) if self.segmenters else None
        """The one that found most."""
        others: dict[str, RejectedLink] = {}
        for each in scored:
            if (url := each.card.link.url) not in self.segmenters:
                others.setdefault(url, RejectedLink(url=url, text=each.card.link.text, reason=each.reason))
        self.left_out = list(others.values())
        """Every other web page that the listing links to, once."""


def find_headlines(html: Html, config: SectionConfig) -> list[HeadlineMatch]:
    """Each appearance of a story, in page order."""
    return [each.card.read(config.timezone) for each in _classify(html) if each.segmenter]


def story_links(html: Html) -> list[Anchor]:
    """The links that `find_headlines` would read."""
    return [each.card.link for each in _classify(html) if each.segmenter]


class _ScoredLink:
    """A candidate with its score. It is a story once it has a `segmenter`."""

    def __init__(self, candidate: Candidate) -> None:
        self._features = [feature for feature in LINK_FEATURES if feature.applies(candidate)]
        self.candidate, self.card, self.url = candidate, candidate.card, candidate.url
        self.score = sum(feature.weight for feature in self._features)
        self.is_suspect = any(feature.weight <= _SUSPECT_WEIGHT for feature in self._features)
        self.ruled_out = ruled_out_as(candidate)
        self.segmenter: Segmenter | None = None

    @property
    def reason(self) -> str:
        """Why it is no story."""
        against = next((feature.reason for feature in self._features if feature.weight < 0), None)
        return self.ruled_out or against or "neither its text nor its address is like a story's"

    def accept(self, *, is_in_list: bool) -> None:
        if self.card.link.heading is not None or self.candidate.region is Region.ARTICLE:
            self.segmenter = Segmenter.SEMANTIC
        else:
            self.segmenter = Segmenter.LIST if is_in_list else Segmenter.CLUSTER


def _classify(html: Html) -> list[_ScoredLink]:
    links = list(map(_ScoredLink, candidates_of(html)))
    possible = [link for link in links if not link.ruled_out]
    lists = defaultdict(list)
    for link in possible:
        lists[link.candidate.template].append(link)
    for members in lists.values():
        _accept_by_score(members)
    _accept_same_url_pattern(possible)
    for members in lists.values():
        _accept_rest_of_list(members)
    if sum(link.segmenter is not None for link in links) < 2:
        _accept_best_list(list(lists.values()))
    _settle_repeats(links)
    return links


def _accept_by_score(members: list[_ScoredLink]) -> None:
    """Accepts the links of one list, each by its own score and by the list's mean."""
    usual = fmean([member.score for member in members if not member.is_suspect] or [0])
    overall, bonus = _mean_score(members), _list_bonus(members)
    for member in members:
        score = min(member.score, overall) if member.is_suspect else (member.score + 2 * usual) / 3
        if score + bonus >= _STORY_SCORE or (member.score >= 2 * _STORY_SCORE and not member.is_suspect):
            member.accept(is_in_list=len(members) > 1)


def _list_bonus(members: list[_ScoredLink]) -> float:
    if len(members) == 1 and members[0].card.link.heading is None:
        return _SINGLE_LINK_PENALTY
    return _LIST_BONUS if len(members) > 2 and fmean(each.candidate.words for each in members) >= 4 else 0


def _accept_same_url_pattern(links: list[_ScoredLink]) -> None:
    """Accepts doubtful links whose URLs are built like those of the stories found so far."""
    in_all = Counter(link.url.pattern for link in links if not link.is_suspect)
    in_stories = Counter(link.url.pattern for link in links if link.segmenter)
    for link in links:
        is_shared = in_stories[link.url.pattern] >= max(_FEWEST_WITH_A_PATTERN, in_all[link.url.pattern] / 2)
        bonus = _URL_PATTERN_BONUS * (1 if link.url.has_distinct_pattern and not link.is_suspect else 0.5)
        if is_shared and not link.segmenter and link.score + bonus >= _STORY_SCORE:
            link.segmenter = Segmenter.CLUSTER


def _accept_rest_of_list(members: list[_ScoredLink]) -> None:
    """In a list that is mostly stories, accepts even a one-word link that has their URL pattern."""
    in_stories = Counter(member.url.pattern for member in members if member.segmenter)
    for member in members:
        is_like_most = in_stories[member.url.pattern] >= max(2, len(members) * 0.6)
        if is_like_most and not member.segmenter and not member.is_suspect:
            member.segmenter = Segmenter.LIST


def _accept_best_list(lists: list[list[_ScoredLink]]) -> None:
    """Accepts the best row of links on a small, plain page, where none scores as a story."""
    rows = [[m for m in members if not (m.is_suspect or _is_in_masthead(m.candidate))] for members in lists]
    good = [row for row in rows if len(row) >= 2 and _mean_score(row) > -1.5]
    if not good and len(rows) == 1 and rows[0] and _is_whole_page(rows[0]):
        good = rows
    for member in max(good, key=_mean_score, default=[]):
        member.accept(is_in_list=True)


def _settle_repeats(links: list[_ScoredLink]) -> None:
    """Accepts a known story wherever its title is printed, and drops its lone pictures and "Read more"."""
    titled = {each.card.link.url for each in links if each.segmenter and each.card.printed_title}
    for link in (each for each in links if each.card.link.url in titled):
        if not link.card.printed_title:
            link.segmenter = None
        elif not (link.segmenter or link.ruled_out or link.is_suspect) and link.candidate.words >= 4:
            link.segmenter = Segmenter.CLUSTER


def _mean_score(links: list[_ScoredLink]) -> float:
    return fmean(link.score for link in links)


def _is_whole_page(row: list[_ScoredLink]) -> bool:
    """Whether the page has almost no text besides these links, and no script that could add some."""
    root = row[0].card.page.html.root
    words = word_count(line_of(root)) - sum(member.candidate.words for member in row)
    return words <= _WORDS_OF_A_HEADING and root.find(".//script") is None


def _is_in_masthead(candidate: Candidate) -> bool:
    return candidate.link.heading is None and bool(candidate.link.element.xpath("ancestor::header"))
