"""Recognises secrets: passwords in a config, and secret headers and cookies in a connection."""

import re
from html import escape
from typing import Annotated
from urllib.parse import quote

from pydantic import AfterValidator

_PASSWORD_IN_URL = re.compile(r"\w://[^\s/?#@:'\"\[\]]*:[^\s/?#@]+@")

NO_PASSWORDS = (
    "holds a `user:password@`, which Airflow would show; put the login in a connection, and name that, "
    "as in `fetch: {connection: paper}` or `s3://lake@bucket/news`"
)

SECRET_NAME = re.compile("secret|token|key|pass|credential|connection_string", re.IGNORECASE)

_LOGIN_NAME = re.compile(r"auth|sess|sid(?![a-z])|login|pwd|jwt|[cx]srf|signature", re.IGNORECASE)
_PUBLIC_HEADER = re.compile(
    r"accept(-\w+)?|referer|origin|host|from|user-agent|content-(type|language)|cache-control|pragma|dnt"
    r"|priority|connection|upgrade-insecure-requests|sec-(ch|fetch|gpc)[\w-]*|x-requested-with",
    re.IGNORECASE,
)
_SETTING_NAME = re.compile(
    "edition|section|lang|locale|region|country|market|currency|zone|theme|device|platform|format|version",
    re.IGNORECASE,
)
_SEPARATORS = re.compile(r"[-_ .,:;/=|]+")
_WORD = re.compile(
    r"(?![a-z]*[b-df-hj-np-tv-xz]{5})[A-Z]?[a-z]{1,14}(?:\d|(?:19|20)\d\d)?|[A-Z]{1,4}|\d{1,4}"
)
_MOST_NUMBERS = 3  # a date; more make a serial number


def has_password(text: str) -> bool:
    return _PASSWORD_IN_URL.search(text) is not None


def _place(path: str) -> str:
    if has_password(path):
        raise ValueError(NO_PASSWORDS)
    if not path:
        raise ValueError("needs a folder or an fsspec URL")
    return path


def _connection_id(name: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,250}", name):  # the value is not quoted, since it may be a secret
        raise ValueError("takes the id of an Airflow connection, which holds the address and the secrets")
    return name


Place = Annotated[str, AfterValidator(_place)]
ConnectionId = Annotated[str, AfterValidator(_connection_id)]


def is_secret_header(name: str, value: str) -> bool:
    """A header of a site's own is nearly always a credential, so its name must say that it is none."""
    if _PUBLIC_HEADER.fullmatch(name):
        return False
    return not _SETTING_NAME.search(name) or is_secret_cookie(name, value)


def is_secret_cookie(name: str, value: str) -> bool:
    """False only for plain words and short numbers, such as `election-2027`, under a harmless name."""
    parts = list(filter(None, _SEPARATORS.split(value)))
    is_plain = all(map(_WORD.fullmatch, parts)) and sum(map(str.isdigit, parts)) <= _MOST_NUMBERS
    return bool(not is_plain or SECRET_NAME.search(name) or _LOGIN_NAME.search(name))


def url_spellings(secret: str) -> list[str]:
    """How a link may hold it. The order is fixed, since stored links refer to it."""
    encoded = quote(secret, safe="")
    return [secret, encoded, quote(secret), re.sub("%..", lambda code: code[0].lower(), encoded)]


def markup_spellings(text: str) -> set[str]:
    """The text as it stands in plain text, HTML and JSON."""
    return {text, escape(text), text.replace("/", "\\/")}
