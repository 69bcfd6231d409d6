"""Finds the further pages of a listing, an article, a gallery or a frameset."""

import re
from collections.abc import Iterator

from airflow_provider_monitor.config.fetching import Pagination
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import links, locate
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.vocabulary.controls import PAGE_WORD, SLIDE_WORD
from airflow_provider_monitor.extract.vocabulary.sentences import is_headline_length
from airflow_provider_monitor.model.urls import url_key

_PART_WORD = f"(?:{PAGE_WORD}|{SLIDE_WORD})"
_ENDING = r"(?P<ending>/|\.[a-z]{3,5})?"
_NAMED_PAGE_ONE = re.compile(
    rf"(?<=[?&]){_PART_WORD}=1(?:&|$)|[/_,-]{_PART_WORD}[/_-]?1(?={_ENDING}(?:\?|$))", re.IGNORECASE
)
_PAGE_KEY = rf"{_PART_WORD}|p|pn|cur(?:rent)?_?page|page_?index|pagen_\d|(?:limit)?start"
# A bare number after a name, as in `storm,1.html`. After a short word it is an id, or a part of a series.
_BARE_PAGE_ONE = re.compile(r"(?:,,?|(?<=[^/]{10})[_/]|(?<=\d{4})[_/-])0?[01](?=(?:/|\.[a-z]{3,5})?(?:\?|$))")
_CALL = re.compile(r"\s*javascript:\s*(?!void\b)[\w$.]+\(", re.IGNORECASE)
_IN_QUERY = re.compile(rf"(?:{_PAGE_KEY})=(?P<number>\d{{1,3}})", re.IGNORECASE)
_IN_PATH = re.compile(
    rf"(?P<joint>(?:,,|[/_,.-])(?:(?:{_PART_WORD}|p)[/_-]?)?)(?P<number>\d{{1,3}})", re.IGNORECASE
)


def next_listing_page(html: Html, pagination: Pagination | None) -> str | None:
    """Where the pagination's locator leads, or without one, the `rel=next` link."""
    found = links(pagination.next, html) if pagination and pagination.next else _rel_next(html)
    return next(iter(_elsewhere(found, html.url)), None)


def goes_on_by_script(html: Html, pagination: Pagination | None) -> bool:
    """Whether the pagination's link calls a function. A disabled one has only `void(0)`."""
    matches = locate(pagination.next, html) if pagination and pagination.next else []
    return any(_CALL.match(match.reference() or "") for match in matches)


def next_article_page(html: Html, first_url: str, number: int, config: SectionConfig) -> str | None:
    """The URL of page `number` of the article that starts at `first_url`. `html` is the page before."""
    locators = [each.next for each in config.filters.content]
    matches = (match for each in locators if each for match in locate(each, html))
    # Pagers count from 0 or from 1, so only its label tells that `?page=1` is the first page again.
    urls = [url for match in matches if match.line() != "1" and (url := html.resolve(match.reference()))]
    found = _elsewhere(urls, html.url, first_url)
    if url := _following(found, first_url, html.url):
        return url
    return None if locators and all(locators) else _plainly_numbered(html, first_url, number)


def next_slide_pages(html: Html, config: SectionConfig) -> list[str]:
    """Where the gallery filters' `next` links lead."""
    found = [url for each in config.filters.gallery if each.next for url in links(each.next, html)]
    return _elsewhere(found, html.url)


def frames_of(html: Html) -> list[str]:
    """The web addresses of the page's `frame` elements, each once and in page order."""
    urls = (html.resolve(frame.get("src")) for frame in html.root.iter("frame"))
    return list(dict.fromkeys(url for url in urls if url and url != html.url))


def _rel_next(html: Html) -> list[str]:
    marked = (link for link in html.root.iter("link", "a") if "next" in link.get("rel", "").lower().split())
    return [url for link in marked if (url := html.resolve(link.get("href")))]


def shared_start(url: str) -> str:
    """What the keys of an article's pages all start with, given the address of the first."""
    return _parts(_BARE_PAGE_ONE.sub("", _NAMED_PAGE_ONE.sub("", url_key(url))))[0]


def _elsewhere(urls: list[str], *visited: str) -> list[str]:
    seen = set(map(url_key, visited))
    return [url for url in dict.fromkeys(urls) if url_key(url) not in seen]


def _following(urls: list[str], first_url: str, current_url: str) -> str | None:
    """The URL of the next page among these. A locator may match a whole pager, with earlier pages too."""
    current = _page_number(current_url, first_url) or 0
    numbers = {url: _page_number(url, first_url) for url in urls}
    later = sorted((number, url) for url, number in numbers.items() if number and number > current)
    return later[0][1] if later else next((url for url in urls if numbers[url] is None), None)


def _plainly_numbered(html: Html, first_url: str, number: int) -> str | None:
    """The link to page `number`, without a locator. Addresses count from 0 or 1, so labels come first."""
    unlabelled = None
    for link, url in _links_ending_near(number, html):
        if (counted := _page_number(url, first_url)) is None or url_key(url) == url_key(first_url):
            continue
        label = line_of(link)
        if label == str(number) and counted in (number - 1, number):
            return url
        if is_headline_length(label) and _BARE_PAGE_ONE.search(first_url):
            continue  # the number may be a story's own, and this the next story
        if label != str(number + 1) and _page_number(url, first_url, in_pager=False) == number:
            unlabelled = unlabelled or url
    return unlabelled


def _links_ending_near(number: int, html: Html) -> Iterator[tuple[Element, str]]:
    endings = "|".join(rf"{each}(?<![1-9]{each})" for each in (number - 1, number))
    ends_so = re.compile(rf"(?:{endings}){_ENDING}(?:[?&]|$|#(?!comment))").search
    for link in html.root.iter("link", "a"):
        if ends_so(reference := link.get("href", "")) and (url := html.resolve(reference)):
            yield link, url


def _page_number(url: str, first_url: str, *, in_pager: bool = True) -> int | None:
    """The number that `url` adds to the article's own URL, if that is all that it adds."""
    starts = dict.fromkeys(ending.sub("", url_key(first_url)) for ending in (_NAMED_PAGE_ONE, _BARE_PAGE_ONE))
    numbers = (_added_number(url_key(url), start, in_pager) for start in starts)
    return next((number for number in numbers if number is not None), None)


def _added_number(key: str, start: str, in_pager: bool) -> int | None:
    (path, query), (first_path, first_query) = _parts(key), _parts(start)
    found = None
    if path == first_path and first_query < query and len(added := query - first_query) == 1:
        found = _IN_QUERY.fullmatch(added.pop())
    elif query == first_query and path.startswith(first_path):
        found = _IN_PATH.fullmatch(path, len(first_path))
        if found and found["joint"] == "-" and not in_pager:
            return None  # blogs name a second post of the same title so
    return int(found["number"]) if found else None


def _parts(url: str) -> tuple[str, set[str]]:
    address, _, query = url.partition("?")
    return re.sub(r"/$|(?<!/)(/[^/]+)\.[a-z]{3,5}$", r"\1", address), set(filter(None, query.split("&")))
