"""How much each run of prose looks like the article."""

from collections import Counter
from collections.abc import Iterator, Sequence

from airflow_provider_monitor.extract.auto.body_runs import BlockGroup, Penalty
from airflow_provider_monitor.extract.html import Element

_TRUST = {Penalty.NONE: 1.0, Penalty.SLIGHT: 0.5, Penalty.GRAVE: 0.15}
_TRUST_ABOVE_HEADLINE = 0.2
_TRUST_IN_CARDS = 0.2
_FEWEST_CARDS = 3
_LONG_ENOUGH = 6000  # bytes; only a thread of comments would gain from more
_PATIENCE = 800  # bytes; this much other prose after the headline halves a run's weight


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
