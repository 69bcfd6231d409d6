"""What a link keeps of its article's latest version."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Self

from airflow_provider_monitor.model.article import Flag, Method
from airflow_provider_monitor.model.poll import Validators
from airflow_provider_monitor.model.record import Record

FORGOTTEN = "forgotten"
"""The `content` of a revision whose text was erased, and which must not be collected again."""

_MINUTE, _HOUR, _DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
_FOLLOWED_FOR = 14 * _DAY


class Fingerprint(Record):
    """The digests to compare the next version with, and the history that decides when to fetch it."""

    first_at: datetime
    """When the article was first fetched. Revisits count from here."""
    fetched_at: datetime
    identity: str
    """A digest of the title, text, captions and fixed fields. It is equal for duplicates."""
    details: str
    """A digest of all that a filter can change, beyond the identity."""
    credits: str | None = None
    """A digest of its authors and its pictures' credits."""
    length: int = 0
    has_gallery: bool = False
    flags: tuple[Flag, ...] = ()
    published: datetime | None = None
    filters: str
    """A digest of the filters that extracted it."""
    extracted_by: Method
    uncaptured: str | None = None
    boilerplate: str | None = None
    """A sample of an advert or a teaser box that the content filter took with the text."""

    pages: tuple[str, ...] = ()
    """Where the pages that gave it are archived."""
    validators: Validators | None = None
    is_live: bool = False
    has_editions: bool = False
    """Whether its address has had another article before."""
    changed_at: datetime | None = None
    """When a fetch last made a revision."""
    idle: int = 0
    """How many fetches since then have found no change."""
    missing_since: datetime | None = None
    is_gone: bool = False

    def after(self, before: "Fingerprint | None", *, is_changed: bool) -> Self:
        """This fingerprint with the history of the article's previous version, if it has one."""
        if not before:
            return self.replace(changed_at=self.fetched_at if is_changed else None)
        is_new_page = self.fetched_at != before.fetched_at
        return self.replace(
            first_at=before.first_at,
            has_editions=before.has_editions,
            changed_at=self.fetched_at if is_changed and is_new_page else before.changed_at,
            idle=0 if is_changed else before.idle + is_new_page,
        )

    def next_revisits(self, revisits: Sequence[timedelta], fetched_at: datetime) -> Iterator[datetime]:
        """The times to fetch again: the config's, and more while the article is live or keeps changing."""
        if self.is_gone or not revisits:
            return
        yield from (at for after in revisits if (at := self.first_at + after) > fetched_at)
        age, quiet = fetched_at - self.first_at, self._quiet_for(fetched_at)
        if self.is_live and quiet < 2 * _DAY and age < _FOLLOWED_FOR:
            yield fetched_at + max(10 * _MINUTE, quiet / 2, age / 48)
        # The age counts too, or a body with an advert that rotates would be fetched each hour.
        if self.changed_at and quiet < _DAY and age < _FOLLOWED_FOR:
            yield fetched_at + max(_HOUR, 2 * quiet, age / 4)

    def pause_while_listed(self, fetched_at: datetime) -> timedelta:
        """How long to wait before fetching again an article that stays on its listing."""
        quiet = self._quiet_for(fetched_at)
        if (self.has_editions or self.is_gone) and quiet < _FOLLOWED_FOR:
            return 6 * _HOUR
        return min(max(_DAY, quiet), _FOLLOWED_FOR)

    @property
    def pause_after_announcement(self) -> timedelta:
        """How long to ignore a listing's word of a change. It grows, since some feeds always announce one."""
        return min((4 ** min(self.idle, 6) - 1) * _MINUTE, _DAY)

    def _quiet_for(self, fetched_at: datetime) -> timedelta:
        return fetched_at - (self.changed_at or self.first_at)
