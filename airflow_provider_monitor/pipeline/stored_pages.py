"""Runs a stage that extracts from stored pages, and reports the pages that are missing."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future

from airflow_provider_monitor.model.errors import ProcessorError
from airflow_provider_monitor.model.health import Finding, FindingKind, broken
from airflow_provider_monitor.model.link import HoldReason, Link
from airflow_provider_monitor.model.states import Count, Stage
from airflow_provider_monitor.pipeline.leases import LinkLeases, LinkOutcome, error_outcome, hold_outcome
from airflow_provider_monitor.pipeline.process_pool import ProcessPool, WorkerStartError
from airflow_provider_monitor.pipeline.run import Run, StageReport
from airflow_provider_monitor.store.archive import PageGoneError

_Submit = Callable[[ProcessPool, Link], Future[LinkOutcome] | LinkOutcome]

_LOADED_AHEAD = 8  # articles
_PAGES_NAMED = 10


def extract_due(run: Run, submit: _Submit) -> StageReport:
    """Calls `submit` for each link that is due. It loads the link's pages, and hands them to the pool."""
    with LinkLeases(run) as leases, ProcessPool(run.section, len(leases)) as processes:
        extraction = _Extraction(run, processes, submit)
        while links := leases.take():
            outcomes = list(extraction.outcomes(links))
            with run.write() as tables:
                leases.release(outcomes, tables)
        report = leases.report()
    report.findings += extraction.findings()
    return report


class _Extraction:
    """Keeps the process pool supplied, and charges each failure to its link."""

    def __init__(self, run: Run, processes: ProcessPool, submit: _Submit) -> None:
        self._run, self._processes, self._submit = run, processes, submit
        self._unread: dict[str, str] = {}
        self._unprocessed: dict[str, str] = {}

    def outcomes(self, links: Iterable[Link]) -> Iterator[LinkOutcome]:
        begun = deque[tuple[Link, Future[LinkOutcome] | LinkOutcome]]()
        for link in links:
            try:
                begun.append((link, self._submit(self._processes, link)))
            except PageGoneError as error:
                yield self._without_pages(link, str(error))
            if len(begun) > _LOADED_AHEAD:
                yield self._outcome(*begun.popleft())
        yield from (self._outcome(*each) for each in begun)

    def findings(self) -> list[Finding]:
        is_replay = self._run.params.replay
        consequence = "Their documents stay as they are." if is_replay else "They are fetched again."
        findings = unread_findings(self._run, self._unread, consequence)
        if self._unprocessed:
            url, reason = next(iter(self._unprocessed.items()))
            message = f"On {url}, {reason}. Such articles, {len(self._unprocessed)} in all, are tried again."
            findings.append(broken(FindingKind.FAILING, message))
        return findings

    def _outcome(self, link: Link, work: Future[LinkOutcome] | LinkOutcome) -> LinkOutcome:
        try:
            return work.result() if isinstance(work, Future) else work
        except WorkerStartError:
            raise
        except ProcessorError as error:
            self._unprocessed[link.url] = str(error)
            return Count.FAILED, link.replace(article=None).failed(str(error), self._run.now())
        except Exception as error:
            if self._run.params.replay and link.document_id:  # it stays delivered, so nothing else shows this
                self._unread[link.url] = str(error) or repr(error)
            return error_outcome(link, error, self._run)

    def _without_pages(self, link: Link, reason: str) -> LinkOutcome:
        self._unread[link.url] = reason
        if self._run.params.replay and link.document_id:
            return hold_outcome(link, HoldReason.PAGE, reason, self._run)
        return Count.TO_BE_FETCHED_AGAIN, link.replace(pages=()).requeued(
            Stage.FETCH, reason, self._run.now()
        )


def unread_findings(run: Run, causes: Mapping[str, str], consequence: str) -> list[Finding]:
    """`causes` is by URL. The finding names the first pages, and the run's log has all."""
    if not causes:
        return []
    for url, cause in causes.items():
        run.observer.info(f"Could not read the stored copy of {url}: {cause}")
    urls = list(causes)
    named = ", ".join(urls[:_PAGES_NAMED]) + (
        f" and {len(urls) - _PAGES_NAMED} more" if urls[_PAGES_NAMED:] else ""
    )
    message = (
        f"{run.stage} could not read the stored copy of {named}: {causes[urls[0]]}. {consequence}"
        " If pages are missing, check that all machines share `[monitor] archive`."
    )
    return [broken(FindingKind.ARCHIVE, message)]
