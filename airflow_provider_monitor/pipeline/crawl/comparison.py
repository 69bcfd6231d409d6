"""Compares what the title filters took on a page with the stories that the page shows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.locate import destination_of
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.listing.cards.card import HeadlineMatch
from airflow_provider_monitor.extract.listing.listing import Listing
from airflow_provider_monitor.extract.listing.story_boxes import StoryBoxes
from airflow_provider_monitor.extract.listing.story_lists import (
    StoryList,
    StoryTree,
    central_lists,
    menus_among,
    story_lists,
)
from airflow_provider_monitor.extract.vocabulary.sentences import word_count
from airflow_provider_monitor.model.link import HoldReason
from airflow_provider_monitor.model.poll import Comparison, MissedBox, SourceState, StoryBox
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.pipeline.frontier.enqueue import LeftOutLink

FEWEST_IN_A_LIST = 3
A_FEW = 5  # stories
_LARGE_LIST = 1 / 5  # of the page's stories
_SHORT_SELECTORS = 5  # only the largest missed boxes get one
_NEVER_TAKEN = "which the title filters have left out since the config was written or edited"
_IN_A_MENU = "left out: a title filter matches it, but it stands in a menu"

_BoxStories = tuple[StoryBox, list[HeadlineMatch]]


@dataclass
class FilterReport:
    """A page's comparison, and what follows from it. An unchanged page has only `comparison`."""

    comparison: Comparison = field(default_factory=Comparison)
    left_out: list[LeftOutLink] = field(default_factory=list)
    new_boxes: list[StoryBox] = field(default_factory=list)
    wanted_menus: list[str] = field(default_factory=list)
    has_stories: bool = False


class FilterChecker:
    """Checks the title filters on a listing's pages, in order. It learns nothing if the first one fails."""

    def __init__(self, config: SectionConfig, state: SourceState) -> None:
        self._config, self._state = config, state
        self._is_first, self._may_learn = True, state.is_learning
        self._grown_boxes: set[str] = set()

    def check(
        self,
        listing: Listing,
        last: Comparison | None = None,
        *,
        is_hub: bool = False,
        is_not_modified: bool = False,
    ) -> FilterReport:
        """The page's report. It reuses `last`, the comparison of the previous copy, if nothing changed."""
        if listing.feed:
            return FilterReport()
        if not self._config.filters.title:
            stories = listing.headline_matches()
            comparison = count_stories(story_lists(stories)).replace(
                other_words=_other_words(listing, stories)
            )
            return FilterReport(comparison, _left_out_links(_ignored_boxes(listing)))
        may_reuse = last and last.digest and not self._state.is_learning
        if last and may_reuse and (is_not_modified or last.digest == _digest(listing)):
            report = FilterReport(last)
        else:
            report = self._compare(listing, is_hub)
        self._is_first = False
        return report

    def _compare(self, listing: Listing, is_hub: bool) -> FilterReport:
        lists = story_lists(listing.taken)
        menu_like = menus_among(lists, listing.taken, listing.automatic, by_labels=True)
        menus = self._unwanted_menus(listing, lists, menu_like)
        lists = [each for each in lists if each not in menus]
        taken = {headline.url for each in lists for headline in each.headlines.values()}
        menu_links = {h.url: h for menu in menus for h in menu.headlines.values() if h.url not in taken}
        comparison = count_stories(lists).replace(menu_links=tuple(menu_links))
        lost = lost_stories(comparison, self._state) if self._is_first else 0
        if self._is_first and (lost or menus or _is_failing(self._config, listing, self._state, is_hub)):
            self._may_learn = False

        boxes = StoryBoxes(listing.html, listing.taken, listing.untaken)
        left_out, unknown = self._in_known_boxes(listing, boxes, lost)
        new_boxes: list[_BoxStories] = []
        # A later page on which the filters take nothing has another layout, and its stories are wanted.
        if self._may_learn and (listing.taken or self._is_first):
            new_boxes = self._learn_boxes(boxes, unknown) if self._config.unmatched == "exclude" else []
            left_out += new_boxes
            unknown = _without(unknown, _stories(new_boxes))
            new_boxes += _ignored_boxes(listing)

        links = _left_out_links(left_out)
        # `exclude` says that a story is unwanted wherever it stands.
        headlines = (story.headline for story in unknown)
        links += [LeftOutLink(each, HoldReason.PATTERN, each.excluded) for each in headlines if each.excluded]
        links += [LeftOutLink(each, HoldReason.IGNORED, _IN_A_MENU) for each in menu_links.values()]
        missed = [story for story in unknown if not story.headline.excluded]
        collected = [story for story in listing.taken if story.headline.url in taken] + missed
        return FilterReport(
            comparison.replace(
                digest=_digest(listing),
                missed=tuple(_missed_boxes(boxes, missed)),
                left_out=len(_urls(_stories(left_out))),
                other_words=_other_words(listing, collected),
            ),
            left_out=links,
            new_boxes=[box for box, _ in new_boxes],
            wanted_menus=[menu.name for menu in menu_like if menu not in menus] if self._may_learn else [],
            has_stories=any(each not in menu_like for each in lists),
        )

    def _learn_boxes(self, boxes: StoryBoxes, unknown: list[HeadlineMatch]) -> list[_BoxStories]:
        """Returns the boxes that count as left out from now on: all but those that were reported."""
        reported = (story for box in self._state.reported for story in boxes.within(box, unknown))
        new_boxes = boxes.describe(_without(unknown, reported))
        self._state = self._state.replace(left_out=(*self._state.left_out, *(box for box, _ in new_boxes)))
        return new_boxes

    def _unwanted_menus(
        self, listing: Listing, lists: list[StoryList], menu_like: list[StoryList]
    ) -> list[StoryList]:
        """The menus that the filters take by mistake. One that they took from the start is wanted."""
        state = self._state
        if not state.has_stories:
            menu_like = menus_among(menu_like, listing.taken, listing.automatic, by_labels=False)
        takes_only_menus = len(menu_like) == len(lists)
        rules = set(map(str, self._config.filters.title))
        if state.is_learning and (not state.usual or state.always_matched.keys() != rules):
            return menu_like if takes_only_menus and listing.unignored() else []
        if takes_only_menus and state.has_stories:
            return menu_like
        return [menu for menu in menu_like if menu.name not in state.wanted_menus]

    def _in_known_boxes(
        self, listing: Listing, boxes: StoryBoxes, lost: int
    ) -> tuple[list[_BoxStories], list[HeadlineMatch]]:
        """Splits the stories that no filter takes into those left out on purpose, and the others."""
        known, free = _ignored_boxes(listing), listing.unignored()
        known += [(box, boxes.within(box, free)) for box in self._state.left_out if not box.is_ignored]
        sizes = {box.selector: box.stories for box in self._state.left_out}
        for box, stories in known:
            growth = len(_urls(stories)) - sizes.get(box.selector, box.stories)
            if lost and growth >= max(FEWEST_IN_A_LIST, lost / 2):  # the lost list has moved there
                self._grown_boxes.add(box.selector)
        kept = [(box, stories) for box, stories in known if box.selector not in self._grown_boxes]
        return kept, _without(listing.untaken, _stories(kept))


