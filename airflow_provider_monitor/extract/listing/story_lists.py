"""Sorts a listing's stories into lists, and finds the untaken cards in those lists."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from statistics import median

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.names import name_words
from airflow_provider_monitor.extract.dom.roles import SIDE_TAGS
from airflow_provider_monitor.extract.dom.tree import Inherited, is_within, lineage, parent_of
from airflow_provider_monitor.extract.listing.auto.candidates import Region, page_regions
from airflow_provider_monitor.extract.listing.auto.url_features import UrlFeatures
from airflow_provider_monitor.extract.listing.cards.anchor import LinkRole
from airflow_provider_monitor.extract.listing.cards.card import WHOLE_PAGE_TAGS, Card, Cards, HeadlineMatch
from airflow_provider_monitor.extract.selectors.pagination import is_more_control, is_next_control
from airflow_provider_monitor.extract.vocabulary.sentences import word_count
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.model.urls import url_key

_ITEM_TAGS = ("li", "article")
# Not the names of all boxes of other stories: on a listing, `more-news` may be the main list.
_SIDE_NAMES = frozenset({"aside", "side", "sidebar", "rail", "popular", "trending", "related", "footer"})
_WORDS_FOR_ANOTHER_SITE = 5


@dataclass(frozen=True, eq=False)
class StoryList:
    """The stories that have one place in a listing's markup."""

    name: str
    """A digest of that place. The rows of a grid share one, and so do a listing's pages."""
    headlines: dict[str, Headline]
    """By key, in page order."""
    is_side: bool = False
    """Whether it is beside the page's main content, as "Most read" is."""

    def __len__(self) -> int:
        return len(self.headlines)

    def without(self, keys: Collection[str]) -> "StoryList":
        return replace(self, headlines={key: each for key, each in self.headlines.items() if key not in keys})


class StoryTree:
    """Knows which elements of a page hold one story, and which several."""

    def __init__(self, stories: Iterable[HeadlineMatch]) -> None:
        self._url: dict[Element, str | None] = {}  # None for several
        for story in stories:
            element, url = story.element, story.headline.url
            while element is not None and self._url.get(element, url) is not None:
                self._url[element] = url if self._url.get(element, url) == url else None
                element = element.getparent()

    def holds_any(self, element: Element) -> bool:
        return element in self._url

    def holds_one(self, element: Element | None) -> bool:
        return element is not None and bool(self._url.get(element)) and element.tag not in WHOLE_PAGE_TAGS

    def card_of(self, element: Element) -> Element:
        """The widest element around this one that holds no second story, up to an item of a list."""
        while (parent := element.getparent()) is not None and self.holds_one(parent):
            is_item = element.tag in _ITEM_TAGS
            if is_item and not self.holds_one(next(parent.iterancestors(*_ITEM_TAGS), None)):
                break
            element = parent
        return element

    def list_of(self, link: Element) -> Element:
        """The element around the link's card."""
        return parent_of(self.card_of(link))


def story_lists(stories: Sequence[HeadlineMatch]) -> list[StoryList]:
    """The lists that the stories are in. Those that only a script or a feed holds make one list."""
    tree, paths = StoryTree(stories), Inherited("", _extended_path)
    holders = {paths[holder]: holder for holder in map(tree.list_of, _links(stories))}
    members: dict[str, dict[str, Headline]] = defaultdict(dict)
    for story in stories:
        # A last row, or a day's group, may hold only one story and still be a part of the list.
        above = () if story.element is None else story.element.iterancestors()
        path = next((paths[element] for element in above if paths[element] in holders), "")
        members[path].setdefault(url_key(story.headline.url), story.headline)
    has_main = any(" main." in path for path in members)

    def is_side(path: str) -> bool:
        return (has_main and " main." not in path) or _is_in_side_box(holders[path])

    return [
        StoryList(digest(path)[:8], headlines, is_side(path)) if path else StoryList("", headlines)
        for path, headlines in members.items()
    ]


def central_lists(lists: Sequence[StoryList]) -> list[StoryList]:
    """The lists that are not side lists, or all if there are no others."""
    return [each for each in lists if not each.is_side] or list(lists)


def menus_among(
    lists: Iterable[StoryList],
    taken: Iterable[HeadlineMatch],
    stories: Sequence[HeadlineMatch],
    *,
    by_labels: bool,
) -> list[StoryList]:
    """The lists that the markup calls a menu or a footer. With `by_labels`, rows of short labels too."""
    regions = page_regions(_links(stories))
    outside_menus = {story.headline.url for story in stories} | {
        each.headline.url
        for each in taken
        if each.element is None or regions[each.element] not in (Region.MENU, Region.FOOTER)
    }

    def is_menu(links: Collection[Headline]) -> bool:
        words = median(word_count(link.title or "") for link in links)
        if outside_menus.isdisjoint(link.url for link in links):
            return words < 4
        are_labels = by_labels and len(links) >= 3 and 0 < words <= 2
        return are_labels and not any(UrlFeatures.of(link.url).is_like_a_story for link in links)

    return [each for each in lists if is_menu(each.headlines.values())]


def sibling_cards(taken: Sequence[HeadlineMatch], html: Html) -> Iterator[Card]:
    """The untaken cards in the lists of the taken stories.

    Automatic extraction may miss one whose headline is a name, that is on a sister site, or that has no link.
    """
    tree, cards, links = StoryTree(taken), Cards(html), _links(taken)
    kinds = Counter((card.getparent(), str(card.tag)) for card in dict.fromkeys(map(tree.card_of, links)))
    regions, page = page_regions(links), UrlFeatures.of(html.url)
    for (holder, tag), count in kinds.items():
        if holder is None or (count < 2 and tag not in _ITEM_TAGS):  # one `div` among others makes no list
            continue
        for sibling in holder.iterchildren(tag):
            found = [] if tree.holds_any(sibling) else cards.at(sibling)
            if len(found) != 1 or not is_within(link := found[0].link.element, sibling):
                continue
            if _may_be_a_story(found[0], page) and regions[link] in (Region.CONTENT, Region.ARTICLE):
                yield found[0]


def _links(stories: Iterable[HeadlineMatch]) -> list[Element]:
    return [story.element for story in stories if story.element is not None]


def _extended_path(path: str, element: Element) -> str:
    # The digests of paths are stored, so any change here makes every list look new.
    letters = "".join(filter(str.isalpha, element.get("class", "").strip().partition(" ")[0]))
    return "" if element.getparent() is None else f"{path} {element.tag!s}.{letters}"


def _is_in_side_box(element: Element) -> bool:
    return any(
        box.tag in SIDE_TAGS or _SIDE_NAMES & {*name_words(box), box.get("id", "").lower()}
        for box in takewhile(lambda box: box.tag not in ("main", "body"), lineage(element))
    )


def _may_be_a_story(card: Card, page: UrlFeatures) -> bool:
    link, url, words = card.link, UrlFeatures.of(card.link.url), word_count(card.title or "")
    is_control = is_next_control(link.element) or is_more_control(link.element)
    if is_control or link.role in (LinkRole.PAGINATION, LinkRole.SHARE, LinkRole.TAG):
        return False
    if url.is_home or url.is_advert or url.is_service or url.is_social or url.is_file:
        return False
    if url.site_name != page.site_name:
        return words >= _WORDS_FOR_ANOTHER_SITE and "nofollow" not in link.element.get("rel", "")
    return words >= 2 and not link.is_in_prose and not page.path.startswith(url.path)
