"""Drafts a listing's title filters, and leaves paid stories out of them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from airflow_provider_monitor.capture.draft.ignore import IgnoreEntry, heading_of, holds_any
from airflow_provider_monitor.config.filters import Locator, TitleFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.names import is_title
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.listing.auto.classify import Explanation, story_links
from airflow_provider_monitor.extract.listing.cards.anchor import Anchor
from airflow_provider_monitor.extract.listing.cards.card import Cards, HeadlineMatch
from airflow_provider_monitor.extract.listing.title_filter import apply_title_filter
from airflow_provider_monitor.extract.selectors.derive import own_names
from airflow_provider_monitor.extract.selectors.stories import story_selectors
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
    missed: tuple[str, ...] = ()
    """Wanted URLs that no filter gave."""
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
) -> TitleDraft:
    """The fewest filters for the page's articles, or for the `wanted` URLs.

    A `hint` is a CSS selector for the cards. It becomes the only filter, and coverage shows what it misses.
    A caller that has found the page's `stories` already passes them, since that is the slow part.
    """
    stories = story_links(html) if stories is None else stories
    urls = {url_key(url): url for url in ((link.url for link in stories) if wanted is None else wanted)}
    selectors = [hint] if hint else _derived(html, stories, set(urls))
    yields = {css: apply_title_filter(TitleFilter(css=css), html, config) for css in selectors}
    matches = [match for each in yields.values() for match in each]
    found = {url_key(match.headline.url) for match in matches}
    if len(found) < _MIN_STORIES:
        return TitleDraft(missed=tuple(urls.values()), reason=_why_not(len(urls), len(found), hint))
    return TitleDraft(
        filters=_filters_for({css: {m.headline.url for m in each} for css, each in yields.items()}),
        headline_matches=tuple(matches),
        coverage=len(urls.keys() & found) / len(urls) if urls else 1.0,
        missed=tuple(url for key, url in urls.items() if key not in found),
    )


def draft_without_sponsored(
    html: Html, config: SectionConfig, page: Explanation, hint: str | None
) -> tuple[TitleDraft, list[IgnoreEntry]]:
    """The title filters, and the paid boxes that they do not take."""
    stories, others = page.segmenters, (link.url for link in page.left_out)
    links = page.links
    folders = {url: folder[0] for url in (*stories, *others) if (folder := PAID_FOLDER.search(url))}
    boxes = _paid_boxes(links)
    unboxed = [link for link in links if boxes.keys().isdisjoint(link.element.iterancestors())]
    wanted = list(dict.fromkeys(link.url for link in unboxed if link.url not in folders))
    if len(wanted) < max(2, len(stories) / 2):  # they are what the section is about
        return draft_title_filters(html, config, stories, hint, links), []
    # A sponsored card has the markup of a story, so a selector that avoided it would lose stories too.
    draft = draft_title_filters(html, config, [*wanted, *folders], hint, unboxed)
    if folders and draft.filters:
        draft = _with_exclude(draft, html, config, folders, len(wanted))
    taken = {match.headline.url for match in draft.headline_matches}
    by_address = sorted({folders[url] for url in stories if url in folders and url not in taken})
    paid = [IgnoreEntry(Locator(css=f'a[href*="{folder}"]'), "Sponsored stories") for folder in by_address]
    paid += [IgnoreEntry(locator, f"Sponsored: {heading_of(box, links)}") for box, locator in boxes.items()]
    distinct = {each.locator: each for each in reversed(paid)}
    return draft, [each for each in distinct.values() if not holds_any(each.locator, html, draft.elements)]


def _filters_for(urls: dict[str, set[str]], exclude: tuple[str, ...] = ()) -> tuple[TitleFilter, ...]:
    """A filter for each selector, given its stories. The main one comes first, and is never optional."""
    few = _SMALL_SHARE * len(set().union(*urls.values()))
    temporary = {css for css in urls if _TEMPORARY_BOX.search(css)}
    lists = {css for css in urls.keys() - temporary if len(urls[css]) >= _MIN_IN_A_MAIN_LIST}
    ranked = sorted(urls, key=lambda css: (css not in lists, -len(urls[css]), css in temporary))
    return tuple(
        TitleFilter(
            css=css, exclude=exclude, optional=place > 0 and (css in temporary or len(urls[css]) < few)
        )
        for place, css in enumerate(ranked)
    )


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


def _with_exclude(
    draft: TitleDraft, html: Html, config: SectionConfig, folders: dict[str, str], wanted: int
) -> TitleDraft:
    """The draft with the paid folders under `exclude`, and without a filter that takes only paid cards.

    With `exclude`, the ledger can say why a card was not delivered.
    """
    yields = {rule.css or "": apply_title_filter(rule, html, config) for rule in draft.filters}
    found = {css: {match.headline.url for match in each} for css, each in yields.items()}
    # The card may stand in another slot tomorrow, so every filter gets the pattern.
    exclude = tuple(sorted({folders[url] for urls in found.values() for url in urls if url in folders}))
    unpaid = {css: urls - folders.keys() for css, urls in found.items() if urls - folders.keys()}
    missed = tuple(url for url in draft.missed if url not in folders)
    return replace(
        draft,
        filters=_filters_for(unpaid, exclude),
        headline_matches=tuple(match for css in unpaid for match in yields[css]),
        missed=missed,
        coverage=1 - len(missed) / wanted,
    )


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
