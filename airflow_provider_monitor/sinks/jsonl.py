"""JSON Lines files, one for each batch."""

import os
from pathlib import Path

from airflow_provider_monitor.model.batch import Batch
from airflow_provider_monitor.store.folder import Folder

# JSON allows these inside a string, but many readers take them for line ends.
_LINE_BREAKS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


class JsonLinesSink:
    def __init__(self, target: str, home: Path) -> None:
        target = target.removeprefix("file://").rstrip("/")
        if "://" in target:
            self._folder, self.id = Folder(target), f"jsonl:{target}"
            return
        path = Path(os.path.normpath(home / Path(target).expanduser()))
        self._folder = Folder(str(path))
        # Moving the home folder must not make it a new sink.
        self.id = f"jsonl:{path.relative_to(home) if path.is_relative_to(home) else path}"

    def write(self, batch: Batch) -> None:
        """The name comes from the batch, so writing it again replaces the file with its like."""
        lines = "".join(f"{item.json}\n" for item in batch.items)
        for character, escape in _LINE_BREAKS.items():
            lines = lines.replace(character, escape)
        day = f"{batch.name[:4]}-{batch.name[4:6]}-{batch.name[6:8]}"
        self._folder.put(f"{batch.site}/{day}/{batch.name}.jsonl", lines.encode())
