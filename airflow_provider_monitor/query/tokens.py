"""Cuts text into tokens, and folds each into the key by which it is compared.

The store's index holds these keys, so a change to them needs a migration that builds it again.
"""

import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

import regex

Kind = Literal["word", "character", "symbol"]

_APOSTROPHES = "'’‘‛′´`＇ʼʻʹʾʿ׳"
_HYPHENS = r"\-‐‑−－﹣־_＿·*\u200b\u200c"
_INVISIBLE = r"[\p{Cf}--[\u200b\u200c]]"  # soft hyphens and marks of direction, but not these two breaks
_THAI_LIKE = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_CHARACTER = (
    rf"[[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}ーｰ\p{{Hangul}}{_THAI_LIKE}]--[\p{{P}}\p{{M}}\p{{Nd}}\p{{Sc}}]]"
)
_UNSPACED = rf"[{_CHARACTER}--\p{{Hangul}}]"
_ABJAD = r"[[\p{Arabic}\p{Hebrew}ـ]&&\p{L}]"
_LETTER = rf"[[\p{{L}}\p{{Nd}}\p{{Nl}}]--{_CHARACTER}--{_ABJAD}--[{_APOSTROPHES}]]"
_SYMBOL = r"[[\p{Sc}\p{Sm}\p{So}&＆#＃@＠%％٪‰§]--[™®©℠−\ufffd]]"


def _pattern(source: str) -> regex.Pattern[str]:
    return regex.compile(source, regex.VERSION1)


def _token_pattern(wildcards: str) -> regex.Pattern[str]:
    """A word ends where its script changes to or from Arabic or Hebrew. A number keeps its separators."""
    inside = rf"\p{{M}}{_INVISIBLE}{wildcards}"
    abjad = rf"{f'[{wildcards}]*+' if wildcards else ''}{_ABJAD}[{_ABJAD}{inside}]*"
    other = rf"[{_LETTER}{wildcards}](?:[{_LETTER}{inside}]+|(?<=\d)[.,．٫٬](?=\d))*"
    return _pattern(
        rf"(?<word>{abjad}|{other}|\p{{No}})|(?<character>(?={_CHARACTER})\X)|(?<symbol>\p{{RI}}{{2}}|{_SYMBOL})"
    )


_TOKEN, _TOKEN_OR_WILDCARD = _token_pattern(""), _token_pattern("*?")
# Up to a capital or a digit: #ACMEProductRecall27 has four parts.
_TAG_PART = _pattern(r".+?(?:(?<=\p{Ll})(?=\p{Lu}|\d)|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2}|\d)|$)")
_JOINER = _pattern(rf'[{_HYPHENS}{_APOSTROPHES}]|(?<=\p{{Hebrew}})["״”](?=\p{{Hebrew}})')
_INITIALS = _pattern(r"(?<=(?<![\p{L}\d])\p{L})[.．](?=\p{L}(?![\p{L}\d]))")
# Closed up, these would be other words: she'll, d'une, 2-1.
_STAYS_OPEN = _pattern(
    rf"[{_APOSTROPHES}](?i:ll|d|re|ve|m|t)\b|(?<=\b(?i:[cdjlmnst]|qu))[{_APOSTROPHES}]\p{{Ll}}|(?<=\d).\d"
)
_MOST_PARTS = 4  # a longer compound is closed up only as a whole

_IGNORED = _pattern(rf"[\p{{Cf}}\p{{Variation_Selector}}\sـ{_APOSTROPHES}]")
# Marks in other scripts, such as Devanagari's vowels and kana's voicing, make a different word.
_ACCENT = _pattern(r"[\u0300-\u036f\u064b-\u065f\u0670[\p{Hebrew}&&\p{Mn}]]")
_THOUSANDS = _pattern(r"[.,](?=\d{3}(?!\d))")
_PLAIN_LETTERS = dict(zip("ıøłđðħŧىیةکґ٬٫æœþ", [*"iolddhtييهكг,.", "ae", "oe", "th"], strict=True))

_ARABIC_PREFIXES = [f"{a}{b}{c}" for a in ("", *"وف") for b in ("", *"بكل") for c in ("", "ال")]
_HEBREW_PREFIXES = [f"{a}{b}{c}" for a in ("", "ו") for b in ("", "ש", "כש") for c in ("", *"בכלמה", "מה")]
# Each prefix with what may stand in its place: nothing, or the article that it has absorbed.
_PREFIXES = {prefix: [""] for prefix in (*_ARABIC_PREFIXES, *_HEBREW_PREFIXES) if prefix}
_PREFIXES |= {f"{a}لل": ["", "ال"] for a in ("", *"وف")}
_PREFIXES |= {prefix: ["", "ה"] for prefix in _HEBREW_PREFIXES if prefix.endswith((*"בכל",))}
_LONGEST_PREFIX = max(map(len, _PREFIXES))

