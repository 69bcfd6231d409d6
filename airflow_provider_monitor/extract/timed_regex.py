"""Runs users' regular expressions under a time limit, so that one cannot freeze a run."""

import time
from collections.abc import Callable
from typing import Any

import regex

from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.model.errors import ExtractionError

REGEX_SECONDS = 2
EXSLT_NAMESPACE = "urn:timed-regular-expressions"  # lxml's own `re:` functions have no time limit


def find_all(pattern: str, text: str) -> list[regex.Match[str]]:
    try:
        return list(regex.finditer(pattern, text, regex.DOTALL, timeout=REGEX_SECONDS))
    except TimeoutError:
        raise ExtractionError(f"the regex `{pattern}` ran for more than {REGEX_SECONDS} s") from None


def exslt_functions() -> dict[tuple[str, str], Callable[..., object]]:
    """EXSLT's `test`, `match` and `replace`, with one time limit for all their calls in an XPath."""
    deadline = time.monotonic() + REGEX_SECONDS

    def options(flags: str) -> dict[str, Any]:
        return {"flags": regex.I if "i" in flags else 0, "timeout": max(deadline - time.monotonic(), 0)}

    def match(_: object, value: object, pattern: str, flags: str = "") -> list[str]:
        if "g" in flags:
            return [found[0] for found in regex.finditer(pattern, _string(value), **options(flags))]
        found = regex.search(pattern, _string(value), **options(flags))
        return [found[0], *found.groups("")] if found else []

    def replace(_: object, value: object, pattern: str, flags: str, by: str) -> str:
        return regex.sub(pattern, by, _string(value), count=0 if "g" in flags else 1, **options(flags))

    return {
        (EXSLT_NAMESPACE, "test"): lambda *arguments: bool(match(*arguments)),
        (EXSLT_NAMESPACE, "match"): match,
        (EXSLT_NAMESPACE, "replace"): replace,
    }


def _string(value: object) -> str:
    first = next(iter(value), "") if isinstance(value, list) else value
    return str(first.text_content() if isinstance(first, Element) else first)
