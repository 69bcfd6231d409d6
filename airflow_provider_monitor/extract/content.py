"""An article's text: by its section's content filters, or else automatically."""

from collections.abc import Sequence
from dataclasses import dataclass

from airflow_provider_monitor.config.filters import ContentFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.auto.body import Body, find_body
from airflow_provider_monitor.extract.discard import Discarded, without_patterns
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.locate import Match, locate
from airflow_provider_monitor.extract.metadata.claims import Claims

_STUB_SHARE = 0.25  # a page that shows less of its stated body leaves the rest to a script


@dataclass(frozen=True)
class Content:
    html: Html
    lines: list[str]
    body: Body
    """Where the lines stand in the page's tree. Empty if they came from a regex or JSON."""
    rule: ContentFilter | None = None
    """None if the text was found automatically."""


def read_content(html: Html, filters: Sequence[ContentFilter]) -> Content:
    return _by_filters(html, filters) or _automatic(html)


def filtered_lines(html: Html, filters: Sequence[ContentFilter]) -> list[str]:
    """The text of the first filter that yields any."""
    content = _by_filters(html, filters)
    return content.lines if content else []


def body_lines(html: Html, config: SectionConfig) -> list[str]:
    """The page's text, found automatically if no filter yields any."""
    return read_content(html, config.filters.content).lines


def _automatic(html: Html) -> Content:
    body = find_body(html)
    shown, stated = body.lines(), _stated_lines(html)
    is_stub = sum(map(len, shown)) < _STUB_SHARE * sum(map(len, stated))
    return Content(html, stated if is_stub else shown, body)


def _stated_lines(html: Html) -> list[str]:
    text = next(Claims(html).values("articleBody"), None)
    return Match(data=text, source=text).lines() if isinstance(text, str) else []


def _by_filters(html: Html, filters: Sequence[ContentFilter]) -> Content | None:
    return next((content for rule in filters if (content := _by_filter(html, rule)).lines), None)


def _by_filter(html: Html, rule: ContentFilter) -> Content:
    html = without_patterns(html, rule.discard)
    matches = _outermost(locate(rule, html))
    discarded = Discarded.among(matches, rule.discard, html)
    lines = [line for match in matches for line in discarded.lines_left(match)]
    containers = tuple(match.element for match in matches if match.element is not None)
    return Content(html, lines, Body(containers, tuple(discarded.elements)), rule)


def _outermost(matches: list[Match]) -> list[Match]:
    elements = {match.element for match in matches}
    return [m for m in matches if m.element is None or elements.isdisjoint(m.element.iterancestors())]
