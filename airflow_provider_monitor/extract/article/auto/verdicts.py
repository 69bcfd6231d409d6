"""Decides on each block around an article's paragraphs: by a rule where one applies, or else by the model.

The rules say what an article is, since the labelled pages disagree on that. Captions, standfirsts, lists,
fact boxes and quoted posts are a part of it. Credits, adverts, teasers, forms and times of update are not.
"""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

from airflow_provider_monitor.extract.article.auto.blocks import Block
from airflow_provider_monitor.extract.article.auto.boilerplate import (
    MOSTLY,
    SHORTEST_HEADLINE,
    is_appeal,
    is_link_line,
    is_teaser_card,
)
from airflow_provider_monitor.extract.article.auto.marks import FOREIGN, NEUTRAL, marks_of
from airflow_provider_monitor.extract.article.auto.model import Features, scaled
from airflow_provider_monitor.extract.article.auto.surroundings import Candidate, Surroundings
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.names import HEADINGS
from airflow_provider_monitor.extract.dom.roles import (
    FLOW_TAGS,
    has_input,
    has_picture,
    has_tag,
    is_dateline,
    is_hidden,
)
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import lineage, parent_of
from airflow_provider_monitor.extract.gallery.captions import describes, is_caption, is_credit, is_own_figure
from airflow_provider_monitor.extract.vocabulary import phrases
from airflow_provider_monitor.extract.vocabulary.sentences import ends_a_sentence, is_cut_off

# In bytes.
_LONGEST_LABEL = 70
_SHORTEST_PARAGRAPH = 150
_LONGEST_ADVERT = 200
_LONGEST_NOTE = 400

_CAPTION_DEPTH = 5  # levels from a caption down to its text
_AGAINST = FOREIGN - {"aside"} | {"advert", "offer", "teaser"}
_SET_APART = frozenset({"aside", "quotation", "table"})
_NOT_THE_STORY = frozenset({"advert", "appeal", "author", "offer", "other stories", "teaser"})
_OF_A_STANDFIRST = NEUTRAL | {"standfirst", "teaser", "header"}
_CONTACT = re.compile(r"@\w|www\.|https?:")
_NOTE = re.compile(rf"{_CONTACT.pattern}|[©:：|]|^\W*$")
_LABEL_AND_VALUE = re.compile(r"\W*\w+(?: \w+)? ?[:：]")
_PHRASE_AT_END = re.compile(r"(?: [^\W\d]+){4}$")
_DIGIT = re.compile(r"\d")


