"""Runs a stage that works on stored pages."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.health import Finding, FindingKind, broken
from airflow_provider_monitor.model.link import HoldReason, Link
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.leases import LinkLeases, LinkOutcome, held, unreadable
from airflow_provider_monitor.pipeline.process_pool import ProcessPool, WorkerStartError
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.store.archive import PageGoneError

Read = Callable[[SectionConfig, Link, Sequence[Page]], LinkOutcome]

_LOADED_AHEAD = 8  # articles

_NAMED = 10


def read_all(run: Run, read: Read, needs_pages: Callable[[Link], bool]) -> StageReport:
    unread: dict[str, str] = {}
    with LinkLeases(run) as leases, ProcessPool(run.section, len(leases)) as processes:
        while links := leases.take():
            outcomes = [read(run.section, link, ()) for link in links if not needs_pages(link)]
            outcomes += _with_pages(run, processes, read, filter(needs_pages, links), unread)
            with run.write() as tables:
                leases.hand_back(outcomes, tables)
        report = leases.report()
    consequence = "What was delivered of them stands." if run.params.replay else "They are fetched again."
    report.findings += unread_findings(run, unread, consequence)
    return report


def _with_pages(
    run: Run, processes: ProcessPool, read: Read, links: Iterable[Link], unread: dict[str, str]
) -> Iterator[LinkOutcome]:
    """Adds to `unread` the URLs of missing pages and, in a replay, of unreadable ones, with the causes."""
    begun = deque[tuple[Link, Future[LinkOutcome]]]()
    for link in links:
        try:
            begun.append((link, processes.submit(read, link, run.stored(link.pages))))
        except PageGoneError as error:
            unread[link.url] = str(error)
            yield _without_pages(run, link, str(error))
        if len(begun) > _LOADED_AHEAD:
            yield _outcome(run, *begun.popleft(), unread)
    yield from (_outcome(run, *each, unread) for each in begun)


def _outcome(run: Run, link: Link, reading: Future[LinkOutcome], unread: dict[str, str]) -> LinkOutcome:
    try:
        return reading.result()
    except WorkerStartError:
        raise
    except Exception as error:
        if run.params.replay and link.document_id:  # it stays delivered, so nothing else would show this
            unread[link.url] = str(error) or repr(error)
        return unreadable(link, error, run)


def _without_pages(run: Run, link: Link, cause: str) -> LinkOutcome:
    if run.params.replay and link.document_id:
        return held(link, HoldReason.PAGE, cause, run)
    return "to be fetched again", link.replace(pages=()).again(Stage.FETCH, cause, run.now())


def unread_findings(run: Run, causes: Mapping[str, str], consequence: str) -> list[Finding]:
    """`causes` is by URL. The finding names the first pages, and the run's log has all."""
    if not causes:
        return []
    for url, cause in causes.items():
        run.observer.tell(f"Could not read the stored copy of {url}: {cause}")
    urls = list(causes)
    named = ", ".join(urls[:_NAMED]) + (f" and {len(urls) - _NAMED} more" if urls[_NAMED:] else "")
    message = (
        f"{run.stage} could not read the stored copy of {named}: {causes[urls[0]]}. {consequence}"
        " If pages are missing, check that all machines share `[monitor] archive`."
    )
    return [broken(FindingKind.ARCHIVE, message)]
