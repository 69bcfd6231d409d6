"""A second opinion on which text is a page's article."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

from airflow_provider_monitor.extract.html import Element


def trafilatura_text(root: Element) -> str:
    """Trafilatura's reading. It drops parts and glues words, so it only says where to look."""
    found = _extractor()(root, fast=True, include_comments=False)  # it works on a copy
    return "".join(found.body.itertext()) if found else ""


@cache
def _extractor() -> Callable[..., Any]:
    # Its downloader, which is not used, looks for a proxy library when it is imported.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3", module=r"urllib3\.contrib\.socks")
    from trafilatura import bare_extraction

    return bare_extraction
