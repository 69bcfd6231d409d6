"""Who wrote an article."""

from airflow_provider_monitor.extract.metadata.claims import Claims


def authors_of(claims: Claims) -> tuple[str, ...]:
    return tuple(dict.fromkeys(claims.texts("author"))) or tuple(claims.meta("author"))
