"""An article's text: by its section's content filters, or else automatically."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from airflow_provider_monitor.config.filters import ContentFilter, Locator
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.auto.body import Body, find_body
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.locate import Match, find_all, locate
from airflow_provider_monitor.extract.text import clean, lines_of
from airflow_provider_monitor.model.story import Method


@dataclass(frozen=True)
class Content:
    lines: list[str]
    method: Method
    body: Body
    """Where the lines stand in the page's tree. Empty for a regex or JSON filter."""
    discarded: Sequence[Locator] = ()


def read_content(html: Html, filters: Sequence[ContentFilter]) -> Content:
    if content := _by_filters(html, filters):
        return content
    body = find_body(html)
    return Content(body.lines(), "auto", body)


def filtered_lines(html: Html, filters: Sequence[ContentFilter]) -> list[str]:
    """The text of the first filter that yields any."""
    content = _by_filters(html, filters)
    return content.lines if content else []


def body_lines(html: Html, config: SectionConfig) -> list[str]:
    """The page's text, found automatically if no filter yields any."""
    return read_content(html, config.filters.content).lines


def _by_filters(html: Html, filters: Sequence[ContentFilter]) -> Content | None:
    return next((content for rule in filters if (content := _by_filter(html, rule)).lines), None)


def _by_filter(html: Html, rule: ContentFilter) -> Content:
    matches = _outermost(locate(rule, html))
    containers = tuple(match.element for match in matches if match.element is not None)
    # Looked for on the whole page, as `.body .ad` and `.related p` name what stands around a match.
    skipped = _elements(rule.discard, html) if containers else []
    lines = [line for match in matches for line in _lines(match, rule.discard, html, set(skipped))]
    return Content(lines, "filter", Body(containers, tuple(skipped)), rule.discard)


def _outermost(matches: list[Match]) -> list[Match]:
    elements = {match.element for match in matches}
    return [m for m in matches if m.element is None or elements.isdisjoint(m.element.iterancestors())]


def _elements(locators: Iterable[Locator], html: Html, within: Match | None = None) -> list[Element]:
    by_element = (locator for locator in locators if _finds_elements(locator))
    found = (match.element for locator in by_element for match in locate(locator, html, within))
    return [element for element in found if element is not None]


def _finds_elements(locator: Locator) -> bool:
    return not (locator.regex or locator.jmespath or locator.attr)


def _lines(match: Match, discard: Sequence[Locator], html: Html, skipped: set[Element]) -> list[str]:
    if not discard:
        return match.lines()
    return lines_of(match.tree, skipped)
