"""An article's main picture."""

from collections.abc import Iterator

from airflow_provider_monitor.extract.auto.body import Body
from airflow_provider_monitor.extract.auto.body_signals import is_furniture
from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.images import image_of, is_image_file
from airflow_provider_monitor.extract.metadata.claims import StructuredData

_OWN_WRAPPERS = 3


def picture_of(claims: StructuredData, body: Body) -> str | None:
    """The one that the page offers for sharing, else the article's first."""
    return next(filter(None, _pictures(claims, body)), None)


def _pictures(claims: StructuredData, body: Body) -> Iterator[str | None]:
    html = claims.html
    yield from map(html.resolve, claims.meta("og:image", "og:image:url"))
    yield from map(html.resolve, claims.texts("image", inner="url"))
    yield from map(html.resolve, claims.meta("twitter:image", "twitter:image:src"))
    skipped = set(body.skipped)
    for image in (image for frame in _frames(body) for image in frame.iter("img", "amp-img")):
        if _is_own(image, skipped):
            yield image_of(image, html)


def _frames(body: Body) -> list[Element]:
    """The body's boxes, and the figures of the article around it, in page order."""
    boxes = {next(box.iterancestors("figure"), box): None for box in body.containers}
    article = next((article for box in boxes for article in box.iterancestors("article")), None)
    if article is None:
        return list(boxes)
    figures = set(article.xpath(".//figure[not(ancestor::aside)]"))
    inside = (element for element in article.iter() if element in boxes or element in figures)
    return list(dict.fromkeys([*inside, *boxes]))


def _is_own(image: Element, skipped: set[Element]) -> bool:
    """An advert's or a teaser's picture changes from one visit to the next."""
    holders = [image, *image.iterancestors()]
    if not skipped.isdisjoint(holders) or any(map(is_furniture, holders[:_OWN_WRAPPERS])):
        return False
    return all(is_image_file(holder.get("href", "")) for holder in holders if holder.tag == "a")
