"""An article's gallery: the slides of every format, each once."""

from collections.abc import Iterable, Sequence

from airflow_provider_monitor.config.filters import GalleryFilter
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.images import image_of
from airflow_provider_monitor.extract.locate import first_line, locate
from airflow_provider_monitor.model.story import Slide, Story


def read_gallery(story: Story, pages: Sequence[Html], config: SectionConfig) -> Story:
    return with_slides(story, find_slides(pages, config.filters.gallery))


def find_slides(pages: Sequence[Html], filters: Sequence[GalleryFilter]) -> list[Slide]:
    slides = (
        Slide(
            image=image_of(match, html),
            caption=first_line(rule.caption, html, match) if rule.caption else match.line() or None,
            credit=rule.credit and first_line(rule.credit, html, match),
        )
        for html in pages
        for rule in filters
        for match in locate(rule, html)
    )
    return list(dict.fromkeys(slides))


def with_slides(story: Story, slides: Iterable[Slide]) -> Story:
    story = story.but(slides=tuple(dict.fromkeys([*story.slides, *slides])))
    if not story.captions:
        return story.but(slides=())
    return story.but(text="\n".join(line for line in story.text.split("\n") if line not in story.captions))
