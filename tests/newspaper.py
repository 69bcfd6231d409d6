"""The demo newspaper under a test's control: its clock, its stories, and the ways in which it misbehaves."""

import socket
import struct
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, timedelta
from enum import StrEnum
from functools import cached_property, partial
from http import HTTPStatus
from itertools import count
from pathlib import Path
from random import Random
from threading import Event
from typing import NamedTuple

from airflow_provider_monitor.demo import newspaper, server
from airflow_provider_monitor.demo.site import Reply
from airflow_provider_monitor.demo.stories import (
    FIRST_DAY,
    SECTIONS,
    Feature,
    Series,
    number_of,
    scheduled_stories,
    write_story,
)
from airflow_provider_monitor.model.errors import UsageError

_SHIPPED = Path(server.__file__).with_name("section_configs")
_SHIPPED_URL = f"http://127.0.0.1:{server.DEFAULT_PORT}"
_BLOCK_PAGES = Path(__file__).with_name("demo") / "block_pages"
_NO_STATUS = 0


class Fault(StrEnum):
    """A failure of the server or of the line."""

    ERROR = "500"
    UNAVAILABLE = "503"
    THROTTLED = "429"
    RESET = "reset"
    STALL = "stall"
    """Silence, and then the connection is closed."""
    CUT_OFF = "cut-off"
    """Half of the promised body."""
    DROPPED = "dropped"
    """Half of a body whose length is not stated, so that the cut looks like its end."""


class DemoBlock(StrEnum):
    """A block or error page that is served in place of the wanted one."""

    CONSENT_WALL = "consent-wall"
    BOT_CHALLENGE = "bot-challenge"
    SOFT_404 = "soft-404"


@dataclass
class Faults:
    """Fails a share of all requests. One seed gives one sequence of failures."""

    rate: float = 0
    seed: int = 0
    stall_seconds: float = 2
    kinds: tuple[Fault, ...] = tuple(Fault)

    @cached_property
    def _random(self) -> Random:
        return Random(self.seed)

    def draw(self) -> Fault | None:
        """The fault for the next request, if it gets one."""
        return self._random.choice(self.kinds) if self._random.random() < self.rate else None


class Request(NamedTuple):
    path: str
    """With its query."""
    time: float
    """By `time.monotonic`."""
    status: int
    """0 if no whole answer was sent."""


class Newspaper(newspaper.Newspaper):
    """With `now`, its clock stands still between calls of `advance`.

    A `quiet` paper publishes nothing more by itself, however much time passes.
    """

    def __init__(self, now=None, *, quiet=False):
        if now and not (now.tzinfo and now.year > FIRST_DAY.year):
            raise UsageError(f"`now` needs a time zone and a year after {FIRST_DAY.year}")
        self.requests = []
        self.faults = Faults()
        self.overrides = {}
        """What a path answers in place of its page: a status, a `DemoBlock`, a `Fault` or a `Reply`."""
        self._frozen_at = now and now.astimezone(UTC)
        self._skipped = timedelta()
        self._quiet = quiet
        self._extra_indexes = count(1)
        self._extras = {}
        self._edits = {}
        super().__init__()

    @property
    def now(self):
        return (self._frozen_at or super().now).replace(microsecond=0) + self._skipped

    def advance(self, duration):
        self._skipped += duration

    def publish(self, section, feature=Feature.PLAIN):
        """Puts one more story at the top of a section."""
        if section not in SECTIONS:
            raise UsageError(f"there is no section `{section}`; use {', '.join(SECTIONS)}")
        number = number_of(Series.EXTRA, next(self._extra_indexes))
        story = self._extras[section, number] = write_story(section, number, self.now, feature)
        return story

    def edit(self, story, title=None, paragraph=None):
        """Changes the headline, adds a last paragraph, or both. The path stays."""
        story = self._edited(story)
        paragraphs = (*story.paragraphs, paragraph) if paragraph else story.paragraphs
        edited = replace(story, title=title or story.title, paragraphs=paragraphs, group=None)
        self._edits[story.path] = edited
        return edited

    def move(self, story, slug):
        """Gives the story an address with other words, to which its old one redirects."""
        moved = replace(self._edited(story), path=f"{story.path.rsplit('/', 2)[0]}/{slug}-{story.number}/")
        self._edits[story.path] = moved
        self.overrides[story.path] = Reply(status=301, headers={"Location": moved.path})
        return moved

    def story(self, section, number):
        story = self._extras.get((section, number)) or super().story(section, number)
        return story and self._edited(story)

    def _published(self, section):
        scheduled = scheduled_stories(section, self.opened, self.opened if self._quiet else self.now)
        extras = [story for story in list(self._extras.values()) if story.section == section]
        return [self._edited(story) for story in scheduled + extras]

    def _edited(self, story):
        return self._edits.get(story.path, story)


