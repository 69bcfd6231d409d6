"""Reads YAML as it was typed, and remembers the line of every value.

All scalars stay text, and the models give them their types. So `language: no` is Norwegian and
`0123` keeps its zero. What YAML would still change silently is refused.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import yaml

from airflow_provider_monitor.config.values import NO_PASSWORDS, has_password, spacing_hint
from airflow_provider_monitor.model.errors import ConfigError, ConfigIssue

MAX_FILE_BYTES = 1024 * 1024
MAX_VALUES = 50_000
MAX_DEPTH = 20

_NULLS = ("", "~", "null", "Null", "NULL")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_GLUED_COMMENT = re.compile(r"[ \t]*#[^\s#].*")
# Word processors and web pages put these into what is copied from them. YAML takes them for letters.
_ODD_SPACE = re.compile("[\xa0\u2007\u202f\u200b\u2060]")
_IN_CURLY_QUOTES = re.compile("[“”„‘’][^“”]*[“”‘’]")
_BLOCK_STYLES = ("|", ">")
_WRAPPED_AT = 72  # editors and YAML writers break only lines as long as this
_CONTINUATION_MARKS = (",", ">", "+", "~", "|")
_JOINED = "YAML joins this line and the next into one value; check the indentation, and the `- ` of a list"
_RETYPE_SPACE = "holds a non-breaking or invisible space; retype it, or put the value in 'single quotes'"
_LIST_KEYS = frozenset({"exclude", "groups", "with"})  # any text passes as one of their entries
_SEPARATOR = re.compile(r"[,;] |/[,; ]/")
_SECOND_LINE = re.compile(r"[^,\s] *\n\s*\S")
_SEVERAL = "is read as one value; write a list as `[a, b]`, or give each entry a line that starts with `- `"
# No value of these keys goes on after a space, so what follows there is surely a comment.
_ONE_WORD_KEYS = frozenset(
    {"schedule", "timezone", "language", "encoding", "paused", "revisit", "strategy", "delay", "concurrency"}
    | {"timeout", "budget", "max_pages", "scroll", "enhance", "optional", "children", "required", "vary"}
    | {"type", "attr", "jsonl"}
)


@dataclass(frozen=True, slots=True)
class Node:
    """A value and the place where it was written."""

    value: "str | list[Node] | dict[str, Node] | None"
    path: Path
    line: int
    size: int = 1

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items() if node.value is not None}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def over(self, defaults: "Node") -> "Node":
        """This value with defaults filled in. Mappings merge by key and tags add up; the rest is replaced."""
        if not (isinstance(self.value, dict) and isinstance(defaults.value, dict)):
            return self
        inherited = defaults.value
        own = {
            key: node.over(inherited[key]) if key in inherited else node for key, node in self.value.items()
        }
        if "tags" in own and "tags" in inherited and own["tags"].value is not None:
            tags = [*inherited["tags"].entries(), *own["tags"].entries()]
            own["tags"] = Node(tags, self.path, own["tags"].line)
        return Node(inherited | own, self.path, self.line)

    def entries(self) -> "list[Node]":
        """The value as a list, of which one entry may be written alone."""
        return self.value if isinstance(self.value, list) else [] if self.value is None else [self]

    def closest(self, location: tuple[int | str, ...]) -> "Node":
        """The deepest written value on the way to `location`."""
        node = self
        for step in location:
            if isinstance(node.value, dict) and step in node.value:
                node = node.value[str(step)]
            elif isinstance(node.value, list) and isinstance(step, int):
                node = node.value[step]
        return node


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise ConfigError(ConfigIssue(path, 1, "is larger than 1 MB, the limit for a config"))
        return data.decode(json.detect_encoding(data))  # YAML allows the same encodings as JSON
    except OSError as error:
        raise ConfigError(ConfigIssue(path, 1, f"cannot be read: {error.strerror}")) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(ConfigIssue(path, line, "is not UTF-8 text; save the file as UTF-8")) from None


def parse(text: str, path: Path, first_key: str = "url: https://...") -> Node:
    """The file's top mapping. `first_key` is for the message if there is none."""
    reader = _Reader(text, path)
    for number, written in enumerate(reader.lines, 1):  # comments too, since the file is shown whole
        if has_password(written):
            reader.refuse(number, NO_PASSWORDS)
    try:
        return reader.document(first_key)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = min(mark.line + 1 if mark else 1, len(text.rstrip().splitlines()))
        reader.refuse_odd_spaces(line - 1, line)  # YAML may fail only on the next line
        problem = " ".join(filter(None, [error.problem, error.context]))
        reader.refuse(line, f"is not valid YAML: {problem}; {_hint(reader.lines[line - 1])}")
    except yaml.reader.ReaderError as error:
        reader.refuse(text.encode().count(b"\n", 0, error.position) + 1, "holds a control character")


def _hint(line: str) -> str:
    if line.startswith("```"):
        return "remove the lines of backticks around it"
    if "\t" in line:
        return "indent with spaces, not tabs"
    return "check the indentation, and put selectors, queries, patterns and cron strings in 'single quotes'"


def _is_blank(event: Any) -> bool:
    return isinstance(event, yaml.ScalarEvent) and not (event.value or event.style)


