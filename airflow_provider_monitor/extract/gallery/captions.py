"""Recognises captions, and tells them from credits, counters and buttons: in a slide, and in an article.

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
from airflow_provider_monitor.extract.dom.roles import has_picture, has_tag, is_for_screen_readers
from airflow_provider_monitor.extract.dom.text import clean, line_of, lines_of
from airflow_provider_monitor.extract.dom.tree import outermost
from airflow_provider_monitor.extract.vocabulary import class_names as names
from airflow_provider_monitor.extract.vocabulary.credits import AGENCY, CREDIT_LABEL, SLIDE_COUNTER
from airflow_provider_monitor.extract.vocabulary.sentences import ends_a_sentence, word_count

_CAPTION_NAME = names.name_pattern(names.CAPTIONS)
_NO_CAPTION_FOLLOWS = r"\b(?! (?:and )?caption)"
_CREDIT_NAME = names.name_pattern(f"(?:{names.CREDITS}){_NO_CAPTION_FOLLOWS}")
# Inside a slide, vaguer names can mean nothing else.
_SLIDE_CAPTION_NAME = names.name_pattern(names.CAPTIONS, "desc(?:ription)?")
_SLIDE_CREDIT_NAME = names.name_pattern(
    rf"(?:{names.CREDITS}|credit\w+|attribution|byline|source|auth?or|firma|quelle){_NO_CAPTION_FOLLOWS}"
)
_CONTROL_NAME = names.name_pattern(names.SHARING, "btn|button|toggle")
_COUNTER_NAME = names.name_pattern("count|counter|num|number|numero|index|pagination")
# Narrower than the shared groups: `ads` may only say that an advert follows the picture.
_NO_NEWS_PICTURE = names.name_pattern(r"ad|advert\w*|sponsor\w*|promo\w*|related\w*|authors?|bio|byline")
_AUTHOR_CARD = etree.XPath("boolean(.//address | .//a[@rel='author'])")

_CREDIT_MARK = re.compile(
    rf"\(?(?:©|{CREDIT_LABEL}s?(?: credit)? ?:|(?:photo|photograph) (?:by|courtesy) )", re.IGNORECASE
)
_AGENCY = re.compile(rf"(?:^|/ ?| via ){AGENCY}$", re.IGNORECASE)
_RIGHTS = re.compile(rf"[©/|]|copyright|courtesy|rights|licen[cs]e|\b{CREDIT_LABEL}s?\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]+")
_COUNTER = re.compile(SLIDE_COUNTER, re.IGNORECASE)
_LEADING_COUNTER = re.compile(r"^\d{1,3} ?/ ?\d{1,3} (?=[^\W\da-z])")  # but `3/4 of the fleet` is a caption

# Where lightboxes keep the text that they show under the enlarged picture.
_CAPTION_ATTRIBUTE = re.compile(
    r"data-(?:[\w-]+-)?(?:caption|desc|description)(?:-(?:desc|text|html))?|data-(?:sub-html|text)"
)
_CAPTION_OPTION = re.compile(r"\bdescription: *([^;]+)")  # among others in one attribute
_REFERENCE = re.compile(r"#[\w-]+")
_ALT_TEXT_ATTRIBUTES = ("data-title", "data-elementor-lightbox-title", "title", "alt")

_LONGEST_CREDIT = 16  # words; a longer text under a credit's name holds the caption as well
_LONGEST_CREDIT_LINE = 60  # characters
_FEWEST_PLAIN_WORDS = 3
_SHORTEST_PROSE = 80  # characters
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
    holders = [e for e in (slide, *slide.iter("a", "img", "amp-img")) if _shows_picture(e)]
    labels = (clean(holder.get(name, "")) for name in _ALT_TEXT_ATTRIBUTES for holder in holders)
    return next((label for label in labels if " " in label and not is_image_file(label)), None)


def credit_of(slide: Element, credits: Sequence[Element]) -> str | None:
    texts = [line_of(credit) for credit in credits] or slide.xpath("descendant-or-self::*/@data-credit")
    return join_unique(map(clean, texts)) or join_unique(filter(_is_marked_credit, lines_of(slide)))


def text_without(credits: Sequence[Element], elements: Sequence[Element]) -> str | None:
    """The elements' text on one line, less credits, counters and buttons."""
    skip = {*credits, *(part for each in elements for part in each.iterdescendants("*") if _is_control(part))}
    lines = (line for element in elements for line in lines_of(element, skip))
    kept = join_unique(line for line in lines if not (_COUNTER.fullmatch(line) or _is_marked_credit(line)))
    return kept and _LEADING_COUNTER.sub("", kept)


def join_unique(lines: Iterable[str]) -> str | None:
    """The lines joined, each once: responsive layouts print a caption twice and hide one."""
    return " ".join(dict.fromkeys(filter(None, lines))) or None


@cached_on_element
def is_caption(element: Element) -> bool:
    """Whether an element of an article is a caption. Sites also give that class to wrappers and notes."""
    if element.tag == "figcaption":
        # After a sentence, an author's link credits the picture.
        return not _AUTHOR_CARD(element) or ends_a_sentence(clean(element.text or ""))
    if not is_named(element, _CAPTION_NAME) or has_picture(element):
        return False
    return any(map(has_picture, islice(element.iterancestors(), _FRAME_DEPTH)))


def holds_caption(element: Element) -> bool:
    return any(map(is_caption, element.iterdescendants("*")))


