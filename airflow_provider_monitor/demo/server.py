"""Puts a newspaper on a loopback port."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from airflow_provider_monitor.demo.newspaper import Newspaper
from airflow_provider_monitor.demo.site import Reply, Site
from airflow_provider_monitor.model.errors import UsageError

DEFAULT_PORT = 8765
_HOST = "127.0.0.1"


class Handler(BaseHTTPRequestHandler):
    server: "_Server"
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # the client hung up
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Keeps requests off the terminal."""

    def do_GET(self) -> None:
        self.send(self.server.site.answer(self.path))

    def do_POST(self) -> None:
        """Lets a newcomer break the sections, and so try `monitor repair`."""
        self.close_connection = True
        if self.path == "/redesign":
            self.server.newspaper.redesign()
            self.send(Reply("The newspaper has new markup until it is restarted.\n", 200, "text/plain"))
        else:
            self.send(self.server.site.not_found())

    def is_unchanged(self, reply: Reply) -> bool:
        return reply.cacheable and _etag(reply) in self.headers.get("If-None-Match", "")

    def send(self, reply: Reply) -> None:
        if self.is_unchanged(reply):
            self.send_response(HTTPStatus.NOT_MODIFIED)
            self.send_header("ETag", _etag(reply))
            self.end_headers()
        else:
            self.wfile.write(self.send_head(reply))

    def send_head(self, reply: Reply) -> bytes:
        """Sends the status and the headers, and returns the body that they promise."""
        body = reply.text.encode()
        headers = {"Content-Type": f"{reply.media_type}; charset=utf-8", "Vary": "Accept-Encoding"}
        if reply.cacheable:
            headers |= {"ETag": _etag(reply), "Cache-Control": "no-cache"}
        if "gzip" in self.headers.get("Accept-Encoding", ""):
            body = gzip.compress(body, compresslevel=1)
            headers["Content-Encoding"] = "gzip"
        self.send_response(reply.status)
        for name, value in {**headers, "Content-Length": str(len(body)), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        return body


@contextmanager
def serve(newspaper: Newspaper, port: int, handler: Callable[..., Handler] = Handler) -> Iterator[str]:
    """Serves from a background thread and gives the base URL, with no final slash. Port 0 is any free one."""
    try:
        server = _Server(newspaper, port, handler)
    except (OSError, OverflowError) as error:
        raise UsageError(f"the demo newspaper cannot listen on {_HOST}:{port}: {error}") from None
    with server:
        Thread(target=server.serve_forever, args=(0.02,), name="demo-newspaper", daemon=True).start()
        try:
            yield server.base_url
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, newspaper: Newspaper, port: int, handler: Callable[..., Handler]) -> None:
        super().__init__((_HOST, port), handler)
        self.base_url = f"http://{_HOST}:{self.server_port}"
        self.newspaper = newspaper
        self.site = Site(newspaper, self.base_url)


def _etag(reply: Reply) -> str:
    return f'W/"{zlib.crc32(reply.text.encode()):08x}"'
