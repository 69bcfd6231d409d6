"""An article's title."""

from airflow_provider_monitor.extract.metadata.claims import Claims
from airflow_provider_monitor.extract.text import line_of


def title_of(claims: Claims) -> str | None:
    shown = (line_of(h1) for h1 in claims.html.root.iter("h1"))
    return next(filter(None, shown), None) or next(claims.meta("og:title"), None)
