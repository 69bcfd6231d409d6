"""The kinds of value that a section's keys take, each with its check, and hints for typing errors."""

import re
import string
import zoneinfo
from collections.abc import Collection, Iterable
from datetime import date, timedelta
from functools import cache
from itertools import pairwise
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, GetJsonSchemaHandler, WithJsonSchema

from airflow_provider_monitor.model.urls import web_address

BROKEN_CONFIG_TAG = "broken config"
"""Marks the DAG of a section whose file cannot be loaded, so that the pages can tell it from others."""
NO_PASSWORDS = (
    "holds a `user:password@`, which Airflow would show; put the login in a connection, and name that, "
    "as in `fetch: {connection: paper}` or `s3://lake@bucket/news`"
)

_PASSWORD_IN_URL = re.compile(r"\w://[^\s/?#@:'\"\[\]]*:[^\s/?#@]+@")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DURATION_PART = (
    r"(\d{1,6}(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?|d(?:ays?)?|w(?:eeks?)?)\s*"
)
_CURLY_ATTRIBUTE = re.compile(r"\[[^\]'\"=]+=\s*[“”„‘’]")
_SECOND_URL = re.compile(r"\S\s+-?https?://|^[^?]*[,;]https?://", re.IGNORECASE)
_SEVERAL_PATHS = re.compile(r"/(?:[,;] ?| )/")
_EMPTY_CHOICE = re.compile(r"^\||(?<!\\)\|$")
_WORD_IN_BRACKETS = re.compile(r"\[[^\W\d_]{2,}(?: \w+)*\]")
_SHORTEST_SCHEDULE = timedelta(seconds=10)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A "did you mean" to end an error message with, or an empty string."""
    import difflib

    by_lower_case = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f"; did you mean `{by_lower_case[close[0]]}`?" if close else ""


def spacing_hint(value: str) -> str:
    """A hint if the value starts with a key or a dash that lacks its space, or else an empty string."""
    if glued := re.match(r"[a-z_]+:(?!//)(?=\S)|-(?=\S)", value):
        return f"; put a space after `{glued[0]}`"
    return ""


def unknown_key(key: str, known: Collection[str]) -> str:
    return f"unknown key `{key}`" + (suggestion(key, known) or (f"; use {', '.join(known)}" if known else ""))


def has_password(text: str) -> bool:
    return _PASSWORD_IN_URL.search(text) is not None


def variables_in(template: str) -> list[str]:
    return [name for _, name, _, _ in string.Formatter().parse(template) if name is not None]


def _read_duration(text: str) -> timedelta | None:
    if not re.fullmatch(f"(?:{_DURATION_PART})+", text := text.strip().lower()):
        return None
    parts = [
        timedelta(**{_UNITS[unit[0]]: float(amount)}) for amount, unit in re.findall(_DURATION_PART, text)
    ]
    is_a_list = any(timedelta() < first < then for first, then in pairwise(parts))  # `2h 1d`, unlike `1d 2h`
    return None if is_a_list else sum(parts, timedelta())


def _duration(value: object) -> timedelta:
    duration = value if isinstance(value, timedelta) else _read_duration(str(value))
    if duration is None:
        raise ValueError(f"`{value}` is not a length of time; write it like `30s`, `15m`, `2h` or `1d`")
    return duration


def _seconds(value: object) -> object:
    duration = _read_duration(value) if isinstance(value, str) else None
    return value if duration is None else duration.total_seconds()


def _schedule(value: object) -> timedelta | str:
    interval = value if isinstance(value, timedelta) else _read_duration(str(value))
    if interval is None:
        return _cron(" ".join(str(value).split()))
    if interval < _SHORTEST_SCHEDULE:
        raise ValueError(f"`{value}` is too often; the shortest interval is 10s")
    return interval


def _watch(value: object) -> timedelta | str | None:
    word = str(value).strip().lower()
    if word in ("auto", "true", "yes", "on"):
        return "auto"
    if word in ("none", "false", "no", "off"):
        return None
    if not isinstance(value, timedelta) and _read_duration(word) is None:
        raise ValueError(f"`{value}` is neither `auto` nor an interval like `30s` or `1m`")
    return _schedule(value)


@cache
def _cron(expression: str) -> str:
    from croniter import croniter

    try:
        croniter(expression).get_next()  # also refuses dates that never come, such as 30 February
    except (ValueError, KeyError):
        raise ValueError(
            f"`{expression}` is neither an interval like `15m` nor a cron string like `*/15 6-22 * * *`"
        ) from None
    return expression


def _zone(name: str) -> str:
    try:
        zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        # An abbreviation's nearest spelling is a zone somewhere else: `EST` for `CEST`.
        zones = [zone for zone in zoneinfo.available_timezones() if "/" in zone or zone == name.upper()]
        hint = suggestion(name, zones) or "; use a name like `Europe/Madrid`"
        raise ValueError(f"`{name}` is not a time zone{hint}") from None
    return name


def _language(tag: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*", tag):
        raise ValueError(f"`{tag}` is not a language code; write it like `es` or `en-GB`")
    language, *subtags = re.split("[-_]", tag)
    return "-".join(
        [language.lower(), *(part.title() if len(part) == 4 else part.upper() for part in subtags)]
    )


def _encoding(label: str) -> str:
    from w3lib.encoding import resolve_encoding

    if not resolve_encoding(label):
        raise ValueError(f"`{label}` is not a text encoding; write it like `utf-8` or `windows-1251`")
    return label


def _url(typed: str) -> str:
    if _SECOND_URL.search(typed):  # it would pass for one address, and the second would never be read
        raise ValueError(f"`{typed}` is several addresses; give each a line that starts with `- `")
    return web_address(typed)


def _folder(path: str) -> str:
    if has_password(path):
        raise ValueError(NO_PASSWORDS)
    if not path:
        raise ValueError("needs a folder or an fsspec URL")
    return path


def _connection_id(name: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,250}", name):  # the value is not quoted, since it may be a secret
        raise ValueError("takes the id of an Airflow connection, which holds the address and the secrets")
    return name


def _url_template(template: str) -> str:
    names = variables_in(template)
    if wrong := [name for name in names if not name.isidentifier()]:
        raise ValueError(f"`{{{wrong[0]}}}` is not a variable; write a plain name like `{{region}}`")
    _url(re.sub(r"\{[^{}]*\}", "1", template))
    return template.strip()


def _day_template(template: str) -> str:
    if set(variables_in(_url_template(template))) != {"date"}:
        raise ValueError("needs the day, and no other variable, as in `/archive/{date:%Y/%m/%d}/`")
    template.format(date=date.min)
    return template.strip()


@cache
def _css(selector: str) -> str:
    from cssselect import SelectorError
    from parsel import css2xpath

    if _CURLY_ATTRIBUTE.search(selector):  # valid CSS, which would look for the quotes themselves
        raise ValueError(f"`{selector}` has curly quotes; use straight ones")
    if selector.startswith("-"):  # valid too, as the name of a tag that no page has
        raise ValueError(f"`{selector}` starts with a dash{spacing_hint(selector)}")
    try:
        _xpath(css2xpath(selector))
    except (SelectorError, ValueError) as error:
        hint = "; an XPath goes under `xpath:`" if selector.startswith(("/", "./", "(")) else ""
        hint = spacing_hint(selector) if selector.startswith(("css:", "xpath:", "regex:", "json:")) else hint
        raise ValueError(f"`{selector}` is not a CSS selector ({error}){hint}") from None
    return selector


@cache
def _xpath(expression: str) -> str:
    from parsel import Selector

    try:
        Selector(text="<a></a>").xpath(expression)
    except ValueError as error:
        cause = str(error).removeprefix("XPath error: ").removesuffix(f" in {expression}")
        raise ValueError(f"`{expression}` is not an XPath ({cause})") from None
    return expression


def _regex(pattern: str) -> str:
    import regex

    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"`{pattern}` is not a regular expression ({error})") from None
    if not pattern:
        raise ValueError("an empty regular expression matches everything")
    return pattern


def _exclusion(pattern: str) -> str:
    """Also refuses valid patterns that would exclude no story, or nearly all."""
    if _SEVERAL_PATHS.search(pattern):
        raise ValueError(f"`{pattern}` is read as one pattern; write a list as `[/ads/, /promo/]`")
    if _EMPTY_CHOICE.search(pattern):
        raise ValueError(f"`{pattern}` matches everything; remove the `|` at its edge, or write `\\|`")
    if _WORD_IN_BRACKETS.fullmatch(pattern):
        raise ValueError(f"`{pattern}` matches any one of these letters; write `\\{pattern[:-1]}\\]`")
    return _regex(pattern)


def _jmespath(expression: str) -> str:
    import jmespath

    try:
        jmespath.compile(expression)
    except jmespath.exceptions.JMESPathError as error:
        raise ValueError(
            f"`{expression}` is not JMESPath ({str(error).splitlines()[0].rstrip(':')})"
        ) from None
    return expression


def _tag(tag: str) -> str:
    if re.search("[,;]", tag):
        raise ValueError(f"`{tag}` is read as one tag; write a list as `[spain, tier 1]`")
    if not 0 < len(tag := " ".join(tag.split())) <= 100:  # Airflow refuses a longer one
        raise ValueError("a tag has 1 to 100 characters")
    if tag == BROKEN_CONFIG_TAG:
        raise ValueError(f"the tag `{tag}` is taken; it marks the DAG of a config with a mistake")
    return tag


def _distinct_tags(tags: tuple[str, ...]) -> tuple[str, ...]:
    return tuple({tag.casefold(): tag for tag in tags}.values())


def has_any_tag(tags: Iterable[str], wanted: Iterable[str]) -> bool:
    """Whether one of the wanted tags is among the tags, in any letter case."""
    return not set(map(str.casefold, tags)).isdisjoint(map(str.casefold, wanted))


class _ListOrItemSchema:
    """Tells editors that a list of one may be written as that one item."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        listed = handler(schema)
        return {"anyOf": [listed, listed["items"]]}


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


