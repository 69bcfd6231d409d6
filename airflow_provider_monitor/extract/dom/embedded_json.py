"""Finds the JSON that a page carries in its scripts."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from airflow_provider_monitor.extract.dom.script_literals import literal_at

_DECODER = json.JSONDecoder(strict=False)  # sites leave raw line ends inside strings
_OPENING = re.compile(r"""[=(,:>\[](?:\s*(?=\{\s*"|\[\s*[{"])|(?<=JSON\.parse\()\s*(?=["']))""")
# Next.js streams its state as strings, in one script after another, and cuts them anywhere.
_NEXT_CHUNK = re.compile(r'\s*self\.__next_f\.push\(\[1,\s*(?=")')
_MAX_FAILED_STARTS = 200  # each costs a pass over the script, to count lines for the error


def whole_scripts(scripts: Iterable[str]) -> Iterator[str]:
    """The scripts, with those that are pieces of one stream put together."""
    streamed = []
    for text in scripts:
        if chunk := _NEXT_CHUNK.match(text):
            with suppress(ValueError):
                streamed.append(_DECODER.raw_decode(text, chunk.end())[0])
        else:
            yield text
    yield "".join(streamed)


def json_in_text(text: str) -> Iterator[Any]:
    """Objects and arrays that stand alone, are assigned, or are passed to a function."""
    text, position, failures = f"={text}", 0, 0
    while failures < _MAX_FAILED_STARTS and (opening := _OPENING.search(text, position)):
        try:
            read = literal_at if text[opening.end()] == "'" else _DECODER.raw_decode
            value, position = read(text, opening.end())
            if value is None:  # the string does not end
                raise ValueError
            yield _DECODER.decode(value) if isinstance(value, str) else value
        except (ValueError, RecursionError):
            position = max(position, opening.end())
            failures += 1
