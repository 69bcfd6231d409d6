"""Finds and loads the files in `_alerts`, with a line for every issue, and a column for one in a query."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from airflow_provider_monitor.config import yaml_file
from airflow_provider_monitor.config.alert import ALERTS_FOLDER, Alert, AlertConfig, KnownGroups, KnownNames
from airflow_provider_monitor.config.loader import (
    Fleet,
    check_name,
    config_files,
    is_config,
    load_fleet,
    section_id_at,
    valid_name,
)
from airflow_provider_monitor.config.messages import issues_in
from airflow_provider_monitor.model.errors import ConfigError, ConfigIssue

_ENDING = re.compile(r"(\.ya?ml)?\.\w+$", re.IGNORECASE)
_QUERY_KEY = re.compile(r"""['"]?query['"]?\s*:[ \t]*(?:[|>][-+\d]*(?: +#[^\r\n]*)?|(?:\s*#[^\r\n]*)*)""")
# The key, and a value that starts with a double quote and may go on for indented lines.
_STARTS_WITH_QUOTES = re.compile(
    r'(?<![^\r\n])(?P<key>query:(?:[ \t]+#.*)?\s+)(?P<value>"(?:[^\r\n]|[\r\n]+[ \t])*)'
)
_YAML_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"(?:\s+#.*)*\s*')
_COMMENT = re.compile(r"(?<=\s)#(?:[ \t][^\r\n]*)?(?![^\r\n])")
# With any of these inside, quotes around all of a query are YAML's. Other vendors' operators count too.
_QUERY_SYNTAX = re.compile(
    r"""\b(?:AND|OR|NOT|O?NEAR)\b | \b(?i:title|text|caption|author): | \b(?:cs|atleast)\( | [\\“”„«]
    | \s-[\w(] | \s(?i:or|\|+|&&|[a-z]*/\d+f?|(?:near|adj)\d+)\s""",
    re.VERBOSE,
)


class AlertFile(NamedTuple):
    """An alert's file as it was read, valid or not."""

    name: str
    path: Path
    source: str
    issues: tuple[ConfigIssue, ...] = ()
    """What is wrong with its name or place, or why it cannot be read."""

    def load(self) -> Alert:
        if self.issues:
            raise ConfigError(*self.issues)
        quoted = _STARTS_WITH_QUOTES.sub(_as_yaml, self.source)
        root = yaml_file.parse(quoted, self.path, first_key="query: ...")
        try:
            config = AlertConfig.model_validate(root.plain())
        except ValidationError as error:
            raise ConfigError(*issues_in(error.errors(), root, AlertConfig)) from None
        self._check_query(config.query, root.closest(("query",)).line)
        return Alert.model_construct(config.model_fields_set, **dict(config), name=self.name, path=self.path)

    def _check_query(self, query: str, line: int) -> None:
        from airflow_provider_monitor.query.parser import QueryError, parse
        from airflow_provider_monitor.query.syntax import And, Phrase

        try:
            parsed = parse(query)
        except QueryError as error:
            raise self._error(f"`query`: {error}", self._offset(query[: error.position + 1], line)) from None
        is_only_terms = isinstance(parsed, And) and all(isinstance(each, Phrase) for each in parsed.clauses)
        if is_only_terms and "AND" not in query.split():
            start, end = self._offset(query.lstrip()[0], line), self._offset(query, line)
            if len(self.source[start : end + 1].splitlines()) > 1:
                advice = "put OR between them if any will do, or else AND"
                raise self._error(f"`query`: a story would need all of these lines; {advice}", start)

    def _offset(self, beginning: str, line: int) -> int:
        """Where in the file this beginning of the query has its last character. `line` is the key's."""
        offset = sum(map(len, self.source.splitlines(keepends=True)[: line - 1]))
        offset = key.end() if (key := _QUERY_KEY.search(self.source, offset)) else offset
        # YAML has taken out quotes, escapes and line ends, so each character is looked for in turn.
        for character in "".join(beginning.split()):
            offset = self.source.find(character, offset) + 1 or offset
        return max(offset - 1, 0)

    def _error(self, message: str, offset: int) -> ConfigError:
        lines = self.source[: offset + 1].splitlines()
        return ConfigError(ConfigIssue(self.path, len(lines), message, column=len(lines[-1])))


def _as_yaml(query: re.Match[str]) -> str:
    """A query that starts with a double quote, written so that YAML keeps the quotes of its phrases."""
    whole = _YAML_STRING.fullmatch(query["value"])
    if whole and (_QUERY_SYNTAX.search(whole[1]) or not whole[1].strip()):
        return query[0]
    value = f'"{whole[1]}"' if whole else _COMMENT.sub("", query["value"]).rstrip()
    lines_cut = len(query["value"].splitlines()) - len(value.splitlines())  # later lines keep their numbers
    return "{}'{}'{}".format(query["key"], value.replace("'", "''"), "\n" * lines_cut)


