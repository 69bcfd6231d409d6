"""The demo newspaper's stories, in the order in which its listings show them."""

from dataclasses import replace
from datetime import UTC, date, datetime
from itertools import chain, islice, repeat

from airflow_provider_monitor.demo.stories import (
    DemoStory,
    Feature,
    Series,
    reprinted,
    scheduled_stories,
    scheduled_story,
    series_and_index,
)

FRONT = "front"
_PAGE_SIZE = 8
_REPRINTS = 4

_FRONT_GROUPS = (
    ("Top stories", "local", slice(6)),
    ("Business", "business", slice(3)),
    ("Sport", "sport", slice(3)),
    ("What’s on", "culture", slice(2)),
    ("Editor’s picks", "culture", slice(2, 4)),
)
_BUSINESS_GROUPS = ("Latest",) * 2 + ("Companies & trade",) * 3


class Newspaper:
    """What the newspaper has published by now."""

    def __init__(self) -> None:
        self.opened = self.now
        self.redesigned = False

    @property
    def now(self) -> datetime:
        return datetime.now(UTC).replace(microsecond=0)

    def redesign(self) -> None:
        """Changes the markup so that none of the shipped filters matches."""
        self.redesigned = True

    def stories(self, section: str, day: date | None = None) -> list[DemoStory]:
        """All that a section has published, or did on one day in the paper's zone. Newest first."""
        stories = sorted(self._published(section), key=_time_order, reverse=True)
        return [story for story in stories if day in (None, story.published.date())]

    def listed(self, section: str, pages: int = 1) -> list[DemoStory]:
        """What the first pages of a section show, in page order. The section may be `front`."""
        if section == FRONT:
            return self._front_page()
        return [story for page in self.pages(section)[:pages] for story in page]

    def pages(self, section: str) -> list[list[DemoStory]]:
        stories = self.stories(section)
        return [grouped(stories[start : start + _PAGE_SIZE]) for start in range(0, len(stories), _PAGE_SIZE)]

    def story(self, section: str, number: int) -> DemoStory | None:
        """The story with this number. Those of an earlier run are found too, so a restart breaks no link."""
        story = scheduled_story(section, number)
        return story if story and story.published <= self.now else None

    def reprints(self) -> list[DemoStory]:
        """What the second outlet lists: the latest plain stories of the local section."""
        copies = (reprinted(story) for story in self.stories("local") if story.feature is Feature.PLAIN)
        return list(islice((copy for copy in copies if copy.published <= self.now), _REPRINTS))

    def _published(self, section: str) -> list[DemoStory]:
        return scheduled_stories(section, self.opened, self.now)

    def _front_page(self) -> list[DemoStory]:
        return [
            replace(story, group=heading)
            for heading, section, share in _FRONT_GROUPS
            for story in [s for s in self.stories(section) if s.feature is not Feature.CLICK_SLIDER][share]
        ]


def grouped(page: list[DemoStory]) -> list[DemoStory]:
    """One page's stories with their headings. Among the sections only business has any."""
    headings = chain(_BUSINESS_GROUPS, repeat("In brief"))
    return [replace(story, group=next(headings)) if story.section == "business" else story for story in page]


def _time_order(story: DemoStory) -> tuple[float, Series, int]:
    return story.published.timestamp(), *series_and_index(story.number)
