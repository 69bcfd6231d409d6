"""Finds the lists that a page's scripts spell out in JavaScript, as the slides that JSON would give."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from airflow_provider_monitor.extract.dom.images import is_image_file
from airflow_provider_monitor.extract.dom.names import words_in
from airflow_provider_monitor.extract.dom.script_literals import literal_at
from airflow_provider_monitor.extract.vocabulary import class_names as names

_Slides = list[dict[str, Any]]

_PICTURE = re.compile(r"\.(?:jpe?g|JPE?G|webp|png)\b")
_DATA = re.compile(r"\s*(?:[\[{]|self\.__next_f)")
# Where a list or one of its items starts. Each pattern opens with a fixed character, which is quick to find.
_LIST = re.compile(r"""\[(?<!":\[)(?=\s*(?://[^\n]*\s*)?(?:[{"'`]|\[\s*["']))""")
_ARRAY = re.compile(r"""new Array\(\s*["']""")
_PUSHED = re.compile(r"\.(?:push|add(?:Slide|Image|Photo|Picture|Item)?)\(")
_INDEXED = re.compile(r"\]\s*=(?!=)")
_NAME_BEFORE = re.compile(r"""([\w$.]+)(?:\[[\w$.+]*|["']?\s*[=:(])?\s*$""")
_COLUMN_NAME = names.name_pattern(names.CAPTIONS, r"desc\w*|te?xts?|titles?|legend\w*|links?|urls?|hrefs?")
_VAGUE_NAME = re.compile("data|items|list|arr|array|elements")
_LIGHTBOX = re.compile("[gG]aller|ightbox|ancybox|hotoSwipe")
_MOST_LISTS = 100
_LONGEST_NAME = 50  # characters
_LONGEST_SCRIPT = 200_000  # characters; a longer one is a program or a page's whole state
_REACH = 1500  # characters from a list's start to its first picture


def lists_in_script(script: str) -> Iterator[tuple[str, _Slides]]:
    """Each list with pictures, and the words of its name."""
    if len(script) > _LONGEST_SCRIPT or _DATA.match(script) or not _PICTURE.search(script):
        return
    lists = [(name, items) for name, items in _named_lists(script) if len(items) > 1][:_MOST_LISTS]
    columns = [items for name, items in lists if _are_strings(items) and _COLUMN_NAME.search(name)]
    for name, items in lists:
        if _are_strings(items) and is_image_file(items[0]):  # other lists hold the slides' other parts
            beside = [other for other in columns if len(other) == len(items) and other is not items]
            items = [list(row) for row in zip(items, *beside, strict=True)]
        if _VAGUE_NAME.fullmatch(name) and _LIGHTBOX.search(script):
            name = "gallery"
        yield name, [_as_slide(item) for item in items if isinstance(item, dict | list)]


def _named_lists(script: str) -> list[tuple[str, list[Any]]]:
    """The lists that are written whole, then those that are filled one item at a time."""
    whole: list[tuple[str, list[Any]]] = []
    filled: defaultdict[str, list[Any]] = defaultdict(list)
    starts = [(found.start(), found.start()) for shape in (_LIST, _ARRAY) for found in shape.finditer(script)]
    starts += [(found.start(), found.end() - 1) for found in _PUSHED.finditer(script)]
    starts += [(found.start(), found.end()) for found in _INDEXED.finditer(script)]
    end = 0
    for name_end, start in sorted(starts):
        named = start >= end and _NAME_BEFORE.search(script, max(name_end - _LONGEST_NAME, 0), name_end)
        if not named:
            continue
        name = words_in(named[1])
        if _COLUMN_NAME.search(name) or _PICTURE.search(script, start, start + _REACH):
            value, end = literal_at(script, start)
            if start == name_end and isinstance(value, list):
                whole.append((name, value))
            elif value:  # `push` takes items, and `addSlide` the parts of one
                is_pushed = script.startswith(".push", name_end)
                is_added = script.startswith(".add", name_end) and not _are_strings(value[:1])
                filled[name] += value if is_pushed or is_added else [value]
    return [*whole, *filled.items()]


def _are_strings(items: list[Any]) -> bool:
    return all(isinstance(item, str) for item in items)


def _as_slide(item: dict[str, Any] | list[Any]) -> dict[str, Any]:
    """An object as it is. Of a row such as `["a.jpg", 640, "The quay"]`, the longest phrase is the text."""
    if isinstance(item, dict):
        return item
    strings = [value for value in item if isinstance(value, str)]
    addresses = [text for text in strings if " " not in text and ("/" in text or is_image_file(text))]
    return {
        "src": next(filter(is_image_file, addresses), None),
        "link": next((address for address in addresses if not is_image_file(address)), None),
        "title": max((text for text in strings if text not in addresses), key=len, default=None),
    }
