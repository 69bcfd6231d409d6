"""A scripted web site on loopback, and one real Chromium to look at it."""

import asyncio
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from airflow_provider_monitor.config.fetching import Fetch
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.fetch.address_guard import AddressGuard
from airflow_provider_monitor.fetch.browser import Browser
from airflow_provider_monitor.fetch.credentials import Credentials
from airflow_provider_monitor.model.page import Role


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


class Site(ThreadingHTTPServer):
    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.answers, self.requests, self.connections = {}, [], 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, path, body="", **answer):
        self.answers[path] = Answer(body, **answer)
        return "http://{}:{}{}".format(*self.server_address, path)

    def paths(self):
        return [path for path, _ in self.requests]

    def verify_request(self, *_):
        self.connections += 1
        return True

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        answers = self.server.answers
        answer = answers.get(self.path) or answers.get(self.path.partition("?")[0], Answer(status=404))
        if "ETag" in answer.headers and answer.headers["ETag"] == self.headers["If-None-Match"]:
            answer = Answer(status=304)
        time.sleep(answer.delay)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)} | answer.headers
        with suppress(OSError):
            self.send_response(answer.status)
            for name, value in headers.items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class LoopbackGuard(AddressGuard):
    """The real guard, with 127.0.0.1 as the named host. No name is ever looked up outside the machine."""

    def __init__(self):
        super().__init__(frozenset({"127.0.0.1"}))

    async def addresses(self, host, port):
        if host not in ("127.0.0.1", "127.0.0.2", "localhost"):
            raise OSError(f"{host} is not known")
        return await super().addresses(host, port)


class Reader:
    """Drives a Browser from tests that are not async."""

    def __init__(self, runner, browser):
        self.run, self.browser = runner.run, browser

    def render(self, url, ready="body", wait_for=None):
        return self.use(url, lambda tab: asyncio.sleep(0, tab.page), ready, wait_for)

    def use(self, url, work, ready="body", wait_for=None):
        async def visit():
            async with self.browser.open(url, Role.LISTING, shows(ready), wait_for) as tab:
                return await work(tab)

        return self.run(visit())


@contextmanager
def reading(**fetch):
    with asyncio.Runner() as runner:
        browser = Browser(Fetch(**fetch), LoopbackGuard(), Credentials())
        try:
            yield Reader(runner, browser)
        finally:
            runner.run(browser.aclose())


def shows(css):
    return lambda page: bool(select(css, Html(page).root))


def texts(page, css):
    return [element.text_content() for element in select(css, Html(page).root)]
