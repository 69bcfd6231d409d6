"""Compares what the title filters took on a page with the stories that the page shows."""

from collections.abc import Iterable, Sequence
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
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.link import HoldReason
from airflow_provider_monitor.model.poll import Comparison, MissedBox, SourceState, StoryBox
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.pipeline.frontier.enqueue import LeftOutLink

FEWEST_IN_A_LIST = 3
A_FEW = 5  # stories
_LARGE_LIST = 1 / 5  # of the page's stories
_BOXES_WITH_A_SHORT_SELECTOR = 5

_Boxed = tuple[StoryBox, list[HeadlineMatch]]


@dataclass
class FilterReport:
    """Only `comparison` is set for a page that has not changed."""

    comparison: Comparison = field(default_factory=Comparison)
    left_out: list[LeftOutLink] = field(default_factory=list)
    new_boxes: list[StoryBox] = field(default_factory=list)
    wanted_menus: list[str] = field(default_factory=list)
    has_stories: bool = False


class FilterChecker:
    """Compares the pages of one listing in turn. The first decides whether anything is learnt from them."""

    def __init__(self, config: SectionConfig, memory: SourceState) -> None:
        self._config, self._memory = config, memory
        self._is_first, self._learns = True, memory.is_learning
        self._has_new_filters = not memory.usual or memory.always_matched.keys() != set(
            map(str, config.filters.title)
        )
        self._grown: set[str] = set()

    def check(
        self, listing: Listing, last: Comparison | None = None, *, is_hub: bool = False, is_same: bool = False
    ) -> FilterReport:
        """`last` is the comparison of the page's previous copy, and `is_same` the server's word on that."""
        if listing.feed:
            return FilterReport()
        if not self._config.filters.title:
            stories = listing.headline_matches()
            other_words = _other_words(listing, stories)
            comparison = counted(story_lists(stories)).replace(other_words=other_words)
            return FilterReport(comparison, _left_out(_ignored(listing)))
        is_known = last and last.digest and not self._memory.is_learning
        if last and is_known and (is_same or last.digest == _digest(listing)):
            filter_report = FilterReport(last)
        else:
            filter_report = self._compare(listing, is_hub)
        self._is_first = False
        return filter_report

    def _compare(self, listing: Listing, is_hub: bool) -> FilterReport:
        lists = story_lists(listing.taken)
        menu_like = menus_among(lists, listing.taken, listing.automatic, by_labels=True)
        menus = self._unwanted_menus(listing, lists, menu_like)
        lists = [each for each in lists if each not in menus]
        taken = {headline.url: headline for each in lists for headline in each.headlines.values()}
        menu_links = {h.url: h for menu in menus for h in menu.headlines.values() if h.url not in taken}
        comparison = counted(lists).replace(menu_links=tuple(menu_links))
        short_by = lost_stories(comparison, self._memory) if self._is_first else 0
        if self._is_first and (short_by or menus or _is_failing(self._config, listing, self._memory, is_hub)):
            self._learns = False

        boxes = StoryBoxes(listing.html, listing.taken, listing.untaken)
        left_out, unknown = self._in_known_boxes(listing, boxes, short_by)
        learnt: list[_Boxed] = []
        # A later page on which the filters take nothing has another layout, and its stories are wanted.
        if self._learns and (listing.taken or self._is_first):
            learnt = self._learn(boxes, unknown)
            left_out += learnt
            unknown = _without(unknown, _stories(learnt))
            learnt += _ignored(listing)

        # `exclude` says that a story is unwanted wherever it stands.
        missed = [story for story in unknown if not story.headline.excluded]
        excluded = [
            LeftOutLink(s.headline, HoldReason.PATTERN, s.headline.excluded)
            for s in unknown
            if s.headline.excluded
        ]
        return FilterReport(
            comparison.replace(
                digest=_digest(listing),
                missed=_missed(boxes, missed),
                left_out=len(_urls(_stories(left_out))),
                other_words=_other_words(
                    listing, [*(s for s in listing.taken if s.headline.url in taken), *missed]
                ),
            ),
            left_out=[*_left_out(left_out), *excluded, *map(_in_menu, menu_links.values())],
            new_boxes=[box for box, _ in learnt],
            wanted_menus=[menu.name for menu in menu_like if menu not in menus] if self._learns else [],
            has_stories=any(each not in menu_like for each in lists),
        )

    def _learn(self, boxes: StoryBoxes, unknown: list[HeadlineMatch]) -> list[_Boxed]:
        """The boxes that count as left out from now on: all but those that were reported."""
        reported = (story for box in self._memory.reported for story in boxes.within(box, unknown))
        learnt = boxes.describe(_without(unknown, reported))
        self._memory = self._memory.replace(left_out=(*self._memory.left_out, *(box for box, _ in learnt)))
        return learnt

    def _unwanted_menus(
        self, listing: Listing, lists: list[StoryList], menu_like: list[StoryList]
    ) -> list[StoryList]:
        """A config may be meant for short links. Then it took them from the start."""
        memory = self._memory
        if not memory.has_stories:
            menu_like = menus_among(menu_like, listing.taken, listing.automatic, by_labels=False)
        is_all = len(menu_like) == len(lists)
        if memory.is_learning and self._has_new_filters:
            return menu_like if is_all and listing.unignored() else []
        return [
            menu
            for menu in menu_like
            if menu.name not in memory.wanted_menus or (is_all and memory.has_stories)
        ]

    def _in_known_boxes(
        self, listing: Listing, boxes: StoryBoxes, short_by: int
    ) -> tuple[list[_Boxed], list[HeadlineMatch]]:
        """The stories that are left out on purpose, and the others."""
        known, free = _ignored(listing), listing.unignored()
        known += [(box, boxes.within(box, free)) for box in self._memory.left_out if not box.is_ignored]
        sizes = {box.selector: box.stories for box in self._memory.left_out}
        for box, stories in known:
            growth = len(_urls(stories)) - sizes.get(box.selector, box.stories)
            if short_by and growth >= max(FEWEST_IN_A_LIST, short_by / 2):  # the lost list has moved there
                self._grown.add(box.selector)
        kept = [(box, stories) for box, stories in known if box.selector not in self._grown]
        return kept, _without(listing.untaken, _stories(kept))