def is_credit(element: Element) -> bool:
    """Whether an element of an article is a picture's credit, and not a whole caption under that name."""
    if not len(element) and not (element.tail or "").strip() and _is_marked_credit(clean(element.text or "")):
        return not clean(element.text or "").endswith(":")
    if element.tag == "figcaption" or not is_named(element, _CREDIT_NAME):
        return False
    text = line_of(element)
    is_short = len(text) <= _LONGEST_CREDIT_LINE or text.startswith(("©", "Copyright"))
    return is_short and not (has_tag(element, "figcaption") or describes(text))


def describes(text: str) -> bool:
    """Whether it has more plain words than a credit, which is names with a word or two between them."""
    plain_words = sum(word.isalpha() and word.islower() for word in text.rstrip(".").split())
    return plain_words >= _FEWEST_PLAIN_WORDS and not (_CREDIT_MARK.match(text) or _RIGHTS.search(text))


def is_own_figure(box: Element) -> bool:
    """Whether it is a captioned picture that links nowhere. That is the article's, even in a `sidebar`."""
    if is_named(box, _NO_NEWS_PICTURE) or not has_picture(box):
        return False
    references = (link.get("href", "#") for link in box.iter("a"))
    return all(href.startswith("#") or is_image_file(href) for href in references) and holds_caption(box)


def _is_slide_caption(element: Element) -> bool:
    if element.tag == "figcaption":
        return True
    # WordPress calls the frame around both picture and text `wp-caption`.
    return says(names_of(element), _SLIDE_CAPTION_NAME) and not _holds_photo(element)


def _shows_picture(element: Element) -> bool:
    return has_tag(element, "img", "amp-img") or is_image_file(element.get("href", ""))


def _holds_photo(element: Element) -> bool:
    return any(".svg" not in image.get("src", "") for image in element.iter("img", "amp-img"))


def _is_slide_credit(element: Element) -> bool:
    if not says(names_of(element), _SLIDE_CREDIT_NAME):
        return not len(element) and _is_unnamed_credit(element)
    text = line_of(element)
    if not text or word_count(text) > _LONGEST_CREDIT or _holds_photo(element):
        return False
    return not _holds_caption_too(element, text)


def _is_unnamed_credit(element: Element) -> bool:
    """Whether its text is a whole credit, unlike `<b>Photo:</b> Harbour Desk` or `Head of <a>AFP</a>`."""
    text = clean(element.text or "")
    is_whole = not (element.tail or "").strip() and not text.endswith((":", "©"))
    return is_whole and bool(_CREDIT_MARK.match(text)) and _is_marked_credit(text)


def _holds_caption_too(element: Element, text: str) -> bool:
    """Whether an element that is named like `caption-credit` is the box around the two."""
    if not _is_slide_caption(element):
        captions = filter(_is_slide_caption, element.iter("*"))
        return not all(says(names_of(caption), _SLIDE_CREDIT_NAME) for caption in captions)
    is_sentence = ends_a_sentence(text) and not _is_marked_credit(text)
    inner = (part for part in element.iterdescendants("*") if says(names_of(part), _SLIDE_CREDIT_NAME))
    return is_sentence or any(line_of(part) not in ("", text) for part in inner)


def _is_marked_credit(text: str) -> bool:
    """Whether it reads like `Photo: Harbour Desk`. `Photo: The crane that fell on Monday.` is a caption."""
    is_short = word_count(text) <= (5 if ends_a_sentence(text) else 10)
    return is_short and bool(_CREDIT_MARK.match(text) or _is_agency_credit(text))


def _is_agency_credit(text: str) -> bool:
    """Whether it is names that end in a picture agency's, as in `Harbour Desk/AFP via Getty Images`."""
    agency = _AGENCY.search(text)
    return agency is not None and all(word[0].isupper() for word in _WORD.findall(text[: agency.start()]))


def _is_control(element: Element) -> bool:
    """Whether it is a counter, a button or a note for screen readers."""
    if says(names_of(element), _COUNTER_NAME):
        text = line_of(element)
        return text.strip(".").isdigit() or bool(_COUNTER.fullmatch(text))
    is_button = element.tag == "button" or says(names_of(element), _CONTROL_NAME)
    is_short_label = (is_button or is_for_screen_readers(element)) and len(line_of(element)) < _SHORTEST_PROSE
    # A caption may fold out from a toggle, or share a box with the buttons.
    return is_short_label and not any(map(caption_elements, element.iterchildren("*")))


def _with_headings(slide: Element, captions: list[Element]) -> list[Element]:
    """The captions and the slide's headings, unless those head paragraphs of the article."""
    parts = {*captions, *slide.iter(*HEADINGS[1:])}
    if any(len(line) >= _SHORTEST_PROSE for line in lines_of(slide, parts)):
        return captions
    return [element for element in slide.iter() if element in parts]


def _in_attributes(slide: Element) -> str | None:
    trees = _attribute_captions(slide)
    return next(filter(None, (text_without(credit_elements(tree), [tree]) for tree in trees)), None)


def _attribute_captions(slide: Element) -> Iterator[Element]:
    """The markup in its attributes, those named for a caption first, or the element whose id they give."""
    given = [(name, value) for element in slide.iter("*") for name, value in element.items() if value]
    for name, value in sorted(given, key=lambda attribute: "caption" not in attribute[0]):
        is_caption = _CAPTION_ATTRIBUTE.fullmatch(name)
        if (is_caption or name == "title") and _REFERENCE.fullmatch(value):
            yield from slide.xpath("//*[@id = $id]", id=value[1:])
        elif is_caption and not value.startswith((".", "#")) and value not in ("true", "false"):
            yield Match(source=value).tree
        elif name == "data-glightbox" and (option := _CAPTION_OPTION.search(value)):
            yield Match(source=option[1]).tree
