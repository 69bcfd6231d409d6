"""Takes captions out of an article's text. Only whole lines go, so prose that quotes a caption stays."""

import re
import string
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.text import line_of
from airflow_provider_monitor.extract.gallery.captions import COUNTER, caption_elements
from airflow_provider_monitor.extract.gallery.slide import caption_key, distinct
from airflow_provider_monitor.model.article import Article, Slide

_MAX_CAPTION_LINES = 12
_LONGEST_TRIMMING = 40  # characters
# What may share a caption's line, besides its credit: a counter, and the label of the credit.
_TRIMMING = re.compile(
    rf"\W*(?:{COUNTER}|\d{{1,3}})?\W*(?:(?:photo|foto|credit|bild|image)s?\W*)?", re.IGNORECASE
)
_COUNTER = re.compile(COUNTER, re.IGNORECASE)


def with_slides(article: Article, slides: Iterable[Slide], prose: Iterable[str] = ()) -> Article:
    """Adds slides, and takes their captions out of the text, but for the lines in `prose`."""
    gallery = distinct([*article.slides, *slides])
    if not any(slide.caption for slide in gallery):
        return article.replace(slides=())
    was_empty = not (article.text or article.captions)
    return article.replace(
        slides=tuple(gallery),
        text="\n".join(without_captions(article.text.split("\n"), gallery, prose)),
        uncaptured=tuple(without_captions(article.uncaptured, gallery)),
        flags=tuple(flag for flag in article.flags if not (was_empty and flag == "partial")),
    )


def without_captions(lines: Sequence[str], slides: Sequence[Slide], prose: Iterable[str] = ()) -> list[str]:
    """`prose` names lines that are the article's own even though a caption has the same words."""
    wordings = list(map(caption_key, lines))
    credits = sorted({caption_key(slide.credit) for slide in slides if slide.credit}, key=len, reverse=True)
    captions = {caption_key(slide.caption) for slide in slides if slide.caption}
    gone = {i for run in _runs(captions, wordings, credits) for i in run}
    gone |= _beside(gone, [line in credits or bool(_COUNTER.fullmatch(line)) for line in wordings])
    spared = Counter(prose)
    kept = []
    for i, line in enumerate(lines):
        if i not in gone or spared[line] > 0:
            kept.append(line)
            spared[line] -= 1
    return kept


def prose_beside(elements: Iterable[Element], html: Html, slides: Iterable[Slide]) -> list[str]:
    """The paragraphs and subheads outside the slides' elements that a caption repeats word for word."""
    inside, wanted = set(elements), {slide.caption for slide in slides}
    blocks = html.root.iter("p", "h2", "h3") if inside else ()
    return [
        line
        for block in blocks
        if (line := line_of(block)) in wanted
        and inside.isdisjoint([block, *block.iterancestors()])
        and not (block.tag == "p" and block.xpath("ancestor::figure"))
        and not caption_elements(block)
    ]


def _runs(captions: Iterable[str], lines: list[str], credits: list[str]) -> Iterator[range]:
    """The runs of lines that spell a caption and little else."""
    text, starts = "".join(lines), [0, *accumulate(map(len, lines))]
    for caption in captions:
        for at in _places(caption, text):
            end = at + len(caption)
            run = range(bisect_right(starts, at) - 1, bisect_left(starts, end))
            before, after = text[starts[run.start] : at], text[end : starts[run.stop]]
            fits = len(run) == 1 or (len(run) <= _MAX_CAPTION_LINES and not before)
            if fits and _is_trimming(before + after, credits):
                yield run


def _places(part: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(part, at + 1)) >= 0:
        yield at


def _is_trimming(rest: str, credits: list[str]) -> bool:
    credit = next((credit for credit in credits if credit in rest), "")
    rest = rest.replace(credit, "", 1)
    if len(rest) > _LONGEST_TRIMMING:
        return False
    is_part_of_a_credit = any(credit.startswith(rest.lstrip(string.digits)) for credit in credits)
    return is_part_of_a_credit or bool(_TRIMMING.fullmatch(rest))


def _beside(captions: set[int], is_trimming: list[bool]) -> set[int]:
    """Credits and counters go only where they touch a caption. Elsewhere a name may be a signature."""
    found = set()
    for start in captions:
        for step in (-1, 1):
            i = start + step
            while 0 <= i < len(is_trimming) and is_trimming[i]:
                found.add(i)
                i += step
    return found
