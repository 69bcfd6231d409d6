"""Reads a section's typed fields on an article."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeVar, cast

from airflow_provider_monitor.config.filters import Field
from airflow_provider_monitor.config.section import BUILT_IN_FIELDS, SectionConfig
from airflow_provider_monitor.extract.dates import parse_date
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.images import image_of
from airflow_provider_monitor.extract.locate import Match, locate
from airflow_provider_monitor.extract.numbers import parse_number
from airflow_provider_monitor.extract.safe_html import safe_html
from airflow_provider_monitor.extract.text import clean

_LONGEST_QUOTE = 60
_SPELLED_OUT_URL = re.compile(r"(?:https?:/)?/\S+")  # any other words would pass for a relative link
_Value = TypeVar("_Value")


@dataclass
class FieldValues:
    values: dict[str, Any] = field(default_factory=dict)
    """Every configured field, None if it is missing."""
    notes: list[str] = field(default_factory=list)
    """Why each missing field is missing."""


def read_fields(html: Html, config: SectionConfig) -> FieldValues:
    """`published` is a datetime, `authors` a list of all its matches, and any other value fits in JSON."""
    result = FieldValues()
    for name, rule in config.fields.items():
        try:
            result.values[name] = _read(name, rule, locate(rule, html), html, config)
        except ValueError as reason:
            result.values[name] = None
            result.notes.append(f"field `{name}`: {reason}")
    return result


def field_value(name: str, rule: Field, matches: list[Match], html: Html, config: SectionConfig) -> Any:
    """The value that the field would have with these matches, or None."""
    try:
        return _read(name, rule, matches, html, config)
    except ValueError:
        return None


def _read(name: str, rule: Field, matches: list[Match], html: Html, config: SectionConfig) -> Any:
    if not matches:
        raise ValueError(f"nothing matched `{rule}`")
    if name == "authors" and (authors := list(filter(None, map(_text_of, matches)))):
        return list(dict.fromkeys(authors))
    value = _first_fitting(matches, rule.type or BUILT_IN_FIELDS.get(name, "text"), _Types(html, config))
    return value.isoformat() if isinstance(value, datetime) and name != "published" else value


def _first_fitting(matches: list[Match], kind: str, types: "_Types") -> object:
    read, complaints = types.reader(kind), []
    for match in matches:
        try:
            return read(match)
        except ValueError as misfit:
            if text := _text_of(match):
                complaints.append(f"`{_quoted(text)}` {misfit}")
    raise ValueError(complaints[0] if complaints else f"what matched holds no `{kind}` value")


def _text_of(match: Match) -> str:
    """A `meta` element has no text but its content."""
    return match.line() or ("" if match.element is None else clean(match.element.get("content", "")))


def _quoted(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"


def _present(value: _Value | None, complaint: str) -> _Value:
    if not value:
        raise ValueError(complaint)
    return value


@dataclass
class _Types:
    """One reader for each field type. Each raises ValueError, with the end of a sentence, on a misfit."""

    html: Html
    config: SectionConfig

    def reader(self, kind: str) -> Callable[[Match], object]:
        readers: dict[str, Callable[[Match], object]] = {
            "text": self.text,
            "geopoint": self.text,
            "number": self.number,
            "price": self.number,
            "date": self.date,
            "url": self.url,
            "image": self.image,
            "raw html": self.raw_html,
            "safe html": self.safe_html,
        }
        return readers[kind]

    @property
    def language(self) -> str | None:
        return self.config.language or self.html.root.get("lang")

    def text(self, match: Match) -> str:
        return _present(_text_of(match), "is empty")

    def number(self, match: Match) -> int | float:
        if type(match.data) in (int, float) and abs(match.data) < math.inf:
            return cast("int | float", match.data)  # JSON writes numbers one way in every language
        return parse_number(_text_of(match), self.language)

    def date(self, match: Match) -> datetime:
        zone, now = self.config.timezone, self.html.page.fetched_at
        texts = ("" if match.element is None else match.element.get("datetime", ""), _text_of(match))
        moments = (parse_date(text, zone=zone, language=self.language, now=now) for text in texts)
        return _present(next(filter(None, moments), None), "is not a date")

    def url(self, match: Match) -> str:
        reference = match.reference()
        if reference is None and _SPELLED_OUT_URL.fullmatch(text := _text_of(match)):
            reference = text
        return _present(
            self.html.resolve(reference and reference.strip().strip("'\"")), "is not a web address"
        )

    def image(self, match: Match) -> str:
        return _present(image_of(match, self.html), "is not a picture")

    def raw_html(self, match: Match) -> str:
        return _present(match.markup(), "is empty")

    def safe_html(self, match: Match) -> str:
        return _present(safe_html(match.markup()), "has nothing that is safe to keep")
