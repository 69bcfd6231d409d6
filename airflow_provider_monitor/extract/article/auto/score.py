"""Scores a page's groups of text blocks, and chooses those that are the article."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from airflow_provider_monitor.extract.article.auto.blocks import (
    BlockGroup,
    Penalty,
    block_groups,
    without_spaces,
)
from airflow_provider_monitor.extract.article.auto.containers import box_around, frame_of
from airflow_provider_monitor.extract.article.auto.siblings import LONGEST_NOTICE, with_siblings
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.tree import is_within, lineage, parent_of

# What a group's size is multiplied by.
_PENALTY_FACTORS = {Penalty.NONE: 1.0, Penalty.SLIGHT: 0.5, Penalty.HEAVY: 0.15}
_ABOVE_HEADLINE_FACTOR = 0.2
_CARDS_FACTOR = 0.2

# In bytes.
_SURELY_AN_ARTICLE = 400
_LARGEST_SCORED = 6000  # only a thread of comments would gain from more
_HALVING_DISTANCE = 800  # this much other prose between the headline and a group halves its score
_LONGEST_INTRODUCTION = 2000  # cards after more than this are comments, and not the items of a list

_RUNNER_UP_SHARE = 0.4  # of the best score
_HARMLESS_SHARE = 0.25  # of the article's size; captions, a biography and a teaser or two
_FEWEST_CARDS = 3

_Groups = list[BlockGroup]


def find_paragraphs(page: ArticlePage) -> list[Element]:
    """The blocks of the article. Empty if the page has no prose under its headline."""
    headline = page.headline
    groups = block_groups(page.html.root, headline)
    if not groups:
        return []
    scores = _scores(groups)
    best = max(groups, key=scores.__getitem__)
    chosen = with_siblings(best, groups)
    # A brief is no longer than its standfirst or a notice. To choose between them could lose it.
    if _size(chosen) < LONGEST_NOTICE:
        others = (group for group in groups if group not in chosen and group.penalty <= best.penalty)
        chosen += _near(best, (g for g in others if scores[g] > _RUNNER_UP_SHARE * scores[best]), headline)
    rest = _left_out(chosen, groups, headline)
    chosen += _in_article_element(rest, headline) or _confirmed(rest, page)
    if _size(chosen) < _SURELY_AN_ARTICLE and not any(map(_is_plausible, chosen)):
        return []
    return [block for group in chosen for block in group.blocks]


def paragraphs_with(text: str, root: Element) -> list[Element]:
    """The blocks of the largest group that `text` was taken from."""
    wanted = without_spaces(text)
    groups = [g for g in block_groups(root, None) if any(without_spaces(p) in wanted for p in g.pieces)]
    return list(max(groups, key=lambda group: group.size).blocks) if groups else []


def trafilatura_text(root: Element) -> str:
    """The article as Trafilatura finds it. It drops parts and joins words, so it only says where to look."""
    found = _trafilatura()(root, fast=True, include_comments=False)  # it works on a copy
    return "".join(found.body.itertext()) if found else ""


def _scores(groups: _Groups) -> dict[BlockGroup, float]:
    """Scores that favour the first long prose after the headline. Comments may be longer, but come later."""
    scores, distance = {}, 0.0
    for group in groups:
        score = min(group.size, _LARGEST_SCORED) * _PENALTY_FACTORS[group.penalty]
        score *= _CARDS_FACTOR if group.size and _is_in_cards(group) else 1
        if group.is_above_headline:
            scores[group] = score * _ABOVE_HEADLINE_FACTOR
        else:
            scores[group] = score / (1 + (distance / _HALVING_DISTANCE) ** 2)
            distance += score
    return scores


def _is_in_cards(group: BlockGroup) -> bool:
    """Whether most blocks have a box each, with a link beside the text, as teasers and comments do."""
    boxes = set(map(parent_of, group.blocks))
    if len(boxes) < max(_FEWEST_CARDS, len(group.blocks) / 2):
        return False
    held = Counter(holder for box in boxes for holder in lineage(box))
    cards = (box for box, count in held.items() if count == 1 and held[parent_of(box)] > 1)
    blocks = group.blocks.keys()
    linked = sum(any(blocks.isdisjoint(link.iterancestors()) for link in card.iter("a")) for card in cards)
    return 2 * linked > len(boxes)


def _left_out(chosen: _Groups, groups: _Groups, headline: Element | None) -> _Groups:
    """The other groups that are larger than all the chosen ones, or are near them and not much smaller."""
    size = _size(chosen)
    least = min(size, max(LONGEST_NOTICE, _HARMLESS_SHARE * size))
    large = [g for g in groups if g.size > least and g not in chosen and _may_be_article(g, size)]
    near = _near(chosen[0], (group for group in large if group.penalty is not Penalty.HEAVY), headline)
    return [group for group in large if group.size > size or group in near]


def _may_be_article(group: BlockGroup, chosen_size: int) -> bool:
    if _is_in_cards(group):  # the entries of a live report, or the items of a list
        return group.penalty is not Penalty.HEAVY and chosen_size <= _LONGEST_INTRODUCTION
    return group.penalty is not Penalty.HEAVY or (group.headline_index <= 0 and group.size > LONGEST_NOTICE)


def _in_article_element(groups: _Groups, headline: Element | None) -> _Groups:
    """Those without a penalty in the headline's own `article` element."""
    article = None if headline is None else next(headline.iterancestors("article"), None)
    plain = (group for group in groups if group.penalty is Penalty.NONE and _is_plausible(group))
    return [group for group in plain if article is not None and is_within(group.first, article)]


def _confirmed(groups: _Groups, page: ArticlePage) -> _Groups:
    """Those that Trafilatura or the structured data have too. It is slow, and few pages need it."""
    if not groups:
        return []
    text = without_spaces("".join((trafilatura_text(page.html.root), *page.texts("articleBody"))))
    return [group for group in groups if _is_mostly_in(group, text)]


def _is_mostly_in(group: BlockGroup, text: str) -> bool:
    pieces = list(map(without_spaces, group.pieces))
    return 2 * sum(len(piece) for piece in pieces if piece in text) > sum(map(len, pieces))


def _near(best: BlockGroup, groups: Iterable[BlockGroup], headline: Element | None) -> _Groups:
    """Those below the headline, in the element that holds the headline and `best`."""
    frame = frame_of(box_around(best.blocks), headline)
    return [group for group in groups if not group.is_above_headline and is_within(group.first, frame)]


def _is_plausible(group: BlockGroup) -> bool:
    return group.size > 0 and not group.is_above_headline


def _size(groups: _Groups) -> int:
    return sum(group.size for group in groups)


@cache
def _trafilatura() -> Callable[..., Any]:
    # Its downloader, which is not used, looks for a proxy library when it is imported.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3", module=r"urllib3\.contrib\.socks")
    from trafilatura import bare_extraction

    return bare_extraction
