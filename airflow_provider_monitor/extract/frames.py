"""Finds the pages that a frameset shows."""

from airflow_provider_monitor.extract.html import Html


def frames_of(html: Html) -> list[str]:
    """The web addresses of the page's `frame` elements, each once and in page order."""
    urls = (html.resolve(frame.get("src")) for frame in html.root.iter("frame"))
    return list(dict.fromkeys(url for url in urls if url and url != html.url))
