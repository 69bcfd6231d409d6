"""Changes some values of a section's file, and leaves every other character as it was written."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import partial
from typing import Any, NamedTuple

import yaml

from airflow_provider_monitor.capture.yaml_edit.write import data_of, to_yaml, written
from airflow_provider_monitor.config import yaml_file
from airflow_provider_monitor.config.loader import parse_section
from airflow_provider_monitor.config.section import Section, SectionConfig
from airflow_provider_monitor.model.errors import ConfigError

Keys = tuple[str, ...]
Changes = Mapping[Keys, object]
"""New values by their keys: config blocks, scalars or lists of them. None removes the key."""


@dataclass
class ConfigPatch:
    """The changes that are proposed for a config, with the reasons."""

    changes: dict[Keys, object] = field(default_factory=dict)
    evidence: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    has_failed: bool = False

    def change(self, keys: Keys, value: object) -> None:
        self.changes[keys] = value

    def note(self, sentence: str) -> None:
        self.evidence.append(sentence)

    def warn(self, sentence: str) -> None:
        """Records what could not be checked, and so is left to the reader."""
        self.warnings.append(sentence)

    def fail(self, sentence: str) -> None:
        self.note(sentence)
        self.has_failed = True


def edited(section: Section, changes: Changes) -> Section:
    """The section with the changes in its `source`, as the loader reads that."""
    if not changes:
        return section
    load = partial(parse_section, path=section.path, site_source=section.site_source)
    rewritten = load(_rewritten(section, changes))
    with suppress(ConfigError, yaml.YAMLError):
        text = section.source
        for keys, value in changes.items():
            text = _changed(text, section, keys, written(value))
        if (kept := load(text)).config_digest() == rewritten.config_digest():
            return kept
    return rewritten  # an anchor ties the changed value to another one


@dataclass
class _TextRange:
    """Where a YAML value stands in the text, with the ranges of its parts."""

    start: int
    end: int
    is_flow: bool = False
    pairs: dict[str, tuple["_TextRange", "_TextRange"]] = field(default_factory=dict)
    items: list["_TextRange"] = field(default_factory=list)


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


class _YamlText:
    """A YAML document. Its methods give a changed text, or a `_Splice` that would change it."""

    def __init__(self, source: str) -> None:
        source = source.replace("\r\n", "\n")
        self._source = source if source.endswith("\n") else f"{source}\n"
        events = yaml.parse(self._source)
        first: Any = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        self._root = self._span(first, events) if first else _TextRange(0, 0)

    def at(self, keys: Keys) -> _TextRange | None:
        span = self._root
        for key in keys:
            if key not in span.pairs:
                return None
            span = span.pairs[key][1]
        return span

    def lines_of(self, keys: Keys) -> str | None:
        """A key with its value and its comments, moved to the margin."""
        holder = self.at(keys[:-1])
        if not holder or holder.is_flow or keys[-1] not in holder.pairs:
            return None
        key, value = holder.pairs[keys[-1]]
        lines = self._source[self._line_start(key.start) : self._line_end(value.end)]
        return re.sub(rf"(?m)^ {{0,{self._column(key.start)}}}", "", lines)

    def with_lines(self, keys: Keys, lines: str) -> str:
        """Adds a key that is not there, at the end of its mapping."""
        holder = self.at(keys[:-1])
        if not holder or not (holder.pairs or len(keys) == 1):
            above = _YamlText(self.without(keys[:-1]))
            return above.with_lines(keys[:-1], f"{keys[-2]}:\n{textwrap.indent(lines, '  ')}")
        if holder.is_flow:
            pair = _flow(yaml.safe_load(lines))[1:-1]
            return self.spliced([_Splice(holder.start + 1, holder.start + 1, f"{pair}, ")])
        end = self._line_end(holder.end)
        return self.spliced([_Splice(end, end, textwrap.indent(lines, " " * self._column(holder.start)))])

    def without(self, keys: Keys) -> str:
        holder = self.at(keys[:-1])
        return self.spliced([self.pair_replaced(holder, keys[-1], {})] if holder and self.at(keys) else [])

    def pair_replaced(self, holder: _TextRange, key: str, values: Mapping[str, object]) -> _Splice:
        start, end = holder.pairs[key][0].start, holder.pairs[key][1].end
        if holder.is_flow:
            comma = None if values else re.compile(r"\s*,\s*").match(self._source, end)
            return _Splice(start, comma.end() if comma else end, _flow(dict(values))[1:-1])
        if not values:
            return _Splice(self._line_start(start), self._line_end(end), "")
        return _Splice(start, end, textwrap.indent(to_yaml(values), " " * self._column(start)).strip())

    def items_replaced(self, span: _TextRange, start: int, end: int, items: Sequence[object]) -> _Splice:
        """Puts new items in the place of `span.items[start:end]` in a block list."""
        dashes = [self._dash_before(item) for item in span.items]
        lines = textwrap.dedent(to_yaml({"list": list(items)}).partition("\n")[2])
        after = self._line_end(span.items[end - 1].end) if end else self._line_start(dashes[0])
        first = self._line_start(dashes[start]) if start < end else after
        return _Splice(first, after, textwrap.indent(lines, " " * self._column(dashes[0])))

    def spliced(self, splices: Sequence[_Splice]) -> str:
        text = self._source
        for start, end, new in sorted(splices, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def _span(self, event: Any, events: Iterator[Any]) -> _TextRange:
        start = event.start_mark.index
        if not isinstance(event, yaml.CollectionStartEvent):
            return _TextRange(start, start + len(self._source[start : event.end_mark.index].rstrip()))
        names, parts = [], []
        inner: Any
        while type(inner := next(events)) not in (yaml.SequenceEndEvent, yaml.MappingEndEvent):
            names.append(getattr(inner, "value", ""))
            parts.append(self._span(inner, events))
        is_flow = bool(event.flow_style)
        span = _TextRange(start, inner.end_mark.index if is_flow else parts[-1].end, is_flow)
        if isinstance(event, yaml.SequenceStartEvent):
            span.items = parts
        else:
            span.pairs = dict(zip(names[::2], zip(parts[::2], parts[1::2], strict=True), strict=True))
        return span

    def _dash_before(self, item: _TextRange) -> int:
        dashes = re.finditer(r"(?m)^ *-(?=\s)", self._source[: item.start])
        return max((dash.end() - 1 for dash in dashes), default=item.start)

    def _line_start(self, index: int) -> int:
        return self._source.rfind("\n", 0, index) + 1

    def _line_end(self, index: int) -> int:
        return self._source.index("\n", index) + 1

    def _column(self, index: int) -> int:
        return index - self._line_start(index)


def _flow(value: object) -> str:
    options: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": 10_000}
    return str(yaml.safe_dump(data_of(value), default_flow_style=True, **options)).strip()


def _rewritten(section: Section, changes: Changes) -> str:
    plain = _with_nulls(yaml_file.parse(section.source, section.path))
    for keys, value in changes.items():
        holder = plain
        for key in keys[:-1]:
            holder[key] = holder.get(key) or {}
            holder = holder[key]
        holder[keys[-1]] = data_of(written(value))
    return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, width=1000)


def _with_nulls(node: yaml_file.Node) -> Any:
    """The node's plain values, with null keys kept: a null turns a default of the site off."""
    if isinstance(node.value, dict):
        return {key: _with_nulls(inner) for key, inner in node.value.items()}
    return node.plain()


