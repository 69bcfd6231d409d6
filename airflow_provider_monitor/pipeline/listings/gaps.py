"""Tells whether stories may have passed over a listing between two polls."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from airflow_provider_monitor.extract.story_lists import StoryList, central_lists
from airflow_provider_monitor.model.record import digest

Order = tuple[tuple[str, ...], ...]

_PLACES_KEPT = 200  # of each list, beside its last


def order_of(lists: Iterable[StoryList]) -> Order:
    """What the next poll needs, to see which stories have moved."""
    keys = (list(each.headlines) for each in lists)
    return tuple(tuple(map(_short, own[:-1][:_PLACES_KEPT] + own[-1:])) for own in keys)


@dataclass
class Gap:
    """Follows one listing's main list from page to page, until its new stories reach known ones."""

    is_open: bool = False
    """Whether the latest page ends before that."""
    is_certain: bool = True
    """Whether no page has shown a sign of the last poll's list."""
    new_stories: int = 0
    _closed: set[str] = field(default_factory=set)

    def follow(
        self, lists: Sequence[StoryList], known: Collection[str], before: Order, *, anew: bool
    ) -> None:
        """`lists` lack what earlier pages showed. With `anew`, what those pages reached does not count."""
        if anew:
            self._closed.clear()
        places = _Places(before, known)
        central = central_lists(lists)
        largest = max(map(len, central), default=0)
        # A list that stands still may be a box of guides, but a far smaller one is not the main list.
        candidates = [each for each in central if 3 * len(each) > largest and each.name not in self._closed]
        main = max(candidates, key=places.count_new, default=None)
        self._closed.update(each.name for each in lists if places.reaches_known(each))
        self.is_open = main is not None and main.name not in self._closed
        if main is None or not self.is_open:
            self.is_certain = False
            return
        self.new_stories += places.count_new(main)
        # On a front of many small boxes, editors may replace all of one.
        is_minor = 3 * len(main) < sum(map(len, central)) and bool(known)
        self.is_certain &= not (is_minor or places.moved_down(main))


class _Places:
    """Where the stories of a page stood at the last poll."""

    def __init__(self, before: Order, known: Collection[str]) -> None:
        self._known = known
        self._places = {story: place for stories in before for place, story in enumerate(stories)}
        self._last = {stories[-1] for stories in before if len(stories) > 1}

    def count_new(self, stories: StoryList) -> int:
        return sum(key not in self._known for key in stories.headlines)

    def reaches_known(self, stories: StoryList) -> bool:
        """One known story amid new ones may be a promotion, so it takes two, or the end of the list."""
        keys = list(stories.headlines)
        if 2 * self.count_new(stories) <= len(keys):
            return True
        if any(_short(key) in self._last for key in keys[: self._first_new(keys)]):
            return True  # the list grows at its foot
        moved = self.moved_down(stories)
        was_listed = not self._places or _short(keys[-1]) in self._places
        return any(place + 1 in moved for place in moved) or (len(keys) - 1 in moved and was_listed)

    def moved_down(self, stories: StoryList) -> set[int]:
        """The places of the known stories below the first new one. A story that kept its place is pinned."""
        keys = list(stories.headlines)
        return {
            place
            for place in range(self._first_new(keys), len(keys))
            if keys[place] in self._known
            and self._places.get(story := _short(keys[place])) != place
            and not (place == len(keys) - 1 and story in self._last)
        }

    def _first_new(self, keys: list[str]) -> int:
        return next((place for place, key in enumerate(keys) if key not in self._known), len(keys))


def _short(key: str) -> str:
    return digest(key)[:8]
