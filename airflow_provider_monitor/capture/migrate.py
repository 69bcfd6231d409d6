"""Turns regex filters into CSS filters, where those give exactly the same on the section's pages."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Generic, TypeVar

from airflow_provider_monitor.capture.samples import SamplePages
from airflow_provider_monitor.capture.yaml_edit.edit import Keys, edited
from airflow_provider_monitor.config.filters import ContentFilter, GalleryFilter, Locator, Part, TitleFilter
from airflow_provider_monitor.config.section import Section, SectionConfig
from airflow_provider_monitor.extract.article.content_filter import filtered_lines
from airflow_provider_monitor.extract.dom.html import Element, Html
from airflow_provider_monitor.extract.dom.locate import select
from airflow_provider_monitor.extract.dom.text import line_of, lines_of
from airflow_provider_monitor.extract.dom.tree import outermost
from airflow_provider_monitor.extract.gallery.gallery import find_slides
from airflow_provider_monitor.extract.listing.cards.card import Cards
from airflow_provider_monitor.extract.listing.listing import merge_headlines
from airflow_provider_monitor.extract.listing.title_filter import apply_title_filter
from airflow_provider_monitor.extract.selectors.derive import derive_across, outside, own_names
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.headline import PARTS

_MAX_PAGES = 12  # to derive from; the result is compared on all
_SHOWN_DIFFERENCES = 5
_MAX_PART_NAMES = 30
_SLIDE_PARTS = ("caption", "credit", "image")
_TEXT_ATTRIBUTE = re.compile("title|alt|aria-label|data-.*")

_Facts = list[str]
"""What a filter gives on one page, in order, with a line for each value."""

_Rule = TypeVar("_Rule", TitleFilter, ContentFilter, GalleryFilter)
_Mismatches = Callable[[_Rule], int]


@dataclass(frozen=True)
class Migration:
    text: str
    """The section's whole file."""
    notes: list[str]
    """What became of each regex, with any difference."""


def regex_filters(section: Section) -> list[Locator]:
    filters = section.filters
    return [rule for rule in (*filters.title, *filters.content, *filters.gallery) if rule.regex]


def migrate(section: Section, pages: SamplePages) -> Migration:
    notes, headlines, titles = list[str](), partial(_headlines, section), partial(_title_candidates, section)
    migrators: dict[str, _Migrator[Any]] = {
        "title": _Migrator(pages.listings, headlines, titles, notes),
        "content": _Migrator(pages.articles, _text, lambda rule, on, _: _content_candidates(rule, on), notes),
        "gallery": _Migrator(pages.articles, _slides, _gallery_candidates, notes),
    }
    changes: dict[Keys, object] = {}
    for kind, rules in section.filters:
        if (migrated := tuple(map(migrators[kind].migrated, rules))) != rules:
            changes["filters", kind] = migrated
    return Migration(edited(section, changes).source, notes)


@dataclass
class _Migrator(Generic[_Rule]):
    """Migrates the filters of one kind, given how to `read` a page with one, and CSS `candidates`."""

    pages: Sequence[Html]
    read: Callable[[_Rule, Html], _Facts]
    candidates: Callable[[_Rule, Sequence[Html], _Mismatches[_Rule]], Iterable[_Rule]]
    notes: list[str]

    def migrated(self, rule: _Rule) -> _Rule:
        if not rule.regex:
            return rule
        if rule.jmespath:
            return self._kept(rule, "it reads JSON")
        try:
            return self._best_css_for(rule)
        except ExtractionError as error:
            return self._kept(rule, str(error))

    def _best_css_for(self, rule: _Rule) -> _Rule:
        expected = {html: self.read(rule, html) for html in self.pages}
        if not any(expected.values()):
            return self._kept(rule, f"it matches on none of {len(self.pages)} pages")
        differences = cache(lambda candidate: list(_differences(expected, partial(self.read, candidate))))

        def mismatches(candidate: _Rule) -> int:
            return len(differences(candidate))

        samples = sorted(self.pages, key=lambda html: not expected[html])[:_MAX_PAGES]
        best = min(self.candidates(rule, samples, mismatches), key=mismatches, default=None)
        if not best:
            return self._kept(rule, "no stable selector matches only what it matches")
        if found := differences(best):
            return self._kept(rule, f"the closest filter, `{best}`, differs in {len(found)} places", found)
        self.notes.append(f"`{rule}` is now `{best}`, with the same result on all {len(self.pages)} pages.")
        return best

    def _kept(self, rule: _Rule, reason: str, differences: Sequence[str] = ()) -> _Rule:
        self.notes.append(f"Kept `{rule}`: {reason}.")
        self.notes.extend(f"  {difference[:300]}" for difference in differences[:_SHOWN_DIFFERENCES])
        return rule


def _differences(expected: Mapping[Html, _Facts], read: Callable[[Html], _Facts]) -> Iterator[str]:
    for html, old in expected.items():
        if (new := read(html)) != old:
            lost = [fact for fact in old if fact not in new]
            gained = [fact for fact in new if fact not in old]
            yield from (f"{html.url} would lose: {fact}" for fact in lost)
            yield from (f"{html.url} would gain: {fact}" for fact in gained)
            if not (lost or gained):
                yield f"{html.url} would give the same in another order, or more often"


def _headlines(section: Section, rule: TitleFilter, html: Html) -> _Facts:
    headlines = merge_headlines(match.headline for match in apply_title_filter(rule, html, section)).values()
    parts = {"url", *PARTS, "excluded"}
    return [
        headline.url if name == "url" else f"the {name} “{value}” of {headline.url}"
        for headline in headlines
        for name, value in headline.model_dump(include=parts, exclude_none=True).items()
    ]


