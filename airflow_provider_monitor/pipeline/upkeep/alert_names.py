"""Puts a site's or a section's new name in the alerts that have the old one, lest they fall silent."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from airflow_provider_monitor.config.alert_files import AlertFile, alert_paths, read_alerts
from airflow_provider_monitor.model.errors import ConfigError, UsageError

# A key at the margin, with the indented lines, list entries and comments below it.
_LIST = re.compile(r"^(sites|sections) *:.*(?:\n(?:[ \t#-].*|\r?$))*", re.MULTILINE)


def renamed_alerts(
    folder: Path, old: str, new: str, ids: Collection[str], tags: Mapping[str, Sequence[str]]
) -> dict[Path, str]:
    """The new text of each file that changes. Raises if an alert would still lose one of the sections.

    `tags` has those of the sections, under their old ids and their new ones.
    """
    texts = {}
    for file in read_alerts(alert_paths(folder)) if folder.is_dir() else ():
        edited = file._replace(source=_LIST.sub(lambda found: _renamed(found, old, new), file.source))
        _require_same_sections(file, edited, {id_: new + id_.removeprefix(old) for id_ in ids}, tags)
        if edited != file:
            texts[file.path] = edited.source
    return texts


def _renamed(found: re.Match[str], old: str, new: str) -> str:
    # In `sections`, a name with no slash is a section's and not a site's.
    end = "/" if found[1] == "sections" and "/" not in old else r"(?![\w/-])"
    return re.sub(rf"(?<=[\s,\['\"]){old}(?={end})", new, found[0])


def _require_same_sections(
    file: AlertFile, edited: AlertFile, ids: dict[str, str], tags: Mapping[str, Sequence[str]]
) -> None:
    try:
        before, after = file.load(), edited.load()
    except ConfigError:  # it is reported as broken already
        return
    for old, new in ids.items():
        if before.includes_section(old) and not after.includes_section(new):
            raise UsageError(
                f"{file.path} covers {old} and not {new}; add that to its `sites` or `sections` first"
            )
        if before.sections_among({old: tags.get(old, ())}) and not after.sections_among(
            {new: tags.get(new, ())}
        ):
            raise UsageError(
                f"{file.path} covers {old} by a tag that {new} would lack; give the section that tag first"
            )
