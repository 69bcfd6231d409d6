"""Named, ordered sets of URLs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from airflow_provider_monitor.model.urls import url_key, web_address

LISTINGS = "listings"
"""The listing pages that a run read."""
ARTICLES = "articles"
"""The article links that a run is working on."""
RESERVED_POOLS = frozenset({LISTINGS, "counts", "return_value"})


class LinkPool:
    """An ordered set of URLs, compared by `url_key`. The first spelling of each is the one to fetch."""

    def __init__(self, urls: Iterable[str] = ()) -> None:
        self._urls: dict[str, str] = {}
        self.extend(urls)

    def add(self, url: str) -> bool:
        """Adds the URL, and returns whether it was new to the pool."""
        address = web_address(url)
        before = len(self._urls)
        self._urls.setdefault(url_key(address), address)
        return len(self._urls) > before

    def extend(self, urls: Iterable[str]) -> None:
        """Adds the URLs. A single one is not taken for its characters."""
        for url in [urls] if isinstance(urls, str) else urls:
            self.add(url)

    def __contains__(self, url: str) -> bool:
        return url_key(url) in self._urls

    def __iter__(self) -> Iterator[str]:
        return iter(self._urls.values())

    def __len__(self) -> int:
        return len(self._urls)

    def __repr__(self) -> str:
        return f"LinkPool({list(self)})"


class PulledPool(NamedTuple):
    """The pool that a stage works on, and what users' tasks did to it since the stage before."""

    urls: LinkPool
    added: Sequence[str] = ()
    removed: Mapping[str, str] = {}
    """The id of the task that took each URL out."""
    is_one_of_several: bool = False
    """Whether the run's other links may be meant for another task."""
