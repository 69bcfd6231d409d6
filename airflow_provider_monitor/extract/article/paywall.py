"""Tells a paywalled or shortened text from a whole article.

Many pages that are sold send all their text anyway, and many whole articles end with an offer. So the longer
a text is, the more signs it takes.
"""

import re
from itertools import pairwise
from math import inf

from airflow_provider_monitor.extract.article import paywall_boxes as boxes
from airflow_provider_monitor.extract.article.metadata.structured_data import StructuredData
from airflow_provider_monitor.extract.article.metadata.title import headline_element, title_of
from airflow_provider_monitor.extract.article.paywall_boxes import TextEnding, ending_after
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.dom.text import lines_of
from airflow_provider_monitor.extract.vocabulary import paywalls as words

# In characters. Over the first length a text may as well be a whole news brief.
_SURELY_A_TEASER = 300
_USUAL_TEASER = 1200
_LONG_TEASER = 3000
_NEVER = -1
_OFFER_IN_TEXT = 600  # how much of the text's end may be the wall's own words
_LONGEST_PITCH = 120  # a longer line that names no subscription is the story's

_TIER_METAS = ("article:content_tier", "og:article:content_tier", "content_tier", "content-tier")
_PAID_TIERS = frozenset({"locked", "premium", "paid", "subscriber", "subscription", "registered"})
_PLAIN_SELECTOR = re.compile(r"[.#][A-Za-z_][\w-]*", re.ASCII)
_ELLIPSIS = re.compile(r"(?:…|\.\.\.)[\])]?$")
# An offer may also be the last sentence of a paragraph.
_LINE_END = re.compile(r"\n|(?<=…) |(?<=\.\.\.) |(?<=…\]) |(?<=\.) (?=[^\n.]{1,80}\.?\Z)")

_OPENING = 400  # characters
_END = 1500
_FEWEST_RUNS = 120  # fewer say too little, as in another alphabet
_LEAST_SHARED = 0.08

_WORD_COUNT_METAS = (
    "article:word_count",
    "article:wordcount",
    "word_count",
    "word-count",
    "wordcount",
    "og:word_count",
    "parsely-word-count",
    "cxenseparse:wordcount",
)
_COUNT = re.compile(r"[0-9]{1,3}[,. ]?[0-9]{3}|[0-9]{1,3}")
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>|\[[^\[\]]*\]", re.DOTALL)
_LEAST_MISSING = 400  # characters; captions, credits and a standfirst may be counted too
# A count from this share of the text's characters to this many times them may be of characters.
_CHARACTER_COUNT = (0.8, 1.2)
_LONGEST_COUNTED = 4000  # characters; beside a longer text, a far higher count is seldom one of words


def is_paywalled(declared: StructuredData, text: str) -> bool:
    """Whether `text` is only what the page shows to those who have not paid or logged in."""
    story, offer = _story_and_offer(text)
    last_line = story.rpartition("\n")[2]
    if len(story) < _SURELY_A_TEASER:
        title = title_of(declared, headline_element(declared)) or ""
        if not (title or story) or words.is_notice_heading(title):
            return False  # a notice in the place of the story
        last_line = last_line or title
    ending = ending_after(last_line, declared.html.root)
    return len(story) <= _longest_teaser(
        declared, story, TextEnding(ending.elements, [*offer, *ending.lines])
    )


def _longest_teaser(declared: StructuredData, story: str, ending: TextEnding) -> float:
    """The length up to which the page's signs show its text to be a teaser."""
    is_sold = _is_sold(declared)
    has_notice = any(map(words.is_wall_notice, _with_questions_answered(story, ending.lines)))
    has_box = any(map(boxes.is_wall, ending.elements[1:]))
    has_wall = has_notice or (has_box and any(map(words.asks_to_subscribe, ending.lines)))
    breaks_off = bool(_ELLIPSIS.search(story)) or any(map(boxes.is_fade_out, ending.elements))
    is_asked = words.asks_to_subscribe(" ".join(ending.lines[:2]))

    if has_wall and (breaks_off or any(map(words.says_how_much_is_left, ending.lines))):
        return inf
    if (is_sold or has_wall) and _lacks_its_rest(declared, story):
        return inf
    if is_sold and _shows_paid_part(declared, ending):
        return _NEVER
    if has_wall:
        return _LONG_TEASER if is_sold or (has_notice and has_box) else _USUAL_TEASER
    if len(story) > _USUAL_TEASER:
        return _NEVER
    if (is_sold and breaks_off) or ((is_sold or breaks_off) and (has_box or is_asked)):
        return _USUAL_TEASER
    # Sites keep a wall ready on every page, so one that stands elsewhere says little by itself.
    is_very_short = len(story) < _SURELY_A_TEASER
    if (is_sold or breaks_off or is_very_short) and boxes.has_wall(declared.html.root, story):
        return _USUAL_TEASER
    if is_sold:
        return _USUAL_TEASER if _paid_part(declared) else _SURELY_A_TEASER
    return _NEVER


