"""Tells the free preview of a paywalled article from a complete article.

Many paid pages send all their text anyway, and many complete articles end with an offer. So the longer a text
is, the more signs it takes.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import inf

from airflow_provider_monitor.extract.article import paywall_boxes as boxes
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.dom.text import lines_of
from airflow_provider_monitor.extract.vocabulary import paywalls as words

# How long the free preview of an article is, in characters. A longer text than the first may be a news brief.
_SHORT_PREVIEW = 300
_USUAL_PREVIEW = 1200
_LONG_PREVIEW = 3000
_NEVER = -1
_OFFER_IN_TEXT = 600  # how much of the text's end may be the paywall's own words
_LONGEST_SLOGAN = 120  # a longer line that names no subscription is the article's

_TIER_METAS = ("article:content_tier", "og:article:content_tier", "content_tier", "content-tier")
_PAID_TIERS = frozenset({"locked", "premium", "paid", "subscriber", "subscription", "registered"})
_PLAIN_SELECTOR = re.compile(r"[.#][A-Za-z_][\w-]*", re.ASCII)
_ELLIPSIS = re.compile(r"(?:…|\.\.\.)[\])]?$")
# An offer may also be the last sentence of a paragraph.
_LINE_END = re.compile(r"\n|(?<=…) |(?<=\.\.\.) |(?<=…\]) |(?<=\.) (?=[^\n.]{1,80}\.?\Z)")

# Scrambled text: the characters that are compared, at the start and at the end.
_OPENING = 400
_END = 1500
_FEWEST_TRIGRAMS = 120  # fewer prove nothing, as when the text is in another alphabet
_LEAST_SHARED = 0.08

_WORD_COUNT_METAS = """article:word_count article:wordcount word_count word-count wordcount og:word_count
    parsely-word-count cxenseparse:wordcount""".split()  # noqa: SIM905
_COUNT = re.compile(r"[0-9]{1,3}[,. ]?[0-9]{3}|[0-9]{1,3}")
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>|\[[^\[\]]*\]", re.DOTALL)
_LEAST_MISSING = 400  # characters; captions, credits and a standfirst may be counted too
# A count from this share of the text's characters to this many times them may be of characters.
_CHARACTER_COUNT = (0.8, 1.2)
_LONGEST_COUNTED = 4000  # characters; beside a longer text, a far higher count is seldom one of words


def is_paywalled(page: ArticlePage, text: str, containers: Sequence[Element] = ()) -> bool:
    """Whether `text` is only what the page shows to those who have not paid or logged in.

    `containers` are the elements that the text came from, if they are known.
    """
    body, offer = _body_and_offer(text)
    last_line = body.rpartition("\n")[2]
    if len(body) < _SHORT_PREVIEW:
        title = page.title() or ""
        if not (title or body) or words.is_notice_heading(title):
            return False  # a notice in the place of the article
        last_line = last_line or title
    elements, lines = boxes.ending_after(last_line, page.html.root, containers if body else ())
    return len(body) <= _longest_preview(page, body, boxes.TextEnding(elements, offer + lines))


def falls_short_of_declared_length(page: ArticlePage, text: str) -> bool:
    """Whether the text has under half of the page's word count or of its stated `articleBody`."""
    counts = _word_counts(page) if len(text) <= _LONGEST_COUNTED else []
    low, high = _CHARACTER_COUNT
    if any(low * len(text) <= count <= high * len(text) for count in counts):
        return False
    # A word has about six characters, or one in scripts without spaces.
    word = 6 if text.count(" ") > len(text) / 12 else 1
    bodies = [len(" ".join(_MARKUP.sub(" ", body).split())) for body in page.texts("articleBody")]
    length = max([min(counts, default=0) * word, *bodies])
    return length > max(2 * len(text), len(text) + _LEAST_MISSING)


def _longest_preview(page: ArticlePage, body: str, ending: boxes.TextEnding) -> float:
    """The length up to which the page's signs show its text to be only a preview."""
    is_paid = _is_paid(page)
    has_notice = any(map(words.is_paywall_notice, _with_question_pairs(body, ending.lines)))
    has_box = any(map(boxes.is_paywall, ending.elements[1:]))
    has_paywall = has_notice or (has_box and any(map(words.asks_to_subscribe, ending.lines)))
    if len(body) > _USUAL_PREVIEW and not (is_paid or has_paywall):
        return _NEVER  # as for most articles

    breaks_off = bool(_ELLIPSIS.search(body[-5:])) or any(map(boxes.is_fade_out, ending.elements))
    is_asked = words.asks_to_subscribe(" ".join(ending.lines[:2]))
    if has_paywall and (breaks_off or any(map(words.says_how_much_is_left, ending.lines))):
        return inf
    if (is_paid or has_paywall) and _is_incomplete(page, body):
        return inf
    if is_paid and _shows_paid_part(page, ending):
        return _NEVER
    if has_paywall:
        return _LONG_PREVIEW if is_paid or (has_notice and has_box) else _USUAL_PREVIEW
    if len(body) > _USUAL_PREVIEW:
        return _NEVER
    if (is_paid and breaks_off) or ((is_paid or breaks_off) and (has_box or is_asked)):
        return _USUAL_PREVIEW
    # Sites keep a paywall ready on every page, so one that stands elsewhere says little by itself.
    is_very_short, last_line = len(body) < _SHORT_PREVIEW, body.rpartition("\n")[2]
    if (is_paid or breaks_off or is_very_short) and boxes.shows_paywall(page.html.root, last_line):
        return _USUAL_PREVIEW
    if is_paid:
        return _USUAL_PREVIEW if _paid_part(page) else _SHORT_PREVIEW
    return _NEVER


