"""JSON Lines files, one for each batch."""

from pathlib import Path

from airflow_provider_monitor.model.document import Batch
from airflow_provider_monitor.store.filesystem import folder_at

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
        day = f"{batch.name[:4]}-{batch.name[4:6]}-{batch.name[6:8]}"
        # The name comes from the batch, so a second try writes the same file.
        self._folder.put(f"{batch.site}/{day}/{batch.name}.jsonl", lines.encode())
