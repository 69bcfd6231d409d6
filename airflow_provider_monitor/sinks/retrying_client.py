"""Requests to the web server that a connection names, with a few quick retries."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from airflow_provider_monitor import __version__
from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.fetch.status_and_retries import retry_time
from airflow_provider_monitor.model.errors import SinkError
from airflow_provider_monitor.model.page import status_line

# The lease on a batch lasts two minutes. After a longer outage, a later run delivers it.
TIMEOUT = 20.0
RETRY_WITHIN = 40.0
PAUSES = (0.5, 2.0, 5.0)

_MAX_RESPONSE_BYTES = 8 * 1024 * 1024


class EndpointResponse(NamedTuple):
    status: int
    body: bytes
    retry_at: datetime | None

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    def __str__(self) -> str:
        line = status_line(self.status)
        is_redirect = 300 <= self.status < 400
        return f"{line}; redirects are not followed, so name the final URL" if is_redirect else line


def is_transient(status: int) -> bool:
    """Whether the same request may succeed in a moment."""
    return status in (408, 425, 429) or status >= 500


class Endpoint:
    """The server that gets one batch. Redirects are not followed, so no secret goes anywhere else."""

    def __init__(self, connection: Connection, headers: Mapping[str, str]) -> None:
        self._connection = connection
        self._headers = {"User-Agent": f"airflow-provider-monitor/{__version__}", **headers}
        self._retry_until = time.monotonic() + RETRY_WITHIN

    def request(
        self, method: str, path: str, body: bytes | None, headers: Callable[[], Mapping[str, str]]
    ) -> EndpointResponse:
        """The response, after retries for as long as the failure is transient and there is time.

        `headers` is called for each try, since a signature states its time.
        """
        pauses = iter(PAUSES)
        while True:
            try:
                response = asyncio.run(self._send(method, path, body, headers()))
            except SinkError as error:
                self.pause_or_fail(pauses, str(error))
                continue
            if not is_transient(response.status):
                return response
            self.pause_or_fail(pauses, str(response), response.retry_at)

    def pause_or_fail(self, pauses: Iterator[float], failure: str, retry_at: datetime | None = None) -> None:
        """Sleeps before a retry, or raises `failure` if there is no time left for one."""
        asked = (retry_at - datetime.now(UTC)).total_seconds() if retry_at else 0
        pause = max(next(pauses, RETRY_WITHIN), asked)
        if time.monotonic() + pause >= self._retry_until:
            raise SinkError(failure) from None
        time.sleep(pause)

    async def _send(
        self, method: str, path: str, body: bytes | None, headers: Mapping[str, str]
    ) -> EndpointResponse:
        import aiohttp
        from yarl import URL

        base = self._connection.web_url
        url = URL(base.rstrip("/") + path if path else base, encoded=True)  # a signed URL must stay as it is
        try:
            async with (
                aiohttp.ClientSession(
                    headers=self._headers, timeout=aiohttp.ClientTimeout(TIMEOUT)
                ) as session,
                session.request(method, url, data=body, headers=headers, allow_redirects=False) as response,
            ):
                content = bytearray()
                while len(content) < _MAX_RESPONSE_BYTES and (part := await response.content.readany()):
                    content += part
                retry_at = retry_time(response.headers, datetime.now(UTC))
                return EndpointResponse(response.status, bytes(content), retry_at)
        except TimeoutError:
            raise SinkError(f"no answer within {TIMEOUT:g} s") from None
        except aiohttp.ClientConnectorError as error:
            raise SinkError(str(error)) from None
        except (aiohttp.ClientError, OSError) as error:  # these quote the URL, whose path may be a secret
            raise SinkError(f"the exchange broke off ({type(error).__name__})") from None
