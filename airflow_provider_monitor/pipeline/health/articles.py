"""Reads a section's health from its ledger."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.model.health import Finding, FindingKind, broken, warning
from airflow_provider_monitor.model.link import Cause, HoldReason, Link
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.pipeline.articles.logins import teasers_despite_login
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.store.store import Tables
from airflow_provider_monitor.store.tables.sections import SectionState

_LINKS_LOOKED_AT = 60
_FEWEST_RECENT = 5
_BACKLOG_AFTER = timedelta(hours=1)
_NEWS_POLLS_TO_KNOW_A_RHYTHM = 10


def diagnose(run: Run, tables: Tables) -> list[Finding]:
    """Only a live run speaks for the section. The others answer for their own work."""
    if not run.params.is_live:
        return []
    section, now = run.section, run.now()
    links = tables.links.recent(section.id, _LINKS_LOOKED_AT)
    read = _recent(
        [link for link in links if link.fingerprint and link.fingerprint.filters == section.article_rules]
    )
    tried = _recent([link for link in links if link.fingerprint or _has_failed(link)])
    findings = [
        _failing(tried) or _doubted(links),
        _failing_login(teasers_despite_login(section, tables), section),
        _falling_back(read, section),
        _uncaptured(read),
        _boilerplate(read),
        _backlog(tables.links.overdue(section.id, now - _BACKLOG_AFTER)),
        _silence(tables.sections.state(section.id), now),
    ]
    return [finding for finding in findings if finding]


def close_run(run: Run, tables: Tables, findings: Sequence[Finding]) -> None:
    tables.runs.finish(run.id, run.now())
    if run.params.is_live:
        tables.sections.set_health(run.section.id, findings)


def _recent(newest_first: list[Link]) -> list[Link]:
    """A few links at least, and all of the last poll's, since its odd pages may stand together."""
    last_poll = sum(link.first_seen == newest_first[0].first_seen for link in newest_first)
    return newest_first[: max(last_poll, _FEWEST_RECENT)]


def _has_failed(link: Link) -> bool:
    is_held = link.hold in (HoldReason.FAILURE, HoldReason.PAGE, HoldReason.REFUSAL)
    return is_held or (link.state == State.WAITING and link.failures > 0 and not link.document_id)


def _failing(tried: list[Link]) -> Finding | None:
    failed = [link for link in tried if _has_failed(link)]
    if len(failed) < 2 or 2 * len(failed) <= len(tried):
        return None
    (reason, cause), _ = Counter((link.reason, link.cause) for link in failed).most_common(1)[0]
    kind = FindingKind.BLOCKED if cause in (Cause.BLOCKED, Cause.ROBOTS) else FindingKind.FAILING
    report = broken if len(failed) >= max(3, 0.8 * len(tried)) else warning
    share = f"{len(failed)} of the {len(tried)} newest articles"
    return report(kind, f"{share} are not delivered: {reason}. See `monitor why {failed[0].url}`.")


def _doubted(links: list[Link]) -> Finding | None:
    """We may be wrong about such a page, so even one is shown."""
    doubted = [link for link in links if link.cause == Cause.FALSE_PAGE and _has_failed(link)]
    if not doubted:
        return None
    return warning(
        FindingKind.FAILING,
        f"{len(doubted)} of the newest pages do not seem to be their stories, and are tried again:"
        f" {doubted[0].reason}. See `monitor why {doubted[0].url}`.",
    )


def _failing_login(teasers: list[Link], section: Section) -> Finding | None:
    if not teasers:
        return None
    return broken(
        FindingKind.BLOCKED,
        f"{len(teasers)} of the newest articles are only teasers, such as {teasers[0].url}, though the"
        f" section logs in with `{section.fetch.connection[0]}`. Renew the login, and they are read"
        " again.",
    )


def _falling_back(read: list[Link], section: Section) -> Finding | None:
    fell = [link for link in read if link.fingerprint and link.fingerprint.extracted_by == "auto"]
    if not section.filters.content or len(fell) < 2 or 2 * len(fell) <= len(read):
        return None
    return broken(
        FindingKind.FALLBACK,
        f"No content filter matches {len(fell)} of the {len(read)} newest articles, such as {fell[0].url}."
        " They were delivered by automatic extraction. Run `monitor repair`, then replay the section.",
    )


def _uncaptured(read: list[Link]) -> Finding | None:
    lost = [
        (link.url, link.fingerprint.uncaptured)
        for link in read
        if link.fingerprint and link.fingerprint.uncaptured
    ]
    if not lost:
        return None
    return warning(
        FindingKind.UNCAPTURED,
        f"{len(lost)} of the {len(read)} newest articles have text that no filter takes, such as"
        f" “{lost[0][1]}” in {lost[0][0]}. Widen a filter, or add the text's place to `discard`.",
    )


def _boilerplate(read: list[Link]) -> Finding | None:
    found = [(link.url, box) for link in read if link.fingerprint and (box := link.fingerprint.boilerplate)]
    if not found:
        return None
    return warning(
        FindingKind.BOILERPLATE,
        f"{len(found)} of the {len(read)} newest articles have an advert or a teaser box in their text, such"
        f" as {found[0][1]} in {found[0][0]}. Add it to `discard` or run `monitor repair`, then replay the"
        " section.",
    )


def _backlog(overdue: int) -> Finding | None:
    message = f"{overdue} links have waited for over an hour. Check `fetch.delay` and `fetch.budget`."
    return warning(FindingKind.BACKLOG, message) if overdue else None


def _silence(state: SectionState | None, now: datetime) -> Finding | None:
    """Judged by the section's own longest pause, so a slow section raises no alarm."""
    if not state or not state.news_at or state.crawl_state.news_polls < _NEWS_POLLS_TO_KNOW_A_RHYTHM:
        return None
    silence, longest = now - state.news_at, state.crawl_state.longest_silence
    if silence < max(2 * longest, timedelta(hours=18)):  # a young section has not yet seen a night
        return None
    report = broken if silence > max(4 * longest, timedelta(days=5)) else warning  # nor a long weekend
    hours = timedelta(hours=1)
    return report(
        FindingKind.SILENT,
        f"No new story for {silence // hours} hours; the longest pause before was {longest // hours}."
        " Check that the section still lives at this URL.",
    )
