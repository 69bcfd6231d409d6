"""Files on any fsspec URL, for the archive and the file sinks. Each appears whole or not at all."""

import os
import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.config.deployment import redact
from airflow_provider_monitor.config.values import NO_PASSWORDS, has_password
from airflow_provider_monitor.model.errors import MonitorError, UsageError

_WITH_CONNECTION = re.compile(r"(\w+)://([\w.-]+)@(.*)")
_S3 = ("s3", "s3a")
# Their URLs name a bucket and no host, so the connection alone says where its secrets go.
_OTHER_OBJECT_STORES = ("gs", "gcs", "abfs", "az")
# The defaults would add up to far longer than a batch's lease lasts. `standard` retries what AWS says to.
_S3_LIMITS = {
    "connect_timeout": 5,
    "read_timeout": 15,
    "retries": {"mode": "standard", "total_max_attempts": 3},
}
_S3_ATTEMPTS = 2  # of s3fs around those, which also repeats a download that breaks off
UPLOAD_SECONDS = 60  # an S3 client would wait for `100 Continue` for ever
FULL_FILE_BYTES = 32 << 20  # of a file made of smaller ones; it is held in memory, and must upload in time


class Folder:
    """A folder on any file system. The client's errors come out as `OSError`, with no secret in them."""

    def __init__(self, url: str) -> None:
        if has_password(url):
            raise UsageError(f"the {url.partition(':')[0]}:// folder's URL {NO_PASSWORDS}")
        self.url = url

    def put(self, name: str, content: bytes) -> None:
        with self._at(name) as (filesystem, path):
            parent, _, file = path.rpartition("/")
            stem, dot, suffixes = file.partition(".")
            # Two processes may write one name at the same time.
            unfinished = f"{parent}/.{stem}_{uuid.uuid4().hex[:8]}{dot}{suffixes}.part"
            if filesystem.async_impl:  # an object store shows an object only when its upload is complete
                filesystem.pipe_file(path, content, timeout=UPLOAD_SECONDS)
            elif "file" in filesystem.protocol:
                _write_to_disk(Path(unfinished), Path(path), content)
            else:
                filesystem.makedirs(parent, exist_ok=True)
                filesystem.pipe_file(unfinished, content)
                filesystem.mv(unfinished, path)

    def put_and_check(self, name: str, content: bytes) -> None:
        """Writes a file and reads it back. It is for a file that is about to be the only copy."""
        self.put(name, content)
        if self.get(name) != content:
            self.remove(name)
            raise OSError(f"{name} was not stored as it was written")

    def get(self, name: str, start: int | None = None, end: int | None = None) -> bytes:
        with self._at(name) as (filesystem, path):
            return bytes(filesystem.cat_file(path, start=start, end=end))

    def names(self, below: str) -> list[str]:
        with self._at(below) as (filesystem, path):
            return [found.removeprefix(path.removesuffix(below)) for found in filesystem.find(path)]

    def modified_at(self, name: str) -> datetime:
        with self._at(name) as (filesystem, path):
            modified: datetime = filesystem.modified(path)
            return modified if modified.tzinfo else modified.replace(tzinfo=UTC)

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError), self._at(name) as (filesystem, path):
            filesystem.rm_file(path)

    @cached_property
    def _opened(self) -> tuple[Any, str]:
        return _open_filesystem(self.url)

    @contextmanager
    def _at(self, name: str) -> Iterator[tuple[Any, str]]:
        try:
            filesystem, root = self._opened
            yield filesystem, f"{root}/{name}"
        except MonitorError:
            raise
        except Exception as error:
            kind = FileNotFoundError if isinstance(error, FileNotFoundError) else OSError
            raise kind(redact(str(error) or type(error).__name__)) from None


def by_folder(names: Iterable[str]) -> dict[str, list[str]]:
    """The names in order, grouped by the folder that they are in."""
    folders = defaultdict(list)
    for name in sorted(names):
        folders[name.rpartition("/")[0]].append(name)
    return folders


def folder_at(target: str, home: Path) -> tuple[Folder, str]:
    """The folder, and a name for it that is the same for all its spellings."""
    target = target.removeprefix("file://").rstrip("/")
    if "://" in target:
        return Folder(target), target
    path = Path(os.path.normpath(home / Path(target).expanduser()))
    # Moving the home folder must not make it a new sink.
    return Folder(str(path)), str(path.relative_to(home) if path.is_relative_to(home) else path)


def _write_to_disk(unfinished: Path, path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # the store is about to say that this file exists
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _open_filesystem(url: str) -> tuple[Any, str]:
    """The file system, and the URL's path on it."""
    import fsspec

    scheme, options = url.partition("://")[0], {}
    if named := _WITH_CONNECTION.fullmatch(url):
        options = _options(scheme, named[3], deployment.connection(named[2]))
    if scheme in _S3:
        options["config_kwargs"] = _S3_LIMITS | options.get("config_kwargs", {})
    if scheme in (*_S3, *_OTHER_OBJECT_STORES, "ftp"):
        options["use_listings_cache"] = False  # other processes write there too
    try:
        filesystem, root = fsspec.url_to_fs(f"{scheme}://{named[3]}" if named else url, **options)
    except ImportError as error:
        remedy = "install `airflow-provider-monitor[s3]`" if scheme in _S3 else error
        raise UsageError(f"{url} needs a client that is not installed: {remedy}") from None
    except (ValueError, TypeError) as error:
        raise UsageError(redact(f"{url} cannot be opened: {error}")) from None
    if scheme in _S3:
        filesystem.retries = _S3_ATTEMPTS
    return filesystem, root.rstrip("/")


def _options(scheme: str, location: str, connection: Connection) -> dict[str, Any]:
    if scheme in _S3:
        return _s3_options(connection)
    if scheme in _OTHER_OBJECT_STORES:
        return dict(connection.extra)
    if location.partition("/")[0].lower() != connection.host.lower():
        raise UsageError(
            f"{connection} goes only to its own host, as in {scheme}://{connection.id}@HOST/path"
        )
    login = {"username": connection.login, "password": connection.password, "port": connection.port}
    return _non_empty(login) | dict(connection.extra)


def _s3_options(connection: Connection) -> dict[str, Any]:
    """The S3 client's options, from the fields that Airflow's `aws` connections have."""
    extra = connection.extra
    if "role_arn" in extra:
        raise UsageError(
            f"{connection} has a `role_arn`; put the role in an AWS profile, named in `profile_name`"
        )
    return _non_empty(
        {
            "key": connection.login or extra.get("aws_access_key_id"),
            "secret": connection.password or extra.get("aws_secret_access_key"),
            "token": extra.get("aws_session_token"),
            "profile": extra.get("profile_name"),
            "endpoint_url": extra.get("endpoint_url") or (connection.host and connection.web_url),
            "client_kwargs": {name: extra[name] for name in ("region_name", "verify") if name in extra},
            "config_kwargs": extra.get("config_kwargs"),
        }
    )


def _non_empty(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}
