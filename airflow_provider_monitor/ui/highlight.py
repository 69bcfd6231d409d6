"""Marks parts of a message, and the changes between two texts."""

import re
from difflib import SequenceMatcher, unified_diff

from markupsafe import Markup, escape

# A word or a sign, with the space after it. In a script without spaces, each character is one.
_WORD = re.compile(r"""(?:[^\s.,;:!?"“”()\u0e00-\u0eff\u3000-\u9fff]+|\S)\s*""")
_MOST_WORDS_COMPARED = 3000  # the time grows with their square


def tagged(text: str, pattern: re.Pattern[str], tag: str) -> Markup:
    """The text, escaped, with the pattern's one group in the tag wherever it matches."""
    wrapped, parts = Markup("<{0}>{1}</{0}>"), pattern.split(text)
    return Markup().join(wrapped.format(tag, part) if n % 2 else part for n, part in enumerate(parts))


def unified_patch(before: str, after: str, name: str) -> list[str]:
    return list(unified_diff(before.splitlines(), after.splitlines(), name, name, lineterm=""))


def changed_paragraphs(before: str, after: str) -> list[Markup]:
    """Each run of paragraphs that differ, with the removed and the added words marked."""
    old, new = before.splitlines(), after.splitlines()
    return [
        _changed_words("\n".join(old[i:j]), "\n".join(new[k:m]))
        for kind, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if kind != "equal"
    ]


def _changed_words(before: str, after: str) -> Markup:
    old, new = _WORD.findall(before), _WORD.findall(after)
    if max(len(old), len(new)) > _MOST_WORDS_COMPARED:
        old, new = [before], [after]
    matcher = SequenceMatcher(None, [word.rstrip() for word in old], [word.rstrip() for word in new])
    marked = Markup()
    for kind, i, j, k, m in matcher.get_opcodes():
        removed, added = "".join(old[i:j]), "".join(new[k:m])
        marked += escape(added) if kind == "equal" else _marked(removed, "del") + _marked(added, "ins")
    return marked


def _marked(text: str, tag: str) -> Markup:
    words = text.rstrip()
    return Markup("<{0}>{1}</{0}>{2}").format(tag, words, text[len(words) :]) if words else Markup()
