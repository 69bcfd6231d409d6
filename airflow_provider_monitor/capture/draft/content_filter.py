"""Drafts a content filter from sampled articles. Each page proposes selectors, and all pages vote."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache

from airflow_provider_monitor.config.filters import ContentFilter, Locator
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.article.article import read_article
from airflow_provider_monitor.extract.article.auto.body import find_body
from airflow_provider_monitor.extract.article.content_filter import filtered_lines
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.dom.text import line_of, lines_of
from airflow_provider_monitor.extract.dom.tree import outermost
from airflow_provider_monitor.extract.gallery.captions import holds_caption, is_caption
from airflow_provider_monitor.extract.selectors.derive import derive_selectors, outside, own_names

_MOST_CONTAINERS = 4
_MOST_DISCARDS = 12
_LEAST_KEPT = 0.93  # of the words; the rest are labels and captions with no durable place
_LEAST_CLEAN = 0.75
_PRICE_OF_CLUTTER = 0.5  # a lost word is worse than a stray one
_PRICE_OF_LOSS = 20
_LONGEST_CHANGING_BOX = 300  # characters; a longer box that changes is a story being updated
_NEVER_THE_STORY = frozenset({"aside", "nav", "form", "button", "footer", "h1"})


class _Sample:
    """An article, with what automatic extraction takes of it and what it leaves."""

    def __init__(self, html: Html, clutter: Collection[str], changing: Sequence[str]) -> None:
        body = find_body(html)
        self.html, self.root, self.containers = html, html.root, body.containers
        self.matches = cache(lambda css: select(css, self.root))
        inner = (child for container in self.containers for child in container.iterchildren("*"))
        known = outermost(inner, lambda part: _says_only(part, clutter)) if clutter else ()
        self.skipped = {*body.skipped, *known, *(part for css in changing for part in self.matches(css))}
        self.lines = self.text(self.containers, self.skipped)
        # A body that only the page's JSON states is out of any selector's reach.
        self.lines |= set(read_article([html], SectionConfig(url=(html.url,))).text.split("\n")).difference(
            body.lines()
        )

    def text(self, containers: Iterable[Element], skipped: Collection[Element]) -> set[str]:
        free = (box for box in containers if not any(holder in skipped for holder in box.iterancestors()))
        return {line for box in free for line in lines_of(box, skipped)}

    def matching(self, selectors: Iterable[str]) -> list[Element]:
        return [element for css in selectors for element in self.matches(css)]

    def merit_of_taking(self, selectors: Sequence[str]) -> float:
        taken = self.text(self.matching(selectors), self.skipped)
        return _size(taken & self.lines) - _PRICE_OF_CLUTTER * _size(taken - self.lines)

    def merit_of_leaving(self, selectors: Sequence[str], containers: Sequence[str]) -> float:
        left = self.text(self.matching(containers), set(self.matching(selectors)))
        words = _words(left)  # a line that keeps some clutter has still not been lost
        lost = [line for line in self.lines - left if not words.issuperset(line.split())]
        return -_size(left - self.lines) - _PRICE_OF_LOSS * _size(lost)

    def names_of_clutter(self, containers: Sequence[str]) -> list[str]:
        inside = (part for box in self.matching(containers) for part in box.iterdescendants("*"))
        clutter = [part for part in inside if part in self.skipped and line_of(part)]
        return _telling_names([part for part in clutter if not (is_caption(part) or holds_caption(part))])


def draft_content_filter(
    pages: Sequence[Html], *, clutter: Collection[str] = (), changing: Sequence[str] = ()
) -> ContentFilter | None:
    """None if automatic extraction does better.

    `clutter` are lines that are known to be no part of an article. `changing` is always discarded.
    """
    samples = [sample for html in pages if (sample := _Sample(html, clutter, changing)).lines]
    proposed = (derive_selectors(s.containers, outside(s.containers, s.root), strict=True) for s in samples)
    containers = _elected(
        [css for selectors in proposed for css in selectors],
        lambda chosen: sum(sample.merit_of_taking(chosen) for sample in samples),
        _MOST_CONTAINERS,
    )
    if not containers:
        return None
    discard = _elected(
        [css for sample in samples for css in sample.names_of_clutter(containers)],
        lambda chosen: sum(sample.merit_of_leaving([*changing, *chosen], containers) for sample in samples),
        _MOST_DISCARDS,
    )
    locators = tuple(Locator(css=css) for css in [*discard, *changing])
    rule = ContentFilter(css=", ".join(containers), discard=locators)
    return rule if _does_as_well(rule, samples) else None


def _does_as_well(rule: ContentFilter, samples: Sequence[_Sample]) -> bool:
    """A page that a filter misses is read automatically, but one that it reads in part loses text."""
    texts = [(_words(filtered_lines(sample.html, [rule])), _words(sample.lines)) for sample in samples]
    matched = [(taken, wanted) for taken, wanted in texts if taken]
    right = sum(len(taken & wanted) for taken, wanted in matched)
    return (
        2 * len(matched) > len(samples)
        and right >= _LEAST_KEPT * sum(len(wanted) for _, wanted in matched)
        and right >= _LEAST_CLEAN * sum(len(taken) for taken, _ in matched)
    )


def changing_parts(html: Html, again: Html) -> list[str]:
    """Selectors for what differs between two requests for one article, such as an advert or a clock."""
    body = find_body(html)
    steady = {line_of(part) for box in find_body(again).containers for part in box.iter("*")}
    skipped = {part for box in body.skipped for part in box.iter("*")}
    parts = (part for box in body.containers for part in box.iterdescendants("*") if part not in skipped)
    changed = dict.fromkeys(part for part in parts if line_of(part) and line_of(part) not in steady)
    innermost = (part for part in changed if not any(child in changed for child in part))
    return list(dict.fromkeys(filter(None, (_name_around(part, changed) for part in innermost))))


def _name_around(part: Element, changed: Collection[Element]) -> str | None:
    """The name of the nearest small box that has one, and shares it with nothing that stays the same."""
    for box in (part, *part.iterancestors()):
        if box not in changed or len(line_of(box)) > _LONGEST_CHANGING_BOX:
            break
        for css in _telling_names([box]):
            if all(twin in changed for twin in select(css, next(box.iterancestors()))):
                return css
    return None


def _elected(candidates: list[str], merit: Callable[[list[str]], float], limit: int) -> list[str]:
    """Adds the best candidate for as long as one helps. Among equals the first wins."""
    chosen: list[str] = []
    standing, running = merit(chosen), list(dict.fromkeys(candidates))
    while len(chosen) < limit:
        merits = {css: value for css in running if (value := merit([*chosen, css])) > standing}
        if not merits:
            break
        chosen.append(best := max(merits, key=merits.__getitem__))
        standing, running = merits[best], list(merits)
    return chosen


def _telling_names(elements: Sequence[Element]) -> list[str]:
    """`div`, `figure` or `.grid` would also discard a gallery or a table that no sample had."""
    names = own_names(elements, presentational=False)
    return [css for css in names if not css.isalnum() or css in _NEVER_THE_STORY]


def _says_only(element: Element, lines: Collection[str]) -> bool:
    own = lines_of(element)
    return bool(own) and all(line in lines for line in own)


def _words(lines: Iterable[str]) -> set[str]:
    return set(" ".join(lines).split())


def _size(lines: Iterable[str]) -> int:
    return sum(map(len, lines))
