"""What a title filter finds on a listing."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, Self

from airflow_provider_monitor.model.record import Record

PARTS = ("title", "subtitle", "date", "image")
"""The fields of a headline that a card may give, besides its URL."""

FoundBy = Literal["filter", "auto", "feed"]


class Pocket(Record):
    """The content group that a headline stands in."""

    key: str
    title: str | None = None


class Headline(Record):
    url: str
    title: str | None = None
    subtitle: str | None = None
    date: datetime | None = None
    image: str | None = None
    rank: int | None = None
    """Its place in page order, from 1. None for a link that was on no listing."""
    column: int | None = None
    """Its column on the screen, from 1. Known on rendered listings only."""
    pocket: Pocket | None = None
    also_in: tuple[Pocket, ...] = ()
    """Further groups, when the listing shows the story more than once."""
    modified: datetime | None = None
    """The latest time at which it may have changed, by its feed or sitemap."""
    fragments: tuple[str, ...] = ()
    """The places on its page that the listing links to."""
    feed_id: str | None = None
    found_by: FoundBy | None = None
    """What found it. None for a link from a pool or a person."""
    excluded: str | None = None
    """Why the title filter excluded it."""

    @property
    def pockets(self) -> tuple[Pocket, ...]:
        return (self.pocket, *self.also_in) if self.pocket else self.also_in

    @property
    def is_listed(self) -> bool:
        """Whether a listing gave it, and not a pool, an audit or a person."""
        return bool(self.rank or self.excluded)

    def filled_from(self, other: "Headline") -> Self:
        """A copy whose empty parts are taken from another card of the same story."""
        return self.replace(**{name: getattr(other, name) for name in PARTS if not getattr(self, name)})

    def also_under(self, pockets: Iterable[Pocket], *, may_lead: bool = True) -> Self:
        """A copy with more groups. If it has none and `may_lead`, the first becomes its `pocket`."""
        own = {pocket.key for pocket in self.pockets}
        others = [*self.also_in, *{p.key: p for p in pockets if p.key not in own}.values()]
        if self.pocket is None and others and may_lead:
            return self.replace(pocket=others[0], also_in=tuple(others[1:]))
        return self.replace(also_in=tuple(others))
