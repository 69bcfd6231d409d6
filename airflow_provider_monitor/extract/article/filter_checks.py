"""Checks a content filter's result for boilerplate that it took and for article text that it missed."""

import re
from collections.abc import Collection, Iterator

from lxml import etree

from airflow_provider_monitor.extract.article.auto.body import Body, body_beside
from airflow_provider_monitor.extract.article.auto.boilerplate import is_link_box, is_pointer, is_teaser_card
from airflow_provider_monitor.extract.article.auto.score import paragraphs_with
from airflow_provider_monitor.extract.article.content_filter import Content, Discarded
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import Match, select
from airflow_provider_monitor.extract.dom.names import HEADINGS, is_named, words_in
from airflow_provider_monitor.extract.dom.roles import is_player
from airflow_provider_monitor.extract.dom.text import line_of, lines_of
from airflow_provider_monitor.extract.gallery.captions import is_own_figure
from airflow_provider_monitor.extract.selectors.derive import own_names
from airflow_provider_monitor.extract.vocabulary.phrases import is_advert_label, is_cross_reference
from airflow_provider_monitor.model.article import Boilerplate

_BOXES = frozenset({"div", "aside", "section", "nav", "article", "ins"})
_LOOKED_AT = (*_BOXES, "p", "ul", "ol")
_SHOWN = (*_LOOKED_AT, *HEADINGS, "span", "small", "b", "strong", "i", "em")
_QUOTING = ("blockquote", "table")
_ADVERT_NAMES = re.compile(r"\b(?:ads?|adv|advert\w*|sponsored)\b")
_TEASER_NAMES = re.compile(
    r"""\b(?: related\w* | recommend\w* | recirc\w* | teasers? | promo | read\ ?(?:also|more|next)
    | see\ also | also\ read | more\ (?:stories|news|on|from) | most\ read | trending )\b""",
    re.VERBOSE,
)
_EITHER_NAMES = re.compile(f"{_ADVERT_NAMES.pattern}|{_TEASER_NAMES.pattern}", re.VERBOSE)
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


def boilerplate_in(content: Content) -> Iterator[Boilerplate]:
    """Only what is plainly no part of the article. Automatic extraction leaves out more."""
    skipped = set(content.body.skipped)
    boxes = dict(_boxes(content, skipped))
    for box, text in boxes.items():
        yield Boilerplate(text=text[:_LONGEST_QUOTE], selector=_selector(box, boxes, content, skipped))


def _boxes(content: Content, skipped: set[Element]) -> Iterator[tuple[Element, str]]:
    """The outermost ones with their text, in page order."""
    delivered, size = set(content.lines), sum(map(len, content.lines))
    waiting = list(reversed(content.trees))
    while waiting:
        element = waiting.pop()
        if element in skipped or element.tag in _QUOTING or not (len(element) or element.text):
            continue
        if element.tag in _LOOKED_AT and _may_be_boilerplate(element):
            lines = [line for line in lines_of(element, skipped) if line in delivered]
            if not lines:
                continue
            if sum(map(len, lines)) < size and _is_boilerplate(element, lines, content.html):
                yield element, " ".join(lines)
                continue
        if element.tag != "p":
            waiting += element.iterchildren("*", reversed=True)


def _may_be_boilerplate(element: Element) -> bool:
    """Spares reading the text of each paragraph again, and of each box around paragraphs."""
    if element.attrib and is_named(element, _EITHER_NAMES):
        return True
    if element.tag not in _BOXES:
        return not len(element) and is_advert_label(element.text or "")
    opening = next(filter(None, (str(text).strip() for text in element.itertext(*_SHOWN))), "")
    if is_advert_label(opening) or is_cross_reference(opening):
        return True
    return len(element.findall("p")) <= _PARAGRAPHS_IN_A_CARD and bool(_HAS_CARD(element))


def _is_boilerplate(box: Element, lines: list[str], html: Html) -> bool:
    if next(box.iter(*_QUOTING), None) is not None or is_own_figure(box):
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
    """A fact box may link to other stories too, so it takes a name, a label or a linked heading."""
    links = len(box.findall(".//a"))
    text = " ".join(lines)
    if not links or len(text) > _LONGEST_TEASER * links or any(map(is_player, box.iter(*_BOXES))):
        return False
    leads_away = is_pointer(box, html) or is_link_box(box, text, html)
    if is_named(box, _TEASER_NAMES) or is_cross_reference(lines[0]):
        return (
            leads_away or is_teaser_card(box, html) or any(is_pointer(p, html) for p in box.iter("p", "li"))
        )
    is_one_card = len(list(box.iter(*HEADINGS))) <= 1 and len(text) <= _LONGEST_TEASER
    return (leads_away or is_one_card) and is_teaser_card(box, html)


def _selector(
    box: Element, boxes: Collection[Element], content: Content, skipped: set[Element]
) -> str | None:
    """A name of the box that would discard nothing else of the text."""
    gone = {*boxes, *skipped}
    text = line_of(box, skipped)
    frames = [box, *(part for part in box.iterdescendants(*_BOXES) if line_of(part, skipped) == text)]
    # A bare tag would also match the next article's fact box.
    names = [
        css
        for css in own_names(frames, presentational=False)
        if not (css.isalnum() or _BROAD_NAME.fullmatch(css))
    ]
    for css in sorted(names, key=lambda css: not _EITHER_NAMES.search(words_in(css))):
        matches = (match for tree in content.trees for match in select(css, tree))
        if not any(gone.isdisjoint((m, *m.iterancestors())) and line_of(m, gone) for m in matches):
            return css
    return None


def uncaptured_lines(content: Content, headline: Element | None) -> list[str]:
    if content.rule is None:
        return []
    article = _article_around(content, headline)
    taken = {*content.body.containers, *article.skipped}
    if not _lines_outside(article, taken):
        return []
    discarded = Discarded.among([Match(element=content.html.root)], content.rule.discard, content.html)
    left = discarded.without_texts(
        _lines_outside(article, {*taken, *content.body.skipped, *discarded.elements})
    )
    whole, known = set(content.lines), " ".join(("", *content.lines, ""))
    return [line for line in left if line not in whole and f" {line} " not in known]


def _article_around(content: Content, headline: Element | None) -> Body:
    html = content.html
    known = content.body.containers or paragraphs_with("".join(content.lines), html.root)
    return body_beside(known, html, headline) if known else Body()


def _lines_outside(article: Body, taken: set[Element]) -> list[str]:
    free = (part for part in article.containers if taken.isdisjoint(part.iterancestors()))
    return [line for part in free for line in lines_of(part, taken)]
