"""Adds slides to an article, and removes their captions from its text.

Only whole lines are removed, so a paragraph that quotes a caption stays.
"""

import re
import string
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.dom.tree import is_within_any
from airflow_provider_monitor.extract.gallery.captions import caption_elements
from airflow_provider_monitor.extract.gallery.slide import caption_key, distinct
from airflow_provider_monitor.extract.vocabulary.credits import CREDIT_LABEL, SLIDE_COUNTER
from airflow_provider_monitor.model.article import Article, Slide

_MAX_CAPTION_LINES = 12
_LONGEST_LABEL = 40  # characters
# What may share a caption's line, besides its credit: a counter, and the label of the credit.
_LABEL = re.compile(rf"\W*(?:{SLIDE_COUNTER}|\d{{1,3}})?\W*(?:{CREDIT_LABEL}s?\W*)?", re.IGNORECASE)
_COUNTER = re.compile(SLIDE_COUNTER, re.IGNORECASE)


def with_slides(article: Article, slides: Iterable[Slide], prose: Iterable[str] = ()) -> Article:
    """The article with these slides, and without their captions in its text. The lines in `prose` stay."""
    gallery = distinct([*article.slides, *slides])
    if not any(slide.caption for slide in gallery):
        return article.replace(slides=())
    was_empty = not (article.text or article.captions)
    return article.replace(
        slides=tuple(gallery),
        text="\n".join(_without_captions(article.text.split("\n"), gallery, prose)),
        uncaptured=tuple(_without_captions(article.uncaptured, gallery)),
        flags=tuple(flag for flag in article.flags if not (was_empty and flag == "partial")),
    )


def prose_beside(elements: Iterable[Element], html: Html, slides: Iterable[Slide]) -> list[str]:
    """The paragraphs and subheads outside the slides' elements that a caption repeats word for word."""
    inside, wanted = set(elements), {slide.caption for slide in slides}
    blocks = html.root.iter("p", "h2", "h3") if inside else ()
    return [
        line
        for block in blocks
        if (line := line_of(block)) in wanted
        and not is_within_any(block, inside)
        and not (block.tag == "p" and block.xpath("ancestor::figure"))
        and not caption_elements(block)
    ]


def _without_captions(lines: Sequence[str], slides: Sequence[Slide], prose: Iterable[str] = ()) -> list[str]:
    """The lines that are no caption, credit or counter of these slides, or are listed in `prose`."""
    keys = list(map(caption_key, lines))
    credits = sorted({caption_key(slide.credit) for slide in slides if slide.credit}, key=len, reverse=True)
    captions = {caption_key(slide.caption) for slide in slides if slide.caption}
    removed = {i for run in _caption_ranges(captions, keys, credits) for i in run}
    removed |= _adjoining(removed, [line in credits or bool(_COUNTER.fullmatch(line)) for line in keys])
    protected = Counter(prose)
    kept = []
    for i, line in enumerate(lines):
        if i not in removed or protected[line] > 0:
            kept.append(line)
            protected[line] -= 1
    return kept


def _caption_ranges(captions: Iterable[str], lines: list[str], credits: list[str]) -> Iterator[range]:
    """The ranges of lines that hold a caption and little else."""
    text, starts = "".join(lines), [0, *accumulate(map(len, lines))]
    for caption in captions:
        for at in _offsets(caption, text):
            end = at + len(caption)
            run = range(bisect_right(starts, at) - 1, bisect_left(starts, end))
            before, after = text[starts[run.start] : at], text[end : starts[run.stop]]
            fits = len(run) == 1 or (len(run) <= _MAX_CAPTION_LINES and not before)
            if fits and _is_credit_or_counter(before + after, credits):
                yield run


def _offsets(part: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(part, at + 1)) >= 0:
        yield at


def _is_credit_or_counter(rest: str, credits: list[str]) -> bool:
    credit = next((credit for credit in credits if credit in rest), "")
    rest = rest.replace(credit, "", 1)
    if len(rest) > _LONGEST_LABEL:
        return False
    is_part_of_a_credit = any(credit.startswith(rest.lstrip(string.digits)) for credit in credits)
    return is_part_of_a_credit or bool(_LABEL.fullmatch(rest))


def _adjoining(captions: set[int], is_credit_or_counter: list[bool]) -> set[int]:
    """The lines of credits and counters that touch a caption. Elsewhere a name may be a signature."""
    lines = groupby(range(len(is_credit_or_counter)), key=is_credit_or_counter.__getitem__)
    runs = (list(run) for is_marked, run in lines if is_marked)
    return {i for run in runs if not captions.isdisjoint(range(run[0] - 1, run[-1] + 2)) for i in run}
