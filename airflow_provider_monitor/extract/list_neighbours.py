"""Finds stories by their place alone: cards that stand in one list with cards that a title filter takes."""

from collections import Counter
from collections.abc import Iterator, Sequence

from airflow_provider_monitor.extract.auto.headlines.addresses import Address
from airflow_provider_monitor.extract.auto.headlines.regions import Region, Regions
from airflow_provider_monitor.extract.cards.card import Card, Cards
from airflow_provider_monitor.extract.cards.link import PAGINATION, SHARE, TAG
from airflow_provider_monitor.extract.cards.wording import word_count
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.selectors.controls import leads_on, loads_more
from airflow_provider_monitor.extract.story_lists import ITEM_TAGS, StoryTree
from airflow_provider_monitor.extract.titles import HeadlineMatch

_WORDS_FOR_ANOTHER_SITE = 5


def neighbours_of(taken: Sequence[HeadlineMatch], html: Html) -> Iterator[Card]:
    """Automatic extraction may overlook a name for a headline, a sister site or a card with no link."""
    tree, cards = StoryTree(taken), Cards(html)
    links = [headline_match.element for headline_match in taken if headline_match.element is not None]
    kinds = Counter((card.getparent(), str(card.tag)) for card in dict.fromkeys(map(tree.card_of, links)))
    regions, page = Regions(links), Address.of(html.url)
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


def _may_be_a_story(card: Card, page: Address) -> bool:
    link, address, words = card.link, Address.of(card.link.url), word_count(card.title or "")
    if link.side_role in (PAGINATION, SHARE, TAG) or leads_on(link.element) or loads_more(link.element):
        return False
    if address.is_home or address.is_advert or address.is_service or address.is_social or address.is_file:
        return False
    if address.publisher != page.publisher:
        return words >= _WORDS_FOR_ANOTHER_SITE and "nofollow" not in link.element.get("rel", "")
    return words >= 2 and not link.is_in_prose and not page.path.startswith(address.path)
