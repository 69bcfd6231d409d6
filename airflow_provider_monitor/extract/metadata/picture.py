"""An article's main picture."""

from collections.abc import Iterator

from airflow_provider_monitor.extract.auto.body import Body
from airflow_provider_monitor.extract.html import Element
from airflow_provider_monitor.extract.images import image_of, is_image_file
from airflow_provider_monitor.extract.metadata.claims import Claims


def picture_of(claims: Claims, body: Body) -> str | None:
    """The one that the page offers for sharing, else the article's first."""
    return next(filter(None, _pictures(claims, body)), None)


def _pictures(claims: Claims, body: Body) -> Iterator[str | None]:
    html = claims.html
    yield from map(html.resolve, claims.meta("og:image", "og:image:url"))
    yield from map(html.resolve, claims.texts("image", inner="url"))
    yield from map(html.resolve, claims.meta("twitter:image", "twitter:image:src"))
    skipped = set(body.skipped)  # an advert's picture changes with each visit
    for container in body.containers:
        for holder in container.xpath("ancestor::figure | self::*"):
            for image in holder.iter("img", "amp-img"):
                if skipped.isdisjoint((image, *image.iterancestors())) and not _leads_away(image):
                    yield image_of(image, html)
    yield from (
        image_of(figure, html)
        for figure in html.root.xpath(
            "(//article)[1]/descendant::figure[1][not(ancestor::a or ancestor::aside)]"
        )
    )


def _leads_away(image: Element) -> bool:
    return not all(map(is_image_file, image.xpath("ancestor::a/@href")))
