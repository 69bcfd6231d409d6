"""What a listing says about itself: its name and its feed."""

import re
from urllib.parse import urlsplit

from airflow_provider_monitor.extract.feeds import advertised_feeds
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.metadata.claims import Claims
from airflow_provider_monitor.extract.text import line_of

_LONGEST_NAME = 60  # characters
_LONGEST_URL = 200
_SEPARATOR = re.compile(r"\s+[-|–—·•:»]+\s+|\s*[|｜]\s*")


def name_of(html: Html, titles: set[str | None]) -> str | None:
    """Many sites give their `h1` to the logo or to the lead story, whose `titles` are known."""
    claims = Claims(html)
    headings = [line_of(heading) for heading in html.root.iter("h1")]
    stated = [*map(line_of, html.root.xpath("(//title)[1]")), *claims.meta("og:title")]
    parts = [part for text in stated for part in _SEPARATOR.split(text)]
    names = [*(headings if len(headings) == 1 else ()), *parts]
    fitting = [name for name in names if 0 < len(name) <= _LONGEST_NAME and name not in titles]
    return min(fitting, key=claims.is_site_name, default=None)


def feed_of(html: Html) -> str | None:
    """A section often names the whole site's feed too, and one for comments."""
    feeds = [url for url in advertised_feeds(html) if "comment" not in url and len(url) <= _LONGEST_URL]
    folders = set(filter(None, urlsplit(html.url).path.split("/")))
    return max(feeds, key=lambda url: sum(folder in url for folder in folders), default=None)
