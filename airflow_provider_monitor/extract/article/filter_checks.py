"""Checks a content filter's result for boilerplate that it took and for article text that it missed."""

import re
from collections.abc import Iterator

from lxml import etree

from airflow_provider_monitor.extract.article.auto.body import Body, body_around, paragraphs_with
from airflow_provider_monitor.extract.article.auto.boilerplate import (
    is_link_box,
    is_link_line,
    is_teaser_card,
)
from airflow_provider_monitor.extract.article.content_filter import Content, Discarded
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import Match, select
from airflow_provider_monitor.extract.dom.names import HEADINGS, is_named, words_in
from airflow_provider_monitor.extract.dom.roles import has_tag, is_player
from airflow_provider_monitor.extract.dom.text import line_of, lines_of
from airflow_provider_monitor.extract.dom.tree import is_within_any, walk
from airflow_provider_monitor.extract.gallery.captions import is_own_figure
from airflow_provider_monitor.extract.selectors.derive import own_names
from airflow_provider_monitor.extract.vocabulary import class_names as names
from airflow_provider_monitor.extract.vocabulary.phrases import is_advert_label, is_cross_reference
from airflow_provider_monitor.model.article import Boilerplate

_BOXES = frozenset({"div", "aside", "section", "nav", "article", "ins"})
_CHECKED = (*_BOXES, "p", "ul", "ol")
_SHOWN = (*_CHECKED, *HEADINGS, "span", "small", "b", "strong", "i", "em")
_QUOTING = ("blockquote", "table")
_ADVERT_NAMES = names.name_pattern(names.ADVERTS)
_TEASER_NAMES = names.name_pattern(names.OTHER_STORIES, names.TEASERS, names.READ_MORE, "promo")
_EITHER_NAMES = names.name_pattern(_ADVERT_NAMES.pattern, _TEASER_NAMES.pattern)
_HAS_CARD = etree.XPath(
    "boolean(descendant::a[.//img or .//h2 or .//h3 or .//h4 or ../self::h2 or ../self::h3 or ../self::h4][1]"
    " | self::article//a)"
)
# On the next page, such a name may be that of the article's own text.
_BROAD_NAME = re.compile(r"\w*[.#](?:article|story|post|content|body|text|block|box|embed|featured)")
# In characters. A longer box that is named for adverts holds them between the article's paragraphs.
_LONGEST_ADVERT = 300
_LONGEST_TEASER = 350
_LONGEST_QUOTE = 100
_PARAGRAPHS_IN_A_CARD = 3


def uncaptured_lines(content: Content, page: ArticlePage) -> list[str]:
    """The lines of the automatic body that the filter has neither taken nor discarded."""
    if content.rule is None:
        return []
    html = content.html
    if html is not page.html:  # a `discard` regex made a new tree
        page = ArticlePage(html)
    known = content.body.containers or paragraphs_with(" ".join(content.lines), page)
    body = body_around(known, page) if known else Body()
    taken = {*content.body.containers, *body.skipped}
    missed = _lines_outside(body, taken)
    if missed and content.rule.discard:
        discarded = Discarded.among([Match(element=html.root)], content.rule.discard, html)
        taken.update(content.body.skipped, discarded.elements)
        missed = discarded.without_texts(_lines_outside(body, taken))
    whole, text = set(content.lines), " ".join(("", *content.lines, ""))
    return [line for line in missed if line not in whole and f" {line} " not in text]


def boilerplate_in(content: Content) -> Iterator[Boilerplate]:
    """The plain adverts and teaser boxes that the filter took. Automatic extraction leaves out more."""
    skipped = set(content.body.skipped)
    boxes = _boilerplate_boxes(content, skipped)
    gone = {*boxes, *skipped}
    for box, text in boxes.items():
        yield Boilerplate(text=text[:_LONGEST_QUOTE], selector=_selector(box, gone, content, skipped))


