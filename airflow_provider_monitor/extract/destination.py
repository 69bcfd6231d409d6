"""Where a click on an element leads."""

import re

from airflow_provider_monitor.extract.html import Element

_SCRIPTED = re.compile(r"\s*(?:#?\s*$|javascript:)", re.IGNORECASE)
_NAVIGATION = re.compile(
    r"""(?:\blocation(?:\.href)?\s*=|\b(?:location\.(?:assign|replace)|window\.open)\()"""
    r"""\s*(["'])(?P<url>[^"']+)\1(?!\s*\+)"""
)


def destination_of(element: Element) -> str | None:
    """The address as written. A card or a button that is no real link keeps it for a script."""
    href = element.get("href")
    if href and not _SCRIPTED.match(href):
        return href
    navigation = _NAVIGATION.search(f"{element.get('onclick', '')} {href}")
    return element.get("data-href") or element.get("data-url") or (navigation["url"] if navigation else href)
