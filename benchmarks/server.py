"""A loopback server that only hands out ready-made replies, so that it takes little of the machine."""

import asyncio
import multiprocessing
import re
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from isal import igzip

_FORK = multiprocessing.get_context("fork")  # the server inherits the pages, with no copy
_LENGTH = re.compile(rb"\nContent-Length: (\d+)")
_NOT_FOUND = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"


class Site:
    """Add the pages, then serve them."""

    def __init__(self) -> None:
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.origin = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self._places: dict[str, int] = {}
        self._replies: list[list[bytes]] = [[_NOT_FOUND]]
        self.add("/robots.txt", "User-agent: *\nDisallow: /private/\n", kind="text/plain")

    def add(self, path: str, *versions: str | bytes, kind: str = "text/html") -> str:
        """The page's URL. Several versions are served in rotation."""
        self._places[path] = len(self._replies)
        self._replies.append([_reply(body, kind) for body in versions])
        return self.origin + path

    def requests(self, prefix: str = "/") -> int:
        """How often the pages under `prefix` have been asked for."""
        return sum(self._hits[place] for path, place in self._places.items() if path.startswith(prefix))

    @contextmanager
    def serving(self) -> Iterator[None]:
        self._hits = _FORK.RawArray("l", len(self._replies))
        server = _FORK.Process(target=lambda: asyncio.run(self._serve()), daemon=True)
        server.start()
        try:
            yield
        finally:
            server.kill()
            server.join()
            self._socket.close()

    async def _serve(self) -> None:
        server = await asyncio.start_server(self._answer, sock=self._socket, backlog=256)
        await server.serve_forever()

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while request := await reader.readuntil(b"\r\n\r\n"):
                if length := _LENGTH.search(request):
                    await reader.readexactly(int(length[1]))
                place = self._places.get(request.split(b" ", 2)[1].decode(), 0)
                versions = self._replies[place]
                writer.write(versions[self._hits[place] % len(versions)])
                self._hits[place] += 1
                if b"\nconnection: close" in request.lower():
                    break


def _reply(body: str | bytes, kind: str) -> bytes:
    packed = igzip.compress(body.encode() if isinstance(body, str) else body)
    head = (
        f"HTTP/1.1 200 OK\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Encoding: gzip\r\n"
        "Content-Security-Policy: default-src 'self' 'unsafe-inline'\r\n"
        f"Content-Length: {len(packed)}\r\n\r\n"
    )
    return head.encode() + packed
