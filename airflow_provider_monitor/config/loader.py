"""Loads sections from files and folders, with a file and a line for every issue."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from airflow_provider_monitor.config import yaml_file
from airflow_provider_monitor.config.alert import ALERTS_FOLDER
from airflow_provider_monitor.config.messages import issues_in
from airflow_provider_monitor.config.section import NAME, Section, SectionConfig
from airflow_provider_monitor.config.yaml_file import Node
from airflow_provider_monitor.model.errors import ConfigError, ConfigIssue, UsageError

SITE_DEFAULTS = "_site"
_SUFFIXES = (".yaml", ".yml")
# Editors add their own ending, and Windows hides it. `.bak` or `.off` is put there on purpose.
_WRONG_ENDING = re.compile(r"(?P<stem>.+)\.(?:ya?ml\.(?:txt|rtf|docx?)|ymal|yam)", re.IGNORECASE)


@dataclass
class Fleet:
    """Every section under some paths. A broken file does not affect the others."""

    sections: list[Section] = field(default_factory=list)
    broken: dict[Path, ConfigError] = field(default_factory=dict)
    misplaced: list[ConfigIssue] = field(default_factory=list)
    """Config files in a folder from which no section is loaded."""

    @property
    def issues(self) -> list[ConfigIssue]:
        return sorted({*self.misplaced, *(issue for error in self.broken.values() for issue in error.issues)})


def load_fleet(paths: Iterable[Path]) -> Fleet:
    files: dict[str, dict[Path, Path]] = defaultdict(dict)
    for file in (file for path in paths for file in section_files(path)):
        files[section_id_at(file)].setdefault(file.resolve(), file)
    fleet = Fleet()
    defaults: dict[Path, tuple[str, Node]] = {}
    for section_id, spellings in files.items():
        file, *others = spellings.values()
        try:
            if others:
                clash = f"is section `{section_id}`, and so is {others[0]}; rename or remove one"
                raise _file_error(file, clash)
            _check_names(file)
            if file.parent not in defaults:
                defaults[file.parent] = _site_defaults(file.parent)
            fleet.sections.append(_section(yaml_file.read_text(file), file, *defaults[file.parent]))
        except ConfigError as error:
            fleet.broken[file] = error
    return fleet


def load_section(path: Path) -> Section:
    _check_names(path)
    return load_draft(path)


def load_draft(path: Path, text: str | None = None) -> Section:
    """A section that will store nothing, so its file may have any name. `text` replaces the file's text."""
    return _section(yaml_file.read_text(path) if text is None else text, path, *_site_defaults(path.parent))


def parse_section(text: str, path: Path, site_source: str = "") -> Section:
    """A section from text alone. `path` only names it."""
    return _section(text, path, site_source, yaml_file.parse(site_source, path.with_stem(SITE_DEFAULTS)))


def section_files(path: Path) -> Iterator[Path]:
    """The file itself, or the section files anywhere below a folder."""
    if path.is_file() and _is_defaults(path):
        path = path.parent
    if ALERTS_FOLDER not in path.absolute().parts:
        yield from (file for file in config_files(path, skipping=ALERTS_FOLDER) if not _is_defaults(file))


def config_files(path: Path, skipping: str = "") -> Iterator[Path]:
    """The file itself, or the config files anywhere below a folder, except in folders named `skipping`."""
    if not path.exists():
        raise UsageError(f"{path} does not exist")
    if path.is_file():
        yield path
        return
    for entry in sorted(path.iterdir()):
        if entry.name.startswith(".") or entry.name == skipping:
            continue
        if entry.is_dir():
            yield from config_files(entry, skipping)
        elif is_config(entry.name):
            yield entry


def is_config(file_name: str) -> bool:
    """Also true of a name with a wrong ending, which is to be reported."""
    return file_name.lower().endswith(_SUFFIXES) or _WRONG_ENDING.fullmatch(file_name) is not None


def valid_name(name: str) -> str:
    """The name, or the nearest one that a site, a section or an alert may have."""
    return name if NAME.fullmatch(name) else re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-_") or "news"


def check_name(path: Path, kind: str) -> None:
    if wrong := _WRONG_ENDING.fullmatch(path.name):
        advice = f"save it as plain text, named `{wrong['stem']}.yaml`"
        raise _file_error(path, f"is not read, since its name ends in `{path.suffix}`; {advice}")
    _require_valid(path.stem, kind, path, path.suffix)


def files_named(folder: Path, stem: str) -> list[Path]:
    """The YAML files of this name, found without listing the folder."""
    spellings = (spelling for suffix in _SUFFIXES for spelling in (suffix, suffix.upper(), suffix.title()))
    found = (file for suffix in spellings if (file := folder / f"{stem}{suffix}").is_file())
    return list({file.stat().st_ino: file for file in found}.values())  # some file systems ignore case


def section_id_at(path: Path) -> str:
    return f"{_site_at(path)}/{path.stem}"


def _file_error(path: Path, message: str) -> ConfigError:
    return ConfigError(ConfigIssue(path, 1, message))


def _site_at(path: Path) -> str:
    folder = path.absolute().parent
    return (folder.resolve() if folder.name == ".." else folder).name


def _is_defaults(path: Path) -> bool:
    return path.stem == SITE_DEFAULTS


def _check_names(path: Path) -> None:
    _require_valid(_site_at(path), "a site folder", path)
    check_name(path, "a section")


def _require_valid(name: str, kind: str, path: Path, suffix: str = "") -> None:
    if not NAME.fullmatch(name):
        rule = "use up to 100 lower-case letters, digits, `-` and `_`"
        raise _file_error(path, f"`{name}` cannot name {kind}: {rule}, as in `{valid_name(name)}{suffix}`")


def _site_defaults(folder: Path) -> tuple[str, Node]:
    files = files_named(folder, SITE_DEFAULTS)
    if len(files) > 1:
        raise _file_error(files[0], f"gives the site's defaults, and so does {files[1]}; keep one")
    text = yaml_file.read_text(files[0]) if files else ""
    return text, yaml_file.parse(text, files[0] if files else folder)


def _section(text: str, path: Path, site_source: str, defaults: Node) -> Section:
    root = yaml_file.parse(text, path).over(defaults)
    values = root.plain()
    if "schedule" not in values and root.closest(("schedule",)).value is None:
        values["schedule"] = None  # the one key where null means "none", not "the default"
    try:
        config = SectionConfig.model_validate(values)
    except ValidationError as error:
        raise ConfigError(*issues_in(error.errors(), root)) from None
    place = {"site": _site_at(path), "slug": path.stem, "path": path}
    return Section.model_construct(None, **dict(config), **place, source=text, site_source=site_source)
