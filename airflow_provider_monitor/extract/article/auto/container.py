"""Finds the elements that hold an article: its paragraphs, and those with its header."""

from collections.abc import Collection

from airflow_provider_monitor.extract.article.auto.boilerplate import is_pointer
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.roles import FLOW_TAGS, is_boilerplate
from airflow_provider_monitor.extract.dom.text import line_of

_NO_BOXES = FLOW_TAGS | {"tbody", "tr"}
_ARTICLE_REACH = 4  # levels; an `article` further up holds the whole page


def core_of(paragraphs: Collection[Element], html: Html) -> Element:
    """Their box, or the one around it if the text goes on there."""
    box = holder_of(paragraphs)
    outer = box.getparent()
    if outer is None or outer.tag in ("html", "body") or box.tag == "article":
        return box
    return outer if any(_is_more_text(sibling, html) for sibling in box.itersiblings(*FLOW_TAGS)) else box


def holder_of(blocks: Collection[Element]) -> Element:
    """The innermost box that holds them all."""
    first, *others = blocks
    holders = [first, *first.iterancestors()]
    levels = {holder: level for level, holder in enumerate(holders)}
    top = max((levels[next(filter(levels.__contains__, (b, *b.iterancestors())))] for b in others), default=0)
    return next(holder for holder in holders[top:] if holder.tag not in _NO_BOXES)


def frame_of(core: Element, headline: Element | None) -> Element:
    """The element that holds the whole article, with its header."""
    holders = [core, *core.iterancestors()]
    if headline is None:
        return next((holder for holder in holders if holder.tag == "article"), core)
    around_headline = set(headline.iterancestors())
    shared = [holder for holder in holders if holder in around_headline]
    return next((holder for holder in shared[:_ARTICLE_REACH] if holder.tag == "article"), shared[0])


def _is_more_text(block: Element, html: Html) -> bool:
    return not is_boilerplate(block) and bool(line_of(block)) and not is_pointer(block, html)
