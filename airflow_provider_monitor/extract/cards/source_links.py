"""Finds the element of a link that was seen in the page's source or in its JSON."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property

from airflow_provider_monitor.extract.cards.card import Cards
from airflow_provider_monitor.extract.cards.link import Anchor
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.locate import Match

# Comments and scripts are matched only to step over them: their links are not in the tree.
_ANCHOR = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)
    |<a\s(?:[^<>]*?\s)??href\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


class SourceLinks:
    def __init__(self, html: Html, cards: Cards) -> None:
        self._html = html
        self._cards = cards

    def find(self, url: str, offset: int | None = None) -> Anchor | None:
        """The page's link to `url`. Of several, the first from this offset in the source on."""
        links = self._cards.links_to(url)
        if len(links) < 2 or offset is None:
            return links[0] if links else None
        return links[min(bisect_right(self._offsets[url], offset), len(links) - 1)]

    def worded(self, text: str) -> Anchor | None:
        """The page's link that has this text."""
        return self._by_text.get(text)

    @cached_property
    def _by_text(self) -> dict[str | None, Anchor]:
        return {link.text: link for link in reversed(list(self._cards.links_in(self._html.root)))}

    @cached_property
    def _offsets(self) -> dict[str | None, list[int]]:
        offsets = defaultdict(list)
        for anchor in _ANCHOR.finditer(self._html.source):
            if reference := anchor[2] or anchor[3] or anchor[4]:
                offsets[self._html.resolve(Match(source=reference).reference())].append(anchor.end())
        return offsets
