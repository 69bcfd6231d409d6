"""Holds an article's text against what else its page says, so that no body is lost in silence."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lxml import etree

from airflow_provider_monitor.extract.article.auto.body import find_body
from airflow_provider_monitor.extract.article.content_filter import Content, Discarded
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.article.paywall import falls_short_of_declared_length
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import Match
from airflow_provider_monitor.extract.dom.roles import SIDE_TAGS, is_unrelated_text
from airflow_provider_monitor.extract.dom.text import clean, lines_of
from airflow_provider_monitor.extract.dom.tree import common_ancestor, is_within_any, lineage, parent_of
from airflow_provider_monitor.extract.gallery.captions import is_caption

_LONGEST_LABEL = 40  # characters
_NO_PROSE_TAGS = SIDE_TAGS | {"a", "figure", "form", "script", "style", "template", "svg"}
_LEAST_LOSS = 300  # bytes; a standfirst or a note on the author may well be left out
_WHOLE = 0.8  # of the article's text


class Reading(NamedTuple):
    """A page's content, with the result of the check."""

    content: Content
    is_in_doubt: bool = False
    """Whether the page has much more prose than was taken. It may be other stories'."""
    missed: tuple[str, ...] = ()
    """The article's lines that a filter neither took nor discarded, if they are a large part of it."""

    @property
    def is_whole(self) -> bool:
        return bool(self.content.lines) and not (self.missed or self.content.body.is_in_doubt)


def checked(content: Content, page: ArticlePage) -> Reading:
    """The content, held against the rest of its page. What a filter gives is never changed."""
    if content.rule is None:  # the page's description and stated body have had their say
        return Reading(content, content.body.is_in_doubt)
    text = " ".join(content.lines)
    passed_over = _passed_over(_frame(content, page), text, {*content.body.containers, *content.body.skipped})
    if not (_is_much(passed_over, text) or falls_short_of_declared_length(page, text)):
        return Reading(content)
    missed = _missed_by_filter(
        content, page if content.html is page.html else ArticlePage(content.html), text
    )
    return Reading(content, True, missed if _is_much(missed, text) else ())


def _frame(content: Content, page: ArticlePage) -> Element:
    """The `article` or `main` around the headline and the text, or else the box around what holds both."""
    headline = [] if page.headline is None or content.html is not page.html else [page.headline]
    if not content.body.containers:
        return content.html.root
    shared = common_ancestor([*content.body.containers, *headline])
    return next((box for box in lineage(shared) if box.tag in ("article", "main")), parent_of(shared))


def _passed_over(frame: Element, text: str, settled: set[Element]) -> Iterator[str]:
    """The prose in the frame that is neither in the text nor in the `settled` elements."""
    around = set(lineage(frame))
    for found, holder in _long_texts(frame, settled):
        if (piece := clean(found)) not in text:
            boxes = (box for box in lineage(holder) if box not in around)
            if not any(map(is_unrelated_text, boxes)):
                yield piece


def _long_texts(frame: Element, left_out: set[Element]) -> Iterator[tuple[str, Element]]:
    """Each long text outside menus, links and the like, with the element that holds it."""
    walk = etree.iterwalk(frame, events=("start", "comment"))
    for event, node in walk:
        if node is not frame and len(tail := node.tail or "") > _LONGEST_LABEL:
            yield tail, parent_of(node)
        if event == "comment":
            continue
        if node is not frame and (node.tag in _NO_PROSE_TAGS or node in left_out):
            walk.skip_subtree()
        elif len(own := node.text or "") > _LONGEST_LABEL:
            yield own, node


def _missed_by_filter(content: Content, page: ArticlePage, text: str) -> tuple[str, ...]:
    """The automatic body's lines that the filter lacks. Captions are the gallery filters' concern."""
    body, discarded = find_body(page), _discarded(content, page.html)
    captions = (each for box in body.containers for each in box.iter("*") if is_caption(each))
    gone = {*body.skipped, *content.body.containers, *content.body.skipped, *discarded.elements, *captions}
    lines = [line for box in body.containers if not is_within_any(box, gone) for line in lines_of(box, gone)]
    return tuple(line for line in discarded.without_texts(lines) if line not in text)


def _discarded(content: Content, html: Html) -> Discarded:
    return Discarded.among([Match(element=html.root)], content.rule.discard if content.rule else (), html)


def _is_much(missing: Iterable[str], text: str) -> bool:
    lost, kept = _size(set(missing)), _size([text])
    return lost > _LEAST_LOSS and kept < _WHOLE * (kept + lost)


def _size(lines: Iterable[str]) -> int:
    return sum(len(line.encode()) for line in lines)
