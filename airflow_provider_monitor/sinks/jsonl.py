"""JSON Lines files, one for each batch, which can later be compacted by the day."""

import gzip
import hashlib
import re
import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from itertools import product
from pathlib import Path

from airflow_provider_monitor.model.document import Batch
from airflow_provider_monitor.store.filesystem import FULL_FILE_BYTES, by_folder, folder_at

_BATCH = re.compile(r"[^/]+/\d{4}-\d\d-\d\d/\d{8}T\d{12}Z-\w+\.jsonl")
_COMPACTED = re.compile(r".*/compacted-\w+\.jsonl\.gz")
_LINE_BREAKS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


def on_one_line(json: str) -> str:
    """The JSON with every character escaped that a reader may take for a line end."""
    for character, escape in _LINE_BREAKS.items():
        json = json.replace(character, escape)
    return json


class JsonLinesSink:
    def __init__(self, target: str, home: Path) -> None:
        self._folder, location = folder_at(target, home)
        self.id = f"jsonl:{location}"

    def write(self, batch: Batch) -> None:
        lines = "".join(f"{on_one_line(item.json)}\n" for item in batch.items)
        # The name comes from the batch, so a second try writes the same file.
        self._folder.put(f"{batch.site}/{_day_of(batch.name)}/{batch.name}.jsonl", lines.encode())

    def files_with(
        self, document_ids: Collection[str], sites: Iterable[str], batches: Iterable[str]
    ) -> list[str]:
        """The files of the batches' days that hold one of the documents, compacted or not."""
        days = product(sites, set(map(_day_of, batches)))
        names = (name for site, day in days for name in self._folder.names(f"{site}/{day}"))
        starts = tuple(f'{{"id":"{id_}"'.encode() for id_ in document_ids)
        found = (name for name in names if any(line.startswith(starts) for line in self._lines(name)))
        return sorted(f"{self._folder.url}/{name}" for name in found)

    def folder_of(self, site: str) -> str:
        return f"{self._folder.url}/{site}/"

    def _lines(self, name: str) -> list[bytes]:
        return (
            self._lines_of_compacted(name)
            if _COMPACTED.fullmatch(name)
            else self._folder.get(name).splitlines()
        )

    def compact(self, site: str, before: datetime) -> int:
        """Gzips together the batches of each day whose last was written before then. Returns how many."""
        count = 0
        for day, names in by_folder(self._folder.names(site)).items():
            batches = list(filter(_BATCH.fullmatch, names))
            with suppress(FileNotFoundError):  # another process is at work on the day
                # A batch that failed is written later, under its old day. Readers must have time to see it.
                is_over = batches and day < f"{site}/{before:%F}"
                if is_over and max(map(self._folder.modified_at, batches)) < before:
                    self._compact_day(day, batches, list(filter(_COMPACTED.fullmatch, names)))
                    count += len(batches)
        return count

    def _compact_day(self, day: str, batches: list[str], compacted: list[str]) -> None:
        """Batches are removed last. What a run that was killed had already written is not written again."""
        written = {_digest(line) for name in compacted for line in self._lines_of_compacted(name)}
        content = bytearray()
        for batch in batches:
            lines = self._folder.get(batch).splitlines()
            content += b"".join(line + b"\n" for line in lines if _digest(line) not in written)
            if content and (len(content) >= FULL_FILE_BYTES or batch == batches[-1]):
                name = (
                    f"{day}/compacted-{batch.rpartition('/')[2][:22]}_{_digest(content).hex()[:8]}.jsonl.gz"
                )
                self._folder.put_and_check(name, gzip.compress(content, 6, mtime=0))
                content.clear()
        for batch in batches:
            self._folder.remove(batch)

    def _lines_of_compacted(self, name: str) -> list[bytes]:
        try:
            return gzip.decompress(self._folder.get(name)).splitlines()
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise OSError(f"{name} is damaged: {error}") from None


def _day_of(batch: str) -> str:
    return f"{batch[:4]}-{batch[4:6]}-{batch[6:8]}"


def _digest(content: bytes | bytearray) -> bytes:
    return hashlib.sha256(content).digest()
