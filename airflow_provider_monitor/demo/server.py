"""Puts a newspaper on a loopback port."""

import gzip
import socket
import struct
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from airflow_provider_monitor.demo.faults import DemoBlock, Fault, Reply
from airflow_provider_monitor.demo.newspaper import Newspaper, Request
from airflow_provider_monitor.demo.site import Site
from airflow_provider_monitor.model.errors import UsageError

_HOST = "127.0.0.1"
_NO_STATUS = 0


@contextmanager
def serve(newspaper: Newspaper, port: int = 0) -> Iterator[str]:
    """Serves from a background thread and gives the base URL, with no final slash. Port 0 is any free one."""
    try:
        server = _Server(newspaper, port)
    except (OSError, OverflowError) as error:
        raise UsageError(f"the demo newspaper cannot listen on {_HOST}:{port}: {error}") from None
    with server:
        Thread(target=server.serve_forever, args=(0.02,), name="demo-newspaper", daemon=True).start()
        try:
            yield server.base_url
        finally:
            server.stopped.set()
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, newspaper: Newspaper, port: int) -> None:
        super().__init__((_HOST, port), _Handler)
        self.base_url = f"http://{_HOST}:{self.server_port}"
        self.newspaper = newspaper
        self.site = Site(newspaper, self.base_url)
        self.stopped = Event()


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # readers hang up, and tests kill them
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Requests go to `Newspaper.requests`, and not to the terminal."""

    def do_GET(self) -> None:
        self._arrived = time.monotonic()
        newspaper, site = self.server.newspaper, self.server.site
        if self.server.stopped.is_set():  # a connection that is kept alive outlasts the listening socket
            self.close_connection = True
            return
        match newspaper.overrides.get(self.path) or newspaper.faults.draw():
            case Fault() as fault:
                self._fail(fault)
            case DemoBlock() as kind:
                self._send(site.block_page(kind))
            case Reply() as reply:
                self._send(reply)
            case int(status):
                self._send(site.error(status))
            case None:
                self._send(site.answer(self.path))

    def do_POST(self) -> None:
        """Lets a newcomer break the sections, and so try `monitor repair`."""
        self._arrived, self.close_connection = time.monotonic(), True
        if self.path == "/redesign":
            self.server.newspaper.redesign()
            self._send(Reply("The newspaper has new markup until it is restarted.\n", 200, "text/plain"))
        else:
            self._send(self.server.site.error(HTTPStatus.NOT_FOUND))

    def _fail(self, fault: Fault) -> None:
        if fault.isdigit():
            self._send(self.server.site.error(int(fault)))
            return
        self._record(_NO_STATUS)
        self.close_connection = True
        if fault is Fault.STALL:
            self.server.stopped.wait(self.server.newspaper.faults.stall_seconds)
        elif fault is Fault.CUT_OFF:
            body = self._start(self.server.site.answer(self.path))
            self.wfile.write(body[: len(body) // 2])
        elif fault is Fault.DROPPED:
            reply = self.server.site.answer(self.path)
            self.send_response(reply.status)
            self.send_header("Content-Type", f"{reply.media_type}; charset=utf-8")
            self.end_headers()
            self.wfile.write(reply.text[: len(reply.text) // 2].encode())
        else:  # closing with no time to linger sends a reset
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()

    def _send(self, reply: Reply) -> None:
        if reply.cacheable and _etag(reply) in self.headers.get("If-None-Match", ""):
            self._record(HTTPStatus.NOT_MODIFIED.value)
            self.send_response(HTTPStatus.NOT_MODIFIED)
            self.send_header("ETag", _etag(reply))
            self.end_headers()
        else:
            self._record(int(reply.status))
            self.wfile.write(self._start(reply))

    def _start(self, reply: Reply) -> bytes:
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

    def _record(self, status: int) -> None:
        self.server.newspaper.requests.append(Request(self.path, self._arrived, status))


def _etag(reply: Reply) -> str:
    return f'W/"{zlib.crc32(reply.text.encode()):08x}"'
