"""A local HTTP proxy that leads to the section's own proxy, and holds the address guard on the way.

Only the relay knows the proxy's password. A host that the config does not name is resolved and checked here,
and the proxy is asked for a tunnel to that very address, so the name cannot mean something else over there.
"""

import asyncio
from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.fetch.guard import AddressGuard
from airflow_provider_monitor.fetch.guard_proxy import LocalProxy, Streams, relay
from airflow_provider_monitor.model.errors import FetchError, UsageError

_END_OF_HEAD = b"\r\n\r\n"
_HOP_BY_HOP = ("connection", "keep-alive", "proxy-connection", "proxy-authorization")
_LOGIN_REFUSED = "407"


class _Head(NamedTuple):
    """Of a request or an answer."""

    words: list[str]
    fields: list[str]

    @classmethod
    async def read(cls, reader: asyncio.StreamReader) -> Self:
        first, *fields = (await reader.readuntil(_END_OF_HEAD)).decode("latin-1").strip().split("\r\n")
        one, two, *rest = first.split(" ", 2)
        return cls([one, two, *rest], fields)

    def value(self, name: str) -> str | None:
        pairs = (field.partition(":") for field in self.fields)
        return next((value.strip() for key, _, value in pairs if key.lower() == name), None)

    def for_one_use(self, *more: str) -> bytes:
        """The next request may be for another host, so it must come on a new connection."""
        kept = (field for field in self.fields if field.partition(":")[0].lower() not in _HOP_BY_HOP)
        return _encoded(" ".join(self.words), *kept, "Connection: close", *more)


class ProxyRelay(LocalProxy):
    scheme = "http"

    def __init__(self, guard: AddressGuard, proxy: Connection, named_hosts: frozenset[str]) -> None:
        super().__init__(guard)
        if proxy.type.startswith("socks") or proxy.host.startswith("socks5:"):
            raise UsageError(f"{proxy} must name an HTTP or HTTPS proxy")
        self._name = f"the proxy `{proxy.id}`"
        self._url = urlsplit((proxy if proxy.type == "https" else replace(proxy, type="http")).web_url)
        self._login = [f"Proxy-Authorization: {proxy.basic_login}"] if proxy.login else []
        self._named_hosts = named_hosts

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            request = await _Head.read(reader)
            is_tunnel = request.words[0] == "CONNECT"
            url = urlsplit(f"//{request.words[1]}" if is_tunnel else request.words[1])
            host, port = url.hostname or "", url.port or 80
            try:
                address = await self._address(host, port)
                with closing((far := await self._connect())[1]):
                    if is_tunnel or address != host:
                        await self._tunnel(far, address, port)
                    self.failures.pop(host, None)
                    if is_tunnel:
                        writer.write(_encoded("HTTP/1.1 200 OK"))
                        await asyncio.gather(relay(reader, far[1]), relay(far[0], writer))
                    else:
                        await self._exchange(request, (reader, writer), far, in_tunnel=address != host)
            except (FetchError, OSError, UnicodeError) as failure:
                self.failures[host] = failure  # hanging up is the one answer that is never taken for a page

    async def _address(self, host: str, port: int) -> str:
        if host in self._named_hosts:
            return host
        addresses = await self._guard.addresses(host, port)
        return min(addresses, key=lambda address: ":" in address)  # not every proxy has IPv6

    async def _connect(self) -> Streams:
        is_secure = self._url.scheme == "https"
        try:
            port = self._url.port or (443 if is_secure else 80)
            return await asyncio.open_connection(self._url.hostname, port, ssl=is_secure)
        except OSError as error:
            raise FetchError(f"{self._name} cannot be reached: {error}") from None

    async def _tunnel(self, far: Streams, address: str, port: int) -> None:
        target = f"[{address}]:{port}" if ":" in address else f"{address}:{port}"
        far[1].write(_encoded(f"CONNECT {target} HTTP/1.1", f"Host: {target}", *self._login))
        if not (status := (await _Head.read(far[0])).words[1]).startswith("2"):
            raise FetchError(f"{self._name} refused a tunnel to {target}: HTTP {status}")

    async def _exchange(self, request: _Head, near: Streams, far: Streams, *, in_tunnel: bool) -> None:
        """One plain HTTP request. In a tunnel the site reads it, and must not see the proxy's login."""
        if in_tunnel:
            request.words[1] = "/" + request.words[1].partition("://")[2].partition("/")[2]
        body = await near[0].readexactly(int(request.value("content-length") or 0))
        far[1].write(request.for_one_use(*([] if in_tunnel else self._login)) + body)
        while (answer := await _Head.read(far[0])).words[1].startswith("1"):
            pass  # early hints
        if answer.words[1] == _LOGIN_REFUSED:
            raise FetchError(f"{self._name} refused its login: HTTP {_LOGIN_REFUSED}")
        near[1].write(answer.for_one_use())
        await relay(far[0], near[1])


def _encoded(*lines: str) -> bytes:
    return "\r\n".join(lines).encode("latin-1") + _END_OF_HEAD
