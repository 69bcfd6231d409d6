"""What a listing says about itself: its name and its feed."""

import re

from airflow_provider_monitor.extract.auto.headlines.addresses import Address
from airflow_provider_monitor.extract.feeds import advertised_feeds
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.metadata.claims import StructuredData
from airflow_provider_monitor.extract.text import line_of

_LONGEST_NAME = 60  # characters
_LONGEST_URL = 200
_SEPARATOR = re.compile(r"\s+[-|–—·•:»]+\s+|\s*[|｜]\s*")
_NOT_THE_SECTION = re.compile(
    r"/(?:category|categories|sections?|topics?|tags?)(?=/)|/page/\d+$|\.\w{3,5}$|&(?:utm_\w+|paged?)=[^&]*"
)


def name_of(html: Html, titles: set[str | None]) -> str | None:
    """Many sites give their `h1` to the logo or to the lead story, whose `titles` are known."""
    claims = StructuredData(html)
    headings = [line_of(heading) for heading in html.root.iter("h1")]
    stated = [*map(line_of, html.root.xpath("(//title)[1]")), *claims.meta("og:title")]
    parts = [part for text in stated for part in _SEPARATOR.split(text)]
    names = [*(headings if len(headings) == 1 else ()), *parts]
    fitting = [name for name in names if 0 < len(name) <= _LONGEST_NAME and name not in titles]
    return min(fitting, key=claims.is_site_name, default=None)


def feeds_of(html: Html) -> list[str]:
    """The feeds of stories that a page names. A feed of readers' comments is none."""
    feeds = (url for url in advertised_feeds(html) if len(url) <= _LONGEST_URL)
    return [url for url in feeds if "comments" not in _words(url) - _words(html.url)]


def feed_of(html: Html) -> str | None:
    """The section's own feed. A section often names the whole site's too, or only that."""
    feeds, page = feeds_of(html), Address.of(html.url)
    section = _words(f"{_NOT_THE_SECTION.sub('', page.path)} {_NOT_THE_SECTION.sub('', f'&{page.query}')}")
    by_address = (url for url in feeds if _is_within(Address.of(url), page, section))
    # Where feeds go by number, their titles tell them apart.
    titles = {html.resolve(link.get("href")): link.get("title", "") for link in html.root.iter("link")}
    by_title = (url for url in feeds if section and _words(titles[url]) - {"rss", "feed"} == section)
    return next(by_address, None) or (next(by_title, None) if len(feeds) > 1 else None)


def _is_within(feed: Address, page: Address, section: set[str]) -> bool:
    """Whether the feed's address has all the section's words. A subdomain is a section of its site."""
    words = _words(f"{feed.path} {feed.query}")
    if feed.host != page.host and feed.publisher == page.publisher:
        return section | _words(page.host.partition(page.publisher)[0]) <= words | _words(feed.host)
    return section <= words


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))
