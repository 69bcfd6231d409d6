"""When an article was first published."""

from datetime import datetime
from itertools import chain

from airflow_provider_monitor.extract.dates import parse_date
from airflow_provider_monitor.extract.metadata.claims import Claims


def published_of(claims: Claims, zone: str, language: str | None) -> datetime | None:
    now = claims.html.page.fetched_at
    stated = chain(claims.texts("datePublished"), claims.meta("article:published_time"), claims.html.root.xpath("//time/@datetime"))
    return next(filter(None, (parse_date(text, zone=zone, language=language, now=now) for text in stated)), None)
