"""Writes a config as a person would: in block style, with comments, and quotes only where they are needed."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from airflow_provider_monitor.config.block import Block
from airflow_provider_monitor.config.filters import GalleryFilter
from airflow_provider_monitor.extract.dom.text import clean

_PLAIN = re.compile(r"(?:\w|\.[A-Za-z])[\w./:=?&%+> -]*")
# Our loader keeps these as text, but editors and other readers of YAML do not.
_TYPED = re.compile(
    r"null|true|false|yes|no|on|off|y|n|\.inf|\.nan|[\d_.:+-]+(?:e[+-]?\d+)?|0[xo]\w+", re.IGNORECASE
)
_INLINE_WIDTH = 70


@dataclass(frozen=True)
class Commented:
    """A value with a comment above its key or its dash. Without a value, only the comment is written."""

    comment: str
    value: object = None


def to_yaml(values: Mapping[str, object]) -> str:
    """The YAML for scalars, lists, mappings and `Commented` values. None and empty ones are left out."""
    return "".join(f"{line}\n" for line in _mapping(values))


def written(value: object, *, in_list: bool = False) -> Any:
    """A config value as plain data, without defaults. CSS is a bare string, except for a filter itself."""
    if isinstance(value, Commented):
        return Commented(value.comment, written(value.value, in_list=in_list))
    if isinstance(value, list | tuple):
        return [written(item, in_list=True) for item in value]
    if isinstance(value, GalleryFilter) and value.auto:
        return str(value)
    if not isinstance(value, Block):
        return value
    keys = value.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return {key: _short(inner) for key, inner in keys.items()} if in_list else _short(keys)


def data_of(value: object) -> Any:
    """A written value without its comments."""
    if isinstance(value, Commented):
        return data_of(value.value)
    if isinstance(value, dict):
        return {key: data_of(inner) for key, inner in value.items()}
    return [data_of(item) for item in value] if isinstance(value, list) else value


def _mapping(values: Mapping[str, object]) -> Iterator[str]:
    for key, entry in values.items():
        comment, value = _unwrapped(entry)
        yield from comment
        if (inline := _inline(value)) is not None:
            yield f"{_scalar(key)}: {inline}"
        elif lines := _block(value):
            yield f"{_scalar(key)}:"
            yield from (f"  {line}" for line in lines)


def _sequence(items: list[object] | tuple[object, ...]) -> Iterator[str]:
    for item in items:
        comment, value = _unwrapped(item)
        yield from comment
        inline = _inline(value)
        for place, line in enumerate(_block(value) if inline is None else [inline]):
            yield f"  {line}" if place else f"- {line}"


def _block(value: object) -> list[str]:
    if isinstance(value, Mapping):
        return list(_mapping(value))
    return list(_sequence(value)) if isinstance(value, list | tuple) else []


def _inline(value: object) -> str | None:
    if isinstance(value, list | tuple):
        is_words = value and all(isinstance(item, str) for item in value)
        line = f"[{', '.join(_scalar(item, in_list=True) for item in value)}]" if is_words else None
        return line if line and len(line) <= _INLINE_WIDTH else None
    return None if value is None or isinstance(value, Mapping) else _scalar(value)


def _unwrapped(entry: object) -> tuple[list[str], object]:
    """Its comment's lines, and its value. A comment may quote a site, so what could end a line is removed."""
    text, value = (entry.comment, entry.value) if isinstance(entry, Commented) else ("", entry)
    lines = ("".join(filter(str.isprintable, clean(line))) for line in text.splitlines())
    return [f"# {line}".rstrip() for line in lines], value


def _scalar(value: object, *, in_list: bool = False) -> str:
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    text = str(value)
    if not text.isprintable():
        return '"' + "".join(map(_escaped, text)) + '"'
    is_ambiguous = re.search(r"[:?]| $" if in_list else r": |[: ]$", text)
    if _PLAIN.fullmatch(text) and not is_ambiguous and not _TYPED.fullmatch(text):
        return text
    return "'" + text.replace("'", "''") + "'"


def _escaped(character: str) -> str:
    if character.isprintable() or character in "\n\r\t":
        return json.dumps(character, ensure_ascii=False)[1:-1]
    return f"\\U{ord(character):08x}"


def _short(value: Any) -> Any:
    if isinstance(value, dict):
        return value["css"] if list(value) == ["css"] else {key: _short(each) for key, each in value.items()}
    return [_short(item) for item in value] if isinstance(value, list) else value
