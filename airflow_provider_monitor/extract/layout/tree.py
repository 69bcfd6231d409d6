"""What contains what."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from airflow_provider_monitor.extract.html import Element


def lineage(element: Element) -> Iterator[Element]:
    """The element, then its ancestors from the nearest."""
    yield element
    yield from element.iterancestors()


def is_within(element: Element, container: Element) -> bool:
    return container in lineage(element)


def holders(elements: Iterable[Element]) -> dict[Element, list[Element]]:
    """Everything that is or contains one of the elements, with those that it holds."""
    held = defaultdict(list)
    for element in elements:
        for holder in lineage(element):
            held[holder].append(element)
    return dict(held)


def stories_among(links: Iterable[Element]) -> int:
    """A card may link to its story twice, by picture and by title."""
    return len({link.get("href") or link for link in links})
