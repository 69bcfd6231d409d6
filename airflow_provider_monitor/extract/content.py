"""An article's text: by its section's content filters, or else automatically."""

from collections.abc import Sequence
from dataclasses import dataclass

from airflow_provider_monitor.config.filters import ContentFilter
from airflow_provider_monitor.extract.auto.body import Body, body_under
from airflow_provider_monitor.extract.discard import Discarded, without_patterns
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.locate import Match, locate
from airflow_provider_monitor.extract.metadata.claims import StructuredData

_STUB_SHARE = 0.25  # a page that shows less of its stated body leaves the rest to a script


@dataclass(frozen=True)
class Content:
    html: Html
    lines: list[str]
    body: Body
    """Where the lines stand in the page's tree. Empty if they came from a regex or JSON."""
    rule: ContentFilter | None = None
    """None if the text was found automatically."""
    trees: tuple[Element, ...] = ()
    """The markup that the filter matched, also where that came from a regex or JSON."""


def read_content(
    claims: StructuredData, headline: Element | None, filters: Sequence[ContentFilter]
) -> Content:
    return filtered_content(claims.html, filters) or _automatic(claims, headline)


def filtered_content(html: Html, filters: Sequence[ContentFilter]) -> Content | None:
    """What the first filter that yields any text takes."""
    return next((content for rule in filters if (content := _by_filter(html, rule)).lines), None)


def filtered_lines(html: Html, filters: Sequence[ContentFilter]) -> list[str]:
    """The text of the first filter that yields any."""
    content = filtered_content(html, filters)
    return content.lines if content else []


def _automatic(claims: StructuredData, headline: Element | None) -> Content:
    body = body_under(headline, claims)
    shown, stated = body.lines(), _stated_lines(claims)
    is_stub = sum(map(len, shown)) < _STUB_SHARE * sum(map(len, stated))
    return Content(claims.html, stated if is_stub else shown, body)


def _stated_lines(claims: StructuredData) -> list[str]:
    text = next(claims.values("articleBody"), None)
    return Match(data=text, source=text).lines() if isinstance(text, str) else []


def _by_filter(html: Html, rule: ContentFilter) -> Content:
    html = without_patterns(html, rule.discard)
    matches = _outermost(locate(rule, html))
    discarded = Discarded.among(matches, rule.discard, html)
    lines = [line for match in matches for line in discarded.lines_left(match)]
    containers = tuple(match.element for match in matches if match.element is not None)
    trees = tuple(match.tree for match in matches if match.has_markup)
    return Content(html, lines, Body(containers, tuple(discarded.elements)), rule, trees)


def _outermost(matches: list[Match]) -> list[Match]:
    elements = {match.element for match in matches}
    return [m for m in matches if m.element is None or elements.isdisjoint(m.element.iterancestors())]
