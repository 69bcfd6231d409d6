"""Describes the boxes whose stories no title filter takes, and finds them again on later copies."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.dom.names import HEADINGS
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import Inherited, is_within_any, lineage
from airflow_provider_monitor.extract.listing.cards.card import HeadlineMatch
from airflow_provider_monitor.extract.listing.story_lists import StoryTree
from airflow_provider_monitor.model.poll import StoryBox

_CHILD = " > "
_IDENTIFIER = re.compile(r"[A-Za-z][\w-]{0,59}", re.ASCII)
# Names that vary between copies of a page. Selectors are stored, so a change here makes every box look new.
_CHANGING = re.compile(
    r"\d|^(?:category|tag|author|format|status|is|has|no|with|js)[-_]"
    r"|(?:^|[-_])(?:first|last|odd|even|active|current|selected|hidden|visible|loaded)$"
)
_LONGEST_TEXT = 80  # characters of a heading or an example


class StoryBoxes:
    """The boxes of one page. `taken` are the filters' stories, and `others` the rest."""

    def __init__(self, html: Html, taken: Sequence[HeadlineMatch], others: Sequence[HeadlineMatch]) -> None:
        self._html, self._taken, self._others = html, [s for s in taken if s.element is not None], others
        self._taken_tree = StoryTree(taken)
        self._tree = StoryTree([*taken, *others])
        self._paths = Inherited("", lambda path, inner: path + _CHILD + _step(inner) if path else "html")
        self._step_counts: dict[Element, Counter[str]] = {}

    def describe(self, stories: Iterable[HeadlineMatch]) -> list[tuple[StoryBox, list[HeadlineMatch]]]:
        """The boxes that the stories are in, each with its stories."""
        boxes: dict[tuple[str, bool], list[HeadlineMatch]] = defaultdict(list)
        for story in stories:
            boxes[self._selector(_link(story))].append(story)
        return [(self._box(*key, members), members) for key, members in boxes.items()]

    def within(self, box: StoryBox, stories: Iterable[HeadlineMatch]) -> list[HeadlineMatch]:
        """Those of the stories that are in a box which was described on an earlier copy."""
        inside = [story for story in stories if self._has_markup_of(box, _link(story))]
        if box.folders:
            inside = [story for story in inside if story.headline.url.startswith(box.folders)]
        headings = [self._heading(_link(story)) for story in inside]
        # An editor may retitle a box. One more heading than there were is one more box.
        if not box.is_known_by_heading and len(set(headings)) <= len(box.headings):
            return inside
        known = set(map(_without_numbers, box.headings))
        return [s for s, heading in zip(inside, headings, strict=True) if _without_numbers(heading) in known]

    def short_selector(self, box: StoryBox, stories: Sequence[HeadlineMatch]) -> str:
        """A selector for a config, which matches around these stories and, if possible, around no other."""
        links, urls = [_link(story) for story in stories], {story.headline.url for story in stories}
        others = StoryTree(s for s in (*self._taken, *self._others) if s.headline.url not in urls)
        around = [e for e in lineage(links[0]) if not others.holds_any(e)]
        names = [name for element in reversed(around) for name in _names(element)]
        steps = box.selector.split(_CHILD)
        tails = [_CHILD.join(steps[-length:]) for length in range(2, len(steps))]
        for css in (*sorted(names, key=lambda name: bool(_CHANGING.search(name[1:]))), *tails):
            matches = set(select(css, self._html.root))
            covers_all = all(is_within_any(link, matches) for link in links)
            if covers_all and not any(map(others.holds_any, matches)):
                return css
        return box.selector

    def _selector(self, link: Element) -> tuple[str, bool]:
        """The path to the link's box from the nearest element with taken stories, and if it is a list."""
        card, holder = self._tree.card_of(link), self._tree.list_of(link)
        is_list = self._has_like_siblings(card) and not self._taken_tree.holds_any(holder)
        with_taken = (e for e in link.iterancestors() if e.tag == "body" or self._taken_tree.holds_any(e))
        start = self._paths[next(with_taken, link)].count(_CHILD)
        steps = self._paths[holder].split(_CHILD)[start:]
        if is_list and not all(map(_IDENTIFIER.fullmatch, steps[1:])):  # bare tags would fit many other boxes
            return _CHILD.join(steps), True
        return _CHILD.join(self._paths[link].split(_CHILD)[start:]), False

    def _box(self, selector: str, is_list: bool, stories: list[HeadlineMatch]) -> StoryBox:
        """Describes a box. If taken stories have the same markup, a heading or a folder tells it apart."""
        headings = dict.fromkeys(self._heading(_link(story)) for story in stories)
        box = StoryBox(
            selector=selector,
            is_list=is_list,
            headings=tuple(headings),
            has_own_heading=self._taken_headings.isdisjoint(headings),
            stories=len({story.headline.url for story in stories}),
            example=(stories[0].headline.title or stories[0].headline.url)[:_LONGEST_TEXT],
        )
        alike = [story for story in self._taken if self._has_markup_of(box, _link(story))]
        if not alike:
            return box
        if headings.keys().isdisjoint(self._heading(_link(story)) for story in alike):
            return box.replace(is_known_by_heading=True)
        shared = {folder for story in alike for folder in _folders(story.headline.url)}
        own = [next((f for f in _folders(story.headline.url) if f not in shared), "") for story in stories]
        return box.replace(folders=tuple(dict.fromkeys(own))) if all(own) else box

    def _has_markup_of(self, box: StoryBox, link: Element) -> bool:
        if not box.is_list:
            return self._paths[link].endswith(_CHILD + box.selector)
        steps = f"{_CHILD}{box.selector}{_CHILD}"
        # A further list inside a list is a box of its own.
        return steps in self._paths[link] and steps not in self._paths[self._tree.list_of(link)]

    def _has_like_siblings(self, card: Element) -> bool:
        if (parent := card.getparent()) is None:
            return False
        if parent not in self._step_counts:
            self._step_counts[parent] = Counter(map(_step, filter(self._tree.holds_one, parent)))
        return self._step_counts[parent][_step(card)] > 1

    def _heading(self, link: Element) -> str:
        """The last heading above the link that is no part of a story's card."""
        positions, texts = self._headings
        return texts[bisect(positions, self._html.position(link) or 0) - 1]

    @cached_property
    def _taken_headings(self) -> set[str]:
        return {self._heading(_link(story)) for story in self._taken}

    @cached_property
    def _headings(self) -> tuple[list[int], list[str]]:
        titles = {story.headline.title for story in (*self._taken, *self._others)}
        positions, texts = [-1], [""]
        for heading in self._html.root.iter(*HEADINGS):
            card = self._tree.card_of(heading)
            is_in_card = self._tree.holds_any(heading) or self._has_like_siblings(card)
            if not is_in_card and (text := line_of(heading)) and text not in titles:
                positions.append(self._html.position(heading) or 0)
                texts.append(text[:_LONGEST_TEXT])
        return positions, texts


def _link(story: HeadlineMatch) -> Element:
    assert story.element is not None
    return story.element


def _step(element: Element) -> str:
    """The element's part of a selector: its tag, with its classes and id that do not vary."""
    tag = str(element.tag) if _IDENTIFIER.fullmatch(str(element.tag)) else "*"
    names = () if tag == "body" else _names(element)
    return tag + "".join(sorted({name for name in names if not _CHANGING.search(name[1:])}))


def _names(element: Element) -> list[str]:
    """Its classes and its id, as selectors."""
    names = [*(f".{name}" for name in element.get("class", "").split()), f"#{element.get('id', '')}"]
    return [name for name in names if _IDENTIFIER.fullmatch(name[1:])]


def _folders(url: str) -> Iterator[str]:
    """The URL of the site, and then of each folder above the page."""
    page = url.partition("?")[0].rstrip("/")
    return (page[: slash.end()] for slash in list(re.finditer("/", page))[2:])


def _without_numbers(heading: str) -> str:
    return re.sub(r"\d+", "", heading).casefold()
