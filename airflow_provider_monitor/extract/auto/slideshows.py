"""Finds an article's slideshows with no filter."""

from airflow_provider_monitor.config.filters import GalleryFilter
from airflow_provider_monitor.extract import gallery
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.model.story import Slide


def find_slides(html: Html) -> list[Slide]:
    rule = GalleryFilter.model_validate({"css": "[class*=gallery] figure", "caption": "figcaption"})
    return gallery.find_slides([html], [rule])
