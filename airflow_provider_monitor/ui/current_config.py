"""A section's config as it is written now, which may be newer than its last run."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from airflow_provider_monitor.config import yaml_file
from airflow_provider_monitor.config.loader import SITE_DEFAULTS, files_named
from airflow_provider_monitor.model.errors import ConfigError
from airflow_provider_monitor.ui.access import SectionDag, docs_of
from airflow_provider_monitor.ui.workbench.jobs import ConfigText

_FENCED_YAML = re.compile(r"^(`{3,})yaml\n(.*?\n)\1$", re.MULTILINE | re.DOTALL)


def current_config(dag: SectionDag, last_run: ConfigText) -> ConfigText:
    """From the DAG's docs, or from the files if this machine has them and they may be newer."""
    docs, path = docs_of(dag), last_run.path
    blocks = [text for _, text in _FENCED_YAML.findall(docs.text)]
    if not (blocks and docs.text.startswith(f"### {path.name}\n")):  # broken, or written by hand
        return _from_files(path, edited_after=None) or last_run
    return _from_files(path, docs.parsed_at) or ConfigText(blocks[0], path, "".join(blocks[1:2]))


def _from_files(path: Path, edited_after: datetime | None) -> ConfigText | None:
    with suppress(OSError, ConfigError):
        defaults = files_named(path.parent, SITE_DEFAULTS)[:1]
        edited_at = max(file.stat().st_mtime for file in (path, *defaults))
        if not edited_after or edited_at > edited_after.timestamp():
            return ConfigText(yaml_file.read_text(path), path, "".join(map(yaml_file.read_text, defaults)))
    return None
