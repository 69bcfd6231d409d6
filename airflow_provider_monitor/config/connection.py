"""An Airflow connection as the core sees it: an address and its secrets."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any, Self
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.urls import resolve

_WEB = ("http", "https")
_SCHEME = re.compile(
    r"^(?:basic|bearer|token|api-?key|key|jwt|oauth) +(?=\S+$)|^\w+ (?=\S{16,}$)", re.IGNORECASE
)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)

_SECRET_NAME = re.compile("secret|token|key|pass|credential|connection_string", re.IGNORECASE)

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
_MAX_NUMBERS = 3  # a date; more make a serial number


@dataclass(frozen=True, repr=False)
class Connection:
    id: str
    type: str = ""
    host: str = ""
    port: int | None = None
    schema: str = ""
    login: str = ""
    password: str = ""
    extra: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, id_: str, text: str) -> Self:
        """Reads either of Airflow's two formats, a URI or a JSON object."""
        try:
            return cls.of(id_, json.loads(text) if text.lstrip().startswith("{") else _parts_of_uri(text))
        except (ValueError, TypeError):  # their messages would quote the text
            raise UsageError(
                f"the connection `{id_}` is neither a URI nor JSON as Airflow reads them"
            ) from None

    @classmethod
    def of(cls, id_: str, parts: Mapping[str, Any]) -> Self:
        words = {name: str(parts.get(name) or "") for name in ("host", "schema", "login", "password")}
        extra = parts.get("extra") or {}
        return cls(
            id_,
            type=parts.get("conn_type") or "",
            port=int(parts["port"]) if parts.get("port") else None,
            extra=dict(json.loads(extra) if isinstance(extra, str) else extra),
            **words,
        )

    def __repr__(self) -> str:
        return f"the connection `{self.id}`"

    @property
    def web_url(self) -> str:
        """The HTTP(S) URL. Its scheme may be in the host, schema or type. Any other schema is a path."""
        scheme = next((word for word in (self.schema, self.type) if word in _WEB), "https")
        url = urlsplit(self.host if "://" in self.host else f"{scheme}://{_bracketed(self.host)}")
        port = f":{self.port}" if self.port and not re.search(r":\d+$", url.netloc) else ""
        path = url.path or ("" if self.schema in _WEB else self.schema)
        if "@" in url.netloc:
            raise UsageError(f"{self} has a login in its host; move it to the login and password fields")
        if url.netloc and (found := resolve(url._replace(netloc=url.netloc + port, path=path).geturl())):
            return found
        raise UsageError(f"{self} needs a host like https://example.com")

    @property
    def sql_url(self) -> str:
        if self.type not in ("postgres", "postgresql"):
            raise UsageError(f"{self} must have the type `postgres` to hold the store")
        user = ":".join(quote(word, safe="") for word in (self.login, self.password))
        if self.host.startswith("/"):  # the folder of a Unix socket
            place, options = "", {"host": self.host, **self.extra}
        else:
            place, options = _bracketed(self.host), dict(self.extra)
        port = f":{self.port}" if self.port else ""
        query = f"?{urlencode(options)}" if options else ""
        return f"postgresql://{user}@{place}{port}/{quote(self.schema)}{query}"

    @property
    def basic_login(self) -> str:
        return "Basic " + b64encode(f"{self.login}:{self.password}".encode()).decode()

    @property
    def headers(self) -> dict[str, str]:
        """The extra's `headers`, and HTTP Basic authentication if there is a login."""
        return ({"Authorization": self.basic_login} if self.login else {}) | self.pairs("headers")

    def pairs(self, key: str) -> dict[str, str]:
        """A mapping in the extra, fit to be sent as headers or cookies."""
        pairs = self.extra.get(key, {})
        if isinstance(pairs, dict) and all(
            _HEADER_NAME.fullmatch(name) and re.fullmatch("[ -~]*", str(value))
            for name, value in pairs.items()
        ):
            return {name: str(value) for name, value in pairs.items()}
        raise UsageError(f'in {self}, `{key}` must be like {{"name": "value"}}, in ASCII and on one line')

    @property
    def named_secrets(self) -> dict[str, str]:
        """Each secret under a name for its place in the connection. Of `Bearer abc`, the secret is `abc`."""
        found = {"password": self.password, "login": self.basic_login if self.login or self.password else ""}
        for key, value in self.extra.items():
            if key in _SECRET_TESTS and isinstance(value, dict):
                pairs = ((name, str(each)) for name, each in value.items())
                found |= {f"{key}/{name}": each for name, each in pairs if _SECRET_TESTS[key](name, each)}
            elif _SECRET_NAME.search(key) or re.search("header|cookie", key, re.IGNORECASE):
                found |= {f"{key}/{number}": each for number, each in enumerate(_texts(value))}
        return {name: _SCHEME.sub("", secret) for name, secret in found.items() if secret}

    @property
    def secrets(self) -> set[str]:
        """Each secret, in every encoding in which a response or an error may repeat it."""
        in_urls = (spelling for secret in self.named_secrets.values() for spelling in url_spellings(secret))
        return {written for spelling in in_urls for written in markup_spellings(spelling)}


def url_spellings(secret: str) -> list[str]:
    """The forms that the secret may have in a URL. The order is fixed, since stored links refer to it."""
    encoded = quote(secret, safe="")
    return [secret, encoded, quote(secret), re.sub("%..", lambda code: code[0].lower(), encoded)]


def markup_spellings(text: str) -> set[str]:
    """The forms that the text has in plain text, HTML and JSON."""
    return {text, escape(text), text.replace("/", "\\/")}


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif isinstance(value, str):
        yield value


def _bracketed(host: str) -> str:
    return f"[{host}]" if host.count(":") > 1 and "[" not in host else host


def _parts_of_uri(uri: str) -> dict[str, Any]:
    kind, separator, rest = uri.partition("://")
    if not separator:
        raise ValueError("no scheme")
    # As in `http://https://example.com`, where the first word is only the connection's type.
    has_own_scheme = re.match(r"\w+://", rest) is not None
    url = urlsplit(rest if has_own_scheme else f"//{rest}")
    host, query = unquote(url.hostname or ""), dict(parse_qsl(url.query, keep_blank_values=True))
    return {
        "conn_type": kind.replace("-", "_"),
        "host": f"{url.scheme}://{host}" if has_own_scheme else host,
        "port": url.port,
        "schema": unquote(url.path[1:]),
        "login": unquote(url.username or ""),
        "password": unquote(url.password or ""),
        "extra": query.get("__extra__", query),
    }


def _is_secret_header(name: str, value: str) -> bool:
    """False only for a standard header or a setting, since a custom header is nearly always a secret."""
    if _PUBLIC_HEADER.fullmatch(name):
        return False
    return not _SETTING_NAME.search(name) or _is_secret_cookie(name, value)


def _is_secret_cookie(name: str, value: str) -> bool:
    """False only for plain words and short numbers, such as `election-2027`, under a harmless name."""
    parts = list(filter(None, _SEPARATORS.split(value)))
    is_plain = all(map(_WORD.fullmatch, parts)) and sum(map(str.isdigit, parts)) <= _MAX_NUMBERS
    return bool(not is_plain or _SECRET_NAME.search(name) or _LOGIN_NAME.search(name))


_SECRET_TESTS = {"headers": _is_secret_header, "cookies": _is_secret_cookie}
