"""Drafts a listing's title filters, and leaves paid stories out of them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from airflow_provider_monitor.capture.draft.ignore import heading_of
from airflow_provider_monitor.capture.draft.story_selectors import story_selectors
from airflow_provider_monitor.config.filters import Locator, TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import locate
from airflow_provider_monitor.extract.dom.names import is_title
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import with_ancestors
from airflow_provider_monitor.extract.listing.auto.classify import Explanation, story_links
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor
from airflow_provider_monitor.extract.listing.cards.card import Cards, HeadlineMatch
from airflow_provider_monitor.extract.listing.title_filter import apply_title_filter
from airflow_provider_monitor.extract.selectors.derive import own_names
from airflow_provider_monitor.extract.vocabulary.story_kinds import PAID_FOLDER, PAID_HEADING
from airflow_provider_monitor.model.urls import url_key

_MIN_STORIES = 2
_MIN_IN_A_MAIN_LIST = 5
_SMALL_SHARE = 0.4  # of the stories; editors take such a module off the page at will
_TEMPORARY_BOX = re.compile(
    r"breaking|alert|banner|ticker|urgent|sidebar|aside|widget|popular|(?<![a-z])(?:live|most)", re.IGNORECASE
)
_PAID_NAME = re.compile(
    r"\w*[.#](?:[\w-]+[-_])?(?:sponsor(?:s|ed)?|advertorials?)(?:[-_][\w-]+)?", re.IGNORECASE
)
_MAX_IN_A_BOX = 8  # stories; a longer list is the paper's own, and only has a sponsor


@dataclass(frozen=True)
class TitleDraft:
    filters: tuple[TitleFilter, ...] = ()
    headline_matches: tuple[HeadlineMatch, ...] = ()
    """What the filters gave when they were run, filter by filter."""
    coverage: float = 0.0
    """The share of the wanted stories that they gave."""
    reason: str | None = None
    """Why there is no filter."""

    @property
    def elements(self) -> list[Element]:
        return [match.element for match in self.headline_matches if match.element is not None]


def draft_title_filters(
    html: Html,
    config: SectionConfig,
    wanted: Iterable[str] | None = None,
    hint: str | None = None,
    stories: list[Anchor] | None = None,
    paid: Mapping[str, str] | None = None,
) -> TitleDraft:
    """The fewest filters for the page's articles, or for the `wanted` URLs.

    A `hint` is a CSS selector for the cards. It becomes the only filter, and coverage shows what it misses.
    A caller that has found the page's `stories` already passes them, since that is the slow part.
    `paid` gives the folder of each sponsored story's URL. With that under `exclude`, the ledger can say why
    a card was not delivered.
    """
    stories = story_links(html) if stories is None else stories
    paid = paid or {}
    keys = set(map(url_key, (link.url for link in stories) if wanted is None else wanted))
    # A sponsored card has the markup of a story, so a selector that avoided it would lose stories too.
    matchable = keys.union(map(url_key, paid))
    selectors = [hint] if hint else _derived(html, stories, matchable)
    yields = {css: apply_title_filter(TitleFilter(css=css), html, config) for css in selectors}
    urls = {css: {match.headline.url for match in each} for css, each in yields.items()}
    found = {url_key(url) for each in urls.values() for url in each}
    if len(found) < _MIN_STORIES:
        return TitleDraft(reason=_why_not(len(matchable), len(found), hint))
    # The card may stand in another slot tomorrow, so every filter gets the pattern.
    exclude = tuple(sorted({paid[url] for each in urls.values() for url in each if url in paid}))
    unpaid = {css: own for css, each in urls.items() if (own := each - paid.keys())}
    matches = tuple(match for css in unpaid for match in yields[css])
    return TitleDraft(_filters_for(unpaid, exclude), matches, len(keys & found) / len(keys) if keys else 1.0)


def draft_without_sponsored(
    html: Html, config: SectionConfig, page: Explanation, hint: str | None
) -> tuple[TitleDraft, dict[Locator, str]]:
    """The title filters, and the entries of `ignore` for the paid boxes that they do not take."""
    stories, others, links = page.segmenters, (link.url for link in page.left_out), page.links
    folders = {url: folder[0] for url in (*stories, *others) if (folder := PAID_FOLDER.search(url))}
    boxes = _paid_boxes(links)
    unboxed = [link for link in links if boxes.keys().isdisjoint(link.element.iterancestors())]
    wanted = {link.url for link in unboxed if link.url not in folders}
    if len(wanted) < max(2, len(stories) / 2):  # they are what the section is about
        return draft_title_filters(html, config, stories, hint, links), {}
    draft = draft_title_filters(html, config, wanted, hint, unboxed, folders)
    taken = {match.headline.url for match in draft.headline_matches}
    by_address = sorted({folders[url] for url in stories if url in folders and url not in taken})
    paid = [(Locator(css=f'a[href*="{folder}"]'), "Sponsored stories") for folder in by_address]
    paid += [(locator, f"Sponsored: {heading_of(box, links)}") for box, locator in boxes.items()]
    entries, protected = dict(reversed(paid)), with_ancestors(draft.elements)
    safe = (each for each in entries if not any(match.element in protected for match in locate(each, html)))
    return draft, {locator: entries[locator] for locator in safe}


def _filters_for(urls: dict[str, set[str]], exclude: tuple[str, ...]) -> tuple[TitleFilter, ...]:
    """A filter for each selector, given its stories. The main one comes first, and is never optional."""
    few = _SMALL_SHARE * len(set().union(*urls.values()))
    temporary = {css for css in urls if _TEMPORARY_BOX.search(css)}
    lists = {css for css in urls.keys() - temporary if len(urls[css]) >= _MIN_IN_A_MAIN_LIST}
    ranked = sorted(urls, key=lambda css: (css not in lists, -len(urls[css]), css in temporary))
    optional = {css for css in ranked[1:] if css in temporary or len(urls[css]) < few}
    return tuple(TitleFilter(css=css, exclude=exclude, optional=css in optional) for css in ranked)


def _derived(html: Html, stories: list[Anchor], keys: set[str]) -> list[str]:
    """Selectors for every link to the wanted stories. A list of repeats may have other stories tomorrow."""
    cards = Cards(html)
    wanted = [link for link in stories if url_key(link.url) in keys]
    if unseen := keys - {url_key(link.url) for link in wanted}:
        wanted += [card.link for card in cards.distinct(html.root) if url_key(card.link.url) in unseen]
    avoid = [link.element for link in cards.links_in(html.root) if url_key(link.url) not in keys]
    return story_selectors(wanted, avoid, html.url)


def _why_not(wanted: int, found: int, hint: str | None) -> str:
    if hint:
        return f"`{hint}` matches {'only one story' if found else 'no story'}; a filter needs two"
    if wanted < _MIN_STORIES:
        return f"the page links to {'only one article' if wanted else 'no article'}; a filter needs two"
    return f"no stable selector matches two of the {wanted} articles without the page's other links"


def _paid_boxes(links: list[Anchor]) -> dict[Element, Locator]:
    """The small boxes that are marked as paid. Each locator uses that mark, so it cannot match news later."""
    held = Counter(box for link in links for box in link.element.iterancestors())
    small = (box for box, count in held.items() if count <= _MAX_IN_A_BOX)
    return {box: locator for box in small if (locator := _by_name(box) or _by_heading(box))}


def _by_name(box: Element) -> Locator | None:
    if not re.search("sponsor|advertorial", f"{box.get('class')} {box.get('id')}", re.IGNORECASE):
        return None
    return next((Locator(css=css) for css in own_names([box]) if _PAID_NAME.fullmatch(css)), None)


def _by_heading(box: Element) -> Locator | None:
    first = next(box.iterchildren("*"), None)
    heading = None if first is None else next(filter(is_title, first.iter("*")), None)
    if first is None or heading is None or not PAID_HEADING.fullmatch(line_of(first)):
        return None
    # A second heading of its kind, over no link of its own, begins another part of the same box.
    if sum(other.find(".//a") is None for other in box.iter(str(heading.tag)) if is_title(other)) > 1:
        return None
    tag, words = str(box.tag), first.xpath("normalize-space()")
    is_quotable = '"' not in words and tag.isalnum()
    return Locator(xpath=f'//{tag}[normalize-space(*[1])="{words}"]') if is_quotable else None
