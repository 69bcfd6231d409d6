"""The words around a document's hits."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

from markupsafe import Markup

from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.query.matching import Hit

_BEFORE, _LENGTH = 80, 260
_LONGEST_WORD = 30  # past this there are no spaces to cut at
_SPACE = re.compile(r"\s")


class Snippet(NamedTuple):
    text: str
    marks: tuple[tuple[int, int], ...] = ()
    """The hits, as offsets in `text`."""

    @classmethod
    def whole(cls, document: Document, hits: Sequence[Hit], field: str = "title") -> Self:
        marks = tuple((start, end) for name, start, end in hits if name == field)
        return cls(_SPACE.sub(" ", _value(document, field)), marks)

    def html(self) -> Markup:
        """The text, escaped, with each hit in `<mark>`."""
        marked = Markup("<mark>{}</mark>")
        return Markup().join(marked.format(part) if n % 2 else part for n, part in enumerate(self._parts()))

    def bracketed(self) -> str:
        """The text with each hit in square brackets."""
        return "".join(f"[{part}]" if n % 2 else part for n, part in enumerate(self._parts()))

    def _parts(self) -> list[str]:
        """Every second one is a hit."""
        cuts = [0, *(offset for mark in self.marks for offset in mark), len(self.text)]
        return [self.text[start:end] for start, end in pairwise(cuts)]


def snippet(document: Document, hits: Sequence[Hit]) -> Snippet:
    """A line or two with the most different hits. A title, which is shown anyway, is the last choice."""
    names = [name for name, _, _ in hits]
    field = next((name for name in names if name not in ("title", "headline")), names[0] if names else "text")
    text, marks = Snippet.whole(document, hits, field)

    def variety(first: int) -> int:
        shown = [mark for mark in marks[first : first + 10] if mark[1] <= marks[first][0] + _LENGTH - _BEFORE]
        return len({text[start:end].casefold() for start, end in shown})

    hit_start, hit_end = marks[max(range(len(marks)), key=variety)] if marks else (0, 0)
    start = max(0, hit_start - _BEFORE) if hit_end > _LENGTH - _BEFORE else 0
    start = start and (text.find(" ", start, start + _LONGEST_WORD) + 1 or start)
    end = max(start + _LENGTH, hit_end)
    if end < len(text):
        space = text.rfind(" ", max(hit_end, end - _LONGEST_WORD), end + 1)
        end = space if space > 0 else end
    opening, closing = "… " if start else "", " …" if end < len(text) else ""
    shift = len(opening) - start
    inside = tuple((max(a, start) + shift, min(b, end) + shift) for a, b in marks if a < end and b > start)
    return Snippet(opening + text[start:end] + closing, inside)


def _value(document: Document, field: str) -> str:
    match field.split("."):
        case ["slides", number, "caption"]:
            return document.slides[int(number)].caption or ""
        case ["authors", number]:
            return document.authors[int(number)]
    return getattr(document, field) or ""
