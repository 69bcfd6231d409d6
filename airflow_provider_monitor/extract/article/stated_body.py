"""The body that a page states in its data, and what the text that it shows lacks of it."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import Any

from airflow_provider_monitor.extract.article.metadata.structured_data import plain
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.embedded_json import json_in_text, whole_scripts
from airflow_provider_monitor.extract.dom.locate import Match

# In bytes.
_LONGEST_STUB = 1500  # beside a longer text, a page's scripts are not worth parsing
_LEAST_LOSS = 200

_LOST_SHARE = 0.15  # less may be a credit, a teaser or an appeal that is left out on purpose
_DEEPEST = 30  # levels of JSON
_SHORTEST_QUOTE = 20  # letters; a shorter sentence may be a part of another
_SENTENCE_END = re.compile(r"(?<=[.!?؟।]) |(?<=[。！？])")
_LETTER = re.compile(r"""(?:(?<!\S)["“„‘'«(¿¡$€£])?\w""")
_RUN = re.compile(".{1,12}")
_NO_LETTERS = re.compile(r"\W+")
_UNESCAPED = re.compile("[A-Za-z0-9]+")
_BODY_KEY = re.compile(r"body|content|text|html|blocks|paragraphs|elements", re.IGNORECASE)
_TEXT_KEY = re.compile(rf"{_BODY_KEY.pattern}|value|children|rendered|data|items|json|caption", re.IGNORECASE)


def completed(shown: list[str], page: ArticlePage) -> tuple[list[str], bool]:
    """The lines with what they lack of the stated body, and whether some may be missing even so.

    A site's own JSON follows no standard, so there is no telling whether all of it was understood.
    """
    declared = next(page.values("articleBody"), None)
    lines = _merged(shown, _lines(declared)) if isinstance(declared, str) else shown
    if _size(lines) > _LONGEST_STUB:
        return lines, False
    fuller = _merged(lines, max(_embedded_bodies(page), key=_size, default=[]))
    return fuller, fuller != lines


def _merged(shown: list[str], stated: list[str]) -> list[str]:
    """The shown lines with the stated text that lies between them, if that is much."""
    if not shown:
        return stated
    # Beside a stub, even a small loss is most of the article.
    tolerated = min(max(_LEAST_LOSS, _LOST_SHARE * _size(stated)), _size(shown))
    if _size(set(stated).difference(shown)) <= tolerated:
        return shown
    text = "\n".join(stated)
    letters = _letters(text)
    sentences = [(at, _letters(each)) for at, line in enumerate(shown) for each in _SENTENCE_END.split(line)]
    gaps = list(_gaps(sentences, letters))
    # A sentence that differs by a few words, such as those of a link, is not lost.
    reworded = "".join(own for _, own in sentences if own not in letters)
    runs = (run for _, start, end in gaps for run in _RUN.findall(letters, start, end))
    if _size(run for run in runs if run not in reworded) <= tolerated:
        return shown
    # Each letter's place in the text, or that of the quotation mark before it.
    places, lines = [*(letter.start() for letter in _LETTER.finditer(text)), len(text)], list(shown)
    for at, start, end in reversed(gaps):
        lines[at:at] = text[places[start] : places[end]].strip().split("\n")
    return lines


def _gaps(sentences: list[tuple[int, str]], letters: str) -> Iterator[tuple[int, int, int]]:
    """Each run of the letters that is not shown: the line that it belongs before, its start and its end."""
    spans, end = [], 0
    for number, own in sentences:
        start = end if letters.startswith(own, end) else letters.find(own)
        if own and (start == end or (start >= 0 and len(own) >= _SHORTEST_QUOTE)):
            end = start + len(own)
            spans.append((start, end, number))
    at = end = 0
    for start, stop, number in [*sorted(spans), (len(letters), len(letters), 0)]:
        if start > end:
            yield at, end, start
        at, end = max(at, number + 1), max(end, stop)


def _letters(text: str) -> str:
    """The text without what two copies of it may differ in, such as quotes and dashes."""
    return _NO_LETTERS.sub("", text)


def _embedded_bodies(page: ArticlePage) -> Iterator[list[str]]:
    """The texts that stand beside the article's title in the JSON of the page's scripts."""
    if not (title := page.title()):
        return
    word = max(_UNESCAPED.findall(title), key=len, default="")  # spares parsing most scripts
    scripts = (script for script in whole_scripts(page.html.scripts) if word in script)
    pending = [value for script in scripts for value in json_in_text(script)]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += node
        elif isinstance(node, dict):
            pending += node.values()
            bodies = [value for key, value in node.items() if _BODY_KEY.search(key)]
            if bodies and "@type" not in node and _has_title(node, title):
                yield from ([line for part in _parts(body) for line in _lines(part)] for body in bodies)


def _has_title(node: dict[str, Any], title: str) -> bool:
    values = (
        each for value in node.values() for each in (value.values() if isinstance(value, dict) else [value])
    )
    return any(
        isinstance(each, str) and len(each) < 2 * len(title) and plain(each) == title for each in values
    )


def _parts(value: Any, depth: int = 0) -> list[str]:
    """The text of each item of the outermost list, whose inner lists hold the pieces of a paragraph."""
    if isinstance(value, str):
        return [] if value.startswith(("http", "/")) else [value]
    if isinstance(value, list) and depth < _DEEPEST:
        return [" ".join(_parts(item, depth + 1)) for item in value]
    if isinstance(value, dict) and depth < _DEEPEST:
        texts = (inner for key, inner in value.items() if _TEXT_KEY.search(key) and "type" not in key.lower())
        return [part for inner in texts for part in _parts(inner, depth + 1)]
    return []


def _lines(text: str) -> list[str]:
    return list(map(unescape, Match(data=text, source=text).lines()))  # some sites escape it twice


def _size(lines: Iterable[str]) -> int:
    return sum(len(line.encode()) for line in lines)
