"""Turns regex filters into CSS filters, where those give exactly the same on the section's pages."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Generic

from airflow_provider_monitor.capture.config_edit import Changes, edited
from airflow_provider_monitor.capture.css_twins import (
    Mismatches,
    Rule,
    content_twins,
    gallery_twins,
    title_twins,
)
from airflow_provider_monitor.capture.stored_pages import SamplePages
from airflow_provider_monitor.config.filters import ContentFilter, GalleryFilter, Locator, TitleFilter
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.content import filtered_lines
from airflow_provider_monitor.extract.gallery import find_slides
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.listing import merge_headlines
from airflow_provider_monitor.extract.titles import apply_title_filter
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.headline import PARTS

_MOST_PAGES = 12  # to derive from; the result is compared on all
_SHOWN_DIFFERENCES = 5

_Facts = list[str]
"""What a filter gives on one page, in order, with a line for each value."""


@dataclass(frozen=True)
class Migration:
    text: str
    """The section's whole file."""
    notes: list[str] = field(default_factory=list)
    """What became of each regex, with any difference."""


def regex_filters(section: Section) -> list[Locator]:
    filters = section.filters
    return [rule for rule in (*filters.title, *filters.content, *filters.gallery) if rule.regex]


def migrate(section: Section, pages: SamplePages) -> Migration:
    notes, filters = list[str](), section.filters
    titles = _Kind[TitleFilter](
        pages.listings, partial(_headlines, section), partial(title_twins, section), notes
    )
    contents = _Kind[ContentFilter](pages.articles, _text, lambda rule, on, _: content_twins(rule, on), notes)
    galleries = _Kind[GalleryFilter](pages.articles, _slides, gallery_twins, notes)
    migrated: dict[str, Sequence[Locator]] = {
        "title": tuple(map(titles.migrated, filters.title)),
        "content": tuple(map(contents.migrated, filters.content)),
        "gallery": tuple(map(galleries.migrated, filters.gallery)),
    }
    changes: Changes = {
        ("filters", kind): rules for kind, rules in migrated.items() if rules != getattr(filters, kind)
    }
    return Migration(edited(section, changes).source, notes)


@dataclass
class _Kind(Generic[Rule]):
    """How one kind of filter is read and imitated."""

    pages: Sequence[Html]
    read: Callable[[Rule, Html], _Facts]
    twins: Callable[[Rule, Sequence[Html], Mismatches[Rule]], Iterable[Rule]]
    notes: list[str]

    def migrated(self, rule: Rule) -> Rule:
        if not rule.regex:
            return rule
        if rule.jmespath:
            return self._kept(rule, "it reads JSON")
        try:
            return self._twin_of(rule)
        except ExtractionError as error:
            return self._kept(rule, str(error))

    def _twin_of(self, rule: Rule) -> Rule:
        expected = {html: self.read(rule, html) for html in self.pages}
        if not any(expected.values()):
            return self._kept(rule, f"it matches on none of {len(self.pages)} pages")
        differences = cache(lambda twin: list(_differences(expected, partial(self.read, twin))))

        def mismatches(twin: Rule) -> int:
            return len(differences(twin))

        samples = sorted(self.pages, key=lambda html: not expected[html])[:_MOST_PAGES]
        best = min(self.twins(rule, samples, mismatches), key=mismatches, default=None)
        if not best:
            return self._kept(rule, "no durable selector matches only what it matches")
        if found := differences(best):
            return self._kept(rule, f"the closest filter, `{best}`, differs in {len(found)} places", found)
        self.notes.append(f"`{rule}` is now `{best}`, with the same result on all {len(self.pages)} pages.")
        return best

    def _kept(self, rule: Rule, reason: str, differences: Sequence[str] = ()) -> Rule:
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
    headlines = merge_headlines(
        headline_match.headline for headline_match in apply_title_filter(rule, html, section)
    ).values()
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
