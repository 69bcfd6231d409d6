"""Scores a page's groups of text blocks, and chooses those that are the article."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from airflow_provider_monitor.extract.article.auto.blocks import BlockGroup, Penalty, block_groups, squeezed
from airflow_provider_monitor.extract.article.auto.container import frame_of, holder_of
from airflow_provider_monitor.extract.article.auto.siblings import LONGEST_NOTICE, with_siblings
from airflow_provider_monitor.extract.article.metadata.structured_data import StructuredData
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.tree import with_ancestors

_SURELY_AN_ARTICLE = 400  # bytes
_RIVAL_SHARE = 0.4  # of the best run's weight
_LONGEST_INTRODUCTION = 2000  # bytes; cards after more than this are comments, and not the items of a list
_HARMLESS_REST = 0.25  # of the article's size; captions, a biography and a teaser or two

_TRUST = {Penalty.NONE: 1.0, Penalty.SLIGHT: 0.5, Penalty.GRAVE: 0.15}
_TRUST_ABOVE_HEADLINE = 0.2
_TRUST_IN_CARDS = 0.2
_FEWEST_CARDS = 3
_LONG_ENOUGH = 6000  # bytes; only a thread of comments would gain from more
_PATIENCE = 800  # bytes; this much other prose after the headline halves a run's weight


def find_paragraphs(declared: StructuredData, headline: Element | None) -> list[Element]:
    """The best run and its sequels. Empty if the page has no prose under its headline."""
    runs = block_groups(declared.html.root, headline)
    if not runs:
        return []
    weight = dict(zip(runs, weights_of(runs), strict=True))
    best = max(runs, key=weight.__getitem__)
    article = with_siblings(best, runs)
    if _size(article) < LONGEST_NOTICE:
        article += _rivals(article, weight, headline)
    rest = _passed_over(article, runs, headline)
    article += _in_the_headlines_article(rest, headline) or _vouched_for(rest, declared)
    if _size(article) < _SURELY_AN_ARTICLE and not any(map(_is_plausible, article)):
        return []
    return [block for run in article for block in run.blocks]


def paragraphs_with(text: str, root: Element) -> list[Element]:
    """The longest run that `text` was taken from."""
    wanted = squeezed(text)
    runs = [run for run in block_groups(root, None) if any(squeezed(piece) in wanted for piece in run.pieces)]
    return list(max(runs, key=lambda run: run.size).blocks) if runs else []


def _rivals(
    article: list[BlockGroup], weight: dict[BlockGroup, float], headline: Element | None
) -> list[BlockGroup]:
    """A brief is no longer than its standfirst or a notice. To choose between them could lose it."""
    best = article[0]
    rivals = (run for run in weight if run not in article and run.doubt <= best.doubt)
    return _near(best, (run for run in rivals if weight[run] > _RIVAL_SHARE * weight[best]), headline)


def _is_plausible(run: BlockGroup) -> bool:
    return run.size > 0 and not run.is_above_headline


def _passed_over(
    article: list[BlockGroup], runs: list[BlockGroup], headline: Element | None
) -> list[BlockGroup]:
    """Prose that is longer than all that was chosen, or stands beside it and would be much of it."""
    size = _size(article)
    least = min(size, max(LONGEST_NOTICE, _HARMLESS_REST * size))
    long = [run for run in runs if run.size > least and run not in article and _may_be_the_story(run, size)]
    near = _near(article[0], (run for run in long if run.doubt is not Penalty.GRAVE), headline)
    return [run for run in long if run.size > size or run in near]


def _may_be_the_story(run: BlockGroup, chosen: int) -> bool:
    """A name may mislead. Cards may be the entries of a live report, or the items of a list."""
    if is_in_cards(run):
        return run.doubt is not Penalty.GRAVE and chosen <= _LONGEST_INTRODUCTION
    return run.doubt is not Penalty.GRAVE or (run.story <= 0 and run.size > LONGEST_NOTICE)


def _in_the_headlines_article(runs: list[BlockGroup], headline: Element | None) -> list[BlockGroup]:
    """The page's own markup vouches for those."""
    frame = None if headline is None else next(headline.iterancestors("article"), None)
    plain = (run for run in runs if run.doubt is Penalty.NONE and _is_plausible(run))
    return [run for run in plain if frame in with_ancestors([run.first])]


def _vouched_for(runs: list[BlockGroup], declared: StructuredData) -> list[BlockGroup]:
    """Those that another reading of the page has too. It is slow, and few pages need it."""
    if not runs:
        return []
    text = squeezed("".join((trafilatura_text(declared.html.root), *declared.texts("articleBody"))))
    return [run for run in runs if run.is_mostly_in(text)]


def _near(article: BlockGroup, runs: Iterable[BlockGroup], headline: Element | None) -> list[BlockGroup]:
    """Those below the headline, in the element that holds it and the article."""
    frame = frame_of(holder_of(article.blocks), headline)
    return [run for run in runs if not run.is_above_headline and frame in with_ancestors([run.first])]


def _size(runs: Iterable[BlockGroup]) -> int:
    return sum(run.size for run in runs)


def weights_of(runs: Sequence[BlockGroup]) -> Iterator[float]:
    """An article is the first long prose after its headline. Comments may be longer, but come later."""
    passed = 0.0
    for run in runs:
        weight = min(run.size, _LONG_ENOUGH) * _TRUST[run.doubt]
        weight *= _TRUST_IN_CARDS if run.size and is_in_cards(run) else 1
        if run.is_above_headline:
            yield weight * _TRUST_ABOVE_HEADLINE
        else:
            yield weight / (1 + (passed / _PATIENCE) ** 2)
            passed += weight


def is_in_cards(run: BlockGroup) -> bool:
    """Teasers and comments come in a box each, with a link beside the text."""
    boxes = {next(block.iterancestors(), block) for block in run.blocks}
    if len(boxes) < max(_FEWEST_CARDS, len(run.blocks) / 2):
        return False
    held = Counter(holder for box in boxes for holder in (box, *box.iterancestors()))
    cards = (box for box, count in held.items() if count == 1 and held[next(box.iterancestors())] > 1)
    return 2 * sum(_links_beside(card, run) for card in cards) > len(boxes)


def _links_beside(card: Element, run: BlockGroup) -> bool:
    return any(run.blocks.keys().isdisjoint(link.iterancestors()) for link in card.iter("a"))


def trafilatura_text(root: Element) -> str:
    """Trafilatura's reading. It drops parts and glues words, so it only says where to look."""
    found = _extractor()(root, fast=True, include_comments=False)  # it works on a copy
    return "".join(found.body.itertext()) if found else ""


@cache
def _extractor() -> Callable[..., Any]:
    # Its downloader, which is not used, looks for a proxy library when it is imported.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3", module=r"urllib3\.contrib\.socks")
    from trafilatura import bare_extraction

    return bare_extraction
