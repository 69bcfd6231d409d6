"""A run's counts as steps that add up: each passes on what it got, plus its gains and minus its drops."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from airflow_provider_monitor.model.states import Count, Stage

# The title of each stage's output, and the counts that add up to it.
_OUTPUTS = {
    Stage.LISTING: ("Headlines found", {Count.HEADLINES, Count.NEW, Count.REOPENED, Count.STORED_ARTICLES}),
    Stage.TITLES: ("Links to read", {Count.NEW, Count.REOPENED, Count.STORED_ARTICLES}),
    Stage.GROUPS: ("Content groups", set()),
    Stage.FETCH: ("Articles fetched", {Count.FETCHED, Count.SHARED}),
    Stage.CONTENT: ("Articles read", {Count.BY_FILTER, Count.FELL_BACK, Count.AUTOMATICALLY}),
    Stage.GALLERY: ("Checked for slides", {Count.WITH_A_GALLERY, Count.WITHOUT_A_GALLERY}),
    Stage.DEDUP: ("New or changed", {Count.NEW, Count.REVISED, Count.KNOWN_FROM_ANOTHER_SECTION}),
    Stage.ALERTS: ("Matches of alerts", {Count.MATCHES}),
    Stage.EMIT: ("Documents delivered", {Count.DOCUMENTS}),
}
_BESIDE_THE_FLOW = (Stage.GROUPS, Stage.ALERTS)  # they neither add links nor drop any
_EXCLUDED_BEFORE = "excluded by earlier runs"
_WRITTEN_BY_OTHERS = "written by other sections"
# Counts that describe a stage's work, and are neither passed on nor dropped.
_OF_LISTINGS = {Count.PAGES, Count.STORED_LISTINGS, Count.TRIED_AGAIN, Count.IN_A_GROUP, Count.IN_NO_GROUP}
_DETAILS = _OF_LISTINGS | {Count.ARTICLES, Count.REVISIONS}
_UNLISTED = {Count.HEADLINES, Count.DOCUMENTS, Count.STORIES, Count.REPEATS}
_LABELS: dict[str, str] = {
    Count.PAGES: "listing pages",
    Count.KNOWN: "known from earlier runs",
    Count.REOPENED: "to be read again",
    Count.SHARED: "already stored",
    Count.POSTPONED: "put off, as the site asked",
    Count.BY_FILTER: "by a content filter",
    Count.FELL_BACK: "automatically, as no filter matched",
    Count.DUPLICATE: "duplicates",
    Count.GONE: "gone from the site",
}
# A stage takes all that is due, so it may handle more or less than the one before it passed on.
_MORE_AND_LESS = {
    Stage.TITLES: ("from stored listings", "left to other runs"),
    Stage.EMIT: ("waiting from before, or revised galleries", "not delivered by this run"),
}
_MORE_AND_LESS_LINKS = ("due from before", "left to other runs")


@dataclass
class Step:
    stage: Stage
    title: str
    passed: int = 0
    details: dict[str, int] = field(default_factory=dict)
    gains: dict[str, int] = field(default_factory=dict)
    drops: dict[str, int] = field(default_factory=dict)

    @property
    def dropped(self) -> int:
        return sum(self.drops.values())

    @property
    def has_earlier_exclusions(self) -> bool:
        return _EXCLUDED_BEFORE in self.drops


def funnel(stored: Mapping[str, Mapping[str, int]], excluded: int, written_by_others: int) -> list[Step]:
    """The run's steps. `excluded` is the number of headlines whose exclusion this run recorded."""
    counts = _by_step(stored)
    if (titles := counts.get(Stage.TITLES)) and titles[Count.EXCLUDED] > excluded:
        titles[_EXCLUDED_BEFORE], titles[Count.EXCLUDED] = titles[Count.EXCLUDED] - excluded, excluded
    if Stage.EMIT in counts:
        counts[Stage.EMIT][_WRITTEN_BY_OTHERS] = written_by_others
    steps = [_step(stage, counts[stage]) for stage in _OUTPUTS if stage in counts]
    for before, step in pairwise(step for step in steps if step.stage not in _BESIDE_THE_FLOW):
        more, less = _MORE_AND_LESS.get(step.stage, _MORE_AND_LESS_LINKS)
        if difference := step.passed + step.dropped - sum(step.gains.values()) - before.passed:
            (step.gains if difference > 0 else step.drops)[more if difference > 0 else less] = abs(difference)
    return steps


def _by_step(stored: Mapping[str, Mapping[str, int]]) -> dict[str, Counter[str]]:
    """The counts, with what `fetch_listing` did for later stages given to those."""
    counts = {stage: Counter(of_stage) for stage, of_stage in stored.items()}
    listing = counts.get(Stage.LISTING, Counter())
    if Stage.TITLES in counts or listing[Count.NOT_NEW]:
        titles = counts.setdefault(Stage.TITLES, Counter())
        titles[Count.KNOWN] += listing.pop(Count.NOT_NEW, 0)
        titles[Count.OF_OTHER_DAYS] += listing.pop(Count.OF_OTHER_DAYS, 0)
        titles.update({name: listing[name] for name in _OUTPUTS[Stage.TITLES][1]})
        if Stage.FETCH in counts:
            counts[Stage.FETCH][Count.SHARED] += listing[Count.STORED_ARTICLES]
    return counts


def _step(stage: Stage, counts: Counter[str]) -> Step:
    """A count that this module does not know shows as a drop, so none is hidden."""
    title, passing = _OUTPUTS[stage]
    step = Step(stage, title, sum(counts[name] for name in passing))
    for name, count in counts.items():
        if count and name not in _UNLISTED:
            others = step.gains if name == Count.GALLERIES else step.drops
            (step.details if name in passing | _DETAILS else others)[_LABELS.get(name, name)] = count
    return step