def _text(rule: ContentFilter, html: Html) -> _Facts:
    return filtered_lines(html, [rule])


def _slides(rule: GalleryFilter, html: Html) -> _Facts:
    slides = (slide.model_dump(exclude_none=True) for slide in find_slides([html], [rule]))
    return [f"the {name} “{value}”" for slide in slides for name, value in slide.items()]


def _title_candidates(
    config: SectionConfig, rule: TitleFilter, pages: Sequence[Html], mismatches: _Mismatches[TitleFilter]
) -> Iterator[TitleFilter]:
    """Filters on the links, and then on their cards, for when a part stands beside the link."""
    links, cards, others = list[Element](), list[Element](), list[Element]()
    for html in pages:
        page = Cards(html)
        found = (s.element for s in apply_title_filter(rule, html, config) if s.element is not None)
        own = [page.around(link) for link in map(page.link, found) if link]
        links += [card.link.element for card in own]
        cards += [card.element for card in own]
        repeats = {link.element for card in own for link in (card.link, *card.all_links)}
        others += [link.element for link in page.links_in(html.root) if link.element not in repeats]
    beside = [part for html in pages for part in outside(cards, html.root) if part.find(".//a") is not None]
    for wanted, avoid in ((links, others), (cards, others + beside)):
        if css := ", ".join(derive_across(wanted, avoid)):
            yield _with_parts(_as_css(rule, css), PARTS, wanted, mismatches)
    yield from _nearest_miss(rule, links)


def _content_candidates(rule: ContentFilter, pages: Sequence[Html]) -> Iterator[ContentFilter]:
    """Filters for the box around the text, for the same with more to discard, and for each paragraph."""
    whole = rule.model_copy(update={"discard": ()})
    texts = {html: lines for html in pages if (lines := filtered_lines(html, [whole]))}
    around = {_box_around(lines, html.root): lines for html, lines in texts.items()}
    boxes = {box: lines for box, lines in around.items() if box is not None}
    if css := _selector(list(boxes), pages):
        yield _as_css(rule, css)
        surplus = [part for box, lines in boxes.items() for part in _parts(box, lines, are_in=False)]
        kept = [part for box in boxes for part in outside(surplus, box) if line_of(part)]
        more = tuple(Locator(css=each) for each in derive_across(surplus, kept, limit=8))
        yield _as_css(rule, css).model_copy(update={"discard": rule.discard + more})
    blocks = [part for html, lines in texts.items() for part in _parts(html.root, lines, are_in=True)]
    if css := _selector(blocks, pages):
        yield _as_css(rule, css)
    yield from _nearest_miss(rule, list(boxes))


def _gallery_candidates(
    rule: GalleryFilter, pages: Sequence[Html], mismatches: _Mismatches[GalleryFilter]
) -> Iterator[GalleryFilter]:
    slides: list[Element] = []
    for html in pages:
        for caption in filter(None, (slide.caption for slide in find_slides([html], [rule]))):
            box = _box_around([caption], html.root)
            frames = [] if box is None else box.xpath("ancestor-or-self::*[.//img][1]")
            slides += frames or html.root.xpath("//*[@*[normalize-space() = $text]]", text=caption)
    if css := _selector(slides, pages):
        yield _with_parts(_as_css(rule, css), _SLIDE_PARTS, slides, mismatches)


def _nearest_miss(rule: _Rule, wanted: list[Element]) -> list[_Rule]:
    """A filter that may match too much. If no other fits, it shows what the regex does that CSS cannot."""
    return [_as_css(rule, css) for css in derive_across(wanted, (), limit=1)]


def _as_css(rule: _Rule, css: str) -> _Rule:
    return rule.model_copy(update={"regex": None, "css": css})


def _selector(wanted: list[Element], pages: Sequence[Html]) -> str:
    others = (part for html in pages for part in outside(wanted, html.root) if part.text_content().strip())
    return ", ".join(derive_across(wanted, others))


def _with_parts(
    rule: _Rule, names: Sequence[str], matches: list[Element], mismatches: _Mismatches[_Rule]
) -> _Rule:
    """Gives a part a locator of its own where that brings the result closer to the regex's."""
    inner = [part for match in matches[:1] for part in match.iter("*")]
    selectors = own_names(inner)[:_MAX_PART_NAMES]
    parts = [Part(css=css) for css in selectors]
    for css in selectors:
        attributes = map(str, select(css, matches[0])[0].keys())
        parts += [Part(css=css, attr=name) for name in attributes if _TEXT_ATTRIBUTE.fullmatch(name)]
    for name in names:
        if mismatches(rule):
            options = [rule] + [rule.model_copy(update={name: part}) for part in parts]
            rule = min(options, key=mismatches)
    return rule


def _box_around(lines: Sequence[str], root: Element) -> Element | None:
    """The innermost element that holds all the lines."""

    def holds_all(element: Element) -> bool:
        return all(map(line_of(element).__contains__, lines))

    box, inner = None, next(filter(holds_all, root.iterchildren("body")), None)
    while inner is not None:
        box, inner = inner, next(filter(holds_all, inner.iterchildren("*")), None)
    return box


def _parts(box: Element, lines: Sequence[str], *, are_in: bool) -> Iterator[Element]:
    """The outermost elements whose text is all among the lines, or none of it."""
    text = "\n".join(lines)

    def fits(element: Element) -> bool:
        own = lines_of(element)
        return bool(own) and all(line in lines if are_in else line not in text for line in own)

    return outermost(box.xpath("*[not(self::head)]"), fits)