class Verdicts:
    """Goes through the candidates once, in page order."""

    def __init__(self, around: Surroundings) -> None:
        self._around, self._html, self._layout = around, around.html, around.layout
        self._groups = {block: group for group in around.layout.groups for block in group.blocks}
        self._is_widget = cache(partial(_is_widget, around.html))
        self._seen: set[str] = set()
        self._links_since_the_text = 0
        self._is_unbroken = True
        """Whether all that has followed the last paragraph was kept by a rule, or is an interruption."""

    def __iter__(self) -> Iterator[tuple[Candidate, bool | Features]]:
        """Each candidate with a rule's verdict, or with its features if no rule applies."""
        for each in self._around.candidates():
            verdict = self._by_rule(each)
            yield each, self._features(each) if verdict is None else verdict
            if verdict is not False:
                self._seen.add(each.block.text)
            if each.zone == "after":
                self._links_since_the_text += each.block.linked
                self._is_unbroken &= bool(verdict) or _is_interruption(each.block)

    def _by_rule(self, each: Candidate) -> bool | None:
        block = each.block
        if each.is_paragraph and block.prose > _LONGEST_NOTE and not each.marks:
            return True
        if (caption := _caption_of(each)) is not None:
            return block.text not in self._seen and not _is_credit(block) and self._is_own(caption, each)
        if self._is_out_of_place(each) or self._is_boilerplate(each):
            return False
        return self._is_part(each) or None

    def _is_own(self, caption: Element, each: Candidate) -> bool:
        """Whether the caption is the article's. After the text, it must adjoin it or be in its `article`."""
        frame = self._around.frame.tag
        if each.zone != "among" and not self._around.is_in_text_box(each.block):
            is_site_header = frame == "body" and each.block.start < self._layout.headline_at
            adjoins = self._is_unbroken and not each.in_inset.linked
            if is_site_header or (each.zone == "after" and frame != "article" and not adjoins):
                return False
        boxes = (box for box in each.insets if box is not caption and caption not in box.iterancestors())
        doubted = [box for box in boxes if marks_of(box) & _AGAINST or box.tag == "aside"]
        is_teaser = each.box is not each.block.element and is_teaser_card(each.box, self._html)
        is_shown = "hidden" not in each.marks or _is_folded_caption(caption)
        return is_shown and not is_teaser and all(map(is_own_figure, doubted))

    def _is_out_of_place(self, each: Candidate) -> bool:
        """Whether it is hidden, a copy, above the headline, or in comments or the like after the text."""
        block = each.block
        if each.is_paragraph:
            return False
        if "hidden" in each.marks:
            return True
        if self._around.is_above_headline(block):
            return not self._is_key_point(each)
        if each.zone != "among" and (each.marks & FOREIGN) - {"aside"} and not self._is_signature(each):
            return each.zone == "after" or block.size < _LONGEST_ADVERT
        if each.zone == "after" and block in self._groups and self._groups[block].is_in_cards:
            return not self._around.is_in_text_box(block)
        return block.size > _LONGEST_LABEL and block.text in self._seen

    def _is_boilerplate(self, each: Candidate) -> bool:
        block, element, text = each.block, each.block.element, each.block.text
        if each.leading_away > MOSTLY and element.tag != "table" and not text.endswith("."):
            return True
        if _is_credit(block) or (block.links and is_appeal(element, text)):
            return True
        if phrases.is_advert_label(text) or phrases.is_cross_reference(text) or phrases.is_notice(text):
            return True
        if not each.insets:  # its element also holds paragraphs
            return False
        is_label = each.in_box.size <= _LONGEST_ADVERT and not (
            each.is_paragraph or "quotation" in each.marks
        )
        if (is_label and each.marks & {"advert", "player"}) or _is_timestamp(each):
            return True
        if each.box is not element and self._is_widget(each.box):
            return True
        if element.tag in HEADINGS and (under := element.getnext()) is not None and under.tag in ("ul", "ol"):
            return is_link_line(under, self._html)  # a heading goes with its list
        return each.leading_away > 1 / 3 and element.tag != "table" and is_link_line(element, self._html)

    def _is_part(self, each: Candidate) -> bool:
        """Whether it surely is the article's."""
        block = each.block
        is_inside = each.zone == "among" and block is not self._around.last
        continues = each.zone != "before" and self._is_unbroken
        if (is_inside or (continues and not block.links)) and self._is_ordinary(each):
            return True
        if each.zone == "after" and (phrases.is_correction(block.text) or self._is_closing_inset(each)):
            return True
        if each.in_box.has_teaser or _share_within_page(block) > MOSTLY or _is_about_the_site(block):
            return False
        if self._is_plain_line(each) or self._is_signature(each) or self._is_key_point(each):
            return True
        if is_inside:
            return _is_inner_part(each)
        if each.zone == "after" and self._is_stray_paragraph(each):
            return True
        if block.links:
            return continues and 2 * block.linked < block.size and self._is_ordinary(each)
        if each.zone == "before" and self._is_first_question(each):
            return True
        is_under_headline = each.zone == "before" and self._layout.headline is not None
        return _is_standfirst(each) if is_under_headline else self._is_outer_part(each)

    def _is_ordinary(self, each: Candidate) -> bool:
        """Whether it is a sentence that is set like the paragraphs. Its words do not count against it."""
        block = each.block
        is_alike = each.is_paragraph or (block.element.tag == "p" and block.box in self._around.boxes)
        is_plain = each.marks <= NEUTRAL and block.holder is block.element
        return is_alike and is_plain and ends_a_sentence(block.text) and "©" not in block.text

    def _is_plain_line(self, each: Candidate) -> bool:
        """Whether it stands in the row of the paragraphs and is set like them, and is no note or date."""
        block, around = each.block, self._around
        is_in_row = parent_of(block.element) in around.rows
        is_alike = is_in_row and block.style in around.styles and not (each.marks or block.links)
        adjoins = self._is_unbroken and not around.is_above_headline(block)
        return is_alike and adjoins and not (_NOTE.search(block.text) or phrases.holds_date(block.text))

    def _is_signature(self, each: Candidate) -> bool:
        """Whether it is a bare name under a text, as under a letter. An author's box has more than that."""
        block = each.block
        is_name = (
            each.marks == {"author"} and block.size <= _LONGEST_LABEL and not ends_a_sentence(block.text)
        )
        is_bare = each.in_box.size <= _LONGEST_LABEL and not each.in_box.linked
        follows = each.zone != "before" and self._is_unbroken and self._around.is_in_text_box(block)
        return is_name and is_bare and follows and not has_picture(each.box)

    def _is_key_point(self, each: Candidate) -> bool:
        """Whether it sums the article up above the headline: a list of phrases, or a marked standfirst."""
        block = each.block
        if not (self._around.is_above_headline(block) and each.marks & {"list", "standfirst"}):
            return False
        is_plain = each.marks <= {"body", "header", "list", "standfirst"}
        has_phrases = block.size >= SHORTEST_HEADLINE * max(1, len(block.element.findall("li")))
        return is_plain and has_phrases and 5 * each.in_inset.linked < block.size

    def _is_closing_inset(self, each: Candidate) -> bool:
        """Whether it is in a fact box, a table or a quoted post with which the text ends."""
        around, marks = self._around, each.marks
        is_footnotes = each.block.element.tag == "ol" and 0 < _share_within_page(each.block) < 1 - MOSTLY
        if not (self._is_unbroken and (marks & _SET_APART or is_footnotes) and marks <= NEUTRAL):
            return False
        if not (around.is_in_text_box(each.block) or around.frame.tag == "article"):
            return False
        if "quotation" in marks or is_footnotes:
            return not each.in_inset.has_teaser
        if "table" in marks and 2 * each.in_inset.linked < each.in_inset.size:
            links = (link for inset in each.insets[-1:] for link in inset.iter("a"))
            has_headlines = any(len(line_of(link)) >= SHORTEST_HEADLINE for link in links)
            return not (has_headlines or _is_about_the_site(each.block))
        has_text = each.in_inset.blocks > 1 or "aside" not in marks
        return has_text and not (each.in_inset.linked or _is_about_the_site(each.block))

    def _is_stray_paragraph(self, each: Candidate) -> bool:
        """Whether it is one more paragraph, which an advert has pushed into a box of its own."""
        block, around = each.block, self._around
        is_alike = block.style in around.styles and block.holder is block.element and _is_paragraph(each)
        is_near = self._is_unbroken and (around.frame.tag == "article" or around.is_in_text_box(block))
        return is_alike and is_near and each.marks <= NEUTRAL - {"aside"} and not _CONTACT.search(block.text)

    def _is_first_question(self, each: Candidate) -> bool:
        """Whether it opens an interview, whose answers are the paragraphs."""
        is_question = each.block.text.endswith(("?", "？", "؟")) and each.following is self._around.first
        return is_question and not each.marks and self._around.is_in_text_box(each.block)

    def _is_outer_part(self, each: Candidate) -> bool:
        """Whether it is a list, a subheading or a sentence with which the text opens or closes."""
        block, around = each.block, self._around
        text = each.following if block.element.tag in HEADINGS else block
        is_beside = block.element.tag in FLOW_TAGS and text and text.box in around.boxes and not text.links
        goes_on = self._is_unbroken and _is_sentence(each) and around.is_in_text_box(block)
        is_plain = each.marks <= NEUTRAL and (block.holder is block.element or "list" in each.marks)
        return is_plain and bool(each.is_paragraph or is_beside or goes_on)

    def _features(self, each: Candidate) -> Features:
        block, following, around = each.block, each.following, self._around
        element, text, size = block.element, block.text, block.size
        is_sentence, is_about_the_site = ends_a_sentence(text), _is_about_the_site(block)
        heads = following if size < 100 and not is_sentence else None
        return dict.fromkeys(each.marks, 1.0) | {
            "bias": 1,
            "size": scaled(size),
            "a word or two": size < 20,
            "sentence": is_sentence,
            "cut off": is_cut_off(text),
            "ends in a colon": text.endswith((":", "：")),
            "label and value": size <= _LONGEST_NOTE and bool(_LABEL_AND_VALUE.match(text)),
            "copyright": "©" in text,
            "contact": size <= _LONGEST_NOTE and bool(_CONTACT.search(text)),
            "date": phrases.holds_date(text),
            "about the site": is_about_the_site,
            "about the site, near the end": is_about_the_site and around.last.end - block.end < _LONGEST_NOTE,
            "emphasised": not {"em", "i", "small"}.isdisjoint(
                (block.holder.tag, parent_of(block.holder).tag)
            ),
            "bold": block.holder.tag in ("b", "strong"),
            "share in links": block.linked / size,
            "share in links to the site": each.leading_away,
            "share in links within the page": _share_within_page(block),
            "paragraph": element.tag == "p",
            "heading": element.tag in HEADINGS,
            "loose text": element.tag not in FLOW_TAGS,
            "foreign": not _AGAINST.isdisjoint(each.marks),
            "one of the paragraphs": each.is_paragraph,
            "beside the paragraphs": block.box in around.boxes,
            "in their style": block.style in around.styles,
            "in their box": around.is_in_text_box(block),
            "distance from them": scaled(
                max(0, block.start - around.last.end, around.first.start - block.end)
            ),
            "links since them": scaled(self._links_since_the_text),
            "size of its group": scaled(self._groups[block].size) if block in self._groups else 0,
            "title over links": heads is not None and 2 * heads.linked > heads.size,
            "title over prose": heads is not None and 2 * heads.prose > heads.size,
            "title over a paragraph": heads in around.paragraphs,
            "box: share in links": each.in_box.linked / each.in_box.size,
            "box: teaser": each.in_box.has_teaser,
            "box: picture": bool(each.insets) and has_picture(each.box),
            "box: embed": bool(each.insets) and has_tag(each.box, "iframe", "video", "audio", "script"),
            "inset: size": scaled(each.in_inset.size),
            "inset: size of a block": scaled(each.in_inset.size / each.in_inset.blocks),
            "inset: share in links": each.in_inset.linked / each.in_inset.size,
        }


