"""Finds what is wrong with a section's newest articles, from its ledger."""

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

LINKS_CHECKED = 60
_MIN_RECENT_LINKS = 5
_BACKLOG_AFTER = timedelta(hours=1)
_MIN_POLLS_WITH_NEWS = 10


def diagnose(run: Run, tables: Tables) -> list[Finding]:
    """The findings that the ledger shows. Only a live run has any: other runs report only their own work."""
    if not run.params.is_live:
        return []
    section, now = run.section, run.now()
    links = tables.links.recent(section.id, LINKS_CHECKED)
    rules = section.article_rules
    read = _recent([link for link in links if link.fingerprint and link.fingerprint.filters == rules])
    tried = _recent([link for link in links if link.fingerprint or _has_failed(link)])
    findings = [
        _failing(tried) or _false_pages(links),
        _failing_login(teasers_despite_login(section, tables), section),
        _falling_back(read, section),
        _uncaptured(read),
        _boilerplate(read),
        _backlog(tables.links.overdue(section.id, now - _BACKLOG_AFTER)),
        _silence(tables.sections.state(section.id), now),
    ]
    if watch := tables.watches.statuses(section.id).get(section.id):
        findings += watch.missed_checks(now)
    return [finding for finding in findings if finding]


def close_run(run: Run, tables: Tables, findings: Sequence[Finding]) -> None:
    """Ends the run. Its findings become the section's health, unless a later poll has given that."""
    tables.runs.finish(run.id, run.now())
    if run.params.is_live and not tables.runs.is_overtaken(run.id):
        tables.sections.set_health(run.section.id, findings)


def _recent(newest_first: list[Link]) -> list[Link]:
    """All links of the last poll, since its odd pages may stand together, and at least a few."""
    last_poll = sum(link.first_seen == newest_first[0].first_seen for link in newest_first)
    return newest_first[: max(last_poll, _MIN_RECENT_LINKS)]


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


def _false_pages(links: list[Link]) -> Finding | None:
    """A warning if even one page does not seem to be its story, since that judgement may be wrong."""
    pages = [link for link in links if link.cause == Cause.FALSE_PAGE and _has_failed(link)]
    if not pages:
        return None
    return warning(
        FindingKind.FAILING,
        f"{len(pages)} of the newest pages do not seem to be their stories, and are tried again:"
        f" {pages[0].reason}. See `monitor why {pages[0].url}`.",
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
    missed = [link for link in read if link.fingerprint and link.fingerprint.extracted_by == "auto"]
    if not section.filters.content or len(missed) < 2 or 2 * len(missed) <= len(read):
        return None
    return broken(
        FindingKind.FALLBACK,
        f"No content filter matches {len(missed)} of the {len(read)} newest articles, such as"
        f" {missed[0].url}. They were delivered by automatic extraction. Run `monitor repair`, then replay"
        " the section.",
    )


def _uncaptured(read: list[Link]) -> Finding | None:
    lost = [(link.url, text) for link in read if link.fingerprint and (text := link.fingerprint.uncaptured)]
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
    """A finding if no story has come for much longer than the section's own longest pause."""
    if not state or not state.news_at or state.crawl_state.news_polls < _MIN_POLLS_WITH_NEWS:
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
