"""Tells a quiet day from a broken title filter, by what each poll's pages show and what earlier ones did."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.response.block_page import is_sent_home
from airflow_provider_monitor.model.health import Finding, IssueKind, Level, broken, level_of, warning
from airflow_provider_monitor.model.poll import Comparison, MissedBox, SourceState, StoryBox
from airflow_provider_monitor.pipeline.crawl.comparison import (
    A_FEW,
    FEWEST_IN_A_LIST,
    lost_stories,
    required_filters,
)
from airflow_provider_monitor.pipeline.crawl.result import ListingResult

_YIELDS_KEPT = 20
_BOXES_KEPT = 300
_HEADINGS_KEPT = 50
_ERRORS_SHOWN = _BOXES_SHOWN = 3
_WORDS_OF_A_HEADLINE = 3  # at the least
_START_AFRESH = "If all is well, reword a title filter, and that yield becomes the usual one."
_REPAIR = "`monitor repair` proposes filters."


def check_listings(
    config: SectionConfig, visits: Sequence[ListingResult], past: Mapping[str, SourceState]
) -> tuple[list[Finding], dict[str, SourceState]]:
    """The findings of one poll, and what to remember of each source."""
    by_source: dict[str, list[ListingResult]] = defaultdict(list)
    for visit in visits:
        if visit.start.source:
            by_source[visit.start.source].append(visit)
    errors = [f"On {visit.url}, {visit.errors[0]}." for visit in visits if visit.errors]
    findings, memories = [broken(IssueKind.NO_MATCH, error) for error in errors[:_ERRORS_SHOWN]], {}
    for name, own in by_source.items():
        source = _Source(config, own, past.get(name) or SourceState())
        found = source.findings()
        findings += found
        memories[name] = source.learnt(is_broken=level_of(found) == Level.BROKEN)
    if visits and not findings and not any(visit.headlines or visit.is_feed for visit in visits):
        is_expected = config.filters.title and not required_filters(config)
        if not is_expected and not config.pools.get("articles"):
            findings.append(
                broken(IssueKind.NO_MATCH, "No page gave a headline. Check the section's pools and filters.")
            )
    if level_of(findings) != Level.BROKEN:
        findings += _never_matched(config, visits)
    return findings + _moved(visits), memories


class _Source:
    """The pages that one start URL or pool gave in this poll."""

    def __init__(self, config: SectionConfig, visits: list[ListingResult], memory: SourceState) -> None:
        self._config, self._visits, self._memory = config, visits, memory
        self._firsts = [visit for visit in visits if not visit.depth]
        self._first = first = self._firsts[0]
        self._where = first.url if first.start.is_watched else f"the pages of `{first.start.source}`"
        self._matches = Counter[str]()
        for visit in self._firsts:
            self._matches.update(visit.matches)
        self._missed = [missed for visit in visits for missed in visit.comparison.missed]
        self._short_by = lost_stories(first.comparison, memory) if first.start.is_watched else 0

    def findings(self) -> list[Finding]:
        if all(visit.is_feed for visit in self._firsts):
            is_empty = not any(visit.headlines or visit.is_hub for visit in self._firsts)
            return [warning(IssueKind.LOW_YIELD, f"The feed at {self._where} is empty.")] if is_empty else []
        missed = _describe(self._missed, self._where) if self._missed else ""
        if failure := self._failed_filters() or self._lost_list():
            trouble, cause = failure
            found = [broken(trouble, " ".join(filter(None, (cause, missed, _REPAIR))))]
        else:
            found = [warning(IssueKind.MISSED, missed)] if missed else []
            found += [*self._shorter_page(), *self._stray_menus()]
        return found + self._stopped_pagination()

    def learnt(self, *, is_broken: bool) -> SourceState:
        memory, compared = self._memory, [visit.compared for visit in self._visits]
        memory = memory.replace(
            reported=_joined([*memory.reported, *(missed.box for missed in self._missed)])[-_BOXES_KEPT:],
            has_next_page=memory.has_next_page or any(visit.pagination_matches for visit in self._firsts),
        )
        if memory.is_learning and any(visit.headlines or visit.compared.left_out for visit in self._visits):
            boxes = (*memory.left_out, *(box for each in compared for box in each.learnt_boxes))
            menus = (*memory.wanted_menus, *(name for each in compared for name in each.wanted_menus))
            memory = memory.replace(
                is_learning=False,
                left_out=_joined(boxes)[:_BOXES_KEPT],
                wanted_menus=tuple(dict.fromkeys(menus)),
            )
        if is_broken:
            return memory
        steady = {rule: bool(n) and memory.steady.get(rule, True) for rule, n in self._matches.items()}
        memory = memory.replace(
            steady=steady, has_stories=memory.has_stories or any(c.has_stories for c in compared)
        )
        return (
            self._with_yield(memory) if self._first.start.is_watched and not self._first.is_feed else memory
        )

    def _with_yield(self, memory: SourceState) -> SourceState:
        """Missed stories keep the usual yield up, so it falls only as the page itself grows shorter."""
        comparison = self._first.comparison
        if not memory.usual:
            return memory.replace(yields=(comparison.taken,), usual=comparison.replace(missed=()))
        shown, usual_yield = comparison.taken + len(comparison.missed_urls), round(median(memory.yields))
        is_unexplained = shown < memory.usual.taken and not self._is_page_shorter(memory.usual.taken - shown)
        count = max(comparison.taken, usual_yield if is_unexplained else min(shown, usual_yield))
        usual = memory.usual if self._short_by or comparison.missed or is_unexplained else comparison
        return memory.replace(yields=(*memory.yields, count)[-_YIELDS_KEPT:], usual=usual)

    def _failed_filters(self) -> tuple[IssueKind, str] | None:
        matches, required = self._matches, required_filters(self._config)
        is_hub = any(visit.is_hub for visit in self._firsts)
        stopped = [rule for rule in required if self._memory.steady.get(rule) and not matches[rule]]
        taken = sum(visit.comparison.taken for visit in self._firsts)
        if required and not matches.total() and (stopped or not is_hub):
            cause = f"No title filter matches on {self._where} ({_quoted(matches)})."
        elif not matches and not is_hub and not taken:
            cause = f"No headline was found on {self._where}. Give the section a title filter."
        elif stopped:
            cause = (
                f"The title filter {_quoted(stopped)} has stopped matching on {self._where}."
                " If it is meant to be empty at times, give it `optional: true`."
            )
        elif emptied := [visit.url for visit in self._firsts if _is_emptied(visit)]:
            cause = f"{emptied[0]} gave headlines before, and now gives none."
        elif not taken and any(visit.comparison.menu_links for visit in self._firsts):
            cause = f"The title filters match only menus on {self._where}, whose pages are not delivered."
        else:
            return None
        return IssueKind.NO_MATCH, cause

    def _lost_list(self) -> tuple[IssueKind, str] | None:
        missed = len(self._first.comparison.missed_urls)
        if self._short_by and missed >= max(FEWEST_IN_A_LIST, self._short_by / 2):
            return IssueKind.LOW_YIELD, f"A list is lost. {self._fall()}."
        if self._short_by > missed and not self._is_page_shorter(self._short_by - missed):
            return (
                IssueKind.LOW_YIELD,
                f"{self._fall()}, but the page is no shorter. {_START_AFRESH}",
            )
        if any(_is_mostly_missed(visit.comparison) for visit in self._visits):
            return IssueKind.LOW_YIELD, "The title filters miss most of a page's stories."
        return None

    def _is_page_shorter(self, stories: int) -> bool:
        """Stories that nothing recognises any more add their words to the rest of the page."""
        usual = self._memory.usual
        return (
            not usual
            or self._first.comparison.other_words - usual.other_words < _WORDS_OF_A_HEADLINE * stories
        )

    def _shorter_page(self) -> list[Finding]:
        message = "The page itself is shorter."
        return [warning(IssueKind.LOW_YIELD, f"{self._fall()}. {message}")] if self._short_by >= A_FEW else []

    def _fall(self) -> str:
        taken = self._first.comparison.taken
        return f"{self._where} gives {taken} headlines, and usually {taken + self._short_by}"

    def _stray_menus(self) -> list[Finding]:
        links = [url for visit in self._visits for url in visit.comparison.menu_links]
        return [
            warning(
                IssueKind.NO_MATCH,
                f"The title filters now also match a menu on {self._where}. Its pages, such as {url}, are not"
                " delivered. Narrow the filters, or give it a filter of its own if it is wanted.",
            )
            for url in links[:1]
        ]

    def _stopped_pagination(self) -> list[Finding]:
        if not (pagination := self._config.pagination):
            return []
        rule = f"The pagination `{pagination.more or pagination.next or 'rel=next'}`"
        for visit in self._visits:
            if visit.other_way_on:
                message = (
                    f"{rule} does not match on {visit.url}, but the page has another way on:"
                    f" `{visit.other_way_on}`. A link is followed meanwhile, and a button is not."
                )
                return [warning(IssueKind.PAGINATION, message)]
        if self._memory.has_next_page and not any(visit.pagination_matches for visit in self._firsts):
            message = f"{rule} has stopped matching on {self._where}, so only one page is read."
            return [warning(IssueKind.PAGINATION, message)]
        return []


def _is_emptied(visit: ListingResult) -> bool:
    """For one page of a pool, whose other pages still match."""
    gives_something = visit.headlines or visit.is_hub or visit.is_feed
    return visit.had_stories and not (gives_something or visit.start.is_watched)


def _is_mostly_missed(comparison: Comparison) -> bool:
    missed = len(comparison.missed_urls)
    return missed > A_FEW and missed >= comparison.taken + comparison.left_out


def _describe(missed: Sequence[MissedBox], where: str) -> str:
    boxes: dict[str, set[str]] = defaultdict(set)
    for each in missed:
        boxes[each.selector].update(each.urls)
    largest = sorted(boxes, key=lambda selector: -len(boxes[selector]))[:_BOXES_SHOWN]
    places = ", ".join(f"{len(boxes[selector])} in `{selector}`" for selector in largest)
    others = f" and more in {len(boxes) - len(largest)} other boxes" if len(boxes) > len(largest) else ""
    first = next(each for each in missed if each.selector == largest[0])
    return (
        f"Stories that no title filter takes were found automatically on {where}, and are collected:"
        f" {places}{others}. One is “{first.box.example}” ({first.urls[0]})."
        " Add each selector to `filters.title`, or to `ignore` if its stories are not wanted."
    )


def _never_matched(config: SectionConfig, visits: Sequence[ListingResult]) -> list[Finding]:
    if not any(any(visit.matches.values()) for visit in visits):
        return []
    return [
        warning(
            IssueKind.NO_MATCH,
            f"The title filter `{rule}` matches nothing. Mend it, or give it `optional: true`.",
        )
        for rule in required_filters(config)
        if not any(visit.matches.get(rule) for visit in visits)
    ]


def _moved(visits: Sequence[ListingResult]) -> list[Finding]:
    """The filters of a section that was closed often match on the home page too."""
    advice = "Check that the section still lives at this URL."
    return [
        warning(IssueKind.UNREACHABLE, f"{visit.url} redirects to the home page. {advice}")
        for visit in visits
        if visit.start.is_watched and not visit.depth and is_sent_home(visit.url, visit.page.url)
    ]


def _joined(boxes: Iterable[StoryBox]) -> tuple[StoryBox, ...]:
    """One box for all the pages that have it."""
    joined: dict[tuple[object, ...], StoryBox] = {}
    for box in boxes:
        key = (box.selector, box.is_ignored, box.is_known_by_heading, box.folders)
        first = joined.get(key, box)
        headings = tuple(dict.fromkeys((*first.headings, *box.headings)))[:_HEADINGS_KEPT]
        joined[key] = first.replace(headings=headings, stories=max(first.stories, box.stories))
    return tuple(joined.values())


def _quoted(rules: Iterable[str]) -> str:
    return ", ".join(f"`{rule}`" for rule in rules)