CHARACTER = _pattern(rf"(?={_CHARACTER})\X")
"""A character of a script in which words are not set apart, or take endings as Korean's do."""
GAP = _pattern(rf"[^{_LETTER}{_ABJAD}{_CHARACTER}\p{{No}}\n\v\f\r\x85\u2028\u2029]*")
"""What may stand between two words of a phrase."""
UNSPACED_CHUNK = _pattern(rf"(?={_UNSPACED})\X|[^\s{_UNSPACED}]+|\s")
"""Cuts text around each space, and around each character of a script that has none."""
UNUSUAL_LETTER = _pattern(rf"[\p{{L}}--{_LETTER}]")
"""A word with none of these, and only letters, is one token with one key."""
HANGUL = _pattern(r"\p{Hangul}")
_IS_THAI_LIKE = _pattern(f"[{_THAI_LIKE}]")


class Token(NamedTuple):
    start: int
    end: int
    kind: Kind
    key: str


def tokenise(text: str, *, wildcards: bool = False) -> list[Token]:
    """The words, symbols and unspaced characters. Punctuation parts words, and so do a hashtag's capitals."""
    tokens = []
    for found in (_TOKEN_OR_WILDCARD if wildcards else _TOKEN).finditer(text):
        start, end = found.span()
        is_tag = found.lastgroup == "word" and text.endswith((*"#＃@＠",), 0, start)
        parts = _TAG_PART.finditer(text, start, end) if is_tag else [found]
        tokens += [Token(*part.span(), cast(Kind, found.lastgroup), fold(part[0])) for part in parts]
    return [token for token in tokens if token.key]


def fold(token: str) -> str:
    """The token without its case, accents and typography. Spaces stay, so many can be folded at once."""
    folded = token.lower() if token.isascii() else unicodedata.normalize("NFC", token.translate(_FOLDED))
    return _THOUSANDS.sub("", folded).replace(",", ".") if "," in folded or "." in folded else folded


class _FoldedCharacters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        plain = _ACCENT.sub("", unicodedata.normalize("NFKD", exact(chr(code)).casefold()))
        self[code] = "".join(str(unicodedata.decimal(each, _PLAIN_LETTERS.get(each, each))) for each in plain)
        return self[code]


_FOLDED = _FoldedCharacters({ord(" "): " "})


def exact(token: str) -> str:
    """The token with its case and accents, but without its typography."""
    return token if token.isascii() else _IGNORED.sub("", unicodedata.normalize("NFKC", token))


def compounds(text: str, tokens: list[Token]) -> Iterator[range]:
    """The runs of tokens that may also be written as one word: e-mail, U.S., McDonald's, CO₂."""
    first = 0
    for last in range(1, len(tokens)):
        if not _closes_up(text, tokens, last):
            first = last
            continue
        yield from (range(start, last + 1) for start in range(max(first, last + 1 - _MOST_PARTS), last))
        if last - first >= _MOST_PARTS and not _closes_up(text, tokens, last + 1):
            yield range(first, last + 1)


def is_initials(text: str, token: Token) -> bool:
    """Whether a dot joins this letter to another."""
    return bool(_INITIALS.match(text, token.end))


def without_prefixes(key: str) -> list[str]:
    """What an Arabic or Hebrew word may be, if it starts with a conjunction, preposition or article."""
    if key.isascii():
        return []
    lengths = range(1, min(_LONGEST_PREFIX, len(key) - 2) + 1)
    return [article + key[n:] for n in lengths for article in _PREFIXES.get(key[:n], ())]


def words(text: str, tokens: list[Token]) -> list[tuple[int, int, float]]:
    """The start, end and weight of each word that NEAR counts. An unspaced character is part of a word."""
    counted: list[tuple[int, int, float]] = []
    was_whole = False
    for start, end, kind, key in tokens:
        if kind == "symbol":
            continue
        is_whole = kind == "word" or bool(HANGUL.match(key))
        if was_whole and is_whole and _is_joined(text, counted[-1][1], start):
            start = counted.pop()[0]
        counted.append((start, end, 1 if is_whole else 0.25 if _IS_THAI_LIKE.match(key) else 0.5))
        was_whole = is_whole
    return counted


def _closes_up(text: str, tokens: list[Token], index: int) -> bool:
    if index == len(tokens):
        return False
    before, token = tokens[index - 1], tokens[index]
    are_words = before.kind == token.kind == "word"
    return are_words and _is_joined(text, before.end, token.start) and not _STAYS_OPEN.match(text, before.end)


def _is_joined(text: str, end: int, start: int) -> bool:
    if start - end != 1:
        return start == end
    return bool(_JOINER.match(text, end) or _INITIALS.match(text, end))
