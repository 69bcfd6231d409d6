"""A section's headers, cookies and proxy: where each may be sent, and how secrets are kept out of pages.

A site may echo a secret in a page or a link. We store a placeholder there, and put the secret back only
to make a request.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.config.connection import Connection, markup_spellings, url_spellings
from airflow_provider_monitor.config.deployment import REDACTED, SHORTEST_SECRET
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.fetch.address_guard import AddressGuard
from airflow_provider_monitor.fetch.proxy import ProxyRelay
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.model.urls import origin_of

_MAY_BE_NEWS = re.compile(r".{,7}|[A-Z]?[a-z ]{,15}|\d{,11}")


@dataclass(frozen=True, repr=False)
class Placeholder:
    """The text that replaces one spelling of a secret."""

    text: str
    """Made from the secret's name and not its value, so it stays the same when the secret changes."""
    secret: str
    spelling: str

    def put_in(self, content: bytes) -> bytes:
        """The content with the secret replaced. One that may be a word or a number goes only from queries."""
        for written in map(str.encode, markup_spellings(self.spelling)):
            if not _MAY_BE_NEWS.fullmatch(self.secret):
                content = content.replace(written, self.text.encode())
            elif b"=" + written in content:
                as_value = rb"([?&;][\w.-]{1,64}=)%s(?![\w%%+-])" % re.escape(written)
                content = re.sub(as_value, rb"\g<1>" + self.text.encode(), content)
        return content


@dataclass(frozen=True, repr=False)
class Login:
    """The headers and cookies of one connection, and the origin that may get them."""

    origin: str
    headers: Mapping[str, str]
    cookies: Mapping[str, str]
    placeholders: Sequence[Placeholder]

    @classmethod
    def of(cls, connection: Connection) -> Self:
        if unknown := sorted(connection.extra.keys() - {"headers", "cookies"}):
            raise UsageError(f"the extra of {connection} takes `headers` and `cookies`, not `{unknown[0]}`")
        if any(name.lower() == "cookie" for name in connection.headers):
            raise UsageError(f'in {connection}, write cookies as {{"cookies": {{"name": "value"}}}}')
        origin, cookies = origin_of(connection.web_url), connection.pairs("cookies")
        return cls(origin, connection.headers, cookies, list(_placeholders_of(connection)))

    @property
    def origins(self) -> set[str]:
        """The origin and its HTTPS form. What is meant for HTTPS never goes out over HTTP."""
        return {self.origin, self.origin.replace("http://", "https://", 1)}


@dataclass(frozen=True)
class Credentials:
    """All the logins of a section, and its proxy."""

    logins: Sequence[Login] = ()
    proxy: Connection | None = None
    named_hosts: frozenset[str] = frozenset()

    @classmethod
    def of(cls, config: SectionConfig) -> Self:
        logins = [Login.of(deployment.connection(id_)) for id_ in config.fetch.connection]
        proxy = deployment.connection(config.fetch.proxy) if config.fetch.proxy else None
        return cls(logins, proxy, config.named_hosts)

    def relay(self, guard: AddressGuard) -> ProxyRelay | None:
        return ProxyRelay(guard, self.proxy, self.named_hosts) if self.proxy else None

    def headers_for(self, url: str) -> dict[str, str]:
        """The headers for one request. Call it for each hop, so that none follows a redirect."""
        return {name: value for login in self._logins_at(url) for name, value in login.headers.items()}

    def cookie_header_for(self, url: str) -> str:
        return "; ".join(f"{n}={v}" for login in self._logins_at(url) for n, v in login.cookies.items())

    def hide_secrets(self, page: Page) -> Page:
        """The page with a placeholder for each secret that the site has echoed in it."""
        distinct = {each.spelling: each for each in reversed(self._placeholders)}
        # The longest goes first, since one secret may contain another.
        for each in sorted(distinct.values(), key=lambda each: len(each.spelling), reverse=True):
            page = replace(
                page,
                url=each.put_in(page.url.encode()).decode(),
                body=each.put_in(page.body),
                headers={name: each.put_in(value.encode()).decode() for name, value in page.headers.items()},
            )
        return page

    def restore_secrets(self, url: str) -> str:
        """The URL to request. A secret is put back only for a host whose connection holds it."""
        if REDACTED not in url:
            return url
        allowed = {each.secret for login in self._logins_at(url) for each in login.placeholders}
        for placeholder in self._placeholders:
            if placeholder.secret in allowed:
                url = url.replace(placeholder.text, placeholder.spelling.replace(" ", "%20"))
        return url

    @property
    def _placeholders(self) -> list[Placeholder]:
        return [placeholder for login in self.logins for placeholder in login.placeholders]

    def _logins_at(self, url: str) -> list[Login]:
        return [login for login in self.logins if origin_of(url) in login.origins]


def _placeholders_of(connection: Connection) -> Iterator[Placeholder]:
    for name, secret in connection.named_secrets.items():
        if len(secret) >= SHORTEST_SECRET:
            for form, spelling in enumerate(url_spellings(secret)):
                text = f"{REDACTED}{digest(connection.id, name, form)[:8]}{REDACTED}"
                yield Placeholder(text, secret, spelling)
