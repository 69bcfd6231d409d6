"""HTTP status codes, as a message names them."""

from http.client import responses


def status_line(status: int) -> str:
    return f"HTTP {status} {responses.get(status, '')}".strip()
