"""Writes the demo's stories. The same section and number always give the same words and time."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from enum import IntEnum, StrEnum
from functools import cache, lru_cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import yaml

ZONE = ZoneInfo("Europe/Madrid")
SECTIONS = ("local", "business", "sport", "culture")

_WIRE_INTERVAL = timedelta(minutes=5)
_WIRE_HEAD_START = timedelta(hours=1)
_REPRINT_DELAY = timedelta(minutes=3)
ARCHIVE_DAYS = 30
FIRST_DAY = date(2020, 1, 1)

_FIRST_MOMENT = datetime.combine(FIRST_DAY, time(), UTC)
# The first and the last are close to midnight, where a reader in the wrong zone gets the day wrong.
_DAILY_TIMES = (time(0, 20), time(8, 10), time(12, 35), time(18, 5), time(23, 40))
# Any twelve wire stories in a row show every feature, so the first two pages of a section always do.
_CYCLE = 12
_CLICK_SLIDER_INDEX = 10
# Topics, places and figures come round at lengths with no common factor, so a title takes weeks to recur.
_FIGURES = 31


class Series(IntEnum):
    DAILY = 0
    """A few stories on every day. They fill the archive."""
    WIRE = 1
    """A story every few minutes while the demo runs."""
    EXTRA = 2
    """Published on request."""


class Feature(StrEnum):
    """What an article has besides its paragraphs."""

    PLAIN = "plain"
    FIGURE = "figure"
    """One captioned picture, which is no gallery."""
    GALLERIES = "galleries"
    """A slider with cloned slides and lazy images, and a vertical gallery with credits."""
    CLICK_SLIDER = "click-slider"
    """A slider that holds one slide at a time."""
    TWO_PAGES = "two-pages"
    PAYWALL = "paywall"


_FEATURES = {1: Feature.FIGURE, 3: Feature.GALLERIES, 6: Feature.TWO_PAGES, 8: Feature.PAYWALL}
_PARAGRAPH_COUNTS = {Feature.PAYWALL: 2}
_CREDITS = {  # one for each slide
    Feature.GALLERIES: (None, None, None, "Courier Picture Desk", "Selwen Camera Club", "Harbour Archive"),
    Feature.CLICK_SLIDER: (None,) * 4,
}


class DemoSlide(NamedTuple):
    image: str
    caption: str
    credit: str | None
    """Only the vertical gallery prints one."""


@dataclass(frozen=True)
class DemoStory:
    """The truth about one story, to compare with what the monitor delivers."""

    section: str
    number: int
    path: str
    title: str
    standfirst: str
    published: datetime
    author: str
    image: str
    feature: Feature
    paragraphs: tuple[str, ...]
    """Of all its pages. Of a paywalled story, those that anybody can read."""
    figure_caption: str | None
    slides: tuple[DemoSlide, ...]
    group: str | None = None
    """The heading that it stands under. Only `Newspaper.listed` fills this in."""

    @property
    def captions(self) -> tuple[str, ...]:
        """The captions of its gallery, each once."""
        return tuple(slide.caption for slide in self.slides)

    @property
    def text(self) -> str:
        """The body as a document should have it. A lone figure's caption is part of it."""
        lead, *rest = self.paragraphs
        return "\n".join(filter(None, (self.standfirst, lead, self.figure_caption, *rest)))


def number_of(series: Series, index: int) -> int:
    return index * len(Series) + series


def series_and_index(number: int) -> tuple[Series, int]:
    index, series = divmod(number, len(Series))
    return Series(series), index


def scheduled_story(section: str, number: int) -> DemoStory | None:
    """The daily or wire story with this number. None for a number of the extra series."""
    if series_and_index(number)[0] is Series.EXTRA:
        return None
    return write_story(section, number, _time_of(section, number), _feature_of(section, number))


