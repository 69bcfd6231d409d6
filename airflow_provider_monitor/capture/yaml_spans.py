"""Where each value of a YAML text starts and ends, and how to put another in its place."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from airflow_provider_monitor.capture.written import data_of
from airflow_provider_monitor.capture.yaml_text import to_yaml

Keys = tuple[str, ...]


@dataclass
class Span:
    start: int
    end: int
    is_flow: bool = False
    pairs: dict[str, tuple["Span", "Span"]] = field(default_factory=dict)
    items: list["Span"] = field(default_factory=list)


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Text:
    def __init__(self, source: str) -> None:
        source = source.replace("\r\n", "\n")
        self._source = source if source.endswith("\n") else f"{source}\n"
        events = yaml.parse(self._source)
        first: Any = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        self._root = self._span(first, events) if first else Span(0, 0)

    def at(self, keys: Keys) -> Span | None:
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

    def with_value(self, keys: Keys, value: object) -> str:
        return self.with_lines(keys, to_yaml({keys[-1]: value}))

    def with_null(self, keys: Keys) -> str:
        return Text(self.without(keys)).with_lines(keys, f"{keys[-1]}: null\n")

    def with_lines(self, keys: Keys, lines: str) -> str:
        """Adds a key that is not there, at the end of its mapping."""
        holder = self.at(keys[:-1])
        if not holder or not (holder.pairs or len(keys) == 1):
            above = Text(self.without(keys[:-1]))
            return above.with_lines(keys[:-1], f"{keys[-2]}:\n{textwrap.indent(lines, '  ')}")
        if holder.is_flow:
            pair = _flow(yaml.safe_load(lines))[1:-1]
            return self.spliced([Splice(holder.start + 1, holder.start + 1, f"{pair}, ")])
        end = self._line_end(holder.end)
        return self.spliced([Splice(end, end, textwrap.indent(lines, " " * self._column(holder.start)))])

    def without(self, keys: Keys) -> str:
        holder = self.at(keys[:-1])
        return self.spliced([self.pair_replaced(holder, keys[-1], {})] if holder and self.at(keys) else [])

    def pair_replaced(self, holder: Span, key: str, values: Mapping[str, object]) -> Splice:
        start, end = holder.pairs[key][0].start, holder.pairs[key][1].end
        if holder.is_flow:
            comma = None if values else re.compile(r"\s*,\s*").match(self._source, end)
            return Splice(start, comma.end() if comma else end, _flow(dict(values))[1:-1])
        if not values:
            return Splice(self._line_start(start), self._line_end(end), "")
        return Splice(start, end, textwrap.indent(to_yaml(values), " " * self._column(start)).strip())

    def value_replaced(self, span: Span, value: object) -> Splice:
        return Splice(span.start, span.end, _flow(value))

    def items_replaced(self, span: Span, start: int, end: int, items: Sequence[object]) -> Splice:
        """In a block list. New items take the place of `span.items[start:end]`."""
        dashes = [self._dash_before(item) for item in span.items]
        lines = textwrap.dedent(to_yaml({"list": list(items)}).partition("\n")[2])
        after = self._line_end(span.items[end - 1].end) if end else self._line_start(dashes[0])
        first = self._line_start(dashes[start]) if start < end else after
        return Splice(first, after, textwrap.indent(lines, " " * self._column(dashes[0])))

    def spliced(self, splices: Sequence[Splice]) -> str:
        text = self._source
        for start, end, new in sorted(splices, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def _span(self, event: Any, events: Iterator[Any]) -> Span:
        start = event.start_mark.index
        if not isinstance(event, yaml.CollectionStartEvent):
            return Span(start, start + len(self._source[start : event.end_mark.index].rstrip()))
        names, parts = [], []
        inner: Any
        while type(inner := next(events)) not in (yaml.SequenceEndEvent, yaml.MappingEndEvent):
            names.append(getattr(inner, "value", ""))
            parts.append(self._span(inner, events))
        span = Span(
            start, inner.end_mark.index if event.flow_style else parts[-1].end, bool(event.flow_style)
        )
        if isinstance(event, yaml.SequenceStartEvent):
            span.items = parts
        else:
            span.pairs = dict(zip(names[::2], zip(parts[::2], parts[1::2], strict=True), strict=True))
        return span

    def _dash_before(self, item: Span) -> int:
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
