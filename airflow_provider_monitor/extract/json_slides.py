"""Reads a slide from a JSON object, by the keys that publishing systems commonly use."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from airflow_provider_monitor.extract.locate import Match

# In order of preference, in lower case and without `_` or `-`.
_CAPTION_KEYS = ("caption", "captiontext", "captionhtml", "imagecaption", "photocaption", "cutline", "legend")
_DESCRIPTION_KEYS = (
    "description",
    "desc",
    "text",
    "dek",
    "subtitle",
    "body",
    "content",
    "title",
    "name",
    "alt",
    "alttext",
)
_CREDIT_KEYS = (
    "credit", "credits", "credittext", "photocredit", "imagecredit", "photographer", "copyright",
    "copyrightnotice", "copyrightholder", "byline", "author", "creator",
)  # fmt: skip
# A slide may keep its caption on its picture, and an API may wrap each item.
_WRAPPER_KEYS = (
    "image",
    "photo",
    "picture",
    "media",
    "asset",
    "item",
    "node",
    "attributes",
    "fields",
    "data",
)
# Where an object that stands for a text, or for a person, keeps the words.
_TEXT_KEYS = (
    "rendered",
    "html",
    "text",
    "plain",
    "plaintext",
    "basic",
    "value",
    "name",
    "by",
    "content",
    "children",
)
_MAX_DEPTH = 6


def stated_caption(slide: Any) -> str | None:
    """Only what the data itself calls a caption."""
    return _first_text(slide, _CAPTION_KEYS)


def caption_in(slide: Any) -> str | None:
    return stated_caption(slide) or _first_text(slide, _DESCRIPTION_KEYS)


def credit_in(slide: Any) -> str | None:
    return _first_text(slide, _CREDIT_KEYS)


def _first_text(slide: Any, keys: Sequence[str]) -> str | None:
    holders = [slide, *_values(slide, _WRAPPER_KEYS)]
    texts = (_text(value) for holder in holders for value in _values(holder, keys))
    return next(filter(None, texts), None)


def _values(holder: Any, keys: Sequence[str]) -> Iterator[Any]:
    if isinstance(holder, dict):
        by_key = {re.sub("[-_]", "", key).lower(): value for key, value in holder.items()}
        yield from (by_key[key] for key in keys if by_key.get(key))


def _text(value: Any, depth: int = 0) -> str:
    if isinstance(value, str):
        return Match(source=value, data=value).line()
    if depth > _MAX_DEPTH:
        return ""
    if isinstance(value, list):
        return " ".join(filter(None, (_text(item, depth + 1) for item in value)))
    return next(filter(None, (_text(inner, depth + 1) for inner in _values(value, _TEXT_KEYS))), "")
