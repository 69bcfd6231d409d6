"""Sorts a listing's stories into lists, and finds the untaken cards in those lists."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.names import name_words
from airflow_provider_monitor.extract.listing.auto.candidates import Region, Regions
from airflow_provider_monitor.extract.listing.auto.url_features import UrlFeatures
from airflow_provider_monitor.extract.listing.cards.anchor import PAGINATION, SHARE, TAG
from airflow_provider_monitor.extract.listing.cards.card import Card, Cards, HeadlineMatch
from airflow_provider_monitor.extract.selectors.pagination import is_more_control, is_next_control
from airflow_provider_monitor.extract.vocabulary.sentences import word_count
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.model.urls import url_key

ITEM_TAGS = ("li", "article")
_SIDE_TAGS = frozenset({"aside", "nav", "footer"})
_SIDE_NAMES = frozenset({"aside", "side", "sidebar", "rail", "popular", "trending", "related", "footer"})

_WORDS_FOR_ANOTHER_SITE = 5


@dataclass(frozen=True, eq=False)
class StoryList:
    name: str
    """A digest of its place in the markup. The rows of a grid share one, and so do a listing's pages."""
    headlines: dict[str, Headline]
    """By key, in page order."""
    is_side: bool = False

    def __len__(self) -> int:
        return len(self.headlines)

    def without(self, keys: Collection[str]) -> "StoryList":
        return replace(self, headlines={key: each for key, each in self.headlines.items() if key not in keys})


class StoryTree:
    """Knows which elements of a page hold one story, and which several."""

    def __init__(self, headline_matches: Iterable[HeadlineMatch]) -> None:
        self._story: dict[Element, str | None] = {}
        for headline_match in headline_matches:
            element, url = headline_match.element, headline_match.headline.url
            while element is not None and self._story.get(element, url) is not None:
                self._story[element] = url if self._story.get(element, url) == url else None
                element = element.getparent()

    def holds_any(self, element: Element) -> bool:
        return element in self._story

    def holds_one(self, element: Element | None) -> bool:
        return (
            element is not None
            and bool(self._story.get(element))
            and element.tag not in ("main", "body", "html")
        )

    def card_of(self, element: Element) -> Element:
        """The widest element around this one that holds no second story, up to an item of a list."""
        while (parent := element.getparent()) is not None and self.holds_one(parent):
            if element.tag in ITEM_TAGS and not self.holds_one(next(parent.iterancestors(*ITEM_TAGS), None)):
                break
            element = parent
        return element

    def list_of(self, link: Element) -> Element:
        """The element around the link's card."""
        card = self.card_of(link)
        parent = card.getparent()
        return card if parent is None else parent


def story_lists(headline_matches: Sequence[HeadlineMatch]) -> list[StoryList]:
    """Stories that only a script or a feed holds make one list."""
    tree, paths = StoryTree(headline_matches), dict[Element, str]()
    links = [
        headline_match.element for headline_match in headline_matches if headline_match.element is not None
    ]
    holders = {_path(holder, paths): holder for holder in map(tree.list_of, links)}
    members: dict[str, dict[str, Headline]] = defaultdict(dict)
    for headline_match in headline_matches:
        # A last row, or a day's group, may hold only one story and still be a part of the list.
        above = () if headline_match.element is None else headline_match.element.iterancestors()
        path = next((path for element in above if (path := _path(element, paths)) in holders), "")
        members[path].setdefault(url_key(headline_match.headline.url), headline_match.headline)
    in_main = {path for path in members if " main." in path}
    return [
        StoryList(path and digest(path)[:8], headlines, bool(path) and _is_side(holders[path], path, in_main))
        for path, headlines in members.items()
    ]


def central_lists(lists: Sequence[StoryList]) -> list[StoryList]:
    """Those outside the side boxes, or all if the whole page passes for one."""
    return [each for each in lists if not each.is_side] or list(lists)


