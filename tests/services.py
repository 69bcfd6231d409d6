"""Real S3 and OpenSearch servers on loopback, installed from conda-forge under `.run/` on first use."""

import http.client
import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import urllib.request
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parents[1] / ".run" / "services"
START_SECONDS = 300


def installed(package, program):
    prefix = PROGRAMS / package
    if not (prefix / "bin" / program).exists():
        if not shutil.which("micromamba"):
            pytest.fail(f"these tests install {package} with micromamba, which is not on PATH")
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix]
        subprocess.run([*create, "--override-channels", "--channel", "conda-forge", package], check=True)
    return prefix


def free_ports(count):
    with ExitStack() as held:
        return [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def call(method, url, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"}, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30) as answer:
        return json.load(answer)


@contextmanager
def running(command, folder, is_up, **options):
    log = folder / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _holds(is_up):
            if server.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"{command[0]} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.5)
        yield
    finally:
        server.kill()
        server.wait()


def _holds(check):
    try:
        check()
    except Exception:
        return False
    return True


@contextmanager
def s3_server():
    """The fields of a connection to a SeaweedFS that has the bucket `news`."""
    import s3fs

    weed = installed("seaweedfs", "weed") / "bin" / "weed"
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    key, secret, url = "desk", secrets.token_hex(16), f"http://127.0.0.1:{ports['s3.port']}"
    identity = {"name": key, "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
    options = ports | {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "s3.ip.bind": "127.0.0.1", "dir": "."}
    options |= {"master.telemetry": "false", "master.volumeSizeLimitMB": 16, "volume.max": 50}
    options |= {"s3": "true", "s3.config": "s3.json", "s3.port.iceberg": 0}

    def takes_a_file():
        client = s3fs.S3FileSystem(key=key, secret=secret, endpoint_url=url, skip_instance_cache=True)
        client.makedirs("news", exist_ok=True)
        client.pipe_file("news/ready", b"yes")

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s3.json").write_text(json.dumps({"identities": [identity]}))
        command = [weed, "server", *(f"-{name}={value}" for name, value in options.items())]
        with running(command, Path(folder), takes_a_file):
            yield {"conn_type": "aws", "login": key, "password": secret, "extra": {"endpoint_url": url}}


@contextmanager
def failing_s3(url, errors):
    """The URL of a proxy for an S3 server. It answers with each status and code that is put in `errors`."""

    class Proxy(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if errors:
                status, code = errors.pop(0)
                content = f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode()
            else:
                with closing(http.client.HTTPConnection(url.removeprefix("http://"))) as server:
                    server.request(self.command, self.path, body, dict(self.headers))
                    answer = server.getresponse()
                    status, content = answer.status, answer.read()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_PUT  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


@contextmanager
def opensearch_server():
    """The URL of a cluster of one node. This build has no plugins, and so no telemetry and no logins."""
    prefix = installed("opensearch", "opensearch")
    home, (http, transport) = prefix / "libexec" / "opensearch", free_ports(2)
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(home / "config", folder / "config")
        (home / "plugins").mkdir(exist_ok=True)
        jvm = folder / "config" / "jvm.options"
        jvm.write_text("".join(line for line in jvm.read_text().splitlines(True) if "logs/" not in line))
        settings = {
            "network.host": "127.0.0.1",
            "http.port": http,
            "transport.port": transport,
            "discovery.type": "single-node",
            "cluster.routing.allocation.disk.threshold_enabled": False,
            "path.data": f"{folder}/data",
            "path.logs": f"{folder}/logs",
        }
        (folder / "config" / "opensearch.yml").write_text(json.dumps(settings))
        for path in [folder, *folder.rglob("*")] if user else []:
            shutil.chown(path, user)
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": name,
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
        }
        url = f"http://127.0.0.1:{http}"
        health = f"{url}/_cluster/health?wait_for_status=yellow"
        with running(
            [home / "bin" / "opensearch"], folder, lambda: call("GET", health), env=environment, user=user
        ):
            yield url