def _is_inner_part(each: Candidate) -> bool:
    """Whether a block among the paragraphs is the article's. There, no name alone condemns a sentence."""
    block, is_beside_picture = each.block, bool(each.insets) and has_picture(each.box)
    if "quotation" in each.marks:
        return True
    if not each.marks <= NEUTRAL:
        is_prose = _is_sentence(each) or (_is_paragraph(each) and _NOT_THE_STORY.isdisjoint(each.marks))
        return is_prose and not is_beside_picture
    is_initial = len(block.text) == 1 and block.text.isupper()
    is_text = each.is_paragraph or block.element.tag in FLOW_TAGS or _is_sentence(each)
    return is_text or is_initial or is_beside_picture


def _is_standfirst(each: Candidate) -> bool:
    """Whether it is the standfirst, or the first picture's caption with nothing to mark it as one."""
    is_set_apart = each.block.element.tag in FLOW_TAGS or (bool(each.insets) and has_picture(each.box))
    is_prose = each.block.size > _LONGEST_LABEL and (is_set_apart or _is_sentence(each))
    return each.marks <= _OF_A_STANDFIRST and (is_prose or "standfirst" in each.marks)


def _is_sentence(each: Candidate) -> bool:
    """Whether it ends as one, and no link stands in or beside it."""
    return not each.in_box.linked and ends_a_sentence(each.block.text) and not is_cut_off(each.block.text)


