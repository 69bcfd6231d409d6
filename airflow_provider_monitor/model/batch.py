"""Documents on their way to one sink."""

from typing import NamedTuple


class Item(NamedTuple):
    id: str
    revision: int
    article_id: str
    json: str


class Batch(NamedTuple):
    name: str
    """Starts with the UTC time at which the batch was made. A retry has the same name and items."""
    site: str
    items: list[Item]