def counted(lists: Sequence[StoryList]) -> Comparison:
    """How many stories the lists have in all, and in each large one."""
    taken, central = (
        len({key for each in lists for key in each.headlines}),
        sum(map(len, central_lists(lists))),
    )
    large = (
        e for e in lists if len(e) >= max(FEWEST_IN_A_LIST, _LARGE_LIST * (taken if e.is_side else central))
    )
    return Comparison(taken=taken, lists={each.name: len(each) for each in large})


def lost_stories(comparison: Comparison, memory: SourceState) -> int:
    """How many stories the filters have lost, if that is a large list or a third of their usual yield."""
    if not memory.yields:
        return 0
    usual = round(median(memory.yields))
    fall = usual - comparison.taken
    if not memory.usual:  # 0.1.0 counted a story once for each filter, so only a steep fall tells
        return fall if fall > A_FEW and 3 * comparison.taken <= usual else 0
    collapsed = [
        size for name, size in memory.usual.lists.items() if 3 * comparison.lists.get(name, 0) <= size
    ]
    has_lost_a_list = any(2 * fall >= size for size in collapsed)  # else its stories are taken elsewhere
    return fall if has_lost_a_list or (fall > A_FEW and 3 * fall >= usual) else 0


def _is_failing(config: SectionConfig, listing: Listing, memory: SourceState, is_hub: bool) -> bool:
    """Whether the filters plainly do not do what their author meant."""
    required = required_filters(config)
    matches_nothing = bool(required) and not listing.taken and not is_hub
    has_stopped = any(memory.always_matched.get(rule) and not listing.matches[rule] for rule in required)
    return matches_nothing or has_stopped or bool(listing.errors)


def required_filters(config: SectionConfig) -> list[str]:
    return [str(rule) for rule in config.filters.title if not rule.optional]


def _digest(listing: Listing) -> str:
    elements = listing.html.root.xpath("//a | //area | //*[@data-href or @data-url or @onclick]")
    links = [(destination_of(link), link.text_content()) for link in elements]
    return digest(links, [headline_match.headline.url for headline_match in listing.taken])


def _other_words(listing: Listing, stories: Sequence[HeadlineMatch]) -> int:
    tree = StoryTree([*stories, *listing.untaken])
    cards = {tree.card_of(story.element) for story in stories if story.element is not None}
    return round(word_count(line_of(listing.html.root, cards)))


def _ignored(listing: Listing) -> list[_Boxed]:
    return [
        (StoryBox(selector=entry, is_ignored=True, stories=len(_urls(stories))), stories)
        for entry, stories in listing.ignored.items()
    ]


def _missed(boxes: StoryBoxes, stories: list[HeadlineMatch]) -> tuple[MissedBox, ...]:
    """The largest box first."""
    described = sorted(boxes.describe(stories), key=lambda pair: -pair[0].stories)
    return tuple(
        MissedBox(
            box=box,
            selector=boxes.short_selector(box, members)
            if place < _BOXES_WITH_A_SHORT_SELECTOR
            else box.selector,
            urls=tuple(_urls(members)),
        )
        for place, (box, members) in enumerate(described)
    )


def _left_out(boxes: Iterable[_Boxed]) -> list[LeftOutLink]:
    found = []
    for box, stories in boxes:
        hold, cause = (
            HoldReason.LEFT_OUT,
            "which the title filters have left out since the config was written or edited",
        )
        if box.is_ignored:
            hold, cause = HoldReason.IGNORED, "which is under `ignore`"
        reason = f"left out on purpose: the listing shows it in the box `{box.selector}`, {cause}"
        found += [LeftOutLink(story.headline, hold, reason) for story in stories]
    return found


def _in_menu(headline: Headline) -> LeftOutLink:
    return LeftOutLink(
        headline, HoldReason.IGNORED, "left out: a title filter matches it, but it stands in a menu"
    )


def _stories(boxes: Iterable[_Boxed]) -> list[HeadlineMatch]:
    return [story for _, stories in boxes for story in stories]


def _without(stories: Iterable[HeadlineMatch], others: Iterable[HeadlineMatch]) -> list[HeadlineMatch]:
    links = {other.element for other in others}
    return [story for story in stories if story.element not in links]


def _urls(stories: Iterable[HeadlineMatch]) -> list[str]:
    return list(dict.fromkeys(story.headline.url for story in stories))