def scheduled_stories(section: str, opened: datetime, until: datetime) -> list[DemoStory]:
    """The stories that a paper started at `opened` has out by `until`."""
    first_day, last_day = ((moment.astimezone(ZONE).date() - FIRST_DAY).days for moment in (opened, until))
    daily = range((first_day - ARCHIVE_DAYS) * len(_DAILY_TIMES), (last_day + 1) * len(_DAILY_TIMES))
    wire = range(_wire_index(opened - _WIRE_HEAD_START), _wire_index(until) + 1)
    numbers = [number_of(Series.DAILY, i) for i in daily] + [number_of(Series.WIRE, i) for i in wire]
    stories = (scheduled_story(section, number) for number in numbers)
    return [story for story in stories if story and story.published <= until]


@lru_cache(maxsize=20_000)
def write_story(section: str, number: int, published: datetime, feature: Feature) -> DemoStory:
    desk, index = _wording()["desks"][section], series_and_index(number)[1]
    topic, facts = _cycled(desk["topics"], index), _facts(section, number, published)
    random = Random(f"{section}/{number}")
    title = _cycled(topic["titles"], index).format_map(facts)
    paragraphs = [*topic["body"], *random.sample(desk["background"], 2), random.choice(_wording()["endings"])]
    captions = [line.format_map(facts | {"scene": topic["scene"]}) for line in _wording()["captions"]]
    pictures = f"/pictures/{section}-{number}"
    return DemoStory(
        section=section,
        number=number,
        path=f"/{section}/{published.astimezone(ZONE):%Y/%m/%d}/{_slug(title)}-{number}/",
        title=title,
        standfirst=topic["standfirst"].format_map(facts),
        published=published.astimezone(ZONE),
        author=desk["byline"],
        image=f"{pictures}.svg",
        feature=feature,
        paragraphs=tuple(line.format_map(facts) for line in paragraphs[: _PARAGRAPH_COUNTS.get(feature)]),
        figure_caption=captions[0] if feature is Feature.FIGURE else None,
        slides=tuple(
            DemoSlide(f"{pictures}-{n}.svg", captions[n], credit)
            for n, credit in enumerate(_CREDITS.get(feature, ()))
        ),
    )


def reprinted(story: DemoStory) -> DemoStory:
    """The story as the second outlet runs it: later, under its other title, and without its ending."""
    index = series_and_index(story.number)[1]
    titles = _cycled(_wording()["desks"][story.section]["topics"], index)["titles"]
    return replace(
        story,
        path=f"/echo/{story.number}/",
        title=_cycled(titles, index + 1).format_map(_facts(story.section, story.number, story.published)),
        published=story.published + _REPRINT_DELAY,
        paragraphs=story.paragraphs[:-1],
    )


def _time_of(section: str, number: int) -> datetime:
    """When a daily or a wire story comes out, in UTC. The sections publish a minute apart."""
    series, index = series_and_index(number)
    offset = timedelta(minutes=SECTIONS.index(section))
    if series is Series.WIRE:
        return _FIRST_MOMENT + index * _WIRE_INTERVAL + offset
    days, slot = divmod(index, len(_DAILY_TIMES))
    return datetime.combine(FIRST_DAY + timedelta(days), _DAILY_TIMES[slot], ZONE).astimezone(UTC) + offset


def _feature_of(section: str, number: int) -> Feature:
    series, index = series_and_index(number)
    # Only culture has the slider that needs a browser, since its listing needs one anyway.
    if (section, series, index % _CYCLE) == ("culture", Series.WIRE, _CLICK_SLIDER_INDEX):
        return Feature.CLICK_SLIDER
    return _FEATURES.get(index % _CYCLE, Feature.PLAIN)


def _wire_index(moment: datetime) -> int:
    return (moment - _FIRST_MOMENT) // _WIRE_INTERVAL


def _facts(section: str, number: int, published: datetime) -> dict[str, object]:
    series, index = series_and_index(number)
    offset = index + 6 * SECTIONS.index(section)  # or all desks would write about one place at once
    return {
        "place": _cycled(_wording()["places"], offset),
        "n": 12 + len(Series) * (offset * 11 % _FIGURES) + series,
        "weekday": f"{published.astimezone(ZONE):%A}",
    }


def _cycled(choices: list[Any], index: int) -> Any:
    return choices[index % len(choices)]


def _slug(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))


@cache
def _wording() -> Any:
    return yaml.safe_load(Path(__file__).with_name("wording.yaml").read_bytes())
