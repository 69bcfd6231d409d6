"""Reads the strings, arrays and objects that a script spells out in JavaScript. Nothing is run."""

import re
from typing import Any

STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
"""A string in any of the three kinds of quotes, for a pattern with `re.DOTALL`."""

_TOKEN = re.compile(
    rf"(?:\s|//[^\n]*|/\*.*?(?:\*/|\Z))*+(?:(?P<string>{STRING})|(?P<open>[\[{{(]|new\s+Array\s*\()"
    r"|(?P<close>[\]})])|(?P<end>[,;]|\Z)"
    r"""|(?P<other>[\w$.]+|["'][^\n]*|`.*|.))""",  # a string that does not end is passed over in one step
    re.DOTALL,
)
_ESCAPE = re.compile(
    r"\\(?:u\{(10[\da-f]{4}|[\da-f]{1,5})\}|u([\da-f]{4})|x([\da-f]{2})|(\r?\n|.))", re.IGNORECASE
)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "", "f": "", "v": "", "0": "", "\n": "", "\r\n": ""}
_MAX_DEPTH = 30


def literal_at(script: str, start: int) -> tuple[Any, int]:
    """The value of the expression that starts there, and where it ends. What must be computed is None."""
    _, value, end = _entry(script, start, 0)
    return value, end.start(end.lastgroup or 0)


def _entry(script: str, position: int, depth: int) -> tuple[str | None, Any, re.Match[str]]:
    """The key, if any, and the value up to the next comma or closing bracket, with that last token."""
    key: str | None = None
    parts: list[Any] = []
    word = None
    while token := _TOKEN.match(script, position):
        kind, position = token.lastgroup, token.end()
        text = token[kind or 0]
        if kind in ("close", "end") or (not depth and parts and text != "+" and word != "+"):
            break  # a statement needs no semicolon
        if kind == "string":
            parts.append(word := _unquoted(text))
        elif kind == "open" and depth < _MAX_DEPTH:
            inner, position = _collection(script, position, text == "{", depth + 1)
            parts.append(inner)
        elif text == ":" and key is None:
            key, parts = word, []
        else:
            word = text
    assert token  # the pattern matches everywhere
    strings = [part for part in parts if isinstance(part, str)]
    return key, "".join(strings) if strings else next(iter(parts), None), token


def _collection(script: str, position: int, is_object: bool, depth: int) -> tuple[Any, int]:
    entries = []
    while True:
        key, value, end = _entry(script, position, depth)
        entries.append((key, value))
        position = end.end()
        if not end["end"]:
            break
    if is_object:
        return {key: value for key, value in entries if key}, position
    values = [value for _, value in entries]
    return values[:-1] if values[-1] is None else values, position


def _unquoted(string: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2] or escape[3]
        return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])

    # Characters beyond the first plane are escaped as two halves.
    return _ESCAPE.sub(character, string[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