_Item = TypeVar("_Item")
Many = Annotated[tuple[_Item, ...], BeforeValidator(_listed), _ListOrItemSchema()]

_TEXT = WithJsonSchema({"type": "string"})
_TEXT_OR_NULL = WithJsonSchema({"type": ["string", "null"]})
Duration = Annotated[timedelta, BeforeValidator(_duration), _TEXT]
Seconds = Annotated[float, BeforeValidator(_seconds), WithJsonSchema({"type": ["number", "string"]})]
Schedule = Annotated[timedelta | str, BeforeValidator(_schedule), _TEXT]
Watch = Annotated[timedelta | Literal["auto"] | None, BeforeValidator(_watch), _TEXT_OR_NULL]
Zone = Annotated[str, AfterValidator(_zone)]
Language = Annotated[str, AfterValidator(_language)]
Tags = Annotated[Many[Annotated[str, AfterValidator(_tag)]], AfterValidator(_distinct_tags)]
Encoding = Annotated[str, AfterValidator(_encoding)]
Url = Annotated[str, AfterValidator(_url)]
UrlTemplate = Annotated[str, AfterValidator(_url_template)]
DayTemplate = Annotated[str, AfterValidator(_day_template)]
Folder = Annotated[str, AfterValidator(_folder)]
ConnectionId = Annotated[str, AfterValidator(_connection_id)]
Css = Annotated[str, AfterValidator(_css)]
XPath = Annotated[str, AfterValidator(_xpath)]
Regex = Annotated[str, AfterValidator(_regex)]
Exclusion = Annotated[str, AfterValidator(_exclusion)]
JmesPath = Annotated[str, AfterValidator(_jmespath)]
