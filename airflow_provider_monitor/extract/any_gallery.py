"""What the gallery filter `auto` finds: the slides that a section's other filters leave."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from airflow_provider_monitor.config.filters import Locator
from airflow_provider_monitor.extract.auto.slideshows import MarkupSlideshow, Slideshow, find_slideshows
from airflow_provider_monitor.extract.auto.slideshows_signals import is_outside_the_story, is_teaser
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.locate import Match, locate
from airflow_provider_monitor.extract.same_slide import wording
from airflow_provider_monitor.extract.slides import Found, read_slide

_CAPTIONED_IN_A_GALLERY = Locator(
    xpath='//*[figcaption or *[contains(@class, "caption")]][.//img][not(ancestor::a | .//h2 | .//h3)]'
    "[ancestor::*[position() < 5][count(.//img) > 1][not(.//h1)]"
    '[re:test(@class, "galler|slide|carousel|essay", "i")]]'
)


def slideshows_on(html: Html) -> list[Slideshow]:
    """Also rows of captioned drawings, which the automatic search passes over along with icons."""
    if "auto" not in html.located:
        html.located["auto"] = [*find_slideshows(html), *_captioned_rows(html)]
    return html.located["auto"]


def slides_beside(taken: Sequence[Found], html: Html) -> list[list[Found]]:
    """A list for each format. A slide that a written filter has read is left as that filter read it."""
    formats: list[list[Found]] = []
    for show in slideshows_on(html):
        known = [*taken, *(found for earlier in formats for found in earlier)]
        formats.append(_unknown(list(_slides_of(show)), known))
    return formats


def _captioned_rows(html: Html) -> Iterator[MarkupSlideshow]:
    rows: defaultdict[Element | None, list[Match]] = defaultdict(list)
    for match in locate(_CAPTIONED_IN_A_GALLERY, html):
        if not (is_outside_the_story(match.tree) or is_teaser(match.tree, html)):
            rows[match.tree.getparent()].append(match)
    for row in rows.values():
        if len(row) > 1:
            yield MarkupSlideshow(tuple(m.tree for m in row), tuple(read_slide(m, html) for m in row))


def _slides_of(show: Slideshow) -> Iterator[Found]:
    if isinstance(show, MarkupSlideshow):
        return map(Found, (Match(element=element) for element in show.elements), show.slides)
    return (Found(Match(data=slide), slide) for slide in show.slides)


def _unknown(slides: list[Found], known: list[Found]) -> list[Found]:
    """JSON names a picture's original and markup a rendition, so there the caption alone decides."""
    captions = {wording(found.slide.caption) for found in known if found.slide.caption}
    elements = {f.match.element for f in known if f.match.element is not None and f.slide.caption}
    around = {box for element in elements for box in element.iterancestors()}

    def is_known(found: Found) -> bool:
        element = found.match.element
        if element is None:
            return wording(found.slide.caption) in captions
        return element in around or not elements.isdisjoint([element, *element.iterancestors()])

    new = [found for found in slides if not is_known(found)]
    return new if any(f.slide.caption and wording(f.slide.caption) not in captions for f in new) else []