def _is_incomplete(page: ArticlePage, body: str) -> bool:
    return (
        falls_short_of_declared_length(page, body)
        or _is_scrambled(body)
        or boxes.has_blurred_text(page.html.root)
    )


def _body_and_offer(text: str) -> tuple[str, list[str]]:
    """The article's own text, and the paywall's lines that a filter took as the end of it."""
    opening = text.rfind("\n", 0, -_OFFER_IN_TEXT) + 1  # splitting a whole long text is slow
    lines = [*text[:opening].splitlines(), *_LINE_END.split(text[opening:])]
    start, size = len(lines), 0
    for index in reversed(range(len(lines))):
        size += len(lines[index])
        if size > _OFFER_IN_TEXT or len(lines[index]) > words.LONGEST_NOTICE:
            break
        if words.is_paywall_notice(lines[index]):
            start = index
    if start == len(lines):
        return text, []
    if start == 0 and any(len(line) > _LONGEST_SLOGAN and not words.mentions_access(line) for line in lines):
        return text, []  # a label above the article
    return "\n".join(lines[:start]), lines[start:]


def _with_question_pairs(body: str, lines: list[str]) -> list[str]:
    """The lines, and each question such as "Want the full story?" joined to the line under it."""
    pairs = pairwise([body.rpartition("\n")[2], *lines])
    return lines + [f"{first} {second}" for first, second in pairs if first.endswith("?")]


def _is_paid(page: ArticlePage) -> bool:
    """Whether the page declares that the article is not free."""
    parts = (part.get("isAccessibleForFree") for part in page.values("hasPart") if isinstance(part, dict))
    metas = page.html.root.iter("meta")
    in_markup = (meta.get("content") for meta in metas if meta.get("itemprop") == "isAccessibleForFree")
    stated = (next(page.values("isAccessibleForFree"), None), *parts, *in_markup)
    has_paid_tier = any(tier.lower() in _PAID_TIERS for tier in page.meta(*_TIER_METAS))
    return has_paid_tier or any(str(is_free).lower().endswith("false") for is_free in stated)


def _paid_part(page: ArticlePage) -> str | None:
    """The selector that the page gives for its subscribers' text."""
    named = (str(part.get("cssSelector")) for part in page.values("hasPart") if isinstance(part, dict))
    return next(filter(_PLAIN_SELECTOR.fullmatch, named), None)


def _shows_paid_part(page: ArticlePage, ending: boxes.TextEnding) -> bool:
    """Whether the `_paid_part` holds text of the article, and not only the paywall that follows it."""
    selector = _paid_part(page)
    parts = select(selector, page.html.root) if selector else []
    known = set(parts)
    lines = [line for part in parts if known.isdisjoint(part.iterancestors()) for line in lines_of(part)]
    if any(len(line) > words.LONGEST_NOTICE for line in lines):
        return True
    is_offer = any(words.is_paywall_notice(line) or words.asks_to_subscribe(line) for line in lines[:5])
    return bool(lines) and not is_offer and lines[0] not in ending.lines


def _is_scrambled(text: str) -> bool:
    """Whether it ends in filler text, or its end shares almost no Latin trigrams with its start."""
    rest = text[_OPENING:].lower()
    if "lorem ipsum dolor sit amet, consectetur" in rest:
        return True
    opening, end = _trigrams(text[:_OPENING].lower()), _trigrams(rest[-_END:])
    if min(len(opening), len(end)) < _FEWEST_TRIGRAMS:
        return False
    known = set(opening)
    return sum(trigram in known for trigram in end) < _LEAST_SHARED * len(end)


def _trigrams(text: str) -> list[str]:
    return re.findall(r"(?=([a-z]{3}))", text)


def _word_counts(page: ArticlePage) -> list[int]:
    stated = [*(str(n).strip() for n in page.values("wordCount")), *page.meta(*_WORD_COUNT_METAS)]
    counts = (int(re.sub(r"\D", "", count)) for count in stated if _COUNT.fullmatch(count))
    return [count for count in counts if count]
