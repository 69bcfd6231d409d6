"""An article's main picture."""

from collections.abc import Iterator

from lxml import etree

from airflow_provider_monitor.extract.auto.body import Body
from airflow_provider_monitor.extract.auto.body_signals import is_furniture
from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.images import image_of, is_image_file
from airflow_provider_monitor.extract.metadata.claims import Claims

# A container, and the figures of the article around it.
_FRAMES = etree.XPath("ancestor::figure | ancestor::article[1]//figure[not(ancestor::aside)] | self::*")
_OWN_WRAPPERS = 3


def picture_of(claims: Claims, body: Body) -> str | None:
    """The one that the page offers for sharing, else the article's first."""
    return next(filter(None, _pictures(claims, body)), None)


def _pictures(claims: Claims, body: Body) -> Iterator[str | None]:
    html = claims.html
    yield from map(html.resolve, claims.meta("og:image", "og:image:url"))
    yield from map(html.resolve, claims.texts("image", inner="url"))
    yield from map(html.resolve, claims.meta("twitter:image", "twitter:image:src"))
    skipped = set(body.skipped)
    frames = [frame for container in body.containers for frame in _FRAMES(container)]
    for image in (image for frame in frames for image in frame.iter("img", "amp-img")):
        if _is_own(image, skipped):
            yield image_of(image, html)


def _is_own(image: Element, skipped: set[Element]) -> bool:
    """An advert's or a teaser's picture changes from one visit to the next."""
    holders = [image, *image.iterancestors()]
    if not skipped.isdisjoint(holders) or any(map(is_furniture, holders[:_OWN_WRAPPERS])):
        return False
    return all(is_image_file(holder.get("href", "")) for holder in holders if holder.tag == "a")
