"""Reads a section's typed fields from an article: text, numbers, dates, addresses and HTML."""

import math
import re
import unicodedata
from datetime import datetime
from functools import lru_cache, partial
from typing import Any, NamedTuple

from lxml import etree

from airflow_provider_monitor.config.filters import Field
from airflow_provider_monitor.config.section import BUILT_IN_FIELDS, SectionConfig
from airflow_provider_monitor.extract.dom.html import Html, parse_markup
from airflow_provider_monitor.extract.dom.images import image_of
from airflow_provider_monitor.extract.dom.locate import Match, locate
from airflow_provider_monitor.extract.dom.names import HEADINGS
from airflow_provider_monitor.extract.dom.text import clean
from airflow_provider_monitor.extract.fields.dates import parse_date, without_update
from airflow_provider_monitor.extract.fields.printed_dates import locale_of

_LONGEST_QUOTE = 60  # characters
_SPELLED_OUT_URL = re.compile(r"(?:https?:/)?/\S+")  # any other words would pass for a relative link

# Numbers.
_DIGIT = re.compile(r"\d")
_RAISED_PART = re.compile(r"\d[⁰¹²³⁴-⁹⁻^]")  # an exponent, or cents
_MARKS = str.maketrans({"٫": ".", "٬": "'", "’": "'", "，": ",", "．": ".", "−": "-", "–": "-"})
_NUMBER = re.compile(r"(?:(?<![\w.,])[.,])?\d+(?:[.,]\d+|[ ']\d{3}(?!\d))*")
# Thousands, or the lakhs and crores of South Asia.
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")
_DECIMAL = re.compile(r"(?P<whole>.*)(?P<mark>[.,])(?P<fraction>\d+)")
# The minus of `-5`, `-$5` or `-R$ 5`, but not the hyphen of `A-5` or the dash of `Fare - 5`.
_MINUS = re.compile(r"(?<!\w)-(?:[A-Z]{0,2}[^\w\s-] ?)?$")

# The tags of safe HTML.
_KEPT = frozenset(
    """br p big em small strong sub sup ins del code kbd samp tt var pre listing plaintext abbr acronym
    address bdo blockquote q cite dfn table tr th td tbody ul ol li dl dd dt""".split()  # noqa: SIM905
)
_REPLACED = dict.fromkeys((*HEADINGS, "b"), "strong") | {"i": "em"}
_DROPPED_WITH_CONTENT = ("script", "style", "img", "input")


class FieldValues(NamedTuple):
    values: dict[str, Any]
    """Every configured field, None if it is missing."""
    notes: list[str]
    """Why each missing field is missing."""


def read_fields(html: Html, config: SectionConfig) -> FieldValues:
    """Every field of the section. Values fit in JSON, but `published` is a datetime."""
    result = FieldValues(dict.fromkeys(config.fields), [])
    for name, rule in config.fields.items():
        try:
            result.values[name] = _read(name, rule, locate(rule, html), html, config)
        except ValueError as reason:
            result.notes.append(f"field `{name}`: {reason}")
    return result


def field_value(name: str, rule: Field, matches: list[Match], html: Html, config: SectionConfig) -> Any:
    """The value that the field would have with these matches, or None."""
    try:
        return _read(name, rule, matches, html, config)
    except ValueError:
        return None


def safe_html(markup: str) -> str:
    """The markup with only harmless tags and no attributes. Other elements keep just their content."""
    import bleach

    tree = parse_markup(f"<body>{markup}")[-1]
    etree.strip_elements(tree, *_DROPPED_WITH_CONTENT, with_tail=False)
    for element in list(tree.iter(*_REPLACED)):
        element.tag = _REPLACED[str(element.tag)]
    serialised = Match(element=tree).markup()
    if tree.find(".//plaintext") is not None:  # it has no end, so the tags that lxml closes would become text
        serialised = serialised[: serialised.rindex("</plaintext>")]
    return bleach.clean(serialised, tags=_KEPT, attributes={}, strip=True).strip()