def _is_paragraph(each: Candidate) -> bool:
    """Whether it is a full paragraph, with no links in or beside it but on a few of its own words."""
    block = each.block
    is_full = block.element.tag == "p" and block.prose > _SHORTEST_PARAGRAPH and ends_a_sentence(block.text)
    return is_full and not is_cut_off(block.text) and 5 * each.in_box.linked < block.size


def _is_timestamp(each: Candidate) -> bool:
    """Whether it is a time of update or a clock, which would make each download a new revision."""
    block = each.block
    is_data = block.element.tag == "table" or each.marks & {"quotation", "list"} or _is_event(each)
    return (
        block.size <= _LONGEST_LABEL
        and not is_data
        and bool(_DIGIT.search(block.text))
        and is_dateline(block.element)
    )


def _is_event(each: Candidate) -> bool:
    """Whether it is a line of a timeline, which says what happened after its date."""
    text = each.block.text
    is_phrase = each.zone == "among" and not each.marks and _PHRASE_AT_END.search(text)
    return bool(is_phrase) and not (phrases.UPDATE_LABEL.search(text) or phrases.AGE_OR_COUNTER.search(text))


def _is_interruption(block: Block) -> bool:
    """Whether the text may go on after it: an advert's label, a credit, or "Read also" with its link."""
    is_reference = bool(block.links) and phrases.is_cross_reference(block.text)
    return is_reference or phrases.is_advert_label(block.text) or _is_credit(block)


