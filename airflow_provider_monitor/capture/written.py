"""Config blocks as the plain values that a person would write."""

from typing import Any

from airflow_provider_monitor.capture.yaml_text import Commented
from airflow_provider_monitor.config.block import Block
from airflow_provider_monitor.config.filters import GalleryFilter


def written(value: object) -> Any:
    """Without defaults, and with a bare string for CSS everywhere but at the head of a filter."""
    if isinstance(value, Commented):
        return Commented(value.comment, written(value.value))
    if isinstance(value, list | tuple):
        return [_head(item) for item in value]
    return _short(_dump(value)) if isinstance(value, Block) else value


def data_of(value: object) -> Any:
    """A written value without its comments."""
    if isinstance(value, Commented):
        return data_of(value.value)
    if isinstance(value, dict):
        return {key: data_of(inner) for key, inner in value.items()}
    return [data_of(item) for item in value] if isinstance(value, list) else value


def _head(item: object) -> Any:
    if isinstance(item, Commented):
        return Commented(item.comment, _head(item.value))
    if isinstance(item, GalleryFilter) and item.auto:
        return str(item)
    return {key: _short(inner) for key, inner in _dump(item).items()} if isinstance(item, Block) else item


def _dump(block: Block) -> dict[str, Any]:
    return block.model_dump(mode="json", by_alias=True, exclude_defaults=True)


def _short(value: Any) -> Any:
    if isinstance(value, dict):
        return (
            value["css"] if list(value) == ["css"] else {key: _short(inner) for key, inner in value.items()}
        )
    return [_short(item) for item in value] if isinstance(value, list) else value