def _lacks_its_rest(declared: StructuredData, story: str) -> bool:
    return (
        falls_short_of_declared_length(declared, story)
        or is_scrambled(story)
        or boxes.has_blurred_text(declared.html.root)
    )


def _story_and_offer(text: str) -> tuple[str, list[str]]:
    """A filter may have taken the wall's words as the end of the text."""
    opening = text.rfind("\n", 0, -_OFFER_IN_TEXT) + 1  # splitting a whole long text is slow
    lines = [*text[:opening].splitlines(), *_LINE_END.split(text[opening:])]
    start, size = len(lines), 0
    for index in reversed(range(len(lines))):
        size += len(lines[index])
        if size > _OFFER_IN_TEXT or len(lines[index]) > words.LONGEST_NOTICE:
            break
        if words.is_wall_notice(lines[index]):
            start = index
    if start == len(lines):
        return text, []
    if start == 0 and any(len(line) > _LONGEST_PITCH and not words.names_access(line) for line in lines):
        return text, []  # a label above the story
    return "\n".join(lines[:start]), lines[start:]


def _with_questions_answered(story: str, lines: list[str]) -> list[str]:
    """Joins "Want the full story?" and the offer under it."""
    pairs = pairwise([story.rpartition("\n")[2], *lines])
    return lines + [f"{first} {second}" for first, second in pairs if first.endswith("?")]


def _is_sold(declared: StructuredData) -> bool:
    parts = (part.get("isAccessibleForFree") for part in declared.values("hasPart") if isinstance(part, dict))
    in_markup = declared.html.root.xpath("descendant::meta[@itemprop = 'isAccessibleForFree']/@content")
    stated = (next(declared.values("isAccessibleForFree"), None), *parts, *in_markup)
    tiers = (tier.lower() for tier in declared.meta(*_TIER_METAS))
    return any(str(is_free).lower().endswith("false") for is_free in stated) or not _PAID_TIERS.isdisjoint(
        tiers
    )


def _paid_part(declared: StructuredData) -> str | None:
    """The selector that the page gives for its subscribers' text."""
    named = (str(part.get("cssSelector")) for part in declared.values("hasPart") if isinstance(part, dict))
    return next(filter(_PLAIN_SELECTOR.fullmatch, named), None)


def _shows_paid_part(declared: StructuredData, ending: TextEnding) -> bool:
    """Whether that part holds text of the story, and not only the wall that follows it."""
    selector = _paid_part(declared)
    parts = select(selector, declared.html.root) if selector else []
    known = set(parts)
    lines = [line for part in parts if known.isdisjoint(part.iterancestors()) for line in lines_of(part)]
    if any(len(line) > words.LONGEST_NOTICE for line in lines):
        return True
    is_offer = any(words.is_wall_notice(line) or words.asks_to_subscribe(line) for line in lines[:5])
    return bool(lines) and not is_offer and lines[0] not in ending.lines


def is_scrambled(text: str) -> bool:
    """Whether it ends in filler, or has next to none of its opening's runs of letters. For Latin letters."""
    rest = text[_OPENING:].lower()
    if "lorem ipsum dolor sit amet, consectetur" in rest:
        return True
    opening, end = _runs(text[:_OPENING].lower()), _runs(rest[-_END:])
    if min(len(opening), len(end)) < _FEWEST_RUNS:
        return False
    known = set(opening)
    return sum(run in known for run in end) < _LEAST_SHARED * len(end)


def _runs(text: str) -> list[str]:
    return re.findall(r"(?=([a-z]{3}))", text)


def falls_short_of_declared_length(declared: StructuredData, text: str) -> bool:
    """Whether the text has under half of the page's word count or of its stated `articleBody`."""
    counts = _word_counts(declared) if len(text) <= _LONGEST_COUNTED else []
    low, high = _CHARACTER_COUNT
    if any(low * len(text) <= count <= high * len(text) for count in counts):
        return False
    # A word has about six characters, or one in scripts without spaces.
    word = 6 if text.count(" ") > len(text) / 12 else 1
    bodies = [len(" ".join(_MARKUP.sub(" ", body).split())) for body in declared.texts("articleBody")]
    length = max([min(counts, default=0) * word, *bodies])
    return length > max(2 * len(text), len(text) + _LEAST_MISSING)


def _word_counts(declared: StructuredData) -> list[int]:
    stated = (
        str(value).strip() for value in (*declared.values("wordCount"), *declared.meta(*_WORD_COUNT_METAS))
    )
    counts = (int(re.sub(r"\D", "", count)) for count in stated if _COUNT.fullmatch(count))
    return [count for count in counts if count]