def count_stories(lists: Sequence[StoryList]) -> Comparison:
    """How many stories the lists have in all, and in each large one."""
    taken = len({key for each in lists for key in each.headlines})
    central = sum(map(len, central_lists(lists)))
    large = (each for each in lists if len(each) >= _LARGE_LIST * (taken if each.is_side else central))
    return Comparison(
        taken=taken, lists={each.name: len(each) for each in large if len(each) >= FEWEST_IN_A_LIST}
    )


def lost_stories(comparison: Comparison, state: SourceState) -> int:
    """How many stories the filters have lost, if that is a large list or a third of their usual yield."""
    if not state.yields:
        return 0
    usual = round(median(state.yields))
    fall = usual - comparison.taken
    if not state.usual:  # 0.1.0 counted a story once for each filter, so only a steep fall counts
        return fall if fall > A_FEW and 3 * comparison.taken <= usual else 0
    collapsed = [
        size for name, size in state.usual.lists.items() if 3 * comparison.lists.get(name, 0) <= size
    ]
    has_lost_a_list = any(2 * fall >= size for size in collapsed)  # else its stories are taken elsewhere
    return fall if has_lost_a_list or (fall > A_FEW and 3 * fall >= usual) else 0


def stopped_filters(config: SectionConfig, state: SourceState, matches: Mapping[str, int]) -> list[str]:
    """The required filters that matched on every earlier poll, and now match nothing."""
    return [rule for rule in required_filters(config) if state.always_matched.get(rule) and not matches[rule]]


def required_filters(config: SectionConfig) -> list[str]:
    return [str(rule) for rule in config.filters.title if not rule.optional]


def _is_failing(config: SectionConfig, listing: Listing, state: SourceState, is_hub: bool) -> bool:
    """Whether the filters clearly do not do what their author meant."""
    matches_nothing = required_filters(config) and not listing.taken and not is_hub
    return bool(matches_nothing or stopped_filters(config, state, listing.matches) or listing.errors)


def _digest(listing: Listing) -> str:
    elements = listing.html.root.xpath("//a | //area | //*[@data-href or @data-url or @onclick]")
    links = [(destination_of(link), link.text_content()) for link in elements]
    return digest(links, [story.headline.url for story in listing.taken])


def _other_words(listing: Listing, stories: Sequence[HeadlineMatch]) -> int:
    """The number of words on the page outside these stories' cards."""
    tree = StoryTree([*stories, *listing.untaken])
    cards = {tree.card_of(story.element) for story in stories if story.element is not None}
    return round(word_count(line_of(listing.html.root, cards)))


def _ignored_boxes(listing: Listing) -> list[_BoxStories]:
    return [
        (StoryBox(selector=entry, is_ignored=True, stories=len(_urls(stories))), stories)
        for entry, stories in listing.ignored.items()
    ]


def _missed_boxes(boxes: StoryBoxes, stories: list[HeadlineMatch]) -> Iterator[MissedBox]:
    """The boxes that hold the stories, the largest first."""
    described = sorted(boxes.describe(stories), key=lambda pair: -pair[0].stories)
    for index, (box, members) in enumerate(described):
        selector = boxes.short_selector(box, members) if index < _SHORT_SELECTORS else box.selector
        yield MissedBox(box=box, selector=selector, urls=tuple(_urls(members)))


def _left_out_links(boxes: Iterable[_BoxStories]) -> list[LeftOutLink]:
    links = []
    for box, stories in boxes:
        hold = HoldReason.IGNORED if box.is_ignored else HoldReason.LEFT_OUT
        cause = "which is under `ignore`" if box.is_ignored else _NEVER_TAKEN
        reason = f"left out on purpose: the listing shows it in the box `{box.selector}`, {cause}"
        links += [LeftOutLink(story.headline, hold, reason) for story in stories]
    return links


def _stories(boxes: Iterable[_BoxStories]) -> list[HeadlineMatch]:
    return [story for _, stories in boxes for story in stories]


def _without(stories: Iterable[HeadlineMatch], others: Iterable[HeadlineMatch]) -> list[HeadlineMatch]:
    links = {other.element for other in others}
    return [story for story in stories if story.element not in links]


def _urls(stories: Iterable[HeadlineMatch]) -> list[str]:
    return list(dict.fromkeys(story.headline.url for story in stories))
