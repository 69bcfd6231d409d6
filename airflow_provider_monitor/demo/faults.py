"""The demo newspaper's replies, and the ways in which it can be told to misbehave."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from random import Random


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


@dataclass(frozen=True)
class Reply:
    text: str = ""
    status: int = 200
    media_type: str = "text/html"
    headers: Mapping[str, str] = field(default_factory=dict)
    cacheable: bool = False
    """Whether it carries an ETag and honours `If-None-Match`."""
