"""Drafts a content filter from sampled articles. Each page proposes selectors, and all pages score them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache

from airflow_provider_monitor.config.filters import ContentFilter, Locator
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.article.article import read_article
from airflow_provider_monitor.extract.article.auto.body import find_body
from airflow_provider_monitor.extract.article.content_filter import filtered_lines
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.dom.roles import SIDE_TAGS
from airflow_provider_monitor.extract.dom.text import line_of, lines_of
from airflow_provider_monitor.extract.dom.tree import lineage, outermost, parent_of
from airflow_provider_monitor.extract.gallery.captions import holds_caption, is_caption
from airflow_provider_monitor.extract.selectors.derive import derive_selectors, outside, own_names

_MAX_CONTAINERS = 4
_MAX_DISCARDS = 12
_MIN_KEPT = 0.93  # of the words; the rest are labels and captions with no stable place
_MIN_CLEAN = 0.75
_BOILERPLATE_PENALTY = 0.5  # a lost word is worse than a stray one
_LOSS_PENALTY = 20
_MAX_CHANGING_LENGTH = 300  # characters; a longer box that changes is a story being updated
_BOILERPLATE_TAGS = SIDE_TAGS | {"form", "button", "h1"}


def draft_content_filter(
    pages: Sequence[Html], *, boilerplate: Collection[str] = (), changing: Sequence[str] = ()
) -> ContentFilter | None:
    """A filter for the pages' text, or None if automatic extraction does better.

    `boilerplate` are lines that are known to be no part of an article. `changing` is always discarded.
    """
    samples = [sample for html in pages if (sample := _Sample(html, boilerplate, changing)).lines]
    proposed = (derive_selectors(s.containers, outside(s.containers, s.root), strict=True) for s in samples)
    containers = _choose_greedily(
        [css for selectors in proposed for css in selectors],
        lambda chosen: sum(sample.container_score(chosen) for sample in samples),
        _MAX_CONTAINERS,
    )
    if not containers:
        return None
    discard = _choose_greedily(
        [css for sample in samples for css in sample.boilerplate_names(containers)],
        lambda chosen: sum(sample.discard_score([*changing, *chosen], containers) for sample in samples),
        _MAX_DISCARDS,
    )
    locators = tuple(Locator(css=css) for css in [*discard, *changing])
    rule = ContentFilter(css=", ".join(containers), discard=locators)
    return rule if _does_as_well(rule, samples) else None


def changing_parts(html: Html, again: Html) -> list[str]:
    """Selectors for what differs between two requests for one article, such as an advert or a clock."""
    body = find_body(ArticlePage(html))
    steady = {line_of(part) for box in find_body(ArticlePage(again)).containers for part in box.iter("*")}
    skipped = {part for box in body.skipped for part in box.iter("*")}
    parts = (part for box in body.containers for part in box.iterdescendants("*") if part not in skipped)
    changed = dict.fromkeys(part for part in parts if line_of(part) and line_of(part) not in steady)
    innermost = (part for part in changed if not any(child in changed for child in part))
    return list(dict.fromkeys(filter(None, (_name_around(part, changed) for part in innermost))))


class _Sample:
    """An article, with what automatic extraction takes of it and what it leaves."""

    def __init__(self, html: Html, boilerplate: Collection[str], changing: Sequence[str]) -> None:
        body = find_body(ArticlePage(html))
        self.html, self.root, self.containers = html, html.root, body.containers
        self.matches = cache(lambda css: select(css, self.root))
        inner = (child for container in self.containers for child in container.iterchildren("*"))
        known = outermost(inner, lambda part: _has_only_lines(part, boilerplate)) if boilerplate else ()
        self.skipped = {*body.skipped, *known, *(part for css in changing for part in self.matches(css))}
        self.lines = self.text(self.containers, self.skipped)
        # A body that only the page's JSON states is out of any selector's reach.
        article = read_article([html], SectionConfig(url=(html.url,)))
        self.lines |= set(article.text.split("\n")).difference(body.lines())

    def text(self, containers: Iterable[Element], skipped: Collection[Element]) -> set[str]:
        free = (box for box in containers if not any(holder in skipped for holder in box.iterancestors()))
        return {line for box in free for line in lines_of(box, skipped)}

    def matching(self, selectors: Iterable[str]) -> list[Element]:
        return [element for css in selectors for element in self.matches(css)]

    def container_score(self, selectors: Sequence[str]) -> float:
        taken = self.text(self.matching(selectors), self.skipped)
        return _size(taken & self.lines) - _BOILERPLATE_PENALTY * _size(taken - self.lines)

    def discard_score(self, selectors: Sequence[str], containers: Sequence[str]) -> float:
        left = self.text(self.matching(containers), set(self.matching(selectors)))
        words = _words(left)  # a line that keeps some boilerplate has still not been lost
        lost = [line for line in self.lines - left if not words.issuperset(line.split())]
        return -_size(left - self.lines) - _LOSS_PENALTY * _size(lost)

    def boilerplate_names(self, containers: Sequence[str]) -> list[str]:
        inside = (part for box in self.matching(containers) for part in box.iterdescendants("*"))
        skipped = (part for part in inside if part in self.skipped and line_of(part))
        return _specific_names([part for part in skipped if not (is_caption(part) or holds_caption(part))])


def _does_as_well(rule: ContentFilter, samples: Sequence[_Sample]) -> bool:
    """Whether the filter matches most pages, and gives nearly all their words and few others.

    Only matched pages count for the words, since the others are read automatically.
    """
    texts = [(_words(filtered_lines(sample.html, [rule])), _words(sample.lines)) for sample in samples]
    matched = [(taken, wanted) for taken, wanted in texts if taken]
    right = sum(len(taken & wanted) for taken, wanted in matched)
    return (
        2 * len(matched) > len(samples)
        and right >= _MIN_KEPT * sum(len(wanted) for _, wanted in matched)
        and right >= _MIN_CLEAN * sum(len(taken) for taken, _ in matched)
    )


def _name_around(part: Element, changed: Collection[Element]) -> str | None:
    """The name of the nearest small box that has one, and shares it with nothing that stays the same."""
    for box in lineage(part):
        if box not in changed or len(line_of(box)) > _MAX_CHANGING_LENGTH:
            break
        for css in _specific_names([box]):
            if all(other in changed for other in select(css, parent_of(box))):
                return css
    return None


def _choose_greedily(candidates: list[str], score: Callable[[list[str]], float], limit: int) -> list[str]:
    """Adds the best candidate for as long as one helps. Among equals the first wins."""
    chosen: list[str] = []
    current, remaining = score(chosen), list(dict.fromkeys(candidates))
    while len(chosen) < limit:
        scores = {css: value for css in remaining if (value := score([*chosen, css])) > current}
        if not scores:
            break
        chosen.append(best := max(scores, key=scores.__getitem__))
        current, remaining = scores[best], list(scores)
    return chosen


def _specific_names(elements: Sequence[Element]) -> list[str]:
    """Their class names and ids. `div`, `figure` or `.grid` would also discard a gallery or a table."""
    names = own_names(elements, presentational=False)
    return [css for css in names if not css.isalnum() or css in _BOILERPLATE_TAGS]


def _has_only_lines(element: Element, lines: Collection[str]) -> bool:
    own = lines_of(element)
    return bool(own) and all(line in lines for line in own)


def _words(lines: Iterable[str]) -> set[str]:
    return set(" ".join(lines).split())


def _size(lines: Iterable[str]) -> int:
    return sum(map(len, lines))
