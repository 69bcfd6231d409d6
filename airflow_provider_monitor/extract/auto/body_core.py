"""Finds the element that holds an article's paragraphs."""

from collections import Counter

from airflow_provider_monitor.extract.auto.body_links import is_pointer
from airflow_provider_monitor.extract.auto.body_prose import Blocks
from airflow_provider_monitor.extract.auto.body_signals import is_furniture, is_leaf
from airflow_provider_monitor.extract.html import Element, Html
from airflow_provider_monitor.extract.text import line_of

_BULK = 0.6  # of the text; what is left after it is a biography, an appeal or a teaser
_LONGEST_AFTERWORD = 3  # blocks; more than that is the article going on in another box
_PART_TAGS = frozenset({"p", "ul", "ol", "dl", "blockquote", "figure", "table"})


def ordinary_paragraphs(blocks: Blocks, html: Html) -> Blocks:
    """The blocks in the commonest style, with those of that style that the article has in other boxes."""
    styles: Counter[tuple[object, ...]] = Counter()
    for block, size in blocks.items():
        styles[_style_of(block)] += size
    [(usual, _)] = styles.most_common(1)
    found = {block: size for block, size in blocks.items() if _style_of(block) == usual}
    first = next(iter(found))
    article = next(first.iterancestors("article"), None)
    if article is None or not (first.get("class") or first.getparent().get("class")):
        return found
    others = (block for block in article.iter(first.tag) if block not in found and _style_of(block) == usual)
    return found | {block: len(line_of(block)) for block in others if _is_own(block, first, html)}


def core_of(root: Element, blocks: Blocks, prose: Counter[Element], spine: set[Element]) -> Element:
    """Goes down the tree for as long as one child holds the bulk of the text, and all ordinary paragraphs."""
    core = root
    while (child := max(core, key=prose.__getitem__, default=None)) is not None:
        is_part = child.tag in _PART_TAGS and (child.tag != "table" or child.find(".//p") is None)
        if (
            is_part
            or prose[child] < _BULK * prose[root]
            or (core in blocks and core in spine and blocks[core] > 0.05 * prose[root])
        ):
            break
        if any(other in spine for other in core if other is not child) or _goes_on_after(
            child, blocks, prose
        ):
            break
        core = child
    return core


def _style_of(block: Element) -> tuple[object, ...]:
    """One template makes all paragraphs of a body, even where adverts split them into several boxes."""
    parent = block.getparent()
    return block.tag, parent.tag, parent.get("class") or block.get("class")


def _is_own(block: Element, model: Element, html: Html) -> bool:
    """A block as deep in the same article as a known paragraph is not in a teaser or a comment."""
    holders, known = list(block.iterancestors()), list(model.iterancestors())
    if [holder.tag for holder in holders] != [holder.tag for holder in known]:
        return False
    names = {holder.get("class") for holder in known}
    own = (holder for holder in (block, *holders) if holder is block or holder.get("class") not in names)
    return is_leaf(block) and not any(map(is_furniture, own)) and not is_pointer(block, html)


def _goes_on_after(child: Element, blocks: Blocks, prose: Counter[Element]) -> bool:
    later = [other for other in child.itersiblings("*") if prose[other] and not is_furniture(other)]
    count = sum(element in blocks for other in later for element in other.iter())
    return count > _LONGEST_AFTERWORD or any(other.tag in _PART_TAGS for other in later)
