"""Files on any fsspec path that become visible whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from airflow_provider_monitor.config.deployment import redact
from airflow_provider_monitor.config.secrets import NO_PASSWORDS, has_password
from airflow_provider_monitor.model.errors import MonitorError, UsageError
from airflow_provider_monitor.store.filesystems import open_filesystem

UPLOAD_SECONDS = 60
"""An S3 client waits for `100 Continue` with no limit of its own, and a batch's claim lasts two minutes."""


class Folder:
    """Whatever its file system's client raises comes out as an `OSError` that holds no secret."""

    def __init__(self, url: str) -> None:
        if has_password(url):
            raise UsageError(f"the {url.partition(':')[0]}:// folder's URL {NO_PASSWORDS}")
        self.url = url

    def put(self, name: str, content: bytes) -> None:
        with self._at(name) as (filesystem, path):
            parent, _, file = path.rpartition("/")
            stem, dot, suffixes = file.partition(".")
            # Two processes may write one name at the same time.
            unfinished = f"{parent}/.{stem}_{uuid.uuid4().hex[:8]}{dot}{suffixes}.part"
            if filesystem.async_impl:  # an object store shows an object only when its upload is complete
                filesystem.pipe_file(path, content, timeout=UPLOAD_SECONDS)
            elif "file" in filesystem.protocol:
                _write_to_disk(Path(unfinished), Path(path), content)
            else:
                filesystem.makedirs(parent, exist_ok=True)
                filesystem.pipe_file(unfinished, content)
                filesystem.mv(unfinished, path)

    def get(self, name: str, start: int | None = None, end: int | None = None) -> bytes:
        with self._at(name) as (filesystem, path):
            return bytes(filesystem.cat_file(path, start=start, end=end))

    def names(self, below: str) -> list[str]:
        with self._at(below) as (filesystem, path):
            return [found.removeprefix(path.removesuffix(below)) for found in filesystem.find(path)]

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError), self._at(name) as (filesystem, path):
            filesystem.rm_file(path)

    @cached_property
    def _opened(self) -> tuple[Any, str]:
        return open_filesystem(self.url)

    @contextmanager
    def _at(self, name: str) -> Iterator[tuple[Any, str]]:
        try:
            filesystem, root = self._opened
            yield filesystem, f"{root}/{name}"
        except MonitorError:
            raise
        except Exception as error:
            kind = FileNotFoundError if isinstance(error, FileNotFoundError) else OSError
            raise kind(redact(str(error) or type(error).__name__)) from None


def _write_to_disk(unfinished: Path, path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # the store is about to say that this file exists
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
