"""Merges a day's archive files into one, in which each can still be read by its own name.

A merged file is a WARC file: a `warcinfo` with the names and sizes, and then those files' bytes. So no
`warc_ref` changes. It is written before its parts are removed, so a kill leaves at worst a second copy.
"""

import gzip
import json
import re
import uuid
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from posixpath import basename, dirname
from typing import NamedTuple

from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.store import warc
from airflow_provider_monitor.store.filesystem import FULL_FILE_BYTES, Folder

_MERGED = re.compile(r".*/merged-\w+-(?P<list_bytes>\d+)\.warc\.gz")


class _Part(NamedTuple):
    merged_file: str
    start: int
    end: int


class MergedFiles:
    """A folder's files, whether they still stand alone or are parts of merged ones."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._known_parts: dict[str, _Part] = {}

    def get(self, name: str, start: int, end: int) -> bytes:
        with suppress(FileNotFoundError):
            if part := self._known_parts.get(name):
                return self._read(part, start, end)
            return self._folder.get(name, start, end)
        self._known_parts = dict(self._parts(self._folder.names(dirname(name))))
        if name not in self._known_parts:
            raise FileNotFoundError(name)
        return self._read(self._known_parts[name], start, end)

    def names(self, listed: Collection[str]) -> set[str]:
        """The files of a listing, with each merged one replaced by its parts."""
        return {name for name in listed if not _MERGED.fullmatch(name)} | dict(self._parts(listed)).keys()

    def merge(self, day: str, names: Collection[str]) -> int:
        """Merges these files of one folder, and returns how many are gone."""
        parts = dict(self._parts(self._folder.names(day)))
        group, size, removed = dict[str, bytes](), 0, 0
        for name in sorted(names):
            with suppress(FileNotFoundError):  # another process has merged or pruned it
                content = self._folder.get(name)
                if name in parts and self._read(parts[name]) == content:  # by a run that was killed
                    removed += self._remove([name])
                elif len(content) < FULL_FILE_BYTES / 2:
                    group[name], size = content, size + len(content)
            if size >= FULL_FILE_BYTES:
                removed += self._replace(day, group)
                group, size = {}, 0
        return removed + (self._replace(day, group) if len(group) > 1 else 0)

    def remove(self, day: str, names: Collection[str]) -> None:
        """Removes these files of one folder. A merged file is written anew with the parts that stay."""
        listed = self._folder.names(day)
        for file in listed:
            if (parts := dict(self._parts([file]))).keys() & names:
                with suppress(FileNotFoundError):  # another process has done so
                    if kept := {name: self._read(part) for name, part in parts.items() if name not in names}:
                        self._write(day, kept)
                    self._folder.remove(file)
        self._remove([name for name in listed if name in names])

    def overwrite(self, day: str, patches: Sequence[tuple[str, int, bytes]]) -> None:
        """Puts bytes at an offset of each named file of one folder, wherever it has a copy."""
        for file in self._folder.names(day):
            starts = {name: part.start for name, part in self._parts([file])} or {file: 0}
            if own := [(starts[name] + offset, new) for name, offset, new in patches if name in starts]:
                content = bytearray(self._folder.get(file))
                for start, new in own:
                    content[start : start + len(new)] = new
                self._folder.put(file, bytes(content))

    def _replace(self, day: str, files: Mapping[str, bytes]) -> int:
        self._write(day, files)
        return self._remove(files)

    def _remove(self, names: Collection[str]) -> int:
        for name in names:
            self._folder.remove(name)
        return len(names)

    def _write(self, day: str, files: Mapping[str, bytes]) -> None:
        sizes = {basename(name): len(content) for name, content in files.items()}
        listing = _list_record(day, json.dumps(sizes))
        name = f"{day}/merged-{digest(sizes)[:12]}-{len(listing)}.warc.gz"
        self._folder.put_and_check(name, b"".join([listing, *files.values()]))

    def _read(self, part: _Part, start: int = 0, end: int | None = None) -> bytes:
        first, last = part.start + start, part.end if end is None else min(part.start + end, part.end)
        return self._folder.get(part.merged_file, first, last) if first < last else b""

    def _parts(self, listed: Iterable[str]) -> Iterable[tuple[str, _Part]]:
        for merged in filter(None, map(_MERGED.fullmatch, listed)):
            file, start = merged[0], int(merged["list_bytes"])
            for name, size in self._sizes(file, start).items():
                yield f"{dirname(file)}/{name}", _Part(file, start, start + size)
                start += size

    def _sizes(self, file: str, list_bytes: int) -> dict[str, int]:
        """The sizes of the file's parts, by name. A file that is gone or damaged has none."""
        try:
            record = gzip.decompress(self._folder.get(file, 0, list_bytes))
            return dict(json.loads(record.partition(b"\r\n\r\n")[2]))
        except (FileNotFoundError, gzip.BadGzipFile, zlib.error, EOFError, ValueError):
            return {}


def _list_record(day: str, sizes: str) -> bytes:
    """The same bytes each time, so a second try writes the same file."""
    headers = {
        "WARC-Record-ID": f"<{uuid.uuid5(uuid.NAMESPACE_URL, day + sizes).urn}>",
        "Content-Type": "application/json",
    }
    end_of_day = datetime.fromisoformat(f"{basename(day)}T23:59:59Z")
    return gzip.compress(warc.record("warcinfo", end_of_day, headers, sizes.encode()), mtime=0)
