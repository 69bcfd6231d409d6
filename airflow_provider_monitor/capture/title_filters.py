"""Drafts the title filters of a listing, and proves them by running them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from airflow_provider_monitor.config.filters import TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.auto.headlines import story_links
from airflow_provider_monitor.extract.cards.card import Cards
from airflow_provider_monitor.extract.cards.link import Anchor
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.selectors.stories import story_selectors
from airflow_provider_monitor.extract.titles import HeadlineMatch, apply_title_filter
from airflow_provider_monitor.model.urls import url_key

_FEWEST_STORIES = 2
_FEWEST_IN_A_MAIN_LIST = 5
_SMALL_SHARE = 0.4  # of the stories; editors take such a module off the page at will
_COMES_AND_GOES = re.compile(
    r"breaking|alert|banner|ticker|urgent|sidebar|aside|widget|popular|(?<![a-z])(?:live|most)", re.IGNORECASE
)


@dataclass(frozen=True)
class TitleDraft:
    filters: tuple[TitleFilter, ...] = ()
    headline_matches: tuple[HeadlineMatch, ...] = ()
    """What the filters gave when they were run, filter by filter."""
    coverage: float = 0.0
    """The share of the wanted stories that they gave."""
    missed: tuple[str, ...] = ()
    """Wanted URLs that no filter gave."""
    reason: str | None = None
    """Why there is no filter."""


def draft_title_filters(
    html: Html,
    config: SectionConfig,
    wanted: Iterable[str] | None = None,
    hint: str | None = None,
    stories: list[Anchor] | None = None,
) -> TitleDraft:
    """The fewest filters for the page's articles, or for the `wanted` URLs.

    A `hint` is a CSS selector for the cards. It becomes the only filter, and coverage shows what it misses.
    A caller that has found the page's `stories` already passes them, since that is the slow part.
    """
    stories = story_links(html) if stories is None else stories
    urls = {url_key(url): url for url in ((link.url for link in stories) if wanted is None else wanted)}
    selectors = [hint] if hint else _derived(html, stories, set(urls))
    yields = {css: apply_title_filter(TitleFilter(css=css), html, config) for css in selectors}
    headline_matches = [headline_match for each in yields.values() for headline_match in each]
    found = {url_key(headline_match.headline.url) for headline_match in headline_matches}
    if len(found) < _FEWEST_STORIES:
        return TitleDraft(missed=tuple(urls.values()), reason=_why_not(len(urls), len(found), hint))
    return TitleDraft(
        filters=filters_for({css: {s.headline.url for s in each} for css, each in yields.items()}),
        headline_matches=tuple(headline_matches),
        coverage=len(urls.keys() & found) / len(urls) if urls else 1.0,
        missed=tuple(url for key, url in urls.items() if key not in found),
    )


def filters_for(urls: dict[str, set[str]], exclude: tuple[str, ...] = ()) -> tuple[TitleFilter, ...]:
    """A filter for each selector, given its stories. The main one comes first, and is never optional."""
    few = _SMALL_SHARE * len(set().union(*urls.values()))
    passing = {css for css in urls if _COMES_AND_GOES.search(css)}
    lists = {css for css in urls.keys() - passing if len(urls[css]) >= _FEWEST_IN_A_MAIN_LIST}
    ranked = sorted(urls, key=lambda css: (css not in lists, -len(urls[css]), css in passing))
    return tuple(
        TitleFilter(css=css, exclude=exclude, optional=place > 0 and (css in passing or len(urls[css]) < few))
        for place, css in enumerate(ranked)
    )


def _derived(html: Html, stories: list[Anchor], keys: set[str]) -> list[str]:
    """Every appearance is wanted: a side list that repeats the grid today has other stories tomorrow."""
    cards = Cards(html)
    wanted = [link for link in stories if url_key(link.url) in keys]
    if unseen := keys - {url_key(link.url) for link in wanted}:
        wanted += [card.link for card in cards.distinct(html.root) if url_key(card.link.url) in unseen]
    avoid = [link.element for link in cards.links_in(html.root) if url_key(link.url) not in keys]
    return story_selectors(wanted, avoid, html.url)


def _why_not(wanted: int, found: int, hint: str | None) -> str:
    if hint:
        return f"`{hint}` matches {'only one story' if found else 'no story'}; a filter needs two"
    if wanted < _FEWEST_STORIES:
        return f"the page links to {'only one article' if wanted else 'no article'}; a filter needs two"
    return f"no durable selector matches two of the {wanted} articles without the page's other links"
