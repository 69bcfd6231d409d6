"""The language that a page declares."""

import re

from airflow_provider_monitor.extract.metadata.claims import StructuredData

_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{2})|[-_][a-z0-9_-]+)?", re.IGNORECASE)


def language_of(claims: StructuredData) -> str | None:
    """A tag such as `es` or `en-GB`."""
    html = claims.html
    declared = [
        html.root.get("lang") or html.root.get("xml:lang", ""),
        *claims.meta("content-language", "og:locale"),
        *claims.texts("inLanguage", inner="alternateName"),
        html.page.headers.get("content-language", ""),
    ]
    tag = next(filter(None, (_TAG.fullmatch(text.strip()) for text in declared)), None)
    return tag and tag[1].lower() + (f"-{tag[2].upper()}" if tag[2] else "")