def _changed(source: str, section: Section, keys: Keys, value: object) -> str:
    text, site = _YamlText(source), _YamlText(section.site_source)
    if value is None:
        rest = text.without(keys)
        return _YamlText(rest).with_lines(keys, f"{keys[-1]}: null\n") if site.at(keys) else rest
    if not text.at(keys) and isinstance(value, list) and (inherited := site.lines_of(keys)):
        text = _YamlText(text.with_lines(keys, inherited))  # a list replaces the site's, so it is repeated
    if not (text.at(keys) and (holder := text.at(keys[:-1]))):
        return text.with_lines(keys, to_yaml({keys[-1]: value}))
    return text.spliced(_pair(text, holder, keys[-1], written(_value_at(section, keys)), value))


def _value_at(section: SectionConfig, keys: Keys) -> object:
    value: object = section
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else getattr(value, key, None)
    return value


def _pair(text: _YamlText, holder: _TextRange, key: str, old: object, new: object) -> list[_Splice]:
    if old == data_of(new):
        return []
    span = holder.pairs[key][1]
    if isinstance(old, list) and isinstance(new, list) and new:
        if len(span.items) == len(old) > 0:
            return _items(text, span, old, new)
        if len(old) == len(new) == 1:  # a list of one, written as that item
            old, new = old[0], data_of(new[0])
    return _mapping(text, span, old, new) or [text.pair_replaced(holder, key, {key: new})]


def _items(text: _YamlText, span: _TextRange, old: list[object], new: list[object]) -> list[_Splice]:
    splices = []
    before, after = ([repr(data_of(item)) for item in items] for items in (old, new))
    for kind, start, end, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        pairs = zip(span.items[start:end], old[start:end], new[first:last], strict=False)
        inner = [_mapping(text, *each) for each in pairs]
        if end - start == last - first and all(inner):
            splices += [splice for found in inner for splice in found]
        elif span.is_flow:
            return [_Splice(span.start, span.end, _flow(new))]
        else:
            splices.append(text.items_replaced(span, start, end, new[first:last]))
    return splices


def _mapping(text: _YamlText, span: _TextRange, old: object, new: object) -> list[_Splice]:
    """The splices that turn one mapping into the other. Empty if it has to be written anew.

    New keys take the place of the first key that goes.
    """
    if not (isinstance(old, dict) and isinstance(new, dict) and old.keys() <= span.pairs.keys()):
        return []
    gone = [key for key in span.pairs if (key in old) != (key in new)]
    added = {key: value for key, value in new.items() if key not in old}
    if bool(gone) != bool(added) or (span.is_flow and gone[1:]):
        return []
    changed = [splice for key in old if key in new for splice in _pair(text, span, key, old[key], new[key])]
    return changed + [text.pair_replaced(span, key, {} if place else added) for place, key in enumerate(gone)]
