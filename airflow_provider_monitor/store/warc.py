"""Writes WARC 1.1 records, with their digests."""

import hashlib
import uuid
from base64 import b32encode
from collections.abc import Mapping
from datetime import UTC, datetime
from http.client import responses

from airflow_provider_monitor import __version__

_INFO = f"software: airflow-provider-monitor/{__version__}\r\nformat: WARC File Format 1.1\r\n".encode()


def record(
    kind: str, at: datetime, headers: Mapping[str, str], payload: bytes = b"", http_head: bytes = b""
) -> bytes:
    """A record that is not yet gzipped. Its block is the HTTP head, if any, and the payload."""
    block = http_head + payload
    fields = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<{uuid.uuid4().urn}>",
        "WARC-Date": f"{at.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
        "Content-Length": str(len(block)),
    }
    if block:
        fields["WARC-Block-Digest"] = _digest(block)
    if kind in ("response", "resource"):
        fields["WARC-Payload-Digest"] = _digest(payload)
    if http_head:
        fields["Content-Type"] = "application/http; msgtype=response"
    lines = "".join(
        f"{name}: {' '.join(value.splitlines())}\r\n" for name, value in {**fields, **headers}.items()
    )
    return b"".join([f"WARC/1.1\r\n{lines}\r\n".encode(), block, b"\r\n\r\n"])


def response(
    at: datetime, headers: Mapping[str, str], status: int, http_headers: Mapping[str, str], payload: bytes
) -> bytes:
    from warcio import StatusAndHeaders

    stated = [*{**http_headers, "content-length": str(len(payload))}.items()]
    http = StatusAndHeaders(f"{status} {responses.get(status, 'OK')}", stated, "HTTP/1.1")
    return record("response", at, headers, payload, http.to_ascii_bytes())


def warcinfo(at: datetime) -> bytes:
    """The record with which a file starts."""
    return record("warcinfo", at, {"Content-Type": "application/warc-fields"}, _INFO)


def _digest(content: bytes) -> str:
    """SHA-1 in Base32, which is what the indexes of web archives hold."""
    return f"sha1:{b32encode(hashlib.sha1(content, usedforsecurity=False).digest()).decode()}"
