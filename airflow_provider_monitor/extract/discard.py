"""Takes a content filter's `discard` list out of what the filter matched."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from airflow_provider_monitor.config.filters import Locator
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.locate import Match, locate
from airflow_provider_monitor.extract.text import clean, lines_of
from airflow_provider_monitor.extract.timed_regex import find_all

# With a combinator, a selector may name what stands around the body: `main .ad`.
_LOOKS_OUTSIDE = re.compile(r"[^,\s]\s+[^,\s]|[>+~]")
_SHORTEST_CUT = 20  # characters; a shorter text is only discarded where it is a whole line


def without_patterns(html: Html, discard: Sequence[Locator]) -> Html:
    """A regex runs on the source, so the page is read anew without all that the regexes match."""
    patterns = [locator.regex for locator in discard if locator.regex and not locator.jmespath]
    if not patterns:
        return html
    source = html.source
    for pattern in patterns:
        spans = [found.span() for found in find_all(pattern, source) if found[0]]
        starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(source)]
        source = " ".join(source[start:end] for start, end in zip(starts, ends, strict=True))
    return html if source == html.source else Html(replace(html.page, body=source.encode()), "utf-8")


@dataclass(frozen=True)
class Discarded:
    elements: dict[Element, None]
    """An ordered set."""
    texts: list[str]
    """What locators found that is no element: attributes, text nodes and JSON values."""

    @classmethod
    def among(cls, matches: Sequence[Match], discard: Sequence[Locator], html: Html) -> Self:
        if not (matches and discard):
            return cls({}, [])
        found = [match for locator in discard for match in _found(locator, matches, html)]
        # What holds the whole body cannot be meant: `div` or `form` names the ones inside it.
        whole = _scope(matches, html)
        around = {whole, *whole.iterancestors()}
        elements = (match.element for match in found)
        return cls(
            {element: None for element in elements if element is not None and element not in around},
            [line for match in found if match.element is None for line in match.lines()],
        )

    def lines_left(self, match: Match) -> list[str]:
        if not (self.elements and (match.element is not None or "<" in (match.source or ""))):
            return self.without_texts(match.lines())
        is_inside_one = any(holder in self.elements for holder in match.tree.iterancestors())
        return [] if is_inside_one else self.without_texts(lines_of(match.tree, self.elements))

    def without_texts(self, lines: list[str]) -> list[str]:
        for text in self.texts:
            lines = [line for line in lines if line != text]
            if len(text) >= _SHORTEST_CUT:
                lines = [rest for line in lines if (rest := clean(line.replace(text, " ")))]
        return lines


def _found(locator: Locator, matches: Sequence[Match], html: Html) -> Iterable[Match]:
    if locator.jmespath:
        return locate(locator, html)
    if locator.regex:
        return []
    if matches[0].element is None:  # each is a tree of its own
        return [found for match in matches for found in locate(locator, html, match)]
    if _LOOKS_OUTSIDE.search(locator.css or "") or (locator.xpath or "").startswith(("/", "(")):
        return locate(locator, html)
    scopes = [Match(element=_scope(matches, html)), *(matches if locator.xpath and len(matches) > 1 else ())]
    return [found for scope in scopes for found in locate(locator, html, scope)]


def _scope(matches: Sequence[Match], html: Html) -> Element:
    """The innermost element that holds all matches. A lone paragraph is held by its parent."""
    first, last = matches[0].element, matches[-1].element
    if first is None or last is None:
        return html.root
    around_last = {last, *last.iterancestors()}
    holders = (holder for holder in (first, *first.iterancestors()) if holder.tag != "p")
    return next(holder for holder in holders if holder in around_last)
