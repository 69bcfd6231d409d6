"""Tells a quiet day from a broken title filter, by comparing a poll's pages with earlier polls."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import median

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.response.block_page import is_sent_home
from airflow_provider_monitor.model.health import Finding, FindingKind, Level, broken, level_of, warning
from airflow_provider_monitor.model.poll import Comparison, MissedBox, SourceState, StoryBox
from airflow_provider_monitor.model.pool import ARTICLES
from airflow_provider_monitor.pipeline.crawl.comparison import (
    A_FEW,
    FEWEST_IN_A_LIST,
    lost_stories,
    required_filters,
    stopped_filters,
)
from airflow_provider_monitor.pipeline.crawl.result import ListingResult

_YIELDS_KEPT = 20
_BOXES_KEPT = 300
_HEADINGS_KEPT = 50
_ERRORS_SHOWN = _BOXES_SHOWN = 3
_MIN_HEADLINE_WORDS = 3
_RESET_ADVICE = "If all is well, reword a title filter, and that yield becomes the usual one."
_REPAIR_ADVICE = "`monitor repair` proposes filters."


def check_listings(
    config: SectionConfig, results: Sequence[ListingResult], known: Mapping[str, SourceState]
) -> tuple[list[Finding], dict[str, SourceState]]:
    """The findings of one poll, and the new state of each source."""
    by_source: dict[str, list[ListingResult]] = defaultdict(list)
    for result in results:
        if result.seed.source:
            by_source[result.seed.source].append(result)
    errors = [f"On {result.url}, {result.errors[0]}." for result in results if result.errors]
    findings, states = [broken(FindingKind.NO_MATCH, error) for error in errors[:_ERRORS_SHOWN]], {}
    for name, own in by_source.items():
        source = _SourceCheck(config, own, known.get(name) or SourceState())
        found = source.findings()
        findings += found
        states[name] = source.new_state(is_broken=level_of(found) == Level.BROKEN)
    if results and not findings and not any(result.headlines or result.is_feed for result in results):
        is_expected = config.filters.title and not required_filters(config)
        if not is_expected and not config.pools.get(ARTICLES):
            message = "No page gave a headline. Check the section's pools and filters."
            findings.append(broken(FindingKind.NO_MATCH, message))
    if level_of(findings) != Level.BROKEN:
        findings += _never_matched(config, results)
    return findings + _redirected_home(results), states


class _SourceCheck:
    """Checks the pages that one start URL or pool gave in this poll."""

    def __init__(self, config: SectionConfig, results: list[ListingResult], state: SourceState) -> None:
        self._config, self._results, self._state = config, results, state
        self._first_pages = [result for result in results if not result.depth]
        self._first = first = self._first_pages[0]
        self._where = first.url if first.seed.is_start_url else f"the pages of `{first.seed.source}`"
        self._matches = Counter[str]()
        for result in self._first_pages:
            self._matches.update(result.matches)
        self._has_next_page = any(result.pagination_matches for result in self._first_pages)
        self._missed = [missed for result in results for missed in result.comparison.missed]
        self._lost = lost_stories(first.comparison, state) if first.seed.is_start_url else 0

    def findings(self) -> list[Finding]:
        if all(result.is_feed for result in self._first_pages):
            if any(result.headlines or result.is_hub for result in self._first_pages):
                return []
            return [warning(FindingKind.LOW_YIELD, f"The feed at {self._where} is empty.")]
        no_match = self._failed_filters()
        if not (cause := no_match or self._lost_list()):
            return [*self._warnings(), *self._stopped_pagination()]
        kind = FindingKind.NO_MATCH if no_match else FindingKind.LOW_YIELD
        missed = [_describe_missed(self._missed, self._where)] if self._missed else []
        return [broken(kind, " ".join([cause, *missed, _REPAIR_ADVICE])), *self._stopped_pagination()]

    def new_state(self, *, is_broken: bool) -> SourceState:
        state, reports = self._state, [result.filter_report for result in self._results]
        state = state.replace(
            reported=_merged([*state.reported, *(missed.box for missed in self._missed)])[-_BOXES_KEPT:],
            has_next_page=state.has_next_page or self._has_next_page,
        )
        if state.is_learning and any(each.headlines or each.filter_report.left_out for each in self._results):
            boxes = _merged([*state.left_out, *(box for each in reports for box in each.new_boxes)])
            menus = dict.fromkeys(
                [*state.wanted_menus, *(name for each in reports for name in each.wanted_menus)]
            )
            state = state.replace(is_learning=False, left_out=boxes[:_BOXES_KEPT], wanted_menus=tuple(menus))
        if is_broken:
            return state
        matched = {rule: n > 0 and state.always_matched.get(rule, True) for rule, n in self._matches.items()}
        has_stories = state.has_stories or any(report.has_stories for report in reports)
        state = state.replace(always_matched=matched, has_stories=has_stories)
        return self._with_yield(state) if self._first.seed.is_start_url and not self._first.is_feed else state

    def _with_yield(self, state: SourceState) -> SourceState:
        """The state with this poll's yield. Missed stories count, so it falls only if the page is shorter."""
        comparison = self._first.comparison
        if not state.usual:
            return state.replace(yields=(comparison.taken,), usual=comparison.replace(missed=()))
        shown, usual_yield = comparison.taken + len(comparison.missed_urls), round(median(state.yields))
        is_unexplained = shown < state.usual.taken and not self._is_page_shorter(state.usual.taken - shown)
        count = max(comparison.taken, usual_yield if is_unexplained else min(shown, usual_yield))
        usual = state.usual if self._lost or comparison.missed or is_unexplained else comparison
        return state.replace(yields=(*state.yields, count)[-_YIELDS_KEPT:], usual=usual)

    def _failed_filters(self) -> str | None:
        """A sentence on how the title filters fail, if they do."""
        matches, pages = self._matches, self._first_pages
        is_hub = any(result.is_hub for result in pages)
        stopped = stopped_filters(self._config, self._state, matches)
        taken = sum(result.comparison.taken for result in pages)
        if required_filters(self._config) and not matches.total() and (stopped or not is_hub):
            return f"No title filter matches on {self._where} ({_quoted(matches)})."
        if not matches and not is_hub and not taken:
            return f"No headline was found on {self._where}. Give the section a title filter."
        if stopped:
            return (
                f"The title filter {_quoted(stopped)} has stopped matching on {self._where}."
                " If it is meant to be empty at times, give it `optional: true`."
            )
        if emptied := [result.url for result in pages if _is_emptied(result)]:
            return f"{emptied[0]} gave headlines before, and now gives none."
        if not taken and any(result.comparison.menu_links for result in pages):
            return f"The title filters match only menus on {self._where}, whose pages are not delivered."
        return None

    def _lost_list(self) -> str | None:
        """A sentence on the stories that the title filters have lost, if they are many."""
        missed = len(self._first.comparison.missed_urls)
        if self._lost and missed >= max(FEWEST_IN_A_LIST, self._lost / 2):
            return f"A list is lost. {self._yield_text()}."
        if self._lost > missed and not self._is_page_shorter(self._lost - missed):
            return f"{self._yield_text()}, but the page is no shorter. {_RESET_ADVICE}"
        if any(_is_mostly_missed(result.comparison) for result in self._results):
            return "The title filters miss most of a page's stories."
        return None

    def _is_page_shorter(self, stories: int) -> bool:
        """Whether so many stories are really gone. Unrecognised ones would add to the page's other words."""
        usual, words = self._state.usual, self._first.comparison.other_words
        return not usual or words - usual.other_words < _MIN_HEADLINE_WORDS * stories

    def _yield_text(self) -> str:
        taken = self._first.comparison.taken
        return f"{self._where} gives {taken} headlines, and usually {taken + self._lost}"

    def _warnings(self) -> Iterator[Finding]:
        if self._missed:
            yield warning(FindingKind.MISSED, _describe_missed(self._missed, self._where))
        if self._lost >= A_FEW:
            yield warning(FindingKind.LOW_YIELD, f"{self._yield_text()}. The page itself is shorter.")
        if url := next((url for result in self._results for url in result.comparison.menu_links), None):
            yield warning(
                FindingKind.NO_MATCH,
                f"The title filters now also match a menu on {self._where}. Its pages, such as {url}, are not"
                " delivered. Narrow the filters, or give it a filter of its own if it is wanted.",
            )

    def _stopped_pagination(self) -> list[Finding]:
        if not (pagination := self._config.pagination):
            return []
        rule = f"The pagination `{pagination.more or pagination.next or 'rel=next'}`"
        for result in self._results:
            if result.found_pagination:
                message = (
                    f"{rule} does not match on {result.url}, but the page leads on by:"
                    f" `{result.found_pagination}`. A link is followed meanwhile, and a button is not."
                )
                return [warning(FindingKind.PAGINATION, message)]
        if self._state.has_next_page and not self._has_next_page:
            message = f"{rule} has stopped matching on {self._where}, so only one page is read."
            return [warning(FindingKind.PAGINATION, message)]
        return []