@contextmanager
def serve(paper, port=0):
    """Serves the paper with its overrides and faults, and gives the base URL."""
    stopped = Event()
    with server.serve(paper, port, partial(_FaultyHandler, stopped)) as url:
        try:
            yield url
        finally:
            stopped.set()


def write_configs(folder, base_url, name="demo", timing="watch: 10s"):
    """Copies a demo site's configs to `folder/name`, pointed at `base_url`, and returns that folder."""
    site = folder / name
    site.mkdir(parents=True, exist_ok=True)
    for file in (_SHIPPED / name).glob("*.yaml"):
        text = file.read_text(encoding="utf-8").replace(_SHIPPED_URL, base_url.rstrip("/"))
        (site / file.name).write_text(text.replace("watch: 10s", timing), encoding="utf-8")
    return site


class _FaultyHandler(server.Handler):
    def __init__(self, stopped, *arguments):
        self._stopped = stopped
        super().__init__(*arguments)

    def parse_request(self):
        self._arrived = time.monotonic()
        return super().parse_request()

    def do_GET(self):  # noqa: N802
        paper = self.server.newspaper
        if self._stopped.is_set():  # a connection that is kept alive outlasts the listening socket
            self.close_connection = True
            return
        match paper.overrides.get(self.path) or paper.faults.draw():
            case Fault() as fault if fault.isdigit():
                self._send_status(int(fault))
            case Fault() as fault:
                self._break_connection(fault)
            case DemoBlock.SOFT_404:
                self.send(self.server.site.notice("not-found"))
            case DemoBlock() as kind:
                self.send(Reply((_BLOCK_PAGES / f"{kind.name.lower()}.html").read_text()))
            case Reply() as reply:
                self.send(reply)
            case int(status):
                self._send_status(status)
            case None:
                super().do_GET()

    def send(self, reply):
        self._record(HTTPStatus.NOT_MODIFIED if self.is_unchanged(reply) else reply.status)
        super().send(reply)

    def _send_status(self, status):
        headers = {"Retry-After": "1"} if status == HTTPStatus.TOO_MANY_REQUESTS else {}
        notice = "not-found" if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE) else "error"
        self.send(Reply(self.server.site.notice(notice).text, status, headers=headers))

    def _break_connection(self, fault):
        self._record(_NO_STATUS)
        self.close_connection = True
        if fault is Fault.STALL:
            self._stopped.wait(self.server.newspaper.faults.stall_seconds)
        elif fault is Fault.CUT_OFF:
            body = self.send_head(self.server.site.answer(self.path))
            self.wfile.write(body[: len(body) // 2])
        elif fault is Fault.DROPPED:
            reply = self.server.site.answer(self.path)
            self.send_response(reply.status)
            self.send_header("Content-Type", f"{reply.media_type}; charset=utf-8")
            self.end_headers()
            self.wfile.write(reply.text[: len(reply.text) // 2].encode())
        else:  # closing with no time to linger sends a reset
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()

    def _record(self, status):
        self.server.newspaper.requests.append(Request(self.path, self._arrived, int(status)))
