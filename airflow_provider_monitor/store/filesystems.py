"""Opens an fsspec URL. As in Airflow, `s3://lake@bucket/news` uses the connection `lake`."""

import re
from typing import Any

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.model.errors import UsageError

_WITH_CONNECTION = re.compile(r"(\w+)://([\w.-]+)@(.*)")
_S3 = ("s3", "s3a")
# Their URLs name a bucket and no host, so the connection alone says where its secrets go.
_OTHER_OBJECT_STORES = ("gs", "gcs", "abfs", "az")
# The client's own waits and retries would add up to far longer than a batch's claim lasts.
_S3_PATIENCE = {"connect_timeout": 5, "read_timeout": 15, "retries": {"total_max_attempts": 1}}
_S3_ATTEMPTS = 3


def open_filesystem(url: str) -> tuple[Any, str]:
    """The file system, and the URL's path on it."""
    import fsspec

    scheme, options = url.partition("://")[0], {}
    if named := _WITH_CONNECTION.fullmatch(url):
        options = _options(scheme, named[3], deployment.connection(named[2]))
    if scheme in _S3:
        options["config_kwargs"] = _S3_PATIENCE | options.get("config_kwargs", {})
    try:
        filesystem, root = fsspec.url_to_fs(
            f"{scheme}://{named[3]}" if named else url, **options, **_fresh_listings(scheme)
        )
    except ImportError as error:
        remedy = "install `airflow-provider-monitor[s3]`" if scheme in _S3 else error
        raise UsageError(f"{url} needs a client that is not installed: {remedy}") from None
    except (ValueError, TypeError) as error:
        raise UsageError(deployment.redact(f"{url} cannot be opened: {error}")) from None
    if scheme in _S3:
        filesystem.retries = _S3_ATTEMPTS
    return filesystem, root.rstrip("/")


def _fresh_listings(scheme: str) -> dict[str, bool]:
    """Other processes write there too, so a remembered listing would be wrong."""
    return {"use_listings_cache": False} if scheme in (*_S3, *_OTHER_OBJECT_STORES, "ftp") else {}


def _options(scheme: str, place: str, connection: Connection) -> dict[str, Any]:
    if scheme in _S3:
        return _s3_options(connection)
    if scheme in _OTHER_OBJECT_STORES:
        return dict(connection.extra)
    if place.partition("/")[0].lower() != connection.host.lower():
        raise UsageError(
            f"{connection} goes only to its own host, as in {scheme}://{connection.id}@HOST/path"
        )
    login = {"username": connection.login, "password": connection.password, "port": connection.port}
    return _given(login) | dict(connection.extra)


def _s3_options(connection: Connection) -> dict[str, Any]:
    """The fields are those of Airflow's `aws` connections."""
    extra = connection.extra
    if "role_arn" in extra:
        raise UsageError(
            f"{connection} has a `role_arn`; put the role in an AWS profile, named in `profile_name`"
        )
    return _given(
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


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}
