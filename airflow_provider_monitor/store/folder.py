"""Files on any fsspec path that become visible whole or not at all."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from airflow_provider_monitor.model.errors import UsageError


class Folder:
    def __init__(self, url: str, **options: Any) -> None:
        self.url = url
        self._options = options

    @cached_property
    def _opened(self) -> tuple[Any, str]:
        import fsspec

        try:
            filesystem, root = fsspec.url_to_fs(self.url, **self._options)
        except (ImportError, ValueError) as error:
            raise UsageError(f"{self.url} cannot be opened: {error}") from None
        return filesystem, root.rstrip("/")

    def put(self, name: str, content: bytes) -> None:
        filesystem, root = self._opened
        path = f"{root}/{name}"
        parent, _, file = path.rpartition("/")
        unfinished = f"{parent}/.{file}.part"
        if filesystem.async_impl:  # an object store shows an object only when its upload is complete
            filesystem.pipe_file(path, content)
        elif "file" in filesystem.protocol:
            _write_to_disk(Path(unfinished), Path(path), content)
        else:
            filesystem.makedirs(parent, exist_ok=True)
            filesystem.pipe_file(unfinished, content)
            filesystem.mv(unfinished, path)

    def get(self, name: str, start: int | None = None, end: int | None = None) -> bytes:
        filesystem, root = self._opened
        return bytes(filesystem.cat_file(f"{root}/{name}", start, end))

    def names(self, below: str) -> list[str]:
        filesystem, root = self._opened
        return [path.removeprefix(f"{root}/") for path in filesystem.find(f"{root}/{below}")]

    def remove(self, name: str) -> None:
        filesystem, root = self._opened
        with suppress(FileNotFoundError):
            filesystem.rm_file(f"{root}/{name}")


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