def _read(name: str, rule: Field, matches: list[Match], html: Html, config: SectionConfig) -> Any:
    """The first match that fits the field's type, or all matches for `authors`. Else raises ValueError."""
    if not matches:
        raise ValueError(f"nothing matched `{rule}`")
    if name == "authors" and (authors := list(filter(None, map(_text_of, matches)))):
        return list(dict.fromkeys(authors))
    kind = rule.type or BUILT_IN_FIELDS.get(name, "text")
    if name == "published":
        matches = _publication_first(matches)
    problems = []
    for match in matches:
        try:
            value = _typed(kind, match, html, config)
            return value.isoformat() if isinstance(value, datetime) and name != "published" else value
        except ValueError as error:
            if text := _text_of(match):
                problems.append(f"`{_quoted(text)}` {error}")
    raise ValueError(problems[0] if problems else f"what matched holds no `{kind}` value")


def _publication_first(matches: list[Match]) -> list[Match]:
    """The matches, after what is left of them without the dates of changes."""
    first = []
    for match in matches:
        rest = without_update(text := _text_of(match))
        has_stamp = match.element is not None and "datetime" in match.element.attrib
        if rest == text or _DIGIT.search(rest):
            first.append(match if rest == text or has_stamp else Match(text=rest))
    return first + matches


def _text_of(match: Match) -> str:
    """The match's text, or the `content` of a `meta` element."""
    return match.line() or ("" if match.element is None else clean(match.element.get("content", "")))


def _quoted(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"


def _typed(kind: str, match: Match, html: Html, config: SectionConfig) -> object:
    """The match as a value of this type. Raises ValueError with what is wrong, such as "is not a date"."""
    language = config.language or html.root.get("lang")
    if kind in ("number", "price"):
        is_json_number = type(match.data) in (int, float) and abs(match.data) < math.inf
        return match.data if is_json_number else _parse_number(_text_of(match), language)
    value: object
    if kind == "date":
        texts = ("" if match.element is None else match.element.get("datetime", ""), _text_of(match))
        read = partial(parse_date, zone=config.timezone, language=language, now=html.page.fetched_at)
        value, problem = next(filter(None, map(read, texts)), None), "is not a date"
    elif kind == "url":
        reference = match.reference() or (text if _SPELLED_OUT_URL.fullmatch(text := _text_of(match)) else "")
        value, problem = html.resolve(reference.strip().strip("'\"")), "is not a web address"
    elif kind == "image":
        value, problem = image_of(match, html), "is not a picture"
    elif kind == "safe html":
        value, problem = safe_html(match.markup()), "has nothing that is safe to keep"
    else:
        value, problem = match.markup() if kind == "raw html" else _text_of(match), "is empty"
    if not value:
        raise ValueError(problem)
    return value


def _parse_number(text: str, language: str | None) -> int | float:
    """The one number in the text. Raises ValueError if there is none, or several, or it is ambiguous."""
    text = re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), clean(text).translate(_MARKS))
    found = list(_NUMBER.finditer(text))
    if len(found) != 1 or _RAISED_PART.search(text):
        raise ValueError("holds several numbers" if found else "is not a number")
    value = _number(found[0][0], language)
    return -value if _MINUS.search(text[: found[0].start()]) else value


def _number(digits: str, language: str | None) -> int | float:
    whole, fraction = _as_whole(digits), _as_fraction(digits)
    if whole is not None and fraction is not None:  # only the language tells what `1,234` is
        mark = _decimal_mark(language)
        if mark is None:
            raise ValueError("may be thousands or a fraction; set the section's `language`")
        return fraction if mark in digits else whole
    if (value := fraction if whole is None else whole) is None:
        raise ValueError("is not a number")
    return value


def _as_whole(digits: str) -> int | None:
    is_whole = digits.isdigit() or _GROUPED.fullmatch(digits)
    return int(re.sub(r"\D", "", digits)) if is_whole and len(digits) < 100 else None


def _as_fraction(digits: str) -> float | None:
    parts = _DECIMAL.fullmatch(digits)
    if not parts or parts["mark"] in parts["whole"] or (whole := _as_whole(parts["whole"] or "0")) is None:
        return None
    return float(f"{whole}.{parts['fraction']}")


@lru_cache(maxsize=256)
def _decimal_mark(language: str | None) -> str | None:
    from babel.numbers import get_decimal_symbol

    locale = locale_of(language)
    return None if locale is None else get_decimal_symbol(locale)
