"""A page that stands in for the one that was asked for."""

from enum import StrEnum
from http import HTTPStatus
from typing import NamedTuple

from airflow_provider_monitor.model.errors import BlockedError, FetchError


class BlockKind(StrEnum):
    CONSENT = "consent wall"
    CHALLENGE = "bot challenge"
    MISSING = "soft 404"
    OUTAGE = "outage"


BLOCKS = (BlockKind.CONSENT, BlockKind.CHALLENGE)
"""With these, the site keeps us out on purpose."""


class BlockPage(NamedTuple):
    kind: BlockKind
    sign: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.sign}"

    @property
    def is_block(self) -> bool:
        return self.kind in BLOCKS

    def error(self) -> FetchError:
        status = HTTPStatus.NOT_FOUND if self.kind is BlockKind.MISSING else None
        return (BlockedError if self.is_block else FetchError)(str(self), status=status)
