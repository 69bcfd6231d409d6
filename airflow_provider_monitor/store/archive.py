"""Files of WARC records. A page's place is `file:offset:length`."""

import re
import uuid
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from isal import isal_zlib

from airflow_provider_monitor.model.errors import StoreError
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.store.folder import Folder
from airflow_provider_monitor.store.warc import Packed, unpack

_FILE_NAME = re.compile(r"[^/]+/[^/]+/\d{4}-\d\d-\d\d/\.?\d{6}-\w+\.warc\.gz(\.part)?")


class PageGoneError(StoreError):
    """The page was pruned, or its file is lost or damaged. It can be fetched again."""


class Archive:
    def __init__(self, url: str) -> None:
        self._folder = Folder(url)

    def write(self, section: str, pages: Sequence[Packed]) -> dict[str, Packed]:
        """Writes the pages as one file, and gives them by their places, in order."""
        name = f"{section}/{datetime.now(UTC):%Y-%m-%d/%H%M%S}-{uuid.uuid4().hex[:12]}.warc.gz"
        places, offset = {}, 0
        for page in pages:
            places[f"{name}:{offset}:{len(page.record)}"] = page
            offset += len(page.record)
        try:
            if pages:
                self._folder.put(name, b"".join(page.record for page in pages))
        except OSError as error:
            raise StoreError(f"the page archive at {self._folder.url} cannot be written: {error}") from error
        return places

    def read(self, place: str) -> Page:
        name, offset, length = place.rsplit(":", 2)
        try:
            return unpack(self._folder.get(name, int(offset), int(offset) + int(length)))
        except (FileNotFoundError, StopIteration, isal_zlib.error):  # type: ignore[misc]
            raise PageGoneError(f"{name} is missing from the page archive at {self._folder.url}") from None
        except OSError as error:
            raise StoreError(f"the page archive at {self._folder.url} cannot be read: {error}") from error

    def find(self, place: str) -> Page | None:
        """`read`, for a caller that can do without the page."""
        with suppress(PageGoneError):
            return self.read(place)
        return None

    def files(self, site: str) -> list[str]:
        return [name for name in self._folder.names(site) if _FILE_NAME.fullmatch(name)]

    def remove(self, file: str) -> None:
        self._folder.remove(file)


def written_at(file: str) -> datetime:
    _, _, day, name = file.split("/")
    return datetime.fromisoformat(f"{day}T{name.lstrip('.')[:6]}Z")


def file_of(place: str) -> str:
    return place.rsplit(":", 2)[0]
