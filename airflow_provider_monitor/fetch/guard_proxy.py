"""A SOCKS5 proxy that holds all of a browser's traffic to the address guard.

The browser hands over host names unresolved, so redirects, WebSockets and names that change their address
all meet the same check as a plain request does.
"""

import asyncio
from abc import ABC, abstractmethod
from contextlib import closing, suppress
from ipaddress import ip_address
from typing import ClassVar

from airflow_provider_monitor.fetch.guard import AddressGuard
from airflow_provider_monitor.model.errors import RefusedError

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT = b"\x05\x01\x00"
_ADDRESS_LENGTHS = {1: 4, 4: 16}  # IPv4 and IPv6; a name states its own length
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_DENIED = b"\x05\x02\x00\x01" + bytes(6)
_SECONDS_FOR_AN_ADDRESS = 3  # while there is another to try, as when IPv6 leads nowhere
_CHUNK = 256 * 1024

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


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
        """The proxy's URL."""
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
    scheme = "socks5"

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError):
            host, port = await _destination(reader, writer)
            try:
                site_reader, site_writer = await self._connect(host, port)
            except (RefusedError, OSError, UnicodeError) as failure:
                self.failures[host] = failure
                writer.write(_DENIED)
                return
            self.failures.pop(host, None)
            writer.write(_GRANTED)
            await asyncio.gather(relay(reader, site_writer), relay(site_reader, writer))

    async def _connect(self, host: str, port: int) -> Streams:
        *earlier, last = await self._guard.addresses(host, port)
        for address in earlier:
            with suppress(OSError):
                return await asyncio.wait_for(asyncio.open_connection(address, port), _SECONDS_FOR_AN_ADDRESS)
        return await asyncio.open_connection(last, port)


async def _destination(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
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


async def relay(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    with closing(target), suppress(OSError):
        while chunk := await source.read(_CHUNK):
            target.write(chunk)
            await target.drain()
