"""Finds an article's paragraphs: the page's main group of blocks, and the groups that continue it."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from math import log1p

from airflow_provider_monitor.extract.article.auto.blocks import Block, Group, Layout
from airflow_provider_monitor.extract.article.auto.marks import FOREIGN, NEUTRAL
from airflow_provider_monitor.extract.article.auto.model import Features, Weights, log_odds, scaled
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.names import HEADINGS
from airflow_provider_monitor.extract.dom.roles import is_sidebar
from airflow_provider_monitor.extract.dom.tree import is_within, lineage, with_ancestors
from airflow_provider_monitor.extract.vocabulary.sentences import UNSPACED, ends_a_sentence, is_cut_off

# In bytes.
_WIDEST_GAP = 150  # between two parts of a body: the label of an advert, a teaser
_LONGEST_STANDFIRST = 400
_LONGEST_LINK_LIST = 400
_LONGEST_NOTICE = 900
_HALVING_DISTANCE = 800  # this much prose between the headline and a group halves its rank
_FAR = 2000  # from the main group; only an `article` element holds parts together over more
_LARGEST_COUNTED = 5000  # only a thread of comments would gain from more

_DISCOUNT = 0.15  # on a group's size, for each thing that speaks against it
_DEEPEST_ROW = 3  # levels; a dialog or a widget nests its text deeper
_MOST_GROUPS = 12  # the blocks of smaller ones are judged one by one
_STEM = re.compile(rf"[{UNSPACED}]{{2}}|[^\W{UNSPACED}]{{4,5}}")
_SAMPLE = slice(10, 40)  # the characters of a text that are looked for; a dateline may come first


class Paragraphs:
    """The choice among a page's groups. The model makes it, within rules that let no long prose be lost."""

    def __init__(self, layout: Layout) -> None:
        self._layout, page = layout, layout.page
        self._description = next(page.meta("og:description", "description"), "")
        self._stated_body = str(next(page.values("articleBody"), ""))
        self._stems = _STEM.findall((page.title() or "").lower())
        self._ranks = _ranks(layout.groups)
        largest = sorted(layout.groups, key=lambda group: -group.size)[:_MOST_GROUPS]
        self.features = {group: self._features(group) for group in largest}

    def blocks(self, weights: Weights) -> list[Block]:
        """The article's paragraphs. On a page with only a line or two, those lines."""
        if not (main := self.main_group(weights)):
            return self._lines_of_a_tiny_page()
        groups = [main]
        for group, features in self.beside(main):
            verdict = _continues(group, main, features)
            if log_odds(features, weights["continuation"]) > 0 if verdict is None else verdict:
                groups.append(group)
        return [block for group in groups for block in group.blocks]

    def main_group(self, weights: Weights) -> Group | None:
        possible = filter(self._may_be_main, self.features)
        return max(possible, key=lambda group: log_odds(self.features[group], weights["main"]), default=None)

    def beside(self, main: Group) -> Iterator[tuple[Group, Features]]:
        """The other groups, each with its features and with how it stands to the main one."""
        boxes = with_ancestors(block.element for block in main.blocks)
        styles, pieces = {b.style for b in main.blocks}, {piece for b in main.blocks for piece in b.pieces}
        first, last = main.blocks[0], main.blocks[-1]
        for group, own in self.features.items():
            blocks = group.blocks
            if all(pieces.issuperset(block.pieces) for block in blocks):  # also a copy for phones
                continue
            is_after = blocks[0].start >= last.end
            gap = max(0, blocks[0].start - last.end, first.start - blocks[-1].end)
            depth, shared = _way_up(blocks[0].element, boxes)
            height, _ = _way_up((last if is_after else first).element, {shared})
            rows = Counter(block.element.getparent() for block in blocks if block.style in styles)
            features = {name: own[name] for name in own if name not in main.marks and name != "rank"} | {
                "after the main group": is_after,
                "before the main group": blocks[-1].end <= first.start,
                "gap to the main group": scaled(gap),
                "levels below the shared box": log1p(depth),
                "main group's levels below it": log1p(height),
                "main group's size": scaled(main.size),
                "in the main group's article": (in_article := _is_in_article(shared)),
                "outside the main group's article": not in_article and _is_in_article(first.element),
                "same class name": group.template[1] == main.template[1],
                "row in the same style": log1p(max(rows.values(), default=0)),
                "foreign": not FOREIGN.isdisjoint(group.marks - main.marks),
            }
            yield group, features

    def _features(self, group: Group) -> Features:
        layout, blocks, first = self._layout, group.blocks, group.blocks[0]
        has_headline, whole = layout.headline is not None, sum(block.size for block in blocks)
        opening = " ".join(block.text for block in blocks[:4])
        lowered, endings = opening.lower(), [block.pieces[-1].rstrip() for block in blocks]
        earlier = (g for g in layout.groups if not g.story and g.blocks[0].start < first.start)
        between = layout.blocks[layout.blocks.index(first) : layout.blocks.index(blocks[-1])]
        labels = sum(not block.prose and block.element.tag not in HEADINGS for block in between)
        is_stated = "marked body" in group.marks or _opening_is_in(
            max(first.pieces, key=len), self._stated_body
        )
        in_frame = is_within(first.element, layout.frame)
        return dict.fromkeys(group.marks, 1.0) | {
            "bias": 1,
            "rank": self._ranks[group],
            "size": scaled(min(group.size, _LARGEST_COUNTED)),
            "size of a block": scaled(whole / len(blocks)),
            "one block": len(blocks) == 1,
            "paragraph": first.element.tag == "p",
            "sentence": sum(map(ends_a_sentence, endings)) / len(blocks),
            "cut off": sum(map(is_cut_off, endings)) / len(blocks),
            "share in links": sum(block.linked for block in blocks) / whole,
            "boxes": log1p(len({block.box for block in blocks}) - 1),
            "cards": group.is_in_cards,
            "labels between its blocks": min(2, labels / len(blocks)),
            "other text between its blocks": max(0, 1 - whole / max(1, blocks[-1].end - first.start)),
            "foreign": not FOREIGN.isdisjoint(group.marks),
            "above the headline": group.story < 0,
            "prose since the headline": scaled(sum(g.size for g in earlier if FOREIGN.isdisjoint(g.marks))),
            "text since the headline": has_headline and scaled(abs(first.start - layout.headline_at)),
            "in the headline's article": in_frame and layout.frame.tag == "article",
            "words of the title": sum(stem in lowered for stem in self._stems) / (len(self._stems) or 1),
            "opens like the description": _opening_is_in(self._description, opening),
            "in the stated body": is_stated,
        }

    def _may_be_main(self, group: Group) -> bool:
        """Whether it could be the article. An empty article must not get the text that stands beside it."""
        layout, features = self._layout, self.features[group]
        is_foreign = not FOREIGN.isdisjoint(group.marks)
        if "caption" in group.marks or (group.story and group.size < _LONGEST_STANDFIRST):
            return False
        if group.story > 0 and any(g.story == 0 and FOREIGN.isdisjoint(g.marks) for g in layout.groups):
            return False
        if features["opens like the description"] or features["in the stated body"]:
            return True
        if is_foreign and features["rank"] < 1:
            return False
        if layout.headline is None or features["words of the title"] > 0.5:
            return True
        boxes = [box for box in lineage(group.blocks[0].element) if box not in layout.around_headline]
        is_outside = layout.frame.tag != "body" and not is_within(group.blocks[0].element, layout.frame)
        return not (any(map(is_sidebar, boxes)) or (is_outside and is_foreign and "body" not in group.marks))

    def _lines_of_a_tiny_page(self) -> list[Block]:
        layout = self._layout
        below = (b for b in layout.blocks if b.start >= layout.headline_at and b.linked < b.size)
        return [
            b
            for b in below
            if is_within(b.element, layout.frame) and FOREIGN.isdisjoint(layout.marks_around(b))
        ]


