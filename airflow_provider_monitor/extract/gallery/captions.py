"""Recognises captions, and tells them from credits, counters and buttons.

The markup decides. A credit typed into the caption's own sentence stays there, since a wrong cut would hide
words from keyword matching.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from lxml import etree

from airflow_provider_monitor.extract.dom.html import Element, cached_on_element
from airflow_provider_monitor.extract.dom.images import is_image_file
from airflow_provider_monitor.extract.dom.locate import Match
from airflow_provider_monitor.extract.dom.names import HEADINGS, is_named, names_of, says
from airflow_provider_monitor.extract.dom.roles import has_picture
from airflow_provider_monitor.extract.dom.text import clean, line_of, lines_of
from airflow_provider_monitor.extract.dom.tree import outermost

COUNTER = (
    r"(?:(?:image|photo|picture|slide|bild|foto|imagen) ?)?\d{1,3} ?(?:/|of|von|de|di|sur|van|av) ?\d{1,3}"
)
"""`3/12`, or `Photo 3 of 12`."""

_LONGEST_CREDIT = 16  # words; what is longer under a credit's name holds the caption as well
_SHORTEST_PROSE = 80  # characters

CAPTION_NAME = re.compile(
    r"(?<!\btext )caption|\b(?:cutline|legend[ae]?|leyenda|didascalia|bildunterschrift|bildtext)\b"
    r"|\b(?:image|img|photo|picture|figure) desc(?:ription)?\b"
)
CREDIT_NAME = re.compile(r"\b(?:credits?|copyright|photographer|fotograf\w*)\b(?! (?:and )?caption)")

# Inside a slide, vaguer names can mean nothing else.
_SLIDE_CAPTION_NAME = re.compile(rf"{CAPTION_NAME.pattern}|\bdesc(?:ription)?\b")
_SLIDE_CREDIT_NAME = re.compile(
    rf"{CREDIT_NAME.pattern}"
    r"|\b(?:credit\w+|attribution|byline|source|auth?or|firma|quelle)\b(?! (?:and )?caption)"
)
_CONTROL_NAME = re.compile(
    r"\b(?:share|sharing|social|btn|button|toggle|sr only|visually ?hidden|screen reader)\b"
)
_COUNTER_NAME = re.compile(r"\b(?:count|counter|num|number|numero|index|pagination)\b")
_CREDIT_MARK = re.compile(
    r"\(?(?:©|(?:photo|foto|image|picture|bild|credit|crédit|source|quelle|фото)s?(?: credit)? ?:"
    r"|(?:photo|photograph) (?:by|courtesy) )",
    re.IGNORECASE,
)
_AGENCY = re.compile(
    r"(?:^|/ ?| via )"
    r"(?:Getty(?: Images)?|Reuters|AFP|AP|EPA|EFE|PA(?: Wire| Media)?|dpa|Shutterstock|Alamy)$",
    re.IGNORECASE,
)
_NAME = re.compile(r"[^\W\d]+")
_COUNTER = re.compile(COUNTER, re.IGNORECASE)
_LEADING_COUNTER = re.compile(r"^\d{1,3} ?/ ?\d{1,3} (?=[^\W\da-z])")  # but `3/4 of the fleet` is a caption

CAPTION_ATTRIBUTES = (
    "data-caption", "data-sub-html", "data-image-caption", "data-pswp-caption", "data-description",
    "data-elementor-lightbox-description",
)  # fmt: skip
"""Where lightboxes keep the text that they show under the enlarged picture."""
_ALT_TEXT_ATTRIBUTES = ("data-title", "data-elementor-lightbox-title", "title", "alt")

_NO_NEWS_PICTURE = re.compile(r"\b(?:ad|advert\w*|sponsor\w*|promo\w*|related\w*|authors?|bio|byline)\b")
_AUTHOR_CARD = etree.XPath("boolean(.//address | .//a[@rel='author'])")
_LONGEST_CREDIT_LINE = 60  # characters
_FRAME_DEPTH = 3  # levels from a caption up to what also holds its picture


def caption_elements(slide: Element) -> list[Element]:
    return list(outermost([slide], _is_slide_caption))


def credit_elements(slide: Element) -> list[Element]:
    """The elements inside `slide` that hold a credit and nothing else."""
    return list(outermost(slide.iterchildren("*"), _is_slide_credit))


def caption_of(slide: Element, credits: Sequence[Element]) -> str | None:
    """The text that a reader is shown with the picture."""
    captions = caption_elements(slide)
    if text_without(credits, captions):
        return text_without(credits, _with_headings(slide, captions))
    return _in_attributes(slide) or text_without(credits, [slide])


def alt_text_of(slide: Element) -> str | None:
    """The picture's tooltip or alternative text, unless that is only the name of its file."""
    holders = [slide, *slide.iter("a", "img", "amp-img")]
    holders = [
        holder for holder in holders if holder.xpath("descendant-or-self::img | descendant-or-self::amp-img")
    ]
    labels = (clean(holder.get(name, "")) for name in _ALT_TEXT_ATTRIBUTES for holder in holders)
    return next((label for label in labels if " " in label and not is_image_file(label)), None)


def credit_of(slide: Element, credits: Sequence[Element]) -> str | None:
    texts = [line_of(credit) for credit in credits] or slide.xpath("descendant-or-self::*/@data-credit")
    return join_unique(map(clean, texts)) or join_unique(filter(is_marked_credit, lines_of(slide)))


