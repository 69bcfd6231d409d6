"""Finds the element that holds an article's paragraphs."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from airflow_provider_monitor.extract.auto.body_links import is_pointer
from airflow_provider_monitor.extract.auto.body_prose import Blocks, summed_up
from airflow_provider_monitor.extract.auto.body_signals import FLOW_TAGS, is_furniture, is_leaf
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.text import line_of

_BULK = 0.6  # of the text; what is left after it is a biography, an appeal or a teaser
# More than this after the bulk is the article going on in another box.
_AFTERWORD_BLOCKS = 3
_AFTERWORD_SHARE = 0.15


@dataclass
class Outline:
    """How an article's known blocks lie in the tree."""

    blocks: Blocks
    html: Html

    @cached_property
    def prose(self) -> Counter[Element]:
        return summed_up({**self.blocks, **self._paragraphs})

    @cached_property
    def spine(self) -> set[Element]:
        """The ordinary paragraphs, and all that holds them."""
        return set(summed_up(self._paragraphs))

    @cached_property
    def core(self) -> Element:
        """Goes down the tree for as long as one child holds the whole article."""
        core = self.html.root
        while (child := max(core, key=self.prose.__getitem__, default=None)) is not None:
            if not self._holds_the_bulk(child) or self._goes_on_beside(child, core):
                break
            core = child
        return core

    @cached_property
    def _paragraphs(self) -> Blocks:
        """The blocks in the commonest style, with those in that style that were overlooked."""
        styles: Counter[tuple[object, ...]] = Counter()
        for block, size in self.blocks.items():
            styles[_style_of(block)] += size
        [(usual, _)] = styles.most_common(1)
        known = {block: size for block, size in self.blocks.items() if _style_of(block) == usual}
        overlooked = [twin for twin in _twins(next(iter(known))) if twin not in known]
        return known | {twin: len(line_of(twin)) for twin in overlooked if not is_pointer(twin, self.html)}

    def _holds_the_bulk(self, child: Element) -> bool:
        bulk = _BULK * self.prose[self.html.root]
        if child.tag == "table":  # one that lays out a page has the article in a single cell
            return any(self.prose[cell] >= bulk for cell in child.iter("td"))
        return child.tag not in (*FLOW_TAGS, "figure") and self.prose[child] >= bulk

    def _goes_on_beside(self, child: Element, parent: Element) -> bool:
        if parent in self._paragraphs or any(other in self.spine for other in parent if other is not child):
            return True
        later = [other for other in child.itersiblings("*") if not is_furniture(other)]
        if any(self._is_more_text(other, parent) for other in later):
            return True
        sizes = [self.blocks[part] for other in later for part in other.iter() if part in self.blocks]
        return len(sizes) > _AFTERWORD_BLOCKS and sum(sizes) > _AFTERWORD_SHARE * self.prose[parent]

    def _is_more_text(self, sibling: Element, parent: Element) -> bool:
        if sibling.tag not in FLOW_TAGS or (parent.tag == "body" and not self.prose[sibling]):
            return False
        return bool(line_of(sibling)) and not is_pointer(sibling, self.html)


def _style_of(block: Element) -> tuple[object, ...]:
    """One template makes all paragraphs of a body, even where adverts split them into several boxes."""
    box = next(block.iterancestors(), block)
    return block.tag, box.tag, box.get("class") or block.get("class")


def _twins(model: Element) -> list[Element]:
    """Blocks of the same style and at the same depth of the same article, so in no teaser or comment."""
    article, style = next(model.iterancestors("article"), None), _style_of(model)
    if article is None or not style[-1]:
        return []
    tags = [holder.tag for holder in model.iterancestors()]
    classes = {holder.get("class") for holder in model.iterancestors()}

    def is_twin(block: Element) -> bool:
        holders = list(block.iterancestors())
        unknown = [block, *(holder for holder in holders if holder.get("class") not in classes)]
        return [holder.tag for holder in holders] == tags and not any(map(is_furniture, unknown))

    alike = (block for block in article.iter(str(model.tag)) if _style_of(block) == style and is_leaf(block))
    return list(filter(is_twin, alike))
