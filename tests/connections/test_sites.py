import asyncio
import gzip
import socket
import socketserver
import ssl
import subprocess
import threading
from base64 import b64encode
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.fetch import address_guard as guard
from airflow_provider_monitor.fetch.fetcher import Fetcher
from airflow_provider_monitor.model.errors import FetchError, RefusedError
from airflow_provider_monitor.model.page import Role
from tests.delivery import FILTERS, publish
from tests.rendering import Answer, Site, shows

TOKEN, COOKIE, PASSWORD, PROXY_PASSWORD = (
    "tok-5f1c9e77a2b04d",
    "c00kie/5e55+10n==",
    "reader-pass-8812",
    "via-55-x@y",
)
EXTRA = {"headers": {"X-Api-Key": TOKEN}, "cookies": {"session": COOKIE}}
BASIC = b64encode(f"reader:{PASSWORD}".encode()).decode()
PROXY_BASIC = b64encode(f"desk:{PROXY_PASSWORD}".encode()).decode()
SECRETS = (TOKEN, COOKIE, PASSWORD, BASIC, PROXY_PASSWORD, PROXY_BASIC)

either_way = pytest.mark.parametrize("strategy", ["http", "browser"])


class Proxy(socketserver.ThreadingTCPServer):
    """Asks for a login, notes each request's first line, and leads only to loopback."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _ProxyHandler)
        self.lines = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()


class _ProxyHandler(socketserver.StreamRequestHandler):
    def handle(self):
        first, *fields = iter(lambda: self.rfile.readline().decode().strip(), "")
        self.server.lines.append(first)
        method, target, _ = first.split()
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if f"Proxy-Authorization: Basic {PROXY_BASIC}" not in fields or not url.hostname.startswith("127."):
            self.wfile.write(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")
            return
        with socket.create_connection((url.hostname, url.port)) as far:
            if method == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                threading.Thread(target=_pump, args=(self.connection, far), daemon=True).start()
            else:
                kept = [field for field in fields if not field.startswith("Proxy-")]
                far.sendall("\r\n".join([f"{method} {url.path} HTTP/1.1", *kept, "", ""]).encode())
            _pump(far, self.connection)


def _pump(source, target):
    with suppress(OSError):
        while chunk := source.recv(65536):
            target.sendall(chunk)


@pytest.fixture
def proxy(connect):
    with Proxy() as proxy:
        connect("way", host="127.0.0.1", port=proxy.server_address[1], login="desk", password=PROXY_PASSWORD)
        yield proxy
        proxy.shutdown()


@pytest.fixture
def other():
    with Site("127.0.0.2") as other:
        yield other


@pytest.fixture
def _logged_in(connect, site):
    connect(
        "paper", host=f"http://127.0.0.1:{site.server_port}", login="reader", password=PASSWORD, extra=EXTRA
    )


def visit(room, strategy, url, fetch, *also_named, ready="body"):
    path = room.section(f"url: {[url, *also_named]}\nfetch: {{{fetch}}}")

    async def get():
        async with Fetcher(load_section(path)) as fetcher:
            if strategy == "http":
                return await fetcher.get(url, Role.LISTING)
            async with fetcher.render(url, Role.LISTING, shows(ready)) as tab:
                return tab.page

    return asyncio.run(get())


def secrets_in(text):
    return {secret for secret in SECRETS if secret in text}


def redirect(site, path, to):
    return site.add(path, status=302, headers={"Location": to})


@either_way
@pytest.mark.usefixtures("_logged_in")
def test_secrets_stay_with_their_host_along_redirects(room, site, other, strategy):
    away = redirect(other, "/away", site.add("/back", "<p>Home again</p>"))
    page = visit(room, strategy, redirect(site, "/start", away), "connection: paper", away)
    assert b"Home again" in page.body
    for path in ("/start", "/back"):
        assert secrets_in(str(dict(site.requests)[path])) == {TOKEN, COOKIE, BASIC}
    assert "/away" in other.paths()
    assert not secrets_in("".join(str(headers) for _, headers in other.requests))


@pytest.mark.usefixtures("_logged_in")
def test_a_pages_own_requests_carry_secrets_only_to_their_host(room, site, other):
    redirect(site, "/bounce.js", other.add("/bounced.js"))
    site.add("/data")
    url = site.add(
        "/",
        f"""<body><script src=/bounce.js></script><script src={other.add("/ad.js")}></script>
        <iframe src={other.add("/frame")}></iframe>
        <script>
          Promise.all([fetch("/data"), fetch("{other.add("/spy")}?" + document.cookie, {{mode: "no-cors"}})])
            .then(() => document.body.append(document.createElement("main")))
        </script>""",
    )
    visit(room, "browser", url, "connection: paper", other.add("/"), ready="main")
    assert secrets_in(str(dict(site.requests)["/data"])) == {TOKEN, COOKIE, BASIC}
    assert {"/bounced.js", "/ad.js", "/frame", "/spy?"} <= set(other.paths())
    assert not secrets_in("".join(f"{path}{headers}" for path, headers in other.requests))


@either_way
def test_the_guard_holds_behind_a_proxy(room, site, other, proxy, strategy):
    with pytest.raises(RefusedError, match="private address"):
        visit(room, strategy, redirect(site, "/", other.add("/inside")), "proxy: way")
    assert f"GET http://127.0.0.1:{site.server_port}/ HTTP/1.1" in proxy.lines
    assert not other.connections
    assert not [line for line in proxy.lines if "127.0.0.2" in line]


@either_way
def test_the_proxy_gets_the_checked_address_and_not_a_name_to_resolve(
    room, site, proxy, monkeypatch, strategy
):
    monkeypatch.setattr(guard, "is_public", lambda address: address in ("127.0.0.1", "::1"))
    with Site() as far:
        by_name = far.add("/story", "<p>Far away</p>").replace("127.0.0.1", "localhost")
        assert b"Far away" in visit(room, strategy, redirect(site, "/", by_name), "proxy: way").body
    assert f"CONNECT 127.0.0.1:{far.server_port} HTTP/1.1" in proxy.lines
    assert not [line for line in proxy.lines if "localhost" in line]
    assert dict(far.requests)["/story"]["Host"] == f"localhost:{far.server_port}"
    assert not secrets_in("".join(str(headers) for _, headers in far.requests))


def test_https_goes_through_a_tunnel_and_gets_the_login_meant_for_http(room, proxy, connect, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    subject = ["-subj", "/CN=paper", "-addext", "subjectAltName=IP:127.0.0.1"]
    new = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate]
    subprocess.run([*new, *subject], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Site() as secure:
        secure.socket = tls.wrap_socket(secure.socket, server_side=True)
        url = publish(secure, "one")
        connect("paper", host=url, extra=EXTRA)
        fetch = "fetch: {connection: paper, proxy: way}"
        path = room.section(f"url: {url.replace('http', 'https')}\n{FILTERS}{fetch}")
        room.command("run", path, SSL_CERT_FILE=str(certificate))
    assert room.titles() == ["Story one"]
    assert set(proxy.lines) == {f"CONNECT 127.0.0.1:{secure.server_port} HTTP/1.1"}
    assert secrets_in(str(dict(secure.requests)["/one"])) == {TOKEN, COOKIE}


def test_what_is_meant_for_https_never_goes_out_in_the_clear(room, site, connect):
    connect("paper", host=site.add("/").replace("http", "https"), extra=EXTRA)
    visit(room, "http", site.add("/"), "connection: paper")
    assert not secrets_in(str(dict(site.requests)["/"]))


def test_a_proxy_that_refuses_is_named_and_never_gone_round(room, site, proxy, connect):
    connect("way", host="127.0.0.1", port=proxy.server_address[1], login="desk", password="outdated")
    with pytest.raises(FetchError, match="the proxy `way` refused its login"):
        visit(room, "http", site.add("/"), "proxy: way")
    assert not site.connections


@either_way
@pytest.mark.usefixtures("_logged_in", "proxy")
def test_no_secret_is_printed_or_stored_even_if_the_site_echoes_it(room, site, connect, receiver, strategy):
    url = publish(site, "one", "moved", "broken", extra=f"<!-- {TOKEN} {COOKIE} {BASIC} -->")
    site.answers["/new"] = site.answers["/moved"]
    redirect(site, "/moved", f"/new?key={TOKEN}")
    site.add("/broken", f"{PASSWORD} is wrong", status=410, headers={"Set-Cookie": f"session={COOKIE}"})
    connect("desk", host=receiver.url, password=PASSWORD, extra={"headers": {"X-Api-Key": TOKEN}})
    receiver.answer = lambda request: Answer(str(request.headers), status=403)
    fetch = f"fetch: {{strategy: {strategy}, connection: paper, proxy: way}}"
    path = room.section(f"url: {url}\n{FILTERS}{fetch}\nemit: [{{webhook: desk}}, {{jsonl: documents}}]")

    ran = room.command("run", path, "--verbose")
    assert room.titles() == ["Story moved", "Story one"]
    assert "HTTP 403" in ran.stderr
    files = [file for file in room.home.rglob("*") if file.is_file()]
    assert {".db", ".gz", ".jsonl"} <= {file.suffix for file in files}
    stored = (
        gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files
    )
    assert not secrets_in(ran.stdout + ran.stderr + b"".join(stored).decode("latin-1"))