class _Reader:
    def __init__(self, text: str, path: Path) -> None:
        self.path = path
        self.lines = re.split(r"\r\n|[\r\n\x85\u2028\u2029]", text)
        self._events: Iterator[Any] = yaml.parse(text, Loader=yaml.CSafeLoader)
        self._anchors: dict[str, Node] = {}

    def refuse(self, line: int, message: str) -> NoReturn:
        raise ConfigError(ConfigIssue(self.path, line, message)) from None

    def refuse_odd_spaces(self, first: int, last: int) -> None:
        for number in range(max(first, 1), last + 1):
            if _ODD_SPACE.search(self.lines[number - 1]):
                self.refuse(number, _RETYPE_SPACE)

    def document(self, first_key: str) -> Node:
        roots = [self._node(event, "", 0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        root, *others = [root for root in roots if root.value is not None] or [Node({}, self.path, 1)]
        if others:
            self.refuse(others[0].line, "holds a second YAML document; give each its own file")
        if not isinstance(root.value, dict):
            hint = spacing_hint(root.value) if isinstance(root.value, str) else ""
            self.refuse(root.line, f"must hold keys and values, starting with `{first_key}`{hint}")
        return root

    def _node(self, event: Any, key: str, depth: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                self.refuse(line, f"`*{event.anchor}` names no anchor; put the value in 'single quotes'")
            return self._anchors[event.anchor]
        if event.tag:
            self.refuse(line, f"YAML reads `{event.tag}` as a tag; put the value in 'single quotes'")
        if depth > MAX_DEPTH:
            self.refuse(line, f"is nested more than {MAX_DEPTH} levels deep")
        if isinstance(event, yaml.ScalarEvent):
            node = Node(self._scalar(event, key), self.path, line)
        elif isinstance(event, yaml.SequenceStartEvent):
            items = [self._node(item, key, depth + 1) for item in self._children()]
            node = Node(items, self.path, line, 1 + sum(item.size for item in items))
        else:
            entries = self._mapping(event, key, depth + 1)
            node = Node(entries, self.path, line, 1 + sum(entry.size for entry in entries.values()))
        if node.size > MAX_VALUES:
            self.refuse(line, f"expands to more than {MAX_VALUES:,} values")
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, start: Any, parent: str, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        for event in self._children():
            line = event.start_mark.line + 1
            if not isinstance(event, yaml.ScalarEvent):
                self.refuse(line, "a key must be a word; put a value with brackets in 'single quotes'")
            self._check_pasted_characters(event)
            if (key := event.value) in entries:
                self.refuse(line, f"`{key}` is given twice; the first is on line {entries[key].line}")
            value = next(self._events)
            if start.flow_style and _is_blank(value):  # as `{css: h1, h2}` leaves `h2`
                self.refuse(line, f"`{key}` has no value; put a value with a comma in 'single quotes'")
            node = self._node(value, parent if parent == "with" else key, depth)
            entries[key] = Node(node.value, self.path, line, node.size)
        if merged := entries.pop("<<", None):
            for base in merged.value if isinstance(merged.value, list) else [merged]:
                if not isinstance(base.value, dict):
                    self.refuse(merged.line, "`<<` takes a mapping, or a list of mappings")
                entries = base.value | entries
        return entries

    def _check_pasted_characters(self, event: Any) -> None:
        if event.style:
            return
        if _ODD_SPACE.search(event.value):
            self.refuse_odd_spaces(event.start_mark.line + 1, event.end_mark.line + 1)
        if _IN_CURLY_QUOTES.fullmatch(event.value):
            problem = f"YAML keeps the curly quotes of {event.value} in the value; use 'straight quotes'"
            self.refuse(event.start_mark.line + 1, problem)

    def _check_folding(self, event: Any, key: str) -> None:
        """Refuses short lines that YAML joins into one value, such as entries that lack their dashes."""
        for number in range(event.start_mark.line, event.end_mark.line):
            line = self.lines[number].rstrip()
            is_wrapped = len(line) >= _WRAPPED_AT or line.endswith(_CONTINUATION_MARKS)
            if line and not is_wrapped and key not in ("", "name"):
                self.refuse(number + 1, _JOINED)

    def _check_is_not_a_list(self, event: Any, key: str) -> None:
        """Refuses a list that is typed as a sentence or as lines of text, since it would match nothing."""
        line = event.start_mark.line + 1
        if key in _LIST_KEYS and not event.style and _SEPARATOR.search(event.value):
            self.refuse(line, f"`{event.value}` {_SEVERAL}; if it is one, put it in 'single quotes'")
        if key in (*_LIST_KEYS, "discard") and _SECOND_LINE.search(event.value):
            self.refuse(line, f"the text of several lines {_SEVERAL}")

    def _scalar(self, event: Any, key: str) -> str | None:
        text: str = event.value
        line = event.end_mark.line + 1
        if _CONTROL_CHARACTER.search(text):
            self.refuse(line, "YAML turns a backslash in \"double quotes\" into a control character; "
                              "use 'single quotes'")  # fmt: skip
        self._check_is_not_a_list(event, key)
        if event.style:  # a block's last line end would be part of a pattern
            return text.rstrip("\n") if event.style in _BLOCK_STYLES else text
        if key != "query":  # its parser takes any quotes and spaces, and it may go on for lines
            self._check_pasted_characters(event)
            self._check_folding(event, key)
        cut = _GLUED_COMMENT.match("".join(self.lines[line - 1 : line]), event.end_mark.column)
        if cut and key not in _ONE_WORD_KEYS and not text.startswith(("http://", "https://")):
            self.refuse(line, f"YAML reads `{cut[0].strip()}` as a comment; put the whole value in "
                              "'single quotes', or a space after `#` if it is a comment")  # fmt: skip
        if key == "schedule" and not text:
            self.refuse(line, "`schedule` is empty; write an interval like `15m`, or `null` for no schedule")
        return None if text in _NULLS else text