def menus_among(
    lists: Iterable[StoryList],
    taken: Iterable[HeadlineMatch],
    stories: Sequence[HeadlineMatch],
    *,
    by_labels: bool,
) -> list[StoryList]:
    """The lists that the markup calls a menu or a footer. With `by_labels`, rows of short labels too."""
    from airflow_provider_monitor.extract.listing.auto.candidates import Region, Regions
    from airflow_provider_monitor.extract.listing.auto.url_features import UrlFeatures

    regions = Regions([story.element for story in stories if story.element is not None])
    elsewhere = {story.headline.url for story in stories} | {
        each.headline.url
        for each in taken
        if each.element is None or regions.of(each.element) not in (Region.MENU, Region.FOOTER)
    }

    def is_menu(links: Collection[Headline]) -> bool:
        words = median(word_count(link.title or "") for link in links)
        if elsewhere.isdisjoint(link.url for link in links):
            return words < 4
        addresses = [UrlFeatures.of(link.url) for link in links]
        has_story = any(address.is_numbered or address.slug_words >= 4 for address in addresses)
        return by_labels and len(links) >= 3 and 0 < words <= 2 and not has_story

    return [each for each in lists if is_menu(each.headlines.values())]


def _path(element: Element, known: dict[Element, str]) -> str:
    unknown, step = [], element
    while step not in known and (parent := step.getparent()) is not None:
        unknown.append(step)
        step = parent
    path = known.get(step, "")
    for inner in reversed(unknown):
        first_class = inner.get("class", "").strip().partition(" ")[0]
        path = known[inner] = f"{path} {inner.tag!s}.{''.join(filter(str.isalpha, first_class))}"
    return path


def _is_side(holder: Element, path: str, in_main: Collection[str]) -> bool:
    if in_main and path not in in_main:
        return True
    for element in (holder, *holder.iterancestors()):
        if element.tag in ("main", "body"):
            break
        if element.tag in _SIDE_TAGS or _SIDE_NAMES & {*name_words(element), element.get("id", "").lower()}:
            return True
    return False


def neighbours_of(taken: Sequence[HeadlineMatch], html: Html) -> Iterator[Card]:
    """Automatic extraction may overlook a name for a headline, a sister site or a card with no link."""
    tree, cards = StoryTree(taken), Cards(html)
    links = [headline_match.element for headline_match in taken if headline_match.element is not None]
    kinds = Counter((card.getparent(), str(card.tag)) for card in dict.fromkeys(map(tree.card_of, links)))
    regions, page = Regions(links), UrlFeatures.of(html.url)
    for (holder, tag), count in kinds.items():
        if holder is None or (count < 2 and tag not in ITEM_TAGS):  # one `div` among others makes no list
            continue
        for other in holder.iterchildren(tag):
            card = None if tree.holds_any(other) else _only_card(other, cards)
            if (
                card
                and _may_be_a_story(card, page)
                and regions.of(card.link.element) in (Region.CONTENT, Region.ARTICLE)
            ):
                yield card


def _only_card(element: Element, cards: Cards) -> Card | None:
    found = cards.at(element)
    return (
        found[0]
        if len(found) == 1 and element in (found[0].link.element, *found[0].link.element.iterancestors())
        else None
    )


def _may_be_a_story(card: Card, page: UrlFeatures) -> bool:
    link, address, words = card.link, UrlFeatures.of(card.link.url), word_count(card.title or "")
    if (
        link.side_role in (PAGINATION, SHARE, TAG)
        or is_next_control(link.element)
        or is_more_control(link.element)
    ):
        return False
    if address.is_home or address.is_advert or address.is_service or address.is_social or address.is_file:
        return False
    if address.site_name != page.site_name:
        return words >= _WORDS_FOR_ANOTHER_SITE and "nofollow" not in link.element.get("rel", "")
    return words >= 2 and not link.is_in_prose and not page.path.startswith(address.path)