def _is_folded_caption(caption: Element) -> bool:
    """Whether a button beside it shows it, in a figure that is in sight."""
    figure = parent_of(caption)
    is_folded = caption.tag == "figcaption" and is_hidden(caption) and has_tag(figure, "button")
    return is_folded and not any(map(is_hidden, lineage(figure)))


def _caption_of(each: Candidate) -> Element | None:
    """The caption that the block is in. In a figure with a picture and no `figcaption`, any text is one."""
    if "caption" in each.marks:
        return next(filter(is_caption, islice(lineage(each.block.holder), _CAPTION_DEPTH)), None)
    if "credit" in each.marks and each.marks <= {"credit", "figure", "body"} and describes(each.block.text):
        return each.block.element if has_picture(each.box) else None
    if "figure" not in each.marks or not each.marks <= {"figure", "body"} or each.block.links:
        return None
    figure = next((box for box in lineage(each.block.holder) if box.tag == "figure"), each.box)
    return each.block.element if has_picture(figure) and not has_tag(figure, "figcaption") else None


def _is_widget(html: Html, box: Element) -> bool:
    """Whether it is another story's card, a form or a request for consent."""
    text = line_of(box) if has_tag(box, "button") else ""
    asks_consent = phrases.CONSENT.search(text) and phrases.REQUEST.search(text)
    return bool(asks_consent) or has_input(box) or is_teaser_card(box, html)


def _is_credit(block: Block) -> bool:
    return block.size <= _LONGEST_ADVERT and any(map(is_credit, {block.holder, block.element}))


def _is_about_the_site(block: Block) -> bool:
    return block.size <= _LONGEST_NOTE and bool(phrases.ABOUT_THE_SITE.search(block.text.lower()))


def _share_within_page(block: Block) -> float:
    """How much of its text is in links such as a table of contents has."""
    return (
        sum(size for link, size in block.links.items() if link.get("href", "").startswith("#")) / block.size
    )
