"""The headers, cookies and proxy that a section's connections give it, and where each may go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.fetch.guard import AddressGuard
from airflow_provider_monitor.fetch.placeholders import Placeholder, placeholders_of, with_placeholders
from airflow_provider_monitor.fetch.proxy_relay import ProxyRelay
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.urls import origin_of


@dataclass(frozen=True, repr=False)
class Login:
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
        return cls(origin, connection.headers, cookies, list(placeholders_of(connection)))

    @property
    def origins(self) -> set[str]:
        """What may go out over HTTP may go to the same host over HTTPS, but not the other way round."""
        return {self.origin, self.origin.replace("http://", "https://", 1)}


@dataclass(frozen=True)
class Credentials:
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
        """The page with a placeholder for each secret that the site has echoed in it."""
        return with_placeholders(page, self._placeholders)

    def revealed(self, url: str) -> str:
        """The URL to request. A secret is put back only for a host whose connection holds it."""
        if deployment.REDACTED not in url:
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


ANONYMOUS = Credentials()
