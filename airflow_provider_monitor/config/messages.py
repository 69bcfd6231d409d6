"""Turns pydantic's errors into messages for the config's author."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_core import ErrorDetails

from airflow_provider_monitor.config.block import Block, blocks_in
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.config.values import spacing_hint, suggestion, unknown_key
from airflow_provider_monitor.config.yaml_file import Node
from airflow_provider_monitor.model.errors import ConfigIssue

_EXPECTED = {
    "string_type": "needs one value here; if it starts with `[` or `{`, put it in 'single quotes'",
    "bool_parsing": "must be `true` or `false`",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number of seconds, such as `0.5`",
    "too_short": "needs at least one entry",
}

_Keys = tuple[str, ...]
_Top = type[Block]
"""The model of the whole file."""


def issues_in(errors: list[ErrorDetails], root: Node, top: _Top = SectionConfig) -> list[ConfigIssue]:
    # A list whose only item is wrong is also reported as empty, which would mislead.
    parents = {error["loc"][:depth] for error in errors for depth in range(len(error["loc"]))}
    causes = [error for error in errors if error["type"] != "too_short" or error["loc"] not in parents]
    placed = ((root.closest(error["loc"]), error) for error in causes)
    return sorted(ConfigIssue(node.path, node.line, _explain(error, top)) for node, error in placed)


def _explain(error: ErrorDetails, top: _Top) -> str:
    keys = tuple(step for step in error["loc"] if isinstance(step, str))
    where = ".".join(keys)
    match error["type"]:
        case "extra_forbidden":
            return _unknown(keys[-1], keys[:-1], top)
        case "missing":
            return f"`{where}` is required"
        case "literal_error":
            choices = re.findall("'(.*?)'", error["ctx"]["expected"])
            hint = suggestion(str(error["input"]), choices) or f"; use {', '.join(choices)}"
            return f"`{where}` cannot be `{error['input']}`{hint}"
        case "model_type" | "dict_type" as kind:
            return f"`{where}` {_not_a_mapping(error['input'], keys, top, takes_names=kind == 'dict_type')}"
        case kind if kind in _EXPECTED:
            return f"`{where}` {_EXPECTED[kind]}"
    return f"`{where}`: {error['msg'].removeprefix('Value error, ').removeprefix('Input ')}"


def _unknown(key: str, keys: _Keys, top: _Top) -> str:
    """The message for an unknown key. If the key is valid at another level, it blames the indentation."""
    known = _keys_of(_block_at(keys, top))
    outer = (keys[:depth] for depth in reversed(range(len(keys))))
    homes = (other for other in (*_mappings_in(keys, top), *outer) if key in _keys_at(other, top))
    if suggestion(key, known) or (home := next(homes, None)) is None:
        return unknown_key(key, known)
    there = f"under `{'.'.join(home)}`" if home else "at the top level"
    return f"unknown key `{key}`; it belongs {there}, so check the indentation"


def _not_a_mapping(value: object, keys: _Keys, top: _Top, *, takes_names: bool) -> str:
    if value is None:
        return "has a `-` with nothing after it"
    needs = f"needs {'names with their' if takes_names else 'keys and'} values here"
    if isinstance(value, list):
        return f"{needs}, with no `-` before them"
    return needs + (
        spacing_hint(str(value)) or ("" if takes_names else f"; use {', '.join(_keys_at(keys, top))}")
    )


def _mappings_in(keys: _Keys, top: _Top) -> Iterator[_Keys]:
    """The mappings directly inside this one."""
    return (
        (*keys, key)
        for key, annotation in _keys_of(_block_at(keys, top)).items()
        if any(blocks_in(annotation))
    )


def _keys_at(keys: _Keys, top: _Top) -> dict[str, Any]:
    """The valid keys of this mapping. Empty where the user chooses the names."""
    return {} if keys in (("pools",), ("fields",)) else _keys_of(_block_at(keys, top))


def _keys_of(block: type[Block]) -> dict[str, Any]:
    return {info.alias or name: info.annotation for name, info in block.model_fields.items()}


def _block_at(keys: Sequence[str], block: _Top) -> type[Block]:
    steps = iter(keys)
    for key in steps:
        annotation = _keys_of(block)[key]
        if getattr(annotation, "__origin__", None) is dict:
            next(steps, None)  # a name that the user chose
        block = next(blocks_in(annotation))
    return block
