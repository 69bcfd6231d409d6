"""Takes captions out of an article's text. Only whole lines go, so prose that quotes a caption stays."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from airflow_provider_monitor.extract.captions import COUNTER, caption_elements
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.same_slide import wording
from airflow_provider_monitor.extract.text import line_of
from airflow_provider_monitor.model.story import Slide

_MAX_CAPTION_LINES = 12
_LONGEST_TRIMMING = 40  # characters
# What may share a caption's line, besides its credit: a counter, and the label of the credit.
_TRIMMING = re.compile(
    rf"\W*(?:{COUNTER}|\d{{1,3}})?\W*(?:(?:photo|foto|credit|bild|image)s?\W*)?", re.IGNORECASE
)
_COUNTER = re.compile(COUNTER, re.IGNORECASE)


def without_captions(lines: Sequence[str], slides: Sequence[Slide], prose: Iterable[str] = ()) -> list[str]:
    """`prose` names lines that are the article's own even though a caption has the same words."""
    wordings = list(map(wording, lines))
    credits = sorted({wording(slide.credit) for slide in slides if slide.credit}, key=len, reverse=True)
    captions = {wording(slide.caption) for slide in slides if slide.caption}
    gone = {i for caption in captions for run in _runs(caption, wordings, credits) for i in run}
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
    blocks = html.root.xpath("//p[not(ancestor::figure)] | //h2 | //h3") if inside else []
    return [
        line
        for block in blocks
        if (line := line_of(block)) in wanted
        and inside.isdisjoint([block, *block.iterancestors()])
        and not caption_elements(block)
    ]


def _runs(caption: str, lines: list[str], credits: list[str]) -> Iterator[range]:
    """The runs of lines that spell the caption and little else."""
    for start, line in enumerate(lines):
        if caption in line:
            if _is_trimming(line.replace(caption, "", 1), credits):
                yield range(start, start + 1)
        elif line and caption.startswith(line):
            for end in range(start + 2, min(start + _MAX_CAPTION_LINES, len(lines)) + 1):
                text = "".join(lines[start:end])
                if text.startswith(caption) and _is_trimming(text.removeprefix(caption), credits):
                    yield range(start, end)
                    break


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
