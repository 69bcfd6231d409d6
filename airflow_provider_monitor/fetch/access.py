"""The headers, cookies and proxy that a section's connections give it, and where each may go."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.fetch.guard import AddressGuard
from airflow_provider_monitor.fetch.proxy_relay import ProxyRelay
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.urls import origin_of

# A header may as well hold a language or a URL, and striking those from a page would damage its news.
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[^\s:]{12,}")


@dataclass(frozen=True, repr=False)
class Login:
    origin: str
    headers: Mapping[str, str]
    cookies: Mapping[str, str]
    tokens: Sequence[str]

    @classmethod
    def of(cls, connection: Connection) -> Self:
        if unknown := sorted(connection.extra.keys() - {"headers", "cookies"}):
            raise UsageError(f"the extra of {connection} takes `headers` and `cookies`, not `{unknown[0]}`")
        if any(name.lower() == "cookie" for name in connection.headers):
            raise UsageError(f'in {connection}, write cookies as {{"cookies": {{"name": "value"}}}}')
        tokens = sorted(filter(_TOKEN.fullmatch, connection.secrets), key=len, reverse=True)
        return cls(origin_of(connection.web_url), connection.headers, connection.pairs("cookies"), tokens)

    @property
    def origins(self) -> set[str]:
        """What may go out over HTTP may go to the same host over HTTPS, but not the other way round."""
        return {self.origin, self.origin.replace("http://", "https://", 1)}


@dataclass(frozen=True)
class Access:
    logins: Sequence[Login] = ()
    proxy: Connection | None = None
    named_hosts: frozenset[str] = field(default_factory=frozenset)

    @classmethod
    def of(cls, config: SectionConfig) -> Self:
        logins = [Login.of(deployment.connection(id_)) for id_ in config.fetch.connection]
        proxy = deployment.connection(config.fetch.proxy) if config.fetch.proxy else None
        return cls(logins, proxy, config.named_hosts)

    def relay(self, guard: AddressGuard) -> ProxyRelay | None:
        return ProxyRelay(guard, self.proxy, self.named_hosts) if self.proxy else None

    def headers_for(self, url: str) -> dict[str, str]:
        """Asked for every single request, so nothing is carried along a redirect."""
        return {name: value for login in self._logins_at(url) for name, value in login.headers.items()}

    def cookie_header_for(self, url: str) -> str:
        return "; ".join(f"{n}={v}" for login in self._logins_at(url) for n, v in login.cookies.items())

    def concealed(self, page: Page) -> Page:
        """The page without the tokens that the site has echoed in it."""
        for token in (token for login in self.logins for token in login.tokens):
            page = replace(
                page,
                url=page.url.replace(token, deployment.CONCEALED),
                body=page.body.replace(token.encode(), deployment.CONCEALED.encode()),
                headers={n: v.replace(token, deployment.CONCEALED) for n, v in page.headers.items()},
            )
        return page

    def _logins_at(self, url: str) -> list[Login]:
        return [login for login in self.logins if origin_of(url) in login.origins]


ANONYMOUS = Access()
