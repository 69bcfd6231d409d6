"""Gives each entry of an RSS, Atom or JSON feed a link of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.model.urls import resolve, url_key


@dataclass(frozen=True)
class FeedEntry:
    """One story of a feed, whatever the format. Its dates are as the feed wrote them."""

    addresses: Sequence[str]
    """Web addresses that may lead to it, best first."""
    id: str = ""
    fragment: str = ""
    """The place on the page that its link names."""
    title: str | None = None
    subtitle: str | None = None
    image: str | None = None
    published: str = ""
    updated: str = ""
    language: str | None = None

    @property
    def fingerprint(self) -> str:
        """The same for an entry that the feed repeats. An id alone is not enough, since sites reuse them."""
        return digest(self.id, self.fragment, self.title)[:12]


@dataclass(frozen=True)
class Channel:
    """A feed's entries, and what it says of itself."""

    entries: Sequence[FeedEntry]
    home: str | None
    """The page that the feed belongs to."""
    next: str | None


def address(reference: str | None, base: str) -> str | None:
    """None for a blank reference, which would otherwise lead to the feed itself."""
    return resolve(reference, base) if reference and not reference.isspace() else None


def permalink(id_: str, base: str) -> str | None:
    """The address that an entry's id spells, if it is one. `17` is not."""
    return resolve(id_, base if id_.startswith("/") else None)


def entry_links(channel: Channel) -> Iterator[tuple[str, FeedEntry]]:
    """The links to collect, in the feed's order.

    Where several entries link to one page, each is collected at another address of its own. One that has none
    gets the page's address with `#!` and its fingerprint, so the page is read again for each new entry.
    """
    by_page: dict[str, dict[str, FeedEntry]] = defaultdict(dict)
    for entry in channel.entries:
        if entry.addresses:
            by_page[url_key(entry.addresses[0])].setdefault(entry.fingerprint, entry)
    uses = Counter(
        key
        for page in by_page.values()
        for entry in page.values()
        for key in set(map(url_key, entry.addresses))
    )
    for key, page in by_page.items():
        first, is_home = next(iter(page.values())), key == url_key(channel.home or "")
        own = {name: _own_address(entry, uses) for name, entry in page.items()}
        is_default = is_home or (len(by_page) == 1 and len({entry.title for entry in page.values()}) > 1)
        if not (is_default and all(own.values())):  # only a template's default is surely no story
            yield first.addresses[0], first
        for name, entry in page.items():
            if len(page) > 1 or (is_home and own[name]):
                yield own[name] or f"{entry.addresses[0]}#!{name}", entry


def _own_address(entry: FeedEntry, uses: Counter[str]) -> str | None:
    link, *others = entry.addresses
    return next((url for url in others if uses[url_key(url)] == 1 and url_key(url) != url_key(link)), None)
