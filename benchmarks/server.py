"""Loopback servers that only hand out ready-made replies, so that they take little of the machine."""

import asyncio
import multiprocessing
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from isal import igzip

from benchmarks.checks import require

_FORK = multiprocessing.get_context("fork")  # the server inherits the pages, with no copy
_LENGTH = re.compile(rb"\nContent-Length: (\d+)")
_NOT_FOUND = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"
_NGINX = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off; sendfile on; keepalive_requests 100000;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    server {
        listen %s; root pages; gzip_static always; charset utf-8;
        types { text/plain txt; } default_type text/html;
        rewrite /$ ${uri}index;
    }
}
"""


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
        self._replies.append([reply(body, kind) for body in versions])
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


class NginxSite(Site):
    """The pages as gzipped files, served by nginx. A page has one version, and requests are not counted."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        super().__init__()

    def add(self, path: str, *versions: str | bytes, kind: str = "text/html") -> str:
        [body] = versions
        file = self._folder / f"pages{path}{'index' if path.endswith('/') else ''}.gz"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(_gzipped(body))
        return self.origin + path

    @contextmanager
    def serving(self) -> Iterator[None]:
        nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
        require(nginx, "It needs nginx, which is not installed.")
        (self._folder / "nginx.conf").write_text(_NGINX % self.origin.removeprefix("http://"))
        self._socket.close()  # it only held the port
        server = subprocess.Popen([nginx, "-p", self._folder, "-c", "nginx.conf", "-e", "stderr"])
        try:
            while not (self._folder / "nginx.pid").exists():  # it is written once nginx listens
                require(server.poll() is None, "nginx did not start.")
                time.sleep(0.01)
            yield
        finally:
            server.kill()
            server.wait()


def _gzipped(body: str | bytes) -> bytes:
    return igzip.compress(body.encode() if isinstance(body, str) else body)


def reply(body: str | bytes, kind: str = "text/html") -> bytes:
    packed = _gzipped(body)
    head = (
        f"HTTP/1.1 200 OK\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Encoding: gzip\r\n"
        "Content-Security-Policy: default-src 'self' 'unsafe-inline'\r\n"
        f"Content-Length: {len(packed)}\r\n\r\n"
    )
    return head.encode() + packed
