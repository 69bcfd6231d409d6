"""Two proxies on loopback, which put a client's traffic through the address guard.

A client hands over host names unresolved, so redirects, WebSockets and names that change their address
all get the same check as a plain request.
"""

import asyncio
from abc import ABC, abstractmethod
from contextlib import closing, suppress
from dataclasses import replace
from ipaddress import ip_address
from typing import ClassVar, NamedTuple, Self
from urllib.parse import urlsplit

from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.fetch.address_guard import AddressGuard
from airflow_provider_monitor.model.errors import FetchError, RefusedError, UsageError

_SECONDS_PER_ADDRESS = 3  # while there is another to try, as when IPv6 leads nowhere
_CHUNK = 256 * 1024

# SOCKS5
_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT = b"\x05\x01\x00"
_ADDRESS_LENGTHS = {1: 4, 4: 16}  # IPv4 and IPv6; a name states its own length
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_DENIED = b"\x05\x02\x00\x01" + bytes(6)

# HTTP
_END_OF_HEAD = b"\r\n\r\n"
_HOP_BY_HOP = ("connection", "keep-alive", "proxy-connection", "proxy-authorization")
_LOGIN_REFUSED = "407"

_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class LocalProxy(ABC):
    """A proxy on loopback that lives as long as its client."""

    scheme: ClassVar[str]

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard
        self._server: asyncio.Server | None = None
        self._starting = asyncio.Lock()
        self._connections: set[asyncio.Task[None]] = set()
        self.failures: dict[str, Exception] = {}
        """Why the last connection to a host failed. The client itself only learns that it did."""

    async def start(self) -> str:
        """Starts the proxy if it is not running, and returns its URL."""
        async with self._starting:
            self._server = self._server or await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"{self.scheme}://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    async def close(self) -> None:
        if self._server:
            self._server.close()
            self._server = None
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)
        connection.add_done_callback(lambda _: writer.close())

    @abstractmethod
    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None: ...


class GuardProxy(LocalProxy):
    """Connects the browser straight to the addresses that the guard allows."""

    scheme = "socks5"

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError):
            host, port = await _read_socks_request(reader, writer)
            try:
                site_reader, site_writer = await self._connect(host, port)
            except (RefusedError, OSError, UnicodeError) as failure:
                self.failures[host] = failure
                writer.write(_DENIED)
                return
            self.failures.pop(host, None)
            writer.write(_GRANTED)
            await asyncio.gather(_pipe(reader, site_writer), _pipe(site_reader, writer))

    async def _connect(self, host: str, port: int) -> _Streams:
        *earlier, last = await self._guard.addresses(host, port)
        for address in earlier:
            with suppress(OSError):
                return await asyncio.wait_for(asyncio.open_connection(address, port), _SECONDS_PER_ADDRESS)
        return await asyncio.open_connection(last, port)


class ProxyRelay(LocalProxy):
    """Passes requests on to the section's own proxy, whose password the client never sees.

    A host that the config does not name is resolved and checked here. The proxy is asked for a tunnel to
    that address, so it cannot resolve the name to another.
    """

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
                with closing((upstream := await self._connect())[1]):
                    if is_tunnel or address != host:
                        await self._tunnel(upstream, address, port)
                    self.failures.pop(host, None)
                    if is_tunnel:
                        writer.write(_encoded("HTTP/1.1 200 OK"))
                        await asyncio.gather(_pipe(reader, upstream[1]), _pipe(upstream[0], writer))
                    else:
                        await self._exchange(request, (reader, writer), upstream, in_tunnel=address != host)
            except (FetchError, OSError, UnicodeError) as failure:
                self.failures[host] = failure  # we only hang up: an error response could pass for a page

    async def _address(self, host: str, port: int) -> str:
        if host in self._named_hosts:
            return host
        addresses = await self._guard.addresses(host, port)
        return min(addresses, key=lambda address: ":" in address)  # not every proxy has IPv6

    async def _connect(self) -> _Streams:
        is_secure = self._url.scheme == "https"
        try:
            port = self._url.port or (443 if is_secure else 80)
            return await asyncio.open_connection(self._url.hostname, port, ssl=is_secure)
        except OSError as error:
            raise FetchError(f"{self._name} cannot be reached: {error}") from None

    async def _tunnel(self, upstream: _Streams, address: str, port: int) -> None:
        target = f"[{address}]:{port}" if ":" in address else f"{address}:{port}"
        upstream[1].write(_encoded(f"CONNECT {target} HTTP/1.1", f"Host: {target}", *self._login))
        if not (status := (await _Head.read(upstream[0])).words[1]).startswith("2"):
            raise FetchError(f"{self._name} refused a tunnel to {target}: HTTP {status}")

    async def _exchange(
        self, request: "_Head", client: _Streams, upstream: _Streams, *, in_tunnel: bool
    ) -> None:
        """Passes on one plain HTTP request. In a tunnel the site reads it, so it has no proxy login."""
        if in_tunnel:
            request.words[1] = "/" + request.words[1].partition("://")[2].partition("/")[2]
        body = await client[0].readexactly(int(request.value("content-length") or 0))
        upstream[1].write(request.encode_with_close(*([] if in_tunnel else self._login)) + body)
        while (response := await _Head.read(upstream[0])).words[1].startswith("1"):
            pass  # early hints
        if response.words[1] == _LOGIN_REFUSED:
            raise FetchError(f"{self._name} refused its login: HTTP {_LOGIN_REFUSED}")
        client[1].write(response.encode_with_close())
        await _pipe(upstream[0], client[1])


class _Head(NamedTuple):
    """The first line and the header fields of an HTTP request or response."""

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

    def encode_with_close(self, *more: str) -> bytes:
        """The head with `Connection: close`, since the next request may be for another host."""
        kept = (field for field in self.fields if field.partition(":")[0].lower() not in _HOP_BY_HOP)
        return _encoded(" ".join(self.words), *kept, "Connection: close", *more)


async def _read_socks_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    """Does the SOCKS5 handshake, and returns the host and port that the client wants."""
    _version, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(_NO_AUTHENTICATION)
    if await reader.readexactly(len(_CONNECT)) != _CONNECT:
        raise ValueError("only TCP connections are relayed")
    (kind,) = await reader.readexactly(1)
    if kind in _ADDRESS_LENGTHS:
        host = str(ip_address(await reader.readexactly(_ADDRESS_LENGTHS[kind])))
    else:
        host = (await reader.readexactly(*await reader.readexactly(1))).decode("ascii")
    return host, int.from_bytes(await reader.readexactly(2))


async def _pipe(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    with closing(target), suppress(OSError):
        while chunk := await source.read(_CHUNK):
            target.write(chunk)
            await target.drain()


def _encoded(*lines: str) -> bytes:
    return "\r\n".join(lines).encode("latin-1") + _END_OF_HEAD
