"""An article's text: what its content filters match and do not discard, or else the automatic body."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from airflow_provider_monitor.config.filters import ContentFilter, Locator
from airflow_provider_monitor.extract.article.auto.body import Body, find_body
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.article.stated_body import completed
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import Match, find_all, locate
from airflow_provider_monitor.extract.dom.text import clean, lines_of
from airflow_provider_monitor.extract.dom.tree import common_ancestor, is_within_any, lineage

# With a combinator, a selector may name what stands around the body: `main .ad`.
_LOOKS_OUTSIDE = re.compile(r"[^,\s]\s+[^,\s]|[>+~]")
_SHORTEST_CUT = 20  # characters; a shorter text is only discarded where it is a whole line


@dataclass(frozen=True)
class Content:
    """The text of one page of an article, and where it was found."""

    html: Html
    lines: list[str]
    body: Body
    """Where the lines are in the page's tree. Empty if they came from a regex or JSON."""
    rule: ContentFilter | None = None
    """None if the text was found automatically."""
    trees: tuple[Element, ...] = ()
    """The markup that the filter matched, also where that came from a regex or JSON."""


def read_content(page: ArticlePage, filters: Sequence[ContentFilter]) -> Content:
    """The page's content by its filters, or found automatically if none of them yields text."""
    if content := filtered_content(page.html, filters):
        return content
    body = find_body(page)
    lines, is_in_doubt = completed(body.lines(), page)
    return Content(page.html, lines, replace(body, is_in_doubt=True) if is_in_doubt else body)


def filtered_content(html: Html, filters: Sequence[ContentFilter]) -> Content | None:
    """The content of the first filter that yields any text."""
    return next((content for rule in filters if (content := _by_filter(html, rule)).lines), None)


def filtered_lines(html: Html, filters: Sequence[ContentFilter]) -> list[str]:
    """The text of the first filter that yields any."""
    content = filtered_content(html, filters)
    return content.lines if content else []


@dataclass(frozen=True)
class Discarded:
    """What a filter's `discard` locators find."""

    elements: dict[Element, None]
    """An ordered set."""
    texts: list[str]
    """The matches that are no elements: attributes, text nodes and JSON values."""

    @classmethod
    def among(cls, matches: Sequence[Match], discard: Sequence[Locator], html: Html) -> Self:
        if not (matches and discard):
            return cls({}, [])
        scope = _scope(matches, html)
        found = [match for locator in discard for match in _to_discard(locator, matches, scope, html)]
        # What holds the whole body cannot be meant: `div` or `form` names the ones inside it.
        around = set(lineage(scope))
        return cls(
            {m.element: None for m in found if m.element is not None and m.element not in around},
            [line for match in found if match.element is None for line in match.lines()],
        )

    def lines_left(self, match: Match) -> list[str]:
        if not (self.elements and (match.element is not None or "<" in (match.source or ""))):
            return self.without_texts(match.lines())
        is_discarded = is_within_any(match.tree, self.elements.keys())
        return [] if is_discarded else self.without_texts(lines_of(match.tree, self.elements))

    def without_texts(self, lines: list[str]) -> list[str]:
        for text in self.texts:
            lines = [line for line in lines if line != text]
            if len(text) >= _SHORTEST_CUT:
                lines = [rest for line in lines if (rest := clean(line.replace(text, " ")))]
        return lines


def _by_filter(html: Html, rule: ContentFilter) -> Content:
    html = _without_regex_matches(html, rule.discard)
    found = locate(rule, html)
    elements = {match.element for match in found}
    matches = [m for m in found if m.element is None or elements.isdisjoint(m.element.iterancestors())]
    discarded = Discarded.among(matches, rule.discard, html)
    lines = [line for match in matches for line in discarded.lines_left(match)]
    containers = tuple(match.element for match in matches if match.element is not None)
    trees = tuple(match.tree for match in matches if match.has_markup)
    return Content(html, lines, Body(containers, tuple(discarded.elements)), rule, trees)


def _without_regex_matches(html: Html, discard: Sequence[Locator]) -> Html:
    """The page without what the regexes match. They run on its source, so it must be parsed again."""
    patterns = [locator.regex for locator in discard if locator.regex and not locator.jmespath]
    if not patterns:
        return html
    source = html.source
    for pattern in patterns:
        spans = [found.span() for found in find_all(pattern, source) if found[0]]
        starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(source)]
        source = " ".join(source[start:end] for start, end in zip(starts, ends, strict=True))
    return html if source == html.source else Html(replace(html.page, body=source.encode()), "utf-8")


def _scope(matches: Sequence[Match], html: Html) -> Element:
    """The innermost element that holds all matches. A lone paragraph is held by its parent."""
    first, last = matches[0].element, matches[-1].element
    if first is None or last is None:
        return html.root
    return next(box for box in lineage(common_ancestor([first, last])) if box.tag != "p")


def _to_discard(locator: Locator, matches: Sequence[Match], scope: Element, html: Html) -> Iterable[Match]:
    if locator.jmespath:
        return locate(locator, html)
    if locator.regex:  # its matches are cut from the source already
        return []
    if matches[0].element is None:  # each is a tree of its own
        return [found for match in matches for found in locate(locator, html, match)]
    if _LOOKS_OUTSIDE.search(locator.css or "") or (locator.xpath or "").startswith(("/", "(")):
        return locate(locator, html)
    scopes = [Match(element=scope), *(matches if locator.xpath and len(matches) > 1 else ())]
    return [found for each in scopes for found in locate(locator, html, each)]
