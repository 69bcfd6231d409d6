"""Tells a quiet day from a broken title filter, by comparing each poll with the section's own past."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.listing import Listing
from airflow_provider_monitor.extract.obstacles import is_sent_home
from airflow_provider_monitor.model.health import Finding, Level, Trouble, broken, level_of, warning
from airflow_provider_monitor.model.poll import SourceMemory
from airflow_provider_monitor.pipeline.listings.visit import Visit

_YIELDS_KEPT = 20
_ERRORS_SHOWN = 3
_FEWEST_TO_COMPARE = 8
_MEND = "Headlines are found automatically until it is mended; `monitor repair` proposes filters."


def should_fall_back(
    config: SectionConfig, matches: Mapping[str, int], memory: SourceMemory, is_hub: bool
) -> bool:
    return bool(_stopped(config, matches, memory)) or (_nothing_matches(config, matches) and not is_hub)


def overlooked(listing: Listing, memory: SourceMemory) -> int:
    count = sum(listing.matches.values())
    if not count or not _is_low(count, memory):
        return 0
    seen = len({sighting.headline.url for sighting in listing.automatic})
    return seen if seen >= max(2 * count, median(memory.yields) / 2) else 0


def review(
    config: SectionConfig, visits: Sequence[Visit], past: Mapping[str, SourceMemory]
) -> tuple[list[Finding], dict[str, SourceMemory]]:
    """The findings of one poll, and what to remember of each source."""
    by_source: dict[str, list[Visit]] = defaultdict(list)
    for visit in visits:
        if visit.start.source and visit.depth == 0:
            by_source[visit.start.source].append(visit)
    errors = [f"On {visit.url}, {visit.errors[0]}." for visit in visits if visit.errors]
    findings = [broken(Trouble.NO_MATCH, error) for error in errors[:_ERRORS_SHOWN]]
    memories = {}
    for source, firsts in by_source.items():
        memory = past.get(source) or SourceMemory()
        matches: Counter[str] = Counter()
        for visit in firsts:
            matches.update(visit.matches)
        found = _judge(config, firsts, matches, memory)
        findings += found
        memories[source] = memory if level_of(found) == Level.BROKEN else _learn(memory, matches)
    if visits and not findings and not any(visit.headlines or visit.is_feed for visit in visits):
        is_expected = config.filters.title and all(rule.optional for rule in config.filters.title)
        if not is_expected and not config.pools.get("articles"):
            findings.append(
                broken(Trouble.NO_MATCH, "No page gave a headline. Check the section's pools and filters.")
            )
    return findings + _never_matched(config, visits) + _moved(visits), memories


def _judge(
    config: SectionConfig, firsts: list[Visit], matches: Counter[str], memory: SourceMemory
) -> list[Finding]:
    first = firsts[0]
    where = first.url if first.start.is_watched else f"the pages of the pool `{first.start.source}`"
    if all(visit.is_feed for visit in firsts):
        is_empty = not any(visit.headlines or visit.is_hub for visit in firsts)
        return [warning(Trouble.LOW_YIELD, f"The feed at {where} is empty.")] if is_empty else []
    is_hub = any(visit.is_hub for visit in firsts)
    if _nothing_matches(config, matches) and (not is_hub or _stopped(config, matches, memory)):
        rules = ", ".join(f"`{rule}`" for rule in matches)
        return [broken(Trouble.NO_MATCH, f"No title filter matches on {where} ({rules}). {_MEND}")]
    if not matches and not is_hub and not any(visit.headlines for visit in firsts):
        return [
            broken(Trouble.NO_MATCH, f"No headline was found on {where}. Give the section a title filter.")
        ]
    if stopped := _stopped(config, matches, memory):
        hint = "If it is meant to be empty at times, give it `optional: true`."
        return [
            broken(
                Trouble.NO_MATCH, f"The title filter `{rule}` has stopped matching on {where}. {_MEND} {hint}"
            )
            for rule in stopped
        ]
    if first.start.is_watched and _is_low(matches.total(), memory):
        usual = round(median(memory.yields))
        fall = f"The title filters give {matches.total()} headlines on {where}, and usually {usual}"
        if first.overlooked:
            return [broken(Trouble.LOW_YIELD, f"{fall}; the page seems to have {first.overlooked}. {_MEND}")]
        return [warning(Trouble.LOW_YIELD, f"{fall}. The page itself seems to be shorter.")]
    return []


def _never_matched(config: SectionConfig, visits: Sequence[Visit]) -> list[Finding]:
    if not any(any(visit.matches.values()) for visit in visits) or any(visit.falls_back for visit in visits):
        return []
    return [
        warning(
            Trouble.NO_MATCH,
            f"The title filter `{rule}` matches nothing. Mend it, or give it `optional: true`.",
        )
        for rule in _expected(config)
        if not any(visit.matches.get(rule) for visit in visits)
    ]


def _moved(visits: Sequence[Visit]) -> list[Finding]:
    """The filters of a section that was closed often match on the home page too."""
    advice = "Check that the section still lives at this URL."
    return [
        warning(Trouble.UNREACHABLE, f"{visit.url} redirects to the home page. {advice}")
        for visit in visits
        if visit.start.is_watched and not visit.depth and is_sent_home(visit.url, visit.page.url)
    ]


def _learn(memory: SourceMemory, matches: Counter[str]) -> SourceMemory:
    steady = {rule: bool(count) and memory.steady.get(rule, True) for rule, count in matches.items()}
    return memory.but(steady=steady, yields=(*memory.yields, matches.total())[-_YIELDS_KEPT:])


def _expected(config: SectionConfig) -> list[str]:
    return [str(rule) for rule in config.filters.title if not rule.optional]


def _nothing_matches(config: SectionConfig, matches: Mapping[str, int]) -> bool:
    return bool(matches) and bool(_expected(config)) and not any(matches.values())


def _stopped(config: SectionConfig, matches: Mapping[str, int], memory: SourceMemory) -> list[str]:
    return [rule for rule in _expected(config) if memory.steady.get(rule) and matches.get(rule) == 0]


def _is_low(count: int, memory: SourceMemory) -> bool:
    usual = median(memory.yields) if memory.yields else 0
    return usual >= _FEWEST_TO_COMPARE and 3 * count <= usual
