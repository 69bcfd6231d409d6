"""All that a card says about its story."""

from datetime import datetime

from airflow_provider_monitor.extract.cards.card import Card
from airflow_provider_monitor.extract.dates import machine_date
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.images import image_of
from airflow_provider_monitor.model.headline import Headline


def headline_of(card: Card, html: Html, zone: str) -> Headline:
    return Headline(
        url=card.link.url,
        title=card.title,
        subtitle=card.subtitle,
        date=_stated_date(card, zone),
        image=next(filter(None, (image_of(part, html) for part in card.parts)), None),
    )


def _stated_date(card: Card, zone: str) -> datetime | None:
    elements = (element for part in card.parts for element in part.iter("time", "meta"))
    stamps = (element.get("datetime") or _published(element) for element in elements)
    return next(filter(None, (machine_date(stamp, zone) for stamp in stamps if stamp)), None)


def _published(element: Element) -> str | None:
    return element.get("content") if element.get("itemprop") == "datePublished" else None
