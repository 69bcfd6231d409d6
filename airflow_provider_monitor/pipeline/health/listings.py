"""Tells a quiet day from a broken title filter, by what each poll's pages show and what earlier ones did."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.response.block_page import is_sent_home
from airflow_provider_monitor.model.health import Finding, FindingKind, Level, broken, level_of, warning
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
    config: SectionConfig, results: Sequence[ListingResult], history: Mapping[str, SourceState]
) -> tuple[list[Finding], dict[str, SourceState]]:
    """The findings of one poll, and what to remember of each source."""
    by_source: dict[str, list[ListingResult]] = defaultdict(list)
    for result in results:
        if result.seed.source:
            by_source[result.seed.source].append(result)
    errors = [f"On {result.url}, {result.errors[0]}." for result in results if result.errors]
    findings, memories = [broken(FindingKind.NO_MATCH, error) for error in errors[:_ERRORS_SHOWN]], {}
    for name, own in by_source.items():
        source = _Source(config, own, history.get(name) or SourceState())
        found = source.findings()
        findings += found
        memories[name] = source.learnt(is_broken=level_of(found) == Level.BROKEN)
    if results and not findings and not any(result.headlines or result.is_feed for result in results):
        is_expected = config.filters.title and not required_filters(config)
        if not is_expected and not config.pools.get("articles"):
            findings.append(
                broken(
                    FindingKind.NO_MATCH, "No page gave a headline. Check the section's pools and filters."
                )
            )
    if level_of(findings) != Level.BROKEN:
        findings += _never_matched(config, results)
    return findings + _moved(results), memories


class _Source:
    """The pages that one start URL or pool gave in this poll."""

    def __init__(self, config: SectionConfig, results: list[ListingResult], memory: SourceState) -> None:
        self._config, self._results, self._memory = config, results, memory
        self._firsts = [result for result in results if not result.depth]
        self._first = first = self._firsts[0]
        self._where = first.url if first.seed.is_start_url else f"the pages of `{first.seed.source}`"
        self._matches = Counter[str]()
        for result in self._firsts:
            self._matches.update(result.matches)
        self._missed = [missed for result in results for missed in result.comparison.missed]
        self._short_by = lost_stories(first.comparison, memory) if first.seed.is_start_url else 0

    def findings(self) -> list[Finding]:
        if all(result.is_feed for result in self._firsts):
            is_empty = not any(result.headlines or result.is_hub for result in self._firsts)
            return (
                [warning(FindingKind.LOW_YIELD, f"The feed at {self._where} is empty.")] if is_empty else []
            )
        missed = _describe(self._missed, self._where) if self._missed else ""
        if failure := self._failed_filters() or self._lost_list():
            kind, cause = failure
            found = [broken(kind, " ".join(filter(None, (cause, missed, _REPAIR))))]
        else:
            found = [warning(FindingKind.MISSED, missed)] if missed else []
            found += [*self._shorter_page(), *self._stray_menus()]
        return found + self._stopped_pagination()

    def learnt(self, *, is_broken: bool) -> SourceState:
        memory, filter_report = self._memory, [result.filter_report for result in self._results]
        memory = memory.replace(
            reported=_joined([*memory.reported, *(missed.box for missed in self._missed)])[-_BOXES_KEPT:],
            has_next_page=memory.has_next_page or any(result.pagination_matches for result in self._firsts),
        )
        if memory.is_learning and any(
            result.headlines or result.filter_report.left_out for result in self._results
        ):
            boxes = (*memory.left_out, *(box for each in filter_report for box in each.new_boxes))
            menus = (*memory.wanted_menus, *(name for each in filter_report for name in each.wanted_menus))
            memory = memory.replace(
                is_learning=False,
                left_out=_joined(boxes)[:_BOXES_KEPT],
                wanted_menus=tuple(dict.fromkeys(menus)),
            )
        if is_broken:
            return memory
        always_matched = {
            rule: bool(n) and memory.always_matched.get(rule, True) for rule, n in self._matches.items()
        }
        memory = memory.replace(
            always_matched=always_matched,
            has_stories=memory.has_stories or any(c.has_stories for c in filter_report),
        )
        return (
            self._with_yield(memory) if self._first.seed.is_start_url and not self._first.is_feed else memory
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

    def _failed_filters(self) -> tuple[FindingKind, str] | None:
        matches, required = self._matches, required_filters(self._config)
        is_hub = any(result.is_hub for result in self._firsts)
        stopped = [rule for rule in required if self._memory.always_matched.get(rule) and not matches[rule]]
        taken = sum(result.comparison.taken for result in self._firsts)
        if required and not matches.total() and (stopped or not is_hub):
            cause = f"No title filter matches on {self._where} ({_quoted(matches)})."
        elif not matches and not is_hub and not taken:
            cause = f"No headline was found on {self._where}. Give the section a title filter."
        elif stopped:
            cause = (
                f"The title filter {_quoted(stopped)} has stopped matching on {self._where}."
                " If it is meant to be empty at times, give it `optional: true`."
            )
        elif emptied := [result.url for result in self._firsts if _is_emptied(result)]:
            cause = f"{emptied[0]} gave headlines before, and now gives none."
        elif not taken and any(result.comparison.menu_links for result in self._firsts):
            cause = f"The title filters match only menus on {self._where}, whose pages are not delivered."
        else:
            return None
        return FindingKind.NO_MATCH, cause

    def _lost_list(self) -> tuple[FindingKind, str] | None:
        missed = len(self._first.comparison.missed_urls)
        if self._short_by and missed >= max(FEWEST_IN_A_LIST, self._short_by / 2):
            return FindingKind.LOW_YIELD, f"A list is lost. {self._fall()}."
        if self._short_by > missed and not self._is_page_shorter(self._short_by - missed):
            return (
                FindingKind.LOW_YIELD,
                f"{self._fall()}, but the page is no shorter. {_START_AFRESH}",
            )
        if any(_is_mostly_missed(result.comparison) for result in self._results):
            return FindingKind.LOW_YIELD, "The title filters miss most of a page's stories."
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
        return (
            [warning(FindingKind.LOW_YIELD, f"{self._fall()}. {message}")] if self._short_by >= A_FEW else []
        )

    def _fall(self) -> str:
        taken = self._first.comparison.taken
        return f"{self._where} gives {taken} headlines, and usually {taken + self._short_by}"

    def _stray_menus(self) -> list[Finding]:
        links = [url for result in self._results for url in result.comparison.menu_links]
        return [
            warning(
                FindingKind.NO_MATCH,
                f"The title filters now also match a menu on {self._where}. Its pages, such as {url}, are not"
                " delivered. Narrow the filters, or give it a filter of its own if it is wanted.",
            )
            for url in links[:1]
        ]

    def _stopped_pagination(self) -> list[Finding]:
        if not (pagination := self._config.pagination):
            return []
        rule = f"The pagination `{pagination.more or pagination.next or 'rel=next'}`"
        for result in self._results:
            if result.found_pagination:
                message = (
                    f"{rule} does not match on {result.url}, but the page has another way on:"
                    f" `{result.found_pagination}`. A link is followed meanwhile, and a button is not."
                )
                return [warning(FindingKind.PAGINATION, message)]
        if self._memory.has_next_page and not any(result.pagination_matches for result in self._firsts):
            message = f"{rule} has stopped matching on {self._where}, so only one page is read."
            return [warning(FindingKind.PAGINATION, message)]
        return []


def _is_emptied(result: ListingResult) -> bool:
    """For one page of a pool, whose other pages still match."""
    gives_something = result.headlines or result.is_hub or result.is_feed
    return result.had_stories and not (gives_something or result.seed.is_start_url)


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


def _never_matched(config: SectionConfig, results: Sequence[ListingResult]) -> list[Finding]:
    if not any(any(result.matches.values()) for result in results):
        return []
    return [
        warning(
            FindingKind.NO_MATCH,
            f"The title filter `{rule}` matches nothing. Mend it, or give it `optional: true`.",
        )
        for rule in required_filters(config)
        if not any(result.matches.get(rule) for result in results)
    ]


def _moved(results: Sequence[ListingResult]) -> list[Finding]:
    """The filters of a section that was closed often match on the home page too."""
    advice = "Check that the section still lives at this URL."
    return [
        warning(FindingKind.UNREACHABLE, f"{result.url} redirects to the home page. {advice}")
        for result in results
        if result.seed.is_start_url and not result.depth and is_sent_home(result.url, result.page.url)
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