def _continues(group: Group, main: Group, features: Features) -> bool | None:
    """Whether the group continues the main one, if a rule says so. Few labelled pages have these layouts."""
    marks = group.marks - main.marks
    is_other_story = group.story > max(0, main.story) or "another article" in marks
    if is_other_story or "caption" in marks or features["cut off"] > 0.5:
        return False
    is_stated = features["in the stated body"] or (features["opens like the description"] and not marks)
    is_marked_sequel = "marked body" in marks and features["after the main group"]
    if is_stated and (is_marked_sequel or group.size > _LONGEST_STANDFIRST) and "hidden" not in marks:
        return True
    if group.size > _LONGEST_NOTICE and group.template == main.template:
        return True
    if _is_next_row(group, main, features):
        return True
    if group.story != main.story or (group.is_in_cards and features["outside the main group's article"]):
        return False
    if features["gap to the main group"] > scaled(_FAR) and not features["in the main group's article"]:
        return False
    if features["foreign"]:
        return _is_misnamed_body(group, main, features)
    if group.is_in_cards and not features["in the main group's article"]:
        return None
    return _is_more_text(group, main, features)


def _is_next_row(group: Group, main: Group, features: Features) -> bool:
    """Whether it is more paragraphs in the same `article`: in a like box, or past a list of links."""
    if group.is_in_cards or not (features["in the main group's article"] and _is_row(features)):
        return False
    if group.template == main.template and _touches(features):
        return True
    is_near = features["gap to the main group"] < scaled(_LONGEST_LINK_LIST)
    is_shallow = features["levels below the shared box"] <= log1p(_DEEPEST_ROW)
    return is_near and is_shallow and group.marks <= main.marks and group.story == main.story


