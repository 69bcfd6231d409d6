"""Tells whether stories may have appeared on a listing and left it between two polls."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from airflow_provider_monitor.extract.listing.story_lists import StoryList, central_lists
from airflow_provider_monitor.model.poll import Checkpoint
from airflow_provider_monitor.model.record import digest

_STORIES_KEPT = 200  # of each list, and its last one too


def checkpoint_of(lists: Sequence[StoryList], now: datetime) -> Checkpoint:
    return Checkpoint(at=now, lists={each.name: " ".join(map(_short, _keys(each))) for each in lists})


class Gap:
    """Follows a listing's main list from page to page, until its new stories reach the checkpoint's."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._at = checkpoint.at
        self._before = {name: stories.split() for name, stories in checkpoint.lists.items()}
        self._in_checkpoint = {story for stories in self._before.values() for story in stories}
        self._first_seen: Mapping[str, datetime] = {}
        self._followed: StoryList | None = None
        self._other_sizes: dict[str, int] = {}
        self.is_open = False
        self.is_certain = False
        """Whether the followed list is surely the main one, and has shown no sign of the checkpoint."""
        self.new_stories = 0

    def begin(self, lists: Sequence[StoryList], first_seen: Mapping[str, datetime]) -> None:
        """Picks the first page's list with the most new stories, of those that reach no known story."""
        self._first_seen, central = first_seen, central_lists(lists)
        unreached = [each for each in central if len(each) > 1 and not self._reaches_known(each)]
        self._other_sizes = {each.name: len(each) for each in central if each not in unreached}
        self._followed = followed = max(unreached, key=self._count_new, default=None)
        if followed:
            # On a front of many small boxes, editors may replace all of one.
            is_main = followed.name in self._before and 3 * len(followed) >= sum(map(len, central))
            self._extend(followed, is_certain=is_main or not any(map(self._has_known, central)))

    def follow(self, lists: Sequence[StoryList], first_seen: Mapping[str, datetime]) -> None:
        """Reads a later page, whose `lists` lack what earlier pages showed."""
        if not (self.is_open and self._followed):
            return
        self._first_seen, self.is_open = first_seen, False
        main = self._continuation(self._followed, central_lists(lists))
        if main and not self._reaches_known(main):
            self._extend(main, is_certain=self.is_certain or main.name == self._followed.name)

    def _continuation(self, followed: StoryList, lists: list[StoryList]) -> StoryList | None:
        """The followed list on a later page, or None if it was only a box whose stories rotate."""
        if any(each.name in self._other_sizes and 2 * len(each) >= max(len(followed), 4) for each in lists):
            return None
        if same := next((each for each in lists if each.name == followed.name), None):
            return same
        is_large = 3 * len(followed) > max(self._other_sizes.values(), default=0)
        return max(lists, key=len, default=None) if is_large else None

    def _extend(self, stories: StoryList, is_certain: bool) -> None:
        self.is_open, self.is_certain = True, is_certain and not self._moved_down(stories)
        self.new_stories += self._count_new(stories)

    def _reaches_known(self, stories: StoryList) -> bool:
        keys, before = _keys(stories), self._before.get(stories.name, [])
        is_mostly_known = 2 * self._count_new(stories) <= len(keys)
        grows_at_the_end = len(before) > 1 and before[-1] in map(_short, keys[: self._first_new(keys)])
        moved = self._moved_down(stories)
        # One known story amid new ones may be a promotion. At the end it counts if it comes from this list.
        has_two_in_a_row = any(index + 1 in moved for index in moved)
        ends_with_one = len(keys) - 1 in moved and (not before or _short(keys[-1]) in before)
        return is_mostly_known or grows_at_the_end or has_two_in_a_row or ends_with_one

    def _moved_down(self, stories: StoryList) -> set[int]:
        """The indexes of the known stories below the first new one, without pinned ones, which never move."""
        keys, before = _keys(stories), self._before.get(stories.name, [])
        now = list(map(_short, keys))
        pinned = {story for story, then in zip(now, before, strict=False) if story == then}
        pinned |= {story for story, then in zip(now[::-1], before[::-1], strict=False) if story == then}
        below = range(self._first_new(keys), len(keys))
        return {index for index in below if self._is_known(keys[index]) and now[index] not in pinned}

    def _is_known(self, key: str) -> bool:
        """Whether the story was listed before the checkpoint. One seen since may stand above the gap."""
        return _short(key) in self._in_checkpoint or (
            key in self._first_seen and self._first_seen[key] < self._at
        )

    def _has_known(self, stories: StoryList) -> bool:
        return any(map(self._is_known, _keys(stories)))

    def _count_new(self, stories: StoryList) -> int:
        return sum(not self._is_known(key) for key in _keys(stories))

    def _first_new(self, keys: list[str]) -> int:
        return next((index for index, key in enumerate(keys) if not self._is_known(key)), len(keys))


def _keys(stories: StoryList) -> list[str]:
    keys = list(stories.headlines)
    return keys[:-1][:_STORIES_KEPT] + keys[-1:]


def _short(key: str) -> str:
    return digest(key)[:8]