def text_without(credits: Sequence[Element], elements: Sequence[Element]) -> str | None:
    """The elements' text on one line, less credits, counters and buttons."""
    skip = {*credits, *(control for element in elements for control in _controls(element))}
    lines = (line for element in elements for line in lines_of(element, skip))
    kept = join_unique(line for line in lines if not (_COUNTER.fullmatch(line) or is_marked_credit(line)))
    return kept and _LEADING_COUNTER.sub("", kept)


def join_unique(lines: Iterable[str]) -> str | None:
    """Each line once: responsive layouts print a caption twice and hide one."""
    return " ".join(dict.fromkeys(filter(None, lines))) or None


def _is_slide_caption(element: Element) -> bool:
    if element.tag == "figcaption":
        return True
    # WordPress calls the frame around both picture and text `wp-caption`.
    return says(names_of(element), _SLIDE_CAPTION_NAME) and not _holds_picture(element)


def _holds_picture(element: Element) -> bool:
    return any(".svg" not in image.get("src", "") for image in element.iter("img", "amp-img"))


def _is_slide_credit(element: Element) -> bool:
    if not says(names_of(element), _SLIDE_CREDIT_NAME):
        return not len(element) and _is_unnamed_credit(element)
    text = line_of(element)
    if not text or len(text.split()) > _LONGEST_CREDIT or _holds_picture(element):
        return False
    return not _holds_caption_too(element, text)


def _is_unnamed_credit(element: Element) -> bool:
    """In `<b>Photo:</b> Harbour Desk` the element is only a label, and in `Offices of <a>AFP</a>` a name."""
    text = clean(element.text or "")
    is_whole = not (element.tail or "").strip() and not text.endswith((":", "©"))
    return is_whole and bool(_CREDIT_MARK.match(text)) and is_marked_credit(text)


def _holds_caption_too(element: Element, text: str) -> bool:
    """Names like `caption-credit` are also given to the box around the two."""
    if not _is_slide_caption(element):
        return any(
            _is_slide_caption(part) and not says(names_of(part), _SLIDE_CREDIT_NAME)
            for part in element.iter("*")
        )
    is_sentence = text.endswith(".") and not is_marked_credit(text)
    inner = (part for part in element.iterdescendants("*") if says(names_of(part), _SLIDE_CREDIT_NAME))
    return is_sentence or any(line_of(part) not in ("", text) for part in inner)


def is_marked_credit(text: str) -> bool:
    """`Photo: Harbour Desk` is a credit, and `Photo: The crane that fell on Monday.` is a caption."""
    words = len(text.split())
    if words > (5 if text.endswith(".") else 10):
        return False
    return bool(_CREDIT_MARK.match(text) or _is_agency_credit(text))


def _is_agency_credit(text: str) -> bool:
    """Names that end in a picture agency's, as in `Harbour Desk/AFP via Getty Images`."""
    agency = _AGENCY.search(text)
    return agency is not None and all(word[0].isupper() for word in _NAME.findall(text[: agency.start()]))


def _controls(scope: Element) -> Iterator[Element]:
    for element in islice(scope.iter("*"), 1, None):
        names = names_of(element)
        if says(names, _COUNTER_NAME):
            text = line_of(element)
            if text.strip(".").isdigit() or _COUNTER.fullmatch(text):
                yield element
        elif (element.tag == "button" or says(names, _CONTROL_NAME)) and _is_only_a_control(element):
            yield element


def _is_only_a_control(element: Element) -> bool:
    """A caption may fold out from a toggle, or share a box with the buttons."""
    holds_caption = any(map(caption_elements, element.iterchildren("*")))
    return not holds_caption and len(line_of(element)) < _SHORTEST_PROSE


def _with_headings(slide: Element, captions: list[Element]) -> list[Element]:
    """A slide's heading belongs to its caption, unless it heads paragraphs of the article."""
    parts = {*captions, *slide.iter(*HEADINGS[1:])}
    if any(len(line) >= _SHORTEST_PROSE for line in lines_of(slide, parts)):
        return captions
    return [element for element in slide.iter() if element in parts]


def _in_attributes(slide: Element) -> str | None:
    values = (element.get(name, "") for name in CAPTION_ATTRIBUTES for element in slide.iter("*"))
    # Their values are markup, or else a selector for it.
    trees = (Match(source=value).tree for value in values if value and not value.startswith((".", "#")))
    return next(filter(None, (text_without(credit_elements(tree), [tree]) for tree in trees)), None)


@cached_on_element
def is_caption(element: Element) -> bool:
    """A name such as `caption` is also given to a picture's frame, and to any small print."""
    if element.tag == "figcaption":
        return not _AUTHOR_CARD(element)
    if not is_named(element, CAPTION_NAME) or has_picture(element):
        return False
    return any(map(has_picture, list(element.iterancestors())[:_FRAME_DEPTH]))


def holds_caption(element: Element) -> bool:
    return any(map(is_caption, element.iterdescendants("*")))


def is_credit(element: Element) -> bool:
    """Some sites give this name to the whole caption, which is longer, or is a `figcaption`."""
    if not len(element) and not (element.tail or "").strip() and is_marked_credit(clean(element.text or "")):
        return not clean(element.text or "").endswith(":")
    if element.tag == "figcaption" or not is_named(element, CREDIT_NAME):
        return False
    text = line_of(element)
    is_short = len(text) <= _LONGEST_CREDIT_LINE or text.startswith(("©", "Copyright"))
    return is_short and element.find(".//figcaption") is None


def is_own_figure(box: Element) -> bool:
    """A captioned picture that leads nowhere is the article's, even in a button or a `sidebar`."""
    if is_named(box, _NO_NEWS_PICTURE) or not has_picture(box):
        return False
    references = (link.get("href", "#") for link in box.iter("a"))
    return all(href.startswith("#") or is_image_file(href) for href in references) and holds_caption(box)
