"""Turns regex filters into CSS filters, where those give exactly the same on the section's pages."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice

from airflow_provider_monitor.capture.config_edit import Changes, edited
from airflow_provider_monitor.capture.css_twins import (
    Mismatches,
    Rule,
    content_twins,
    gallery_twins,
    title_twins,
)
from airflow_provider_monitor.capture.stored_pages import Pages
from airflow_provider_monitor.config.filters import ContentFilter, GalleryFilter, Locator, TitleFilter
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.extract.content import filtered_lines
from airflow_provider_monitor.extract.gallery import find_slides
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.extract.listing import merge
from airflow_provider_monitor.extract.titles import apply_title_filter
from airflow_provider_monitor.model.errors import ExtractionError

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


def migrate(section: Section, pages: Pages) -> Migration:
    notes, filters = list[str](), section.filters
    listings, articles = pages.listings, pages.articles
    migrated: dict[str, Sequence[Locator]] = {
        "title": _migrated(
            filters.title,
            listings,
            partial(_headlines, section),
            lambda r, p, m: title_twins(r, p, section, m),
            notes,
        ),
        "content": _migrated(filters.content, articles, _text, lambda r, p, _: content_twins(r, p), notes),
        "gallery": _migrated(filters.gallery, articles, _slides, gallery_twins, notes),
    }
    changes: Changes = {
        ("filters", kind): rules for kind, rules in migrated.items() if rules != getattr(filters, kind)
    }
    return Migration(edited(section, changes).source, notes)


def _migrated(
    rules: Sequence[Rule],
    pages: Sequence[Html],
    read: Callable[[Rule, Html], _Facts],
    twins: Callable[[Rule, Sequence[Html], Mismatches[Rule]], Iterable[Rule]],
    notes: list[str],
) -> tuple[Rule, ...]:
    def twin_of(rule: Rule) -> Rule:
        expected = {html: read(rule, html) for html in pages}
        matched = sum(map(bool, expected.values()))
        if rule.jmespath or not matched:
            notes.append(
                f"Kept `{rule}`: "
                + ("it reads JSON." if rule.jmespath else f"it matches on none of {len(pages)} pages.")
            )
            return rule
        differences = cache(lambda twin: list(_differences(expected, partial(read, twin))))
        samples = sorted(pages, key=lambda html: not expected[html])[:_MOST_PAGES]
        best = min(
            twins(rule, samples, lambda twin: len(differences(twin))),
            key=lambda t: len(differences(t)),
            default=None,
        )
        if best and not differences(best):
            notes.append(f"`{rule}` is now `{best}`, with the same result on all {len(pages)} pages.")
            return best
        notes.extend(_why_kept(rule, best, differences(best) if best else []))
        return rule

    result = []
    for rule in rules:
        try:
            result.append(twin_of(rule) if rule.regex else rule)
        except ExtractionError as error:
            notes.append(f"Kept `{rule}`: {error}.")
            result.append(rule)
    return tuple(result)


def _differences(expected: Mapping[Html, _Facts], read: Callable[[Html], _Facts]) -> Iterator[str]:
    for html, old in expected.items():
        if (new := read(html)) != old:
            lost, gained = (
                [fact for fact in old if fact not in new],
                [fact for fact in new if fact not in old],
            )
            yield from (f"{html.url} would lose: {fact}" for fact in lost)
            yield from (f"{html.url} would gain: {fact}" for fact in gained)
            if not (lost or gained):
                yield f"{html.url} would give the same in another order, or more often"


def _why_kept(rule: Locator, best: Locator | None, differences: list[str]) -> Iterator[str]:
    if not best:
        yield f"Kept `{rule}`: no durable selector matches only what it matches."
        return
    yield f"Kept `{rule}`: the closest filter, `{best}`, differs in {len(differences)} places."
    yield from (f"  {difference[:300]}" for difference in islice(differences, _SHOWN_DIFFERENCES))


def _headlines(section: Section, rule: TitleFilter, html: Html) -> _Facts:
    headlines = merge(sighting.headline for sighting in apply_title_filter(rule, html, section)).values()
    parts = {"url", "title", "subtitle", "date", "image", "excluded"}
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