def _is_emptied(result: ListingResult) -> bool:
    """Whether a pool's page has stopped giving headlines. The pool's other pages may still match."""
    gives_something = result.headlines or result.is_hub or result.is_feed
    return result.had_stories and not (gives_something or result.seed.is_start_url)


def _is_mostly_missed(comparison: Comparison) -> bool:
    missed = len(comparison.missed_urls)
    return missed > A_FEW and missed >= comparison.taken + comparison.left_out


def _describe_missed(missed: Sequence[MissedBox], where: str) -> str:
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
    """A warning for each required filter that matches on no page, while another filter does."""
    matched = {rule for result in results for rule, count in result.matches.items() if count}
    advice = "Fix it, or give it `optional: true`."
    return [
        warning(FindingKind.NO_MATCH, f"The title filter `{rule}` matches nothing. {advice}")
        for rule in required_filters(config)
        if matched and rule not in matched
    ]


def _redirected_home(results: Sequence[ListingResult]) -> list[Finding]:
    """A warning for each start URL that redirects to the home page, where its filters often match too."""
    advice = "Check that the section still lives at this URL."
    return [
        warning(FindingKind.UNREACHABLE, f"{result.url} redirects to the home page. {advice}")
        for result in results
        if result.seed.is_start_url and not result.depth and is_sent_home(result.url, result.page.url)
    ]


def _merged(boxes: Iterable[StoryBox]) -> tuple[StoryBox, ...]:
    """The boxes, with those that several pages have merged into one."""
    merged: dict[tuple[object, ...], StoryBox] = {}
    for box in boxes:
        key = (box.selector, box.is_ignored, box.is_known_by_heading, box.folders)
        first = merged.get(key, box)
        headings = tuple(dict.fromkeys((*first.headings, *box.headings)))[:_HEADINGS_KEPT]
        merged[key] = first.replace(headings=headings, stories=max(first.stories, box.stories))
    return tuple(merged.values())


def _quoted(rules: Iterable[str]) -> str:
    return ", ".join(f"`{rule}`" for rule in rules)
