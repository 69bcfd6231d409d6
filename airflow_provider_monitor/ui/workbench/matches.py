"""Where each rule of a config matches on a page."""

from collections.abc import Iterator
from typing import NamedTuple

from airflow_provider_monitor.config.filters import GalleryFilter, Locator, TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import locate
from airflow_provider_monitor.extract.gallery.gallery import slide_matches
from airflow_provider_monitor.model.page import Role


class RuleMatches(NamedTuple):
    kind: str
    locator: str
    number: int
    positions: list[int]
    """The matched elements, by their place in the page. A match in the source or in JSON may have none."""


def matches_on(html: Html, config: SectionConfig) -> list[RuleMatches]:
    if html.page.role != Role.LISTING:
        return [_matches(kind, rule, html) for kind, rule in _article_rules(config)]
    from airflow_provider_monitor.extract.listing.feeds import read_feed

    if not html.page.rendered and read_feed(html.page, config):
        return []  # no filter applies to a feed
    titles = [_title_matches(rule, html, config) for rule in config.filters.title]
    return titles + [_matches(kind, rule, html) for kind, rule in _listing_rules(config)]


def _listing_rules(config: SectionConfig) -> Iterator[tuple[str, Locator]]:
    yield from (("group", Locator(css=group.selector)) for group in config.groups)
    if (pagination := config.pagination) and (pagination.next or pagination.more):
        yield "pagination", pagination.next or Locator(css=pagination.more)
    for name, sources in config.pools.items():
        yield from ((f"pool {name}", source) for source in sources if not source.url)


def _article_rules(config: SectionConfig) -> Iterator[tuple[str, Locator]]:
    for rule in config.filters.content:
        yield "content", rule
        yield from (("discard", part) for part in rule.discard)
    yield from (("gallery", rule) for rule in config.filters.gallery)
    yield from ((f"field {name}", rule) for name, rule in config.fields.items())


def _matches(kind: str, rule: Locator, html: Html) -> RuleMatches:
    found = slide_matches(rule, html) if isinstance(rule, GalleryFilter) else locate(rule, html)
    return RuleMatches(kind, str(rule), len(found), _positions([match.element for match in found], html))


def _title_matches(rule: TitleFilter, html: Html, config: SectionConfig) -> RuleMatches:
    """Counts a title filter's stories. If it matches no element, the positions are their links'."""
    from airflow_provider_monitor.extract.listing.title_filter import apply_title_filter

    found = apply_title_filter(rule, html, config)
    positions = _matches("title", rule, html).positions or _positions([each.element for each in found], html)
    return RuleMatches("title", str(rule), len({each.headline.url for each in found}), positions)


def _positions(elements: list[Element | None], html: Html) -> list[int]:
    found = (html.position(element) for element in elements if element is not None)
    return [position for position in found if position is not None]
