"""A throwaway PostgreSQL on loopback."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg2
from sqlalchemy import make_url

_USER = "monitor"
_START_SECONDS = 120
_SYSTEM_PATH = f"{os.environ['PATH']}:/usr/sbin"
_PGBOUNCER = """
[databases]
* = host=127.0.0.1 port={server}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = 3
"""


class Postgres:
    def __init__(self):
        self.port = free_port()
        self.password = secrets.token_hex(12)

    def url(self, database):
        return f"postgresql+psycopg2://{_USER}:{self.password}@127.0.0.1:{self.port}/{database}"

    @contextmanager
    def database(self):
        """The URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name}")
        try:
            yield self.url(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def execute(self, statement):
        login = {"host": "127.0.0.1", "port": self.port, "user": _USER, "password": self.password}
        with closing(psycopg2.connect(dbname="postgres", **login)) as connection:
            connection.autocommit = True
            connection.cursor().execute(statement)


@contextmanager
def running_postgres():
    programs, server = _programs(), Postgres()
    with tempfile.TemporaryDirectory(prefix="monitor-postgres-") as name:
        folder = Path(name)
        (folder / "password").write_text(server.password)
        account = {"cwd": folder} | _hand_over(folder)
        create = ["-U", _USER, "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--locale=C.UTF-8"]
        subprocess.run(
            [programs / "initdb", "--no-sync", *create, "data"],
            stdout=subprocess.DEVNULL,
            check=True,
            **account,
        )
        command = [
            programs / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(server.port),
            "-k",
            "",
            "-F",
        ]
        with (
            (folder / "log").open("wb") as log,
            subprocess.Popen(command, stderr=log, start_new_session=True, **account) as process,
        ):
            try:
                _wait_until_up(server, process, folder / "log")
                yield server
            finally:
                process.send_signal(signal.SIGINT)  # which does not wait for clients to leave


@contextmanager
def behind_pgbouncer(url):
    """The URL by which psycopg 3 reaches the same database through PgBouncer in transaction mode."""
    if not shutil.which("pgbouncer", path=_SYSTEM_PATH):
        install("pgbouncer")
    direct, pooler = make_url(url), Postgres()
    pooler.password = direct.password
    with tempfile.TemporaryDirectory(prefix="monitor-pgbouncer-") as name:
        folder = Path(name)
        (folder / "users").write_text(f'"{_USER}" "{direct.password}"\n')
        (folder / "config").write_text(_PGBOUNCER.format(server=direct.port, port=pooler.port))
        command, account = [shutil.which("pgbouncer", path=_SYSTEM_PATH), "config"], _hand_over(folder)
        with (
            (folder / "log").open("wb") as log,
            subprocess.Popen(command, stderr=log, cwd=folder, **account) as process,
        ):
            try:
                _wait_until_up(pooler, process, folder / "log")
                yield pooler.url(direct.database).replace("+psycopg2", "+psycopg")
            finally:
                process.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def install(package):
    """From Debian's packages, if we may."""
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        raise RuntimeError(f"{package} is missing; install it, as with `sudo apt-get install {package}`")
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    apt_get = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]
    for arguments in (["update"], ["install", "--yes", "--no-install-recommends", package]):
        subprocess.run([*apt_get, *arguments], env=environment, stdout=sys.stderr, check=True)


def ensure_postgres():
    if not _installed():
        install("postgresql")


def _programs():
    ensure_postgres()
    return _installed()[-1].resolve().parent


def _installed():
    """Debian keeps the server's programs off PATH."""
    on_path = shutil.which("initdb")
    return [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))


def _hand_over(folder):
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    for path in (folder, *folder.iterdir()):
        shutil.chown(path, "nobody")
    return {"user": "nobody", "group": "nogroup", "extra_groups": []}


def _wait_until_up(server, process, log):
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return server.execute("SELECT 1")
        except psycopg2.OperationalError:
            time.sleep(0.1)
    raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}")