def _is_misnamed_body(group: Group, main: Group, features: Features) -> bool:
    """Whether its box is only named like comments or a sidebar, and the main group is a mere standfirst."""
    marks = group.marks - main.marks
    if group.size <= main.size or group.is_in_cards or "aside" in marks:
        return False
    if "sidebar" in marks and not features["in the main group's article"]:
        return False
    if "body" in marks and "comments" not in marks and group.size > _LONGEST_NOTICE:
        return True
    follows = features["after the main group"] > 0 and not features["outside the main group's article"]
    is_near = features["in the main group's article"] > 0 or _touches(features)
    is_one_text = not features["boxes"] and features["sentence"] > 0.5
    return main.size < _LONGEST_STANDFIRST and follows and is_near and is_one_text


def _is_more_text(group: Group, main: Group, features: Features) -> bool | None:
    """Whether it is the paid part, the text past an advert or a long table, or the rest of a brief."""
    is_outside = features["after the main group"] or features["before the main group"]
    is_long_part = features["in the main group's article"] > 0 and group.size > _LONGEST_NOTICE
    if is_outside and _is_row(features) and (_touches(features) or is_long_part):
        return True
    if not group.marks - main.marks <= NEUTRAL - {"aside"} | {"standfirst"}:
        return None if is_outside else False
    first, last = group.blocks[0], group.blocks[-1]
    is_around = first.start < main.blocks[0].start < last.start and is_within(main.blocks[0].box, first.box)
    is_rest = main.size < _LONGEST_NOTICE and 2.5 * group.size > main.size and _touches(features)
    return is_around or is_rest or (is_long_part and 4 * group.size > main.size) or None


def _touches(features: Features) -> bool:
    return features["gap to the main group"] < scaled(_WIDEST_GAP)


def _is_row(features: Features) -> bool:
    """Whether one box has several of its sentences in the style of the main group's."""
    return features["row in the same style"] > log1p(1) and features["sentence"] > 0.5


def _ranks(groups: list[Group]) -> dict[Group, float]:
    """Each group's size as a share of the largest. Comments may be longer than an article, but come later."""
    sizes, distance = {}, 0.0
    for group in groups:
        doubts = (
            bool(group.story or FOREIGN & group.marks) + group.is_in_cards + ("hidden" in group.marks) / 2
        )
        size = min(group.size, _LARGEST_COUNTED) * _DISCOUNT**doubts
        sizes[group] = size / (1 + (distance / _HALVING_DISTANCE) ** 2)
        distance += 0 if group.story else size
    largest = max(sizes.values(), default=0) or 1
    return {group: size / largest for group, size in sizes.items()}


def _opening_is_in(text: str, other: str) -> bool:
    return len(text := text.strip()) >= _SAMPLE.stop and text[_SAMPLE] in other


def _is_in_article(element: Element) -> bool:
    return element.tag == "article" or next(element.iterancestors("article"), None) is not None


def _way_up(element: Element, boxes: Container[Element]) -> tuple[int, Element]:
    """How many levels above the element the nearest of the boxes is, and which it is."""
    return next(((level, box) for level, box in enumerate(lineage(element)) if box in boxes), (0, element))
