"""An article's main picture and other media, and whether it is a live blog."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import chain

from lxml import etree

from airflow_provider_monitor.extract.article.auto.body import Body
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.images import image_of, is_image_file
from airflow_provider_monitor.extract.dom.roles import is_boilerplate
from airflow_provider_monitor.extract.dom.tree import lineage
from airflow_provider_monitor.extract.fields.dates import machine_date

_PLAYERS = ("video", "audio", "source", "iframe", "embed", "object")
_ATTACHMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|odt|mp[34])(?:\?|$)", re.IGNORECASE)
_LIVE_ADDRESS = re.compile(
    r"[/-](?:live-?(?:blog|ticker|updates)|en-(?:directo?|vivo))(?![a-z])|/(?:live|direct[oa]?|diretta)/"
)
_PLAYER_IDS = etree.XPath(
    ".//@*[starts-with(name(), 'data-') and contains(name(), 'id')]"
    "[contains(name(), 'video') or contains(../@class, 'video') or contains(../@class, 'player')]",
    smart_strings=False,
)
_MOST_MEDIA = 10
_OWN_WRAPPERS = 3  # levels around a picture that may mark it as boilerplate


def picture_of(page: ArticlePage, body: Body) -> str | None:
    """The picture that the page offers for sharing, or else the article's first."""
    stated = chain(
        page.meta("og:image", "og:image:url"),
        page.texts("image", inner="url"),
        page.meta("twitter:image", "twitter:image:src"),
    )
    skipped = set(body.skipped)
    shown = (image_of(image, page.html) for image in _images(body) if _is_own(image, skipped))
    return next(filter(None, chain(map(page.html.resolve, stated), shown)), None)


def media_of(page: ArticlePage) -> tuple[str, ...]:
    """The addresses or ids of the article's players, pictures and attached files."""
    article = None if page.headline is None else next(page.headline.iterancestors("article", "main"), None)
    scope = page.html.root if article is None else article
    stated = page.meta("og:video", "og:video:url", "og:audio", "twitter:player")
    shown = _shown(scope, is_article=article is not None)
    found = [*stated, *page.texts("embedUrl"), *page.texts("contentUrl"), *shown]
    urls = filter(None, map(page.html.resolve, found))
    return tuple(dict.fromkeys([*urls, *_PLAYER_IDS(scope)]))[:_MOST_MEDIA]


def is_live(page: ArticlePage, zone: str, now: datetime) -> bool:
    """Whether it is a live blog that has not ended."""
    if not ("LiveBlogPosting" in page.values("@type") or _LIVE_ADDRESS.search(page.html.url)):
        return False
    ends_at = machine_date(next(page.texts("coverageEndTime"), ""), zone)
    return not ends_at or ends_at > now


def _images(body: Body) -> Iterator[Element]:
    """The pictures in the body's boxes and in the figures of the article around it, in page order."""
    boxes = {next(box.iterancestors("figure"), box): None for box in body.containers}
    frames = list(boxes)
    if (article := next((each for box in boxes for each in box.iterancestors("article")), None)) is not None:
        figures = set(article.xpath(".//figure[not(ancestor::aside)]"))
        frames[:0] = (element for element in article.iter() if element in boxes or element in figures)
    for frame in dict.fromkeys(frames):
        yield from frame.iter("img", "amp-img")


def _is_own(image: Element, skipped: set[Element]) -> bool:
    """Whether it is the article's. An advert's or a card's picture changes from one visit to the next."""
    holders = list(lineage(image))
    if not skipped.isdisjoint(holders) or any(map(is_boilerplate, holders[:_OWN_WRAPPERS])):
        return False
    return all(is_image_file(holder.get("href", "")) for holder in holders if holder.tag == "a")


def _shown(scope: Element, is_article: bool) -> Iterator[str | None]:
    """The addresses of media. Outside an article only players count: a picture may be a logo or an advert."""
    for element in scope.iter(*_PLAYERS, "img") if is_article else scope.iter("video", "audio", "source"):
        yield element.get("data-src") or element.get("src") or element.get("data") or element.get("poster")
    if is_article:
        yield from filter(_ATTACHMENT.search, (link.get("href", "") for link in scope.iter("a")))
