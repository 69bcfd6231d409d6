"""Finds an article's slideshows with no filter."""

from airflow_provider_monitor.extract.auto.slideshows_json import JsonSlideshow, json_slideshows
from airflow_provider_monitor.extract.auto.slideshows_markup import MarkupSlideshow, markup_slideshows
from airflow_provider_monitor.extract.caption_lines import prose_beside
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.same_slide import distinct, wording
from airflow_provider_monitor.model.story import Slide

__all__ = ["JsonSlideshow", "MarkupSlideshow", "find_slideshows", "slides_and_prose"]

Slideshow = MarkupSlideshow | JsonSlideshow


def find_slideshows(html: Html) -> list[Slideshow]:
    """One for each gallery format on the page. JSON that only repeats the markup's captions is left out."""
    shows: list[Slideshow] = [*markup_slideshows(html)]
    known = _wordings(shows)
    for show in json_slideshows(html):
        if new := _wordings([show]) - known:
            shows.append(show)
            known |= new
    return shows


def slides_and_prose(html: Html) -> tuple[list[Slide], list[str]]:
    """The page's slides, and the paragraphs of the article that their captions repeat."""
    shows = find_slideshows(html)
    elements = [element for show in shows if isinstance(show, MarkupSlideshow) for element in show.elements]
    slides = _slides(shows)
    return slides, prose_beside(elements, html, slides)


def _slides(shows: list[Slideshow]) -> list[Slide]:
    """JSON names a picture's original and markup a rendition, so between them the caption alone decides."""
    in_markup = _wordings([show for show in shows if isinstance(show, MarkupSlideshow)])
    return distinct(
        slide
        for show in shows
        for slide in show.slides
        if isinstance(show, MarkupSlideshow) or wording(slide.caption) not in in_markup
    )


def _wordings(shows: list[Slideshow]) -> set[str]:
    return {wording(slide.caption) for show in shows for slide in show.slides if slide.caption}
