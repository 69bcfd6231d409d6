"""Changes some values of a section's file, and leaves every other character as it was written."""

from collections.abc import Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import yaml

from airflow_provider_monitor.capture.written import data_of, written
from airflow_provider_monitor.capture.yaml_spans import Keys, Span, Splice, Text
from airflow_provider_monitor.config import yaml_file
from airflow_provider_monitor.config.loader import parse_section
from airflow_provider_monitor.config.section import Section, SectionConfig
from airflow_provider_monitor.model.errors import ConfigError

Changes = Mapping[Keys, object]
"""New values by their keys: config blocks, scalars or lists of them. None removes the key."""


def edited(section: Section, changes: Changes) -> Section:
    """The section with the changes in its `source`, as the loader reads that."""
    if not changes:
        return section
    afresh = _load(_written_afresh(section, changes), section)
    with suppress(ConfigError, yaml.YAMLError):
        text = section.source
        for keys, value in changes.items():
            text = _changed(text, section, keys, written(value))
        if (kept := _load(text, section)).fingerprint() == afresh.fingerprint():
            return kept
    return afresh  # an anchor ties the changed value to another one


def _load(text: str, section: Section) -> Section:
    return parse_section(text, section.path, section.site_source)


def _written_afresh(section: Section, changes: Changes) -> str:
    plain = _with_nulls(yaml_file.parse(section.source, section.path))
    for keys, value in changes.items():
        holder = plain
        for key in keys[:-1]:
            holder[key] = holder.get(key) or {}
            holder = holder[key]
        holder[keys[-1]] = data_of(written(value))
    return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, width=1000)


def _with_nulls(node: yaml_file.Node) -> Any:
    """A null is no idle key: it turns a default of the site off."""
    if isinstance(node.value, dict):
        return {key: _with_nulls(inner) for key, inner in node.value.items()}
    return node.plain()


def _changed(source: str, section: Section, keys: Keys, value: object) -> str:
    text, site = Text(source), Text(section.site_source)
    if value is None:
        return text.with_null(keys) if site.at(keys) else text.without(keys)
    if not text.at(keys) and isinstance(value, list) and (inherited := site.lines_of(keys)):
        text = Text(text.with_lines(keys, inherited))  # a list replaces the site's, so it is repeated whole
    if not (text.at(keys) and (holder := text.at(keys[:-1]))):
        return text.with_value(keys, value)
    return text.spliced(_pair(text, holder, keys[-1], written(_value_at(section, keys)), value))


def _value_at(section: SectionConfig, keys: Keys) -> object:
    value: object = section
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else getattr(value, key, None)
    return value


def _pair(text: Text, holder: Span, key: str, old: object, new: object) -> list[Splice]:
    if old == data_of(new):
        return []
    span = holder.pairs[key][1]
    if isinstance(old, list) and isinstance(new, list) and new:
        if len(span.items) == len(old) > 0:
            return _items(text, span, old, new)
        if len(old) == len(new) == 1:  # a list of one, written as that item
            old, new = old[0], data_of(new[0])
    return _mapping(text, span, old, new) or [text.pair_replaced(holder, key, {key: new})]


def _items(text: Text, span: Span, old: list[object], new: list[object]) -> list[Splice]:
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
            return [text.value_replaced(span, new)]
        else:
            splices.append(text.items_replaced(span, start, end, new[first:last]))
    return splices


def _mapping(text: Text, span: Span, old: object, new: object) -> list[Splice]:
    """New keys take the place of the first key that goes. Empty if the whole has to be written anew."""
    if not (isinstance(old, dict) and isinstance(new, dict) and old.keys() <= span.pairs.keys()):
        return []
    gone = [key for key in span.pairs if (key in old) != (key in new)]
    added = {key: value for key, value in new.items() if key not in old}
    if bool(gone) != bool(added) or (span.is_flow and gone[1:]):
        return []
    changed = [
        splice for key in old.keys() & new.keys() for splice in _pair(text, span, key, old[key], new[key])
    ]
    return changed + [text.pair_replaced(span, key, {} if place else added) for place, key in enumerate(gone)]