def alerts_folder_of(section_file: Path) -> Path:
    return _absolute(section_file).parent.parent / ALERTS_FOLDER


def has_alerts(folder: Path) -> bool:
    return next(_entries(folder), None) is not None


def stamp_of(folder: Path) -> str:
    """A hash that changes with any of the files, and for which none is read. Each machine has its own."""
    stats = ((entry.name, entry.stat(follow_symlinks=entry.is_file())) for entry in _entries(folder))
    facts = sorted(f"{name} {s.st_ino} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}" for name, s in stats)
    return hashlib.sha256(os.fsencode("\n".join(facts))).hexdigest()[:32]


def alert_paths(path: Path) -> Iterator[Path]:
    """The file itself if it is an alert's, or the alerts' files anywhere below a folder."""
    return (file for file in config_files(path) if ALERTS_FOLDER in file.absolute().parts)


def read_alerts(paths: Iterable[Path]) -> list[AlertFile]:
    """One for each name. A misnamed file counts under its proper name, so that it catches up once renamed."""
    by_name = defaultdict(list)
    for path in paths:
        by_name[valid_name(_ENDING.sub("", path.name))].append(path)
    return [_read(name, *by_name[name]) for name in sorted(by_name)]


def load_alerts(
    files: Iterable[AlertFile], folders: Collection[Path] = ()
) -> tuple[list[Alert], list[ConfigIssue]]:
    """The valid alerts, and the issues of the others. If given, `folders` are those in which runs look."""
    alerts, issues = [], list[ConfigIssue]()
    for file in files:
        if folders and not file.issues and _absolute(file.path).parent not in map(_absolute, folders):
            issues.append(ConfigIssue(file.path, 1, f"is read by no run; move it to {min(folders)}"))
            continue
        try:
            alerts.append(file.load())
        except ConfigError as error:
            issues += error.issues
    return alerts, issues


def load_alerts_in(paths: Iterable[Path], fleet: Fleet) -> tuple[list[Alert], list[ConfigIssue]]:
    """`load_alerts` for the paths from which the fleet was loaded."""
    by_folder = defaultdict(set)
    for file in (file for path in paths for file in alert_paths(path)):
        by_folder[file.parent].add(file)
    files = (file for found in by_folder.values() for file in read_alerts(sorted(found)))
    return load_alerts(files, {alerts_folder_of(section.path) for section in fleet.sections})


def unknown_names(alerts: Iterable[Alert]) -> Iterator[str]:
    """A warning for each site, section, tag or group that an alert names, and that no file can give."""

    @cache
    def read(root: Path) -> tuple[KnownNames, Mapping[str, Sequence[str]], dict[str, KnownGroups]]:
        fleet = load_fleet([root])
        groups = {section_id_at(path): KnownGroups(is_open=True) for path in fleet.broken}
        tags = dict.fromkeys(groups, ()) | {each.id: each.tags for each in fleet.sections}
        return KnownNames.of(tags), tags, groups | {each.id: KnownGroups.of(each) for each in fleet.sections}

    for alert in (each for each in alerts if each.is_limited):
        names, tags, groups = read(_absolute(alert.path).parent.parent)
        mistakes = alert.unknown_names(names)
        if alert.groups:
            known = KnownGroups.joined(groups[section] for section in alert.sections_among(tags))
            mistakes += [] if known.is_open else alert.unknown_groups(known)  # only a poll shows those names
        yield from (f"{alert.path}: warning: {mistake}" for mistake in mistakes)


def _absolute(path: Path) -> Path:
    """It follows no link, since a site's folder may be one."""
    return Path(os.path.normpath(path.absolute()))


def _read(name: str, path: Path, *others: Path) -> AlertFile:
    source = ""
    try:
        source = yaml_file.read_text(path)
        if others:
            raise ConfigError(ConfigIssue(path, 1, f"is alert `{name}`, and so is {others[0]}; keep one"))
        if path.absolute().parent.name != ALERTS_FOLDER:
            raise ConfigError(ConfigIssue(path, 1, f"must be in the folder `{ALERTS_FOLDER}` itself"))
        check_name(path, "an alert")
        return AlertFile(name, path, source)
    except ConfigError as error:
        return AlertFile(name, path, source, error.issues)


def _entries(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    """What `config_files` finds, but unsorted and with no `Path`, since every poll asks."""
    try:
        entries = os.scandir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return
    with entries:
        for entry in entries:
            if not entry.name.startswith("."):
                yield from _entries(entry.path) if entry.is_dir() else [entry] * is_config(entry.name)