def _boilerplate_boxes(content: Content, skipped: set[Element]) -> dict[Element, str]:
    """The outermost ones with their text, in page order."""
    delivered, size = set(content.lines), sum(map(len, content.lines))
    settled: dict[Element, str] = {}
    for element in walk(
        content.trees,
        skip=lambda each: each in skipped or each.tag in _QUOTING or not (len(each) or each.text),
        stop=lambda each: each.tag == "p" or each in settled,
    ):
        if element.tag in _CHECKED and _may_be_boilerplate(element):
            lines = [line for line in lines_of(element, skipped) if line in delivered]
            if not lines or (sum(map(len, lines)) < size and _is_boilerplate(element, lines, content.html)):
                settled[element] = " ".join(lines)
    return {box: text for box, text in settled.items() if text}


def _may_be_boilerplate(element: Element) -> bool:
    """A quick first test, which spares reading the text of most paragraphs and boxes again."""
    if element.attrib and is_named(element, _EITHER_NAMES):
        return True
    if element.tag not in _BOXES:
        return not len(element) and is_advert_label(element.text or "")
    opening = next(filter(None, (str(text).strip() for text in element.itertext(*_SHOWN))), "")
    if is_advert_label(opening) or is_cross_reference(opening):
        return True
    return len(element.findall("p")) <= _PARAGRAPHS_IN_A_CARD and bool(_HAS_CARD(element))


def _is_boilerplate(box: Element, lines: list[str], html: Html) -> bool:
    if has_tag(box, *_QUOTING) or is_own_figure(box):
        return False
    return _is_advert(box, lines) or _is_teaser_box(box, lines, html)


def _is_advert(box: Element, lines: list[str]) -> bool:
    if sum(map(len, lines)) > _LONGEST_ADVERT:
        return False
    if is_named(box, _ADVERT_NAMES) or all(map(is_advert_label, lines)):
        return True
    # A label may also close a box of the article's own paragraphs.
    first = next(box.iterchildren("*"), None)
    return first is not None and first.tag not in _BOXES and is_advert_label(line_of(first))


def _is_teaser_box(box: Element, lines: list[str], html: Html) -> bool:
    """Whether it links to other stories and, unlike a fact box, has such a name, label or heading."""
    links = len(box.findall(".//a"))
    text = " ".join(lines)
    if not links or len(text) > _LONGEST_TEASER * links or any(map(is_player, box.iter(*_BOXES))):
        return False
    leads_away = is_link_line(box, html) or is_link_box(box, text, html)
    if is_named(box, _TEASER_NAMES) or is_cross_reference(lines[0]):
        blocks = box.iter("p", "li")
        return leads_away or is_teaser_card(box, html) or any(is_link_line(each, html) for each in blocks)
    is_one_card = len(list(box.iter(*HEADINGS))) <= 1 and len(text) <= _LONGEST_TEASER
    return (leads_away or is_one_card) and is_teaser_card(box, html)


def _selector(box: Element, gone: set[Element], content: Content, skipped: set[Element]) -> str | None:
    """A CSS selector for the box that would discard no text outside the elements that are `gone`."""
    text = line_of(box, skipped)
    frames = [box, *(part for part in box.iterdescendants(*_BOXES) if line_of(part, skipped) == text)]
    candidates = own_names(frames, presentational=False)
    # A bare tag would also match the next article's fact box.
    specific = (css for css in candidates if not (css.isalnum() or _BROAD_NAME.fullmatch(css)))
    for css in sorted(specific, key=lambda css: not _EITHER_NAMES.search(words_in(css))):
        matches = (match for tree in content.trees for match in select(css, tree))
        if not any(not is_within_any(match, gone) and line_of(match, gone) for match in matches):
            return css
    return None


def _lines_outside(body: Body, taken: set[Element]) -> list[str]:
    free = (container for container in body.containers if not is_within_any(container, taken))
    return [line for container in free for line in lines_of(container, taken)]
