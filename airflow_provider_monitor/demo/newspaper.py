"""The state of the demo newspaper: its clock, its stories, and what a test has done to it."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import chain, count, repeat
from typing import NamedTuple

from airflow_provider_monitor.demo.faults import DemoBlock, Fault, Faults, Reply
from airflow_provider_monitor.demo.stories import (
    FIRST_DAY,
    SECTIONS,
    DemoStory,
    Feature,
    Series,
    feature_of,
    number_of,
    scheduled,
    series_and_index,
    time_of,
    write_story,
)
from airflow_provider_monitor.model.errors import UsageError

FRONT = "front"
_PAGE_SIZE = 8

_FRONT_GROUPS = (
    ("Top stories", "local", slice(6)),
    ("Business", "business", slice(3)),
    ("Sport", "sport", slice(3)),
    ("What’s on", "culture", slice(2)),
    ("Editor’s picks", "culture", slice(2, 4)),
)
_BUSINESS_GROUPS = ("Latest",) * 2 + ("Companies & trade",) * 3


class Request(NamedTuple):
    path: str
    """With its query."""
    time: float
    """By `time.monotonic`."""
    status: int
    """0 if no whole answer was sent."""


class Newspaper:
    """The demo newspaper. With `now`, its clock stands still between calls of `advance`.

    A `quiet` paper publishes nothing more by itself, however much time passes.
    """

    def __init__(self, now: datetime | None = None, *, quiet: bool = False) -> None:
        if now and not (now.tzinfo and now.year > FIRST_DAY.year):
            raise UsageError(
                f"the demo newspaper's `now` needs a time zone and a year after {FIRST_DAY.year}"
            )
        self.requests: list[Request] = []
        self.faults = Faults()
        self.overrides: dict[str, int | DemoBlock | Fault | Reply] = {}
        """What a path answers in place of its page. A number is a status."""
        self.redesigned = False
        self._frozen_at = now and now.astimezone(UTC)
        self._skipped = timedelta()
        self._opened = self.now
        self._quiet = quiet
        self._extra_indexes = count(1)
        self._extras: list[DemoStory] = []
        self._edits: dict[str, DemoStory] = {}

    @property
    def now(self) -> datetime:
        return (self._frozen_at or datetime.now(UTC)).replace(microsecond=0) + self._skipped

    def advance(self, time: timedelta) -> None:
        self._skipped += time

    def publish(self, section: str, feature: Feature = Feature.PLAIN) -> DemoStory:
        """Puts one more story at the top of a section."""
        _check(section)
        story = write_story(section, number_of(Series.EXTRA, next(self._extra_indexes)), self.now, feature)
        self._extras.append(story)
        return story

    def edit(self, story: DemoStory, title: str | None = None, paragraph: str | None = None) -> DemoStory:
        """Changes the headline, adds a last paragraph, or both. The path stays."""
        story = self._edits.get(story.path, story)
        paragraphs = (*story.paragraphs, paragraph) if paragraph else story.paragraphs
        self._edits[story.path] = replace(
            story, title=title or story.title, paragraphs=paragraphs, group=None
        )
        return self._edits[story.path]

    def move(self, story: DemoStory, slug: str) -> DemoStory:
        """Gives the story an address with other words, to which its old one redirects."""
        moved = replace(self._edited(story), path=f"{story.path.rsplit('/', 2)[0]}/{slug}-{story.number}/")
        self._edits[story.path] = moved
        self.overrides[story.path] = Reply(status=301, headers={"Location": moved.path})
        return moved

    def redesign(self) -> None:
        """Changes the markup so that none of the shipped filters matches."""
        self.redesigned = True

    def stories(self, section: str, day: date | None = None) -> list[DemoStory]:
        """All that a section has published, or did on one day in the paper's zone. Newest first."""
        _check(section)
        numbers = scheduled(section, self._opened, self._opened if self._quiet else self.now)
        stories = [_scheduled_story(section, number) for number in numbers]
        stories += [story for story in self._extras if story.section == section]
        stories.sort(
            key=lambda story: (story.published.timestamp(), series_and_index(story.number)), reverse=True
        )
        return [self._edited(story) for story in stories if day in (None, story.published.date())]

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
        if series_and_index(number)[0] is Series.EXTRA:
            story = next((s for s in self._extras if (s.section, s.number) == (section, number)), None)
        else:
            story = _scheduled_story(section, number)
        return self._edited(story) if story and story.published <= self.now else None

    def _edited(self, story: DemoStory) -> DemoStory:
        return self._edits.get(story.path, story)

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


def _scheduled_story(section: str, number: int) -> DemoStory:
    return write_story(section, number, time_of(section, number), feature_of(section, number))


def _check(section: str) -> None:
    if section not in SECTIONS:
        raise UsageError(f"the demo newspaper files no stories under `{section}`; use {', '.join(SECTIONS)}")
