"""Finds a listing's articles with no filter."""

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.cards.card import Cards
from airflow_provider_monitor.extract.cards.enhance import headline_of
from airflow_provider_monitor.extract.cards.wording import is_headline_length
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.titles import Sighting


def find_headlines(html: Html, config: SectionConfig) -> list[Sighting]:
    cards = Cards(html)
    links = [link for link in cards.links_in(html.root) if not link.side_role]
    return [
        Sighting(headline_of(cards.around(link), html, config.timezone), link.element)
        for link in links
        if link.heading is not None or is_headline_length(link.text)
    ]
