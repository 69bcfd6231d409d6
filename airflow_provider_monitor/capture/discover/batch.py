"""Discovers many outlets at once, each in a process, and writes each site as soon as it is drafted."""

import multiprocessing
import os
import signal
import threading
from collections import defaultdict, deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from airflow_provider_monitor.capture.discover.candidates import address
from airflow_provider_monitor.capture.discover.folders import SiteFolder, SiteFolders
from airflow_provider_monitor.capture.discover.outlets import Outlet
from airflow_provider_monitor.capture.discover.site import Limits, SiteDraft, discover
from airflow_provider_monitor.model.errors import MonitorError, UsageError
from airflow_provider_monitor.model.urls import origin_of

_Job = tuple[Outlet, SiteFolder]


class Verdict(StrEnum):
    READY = "ready"
    NEEDS_A_LOOK = "needs a look"
    FAILED = "failed"


@dataclass(frozen=True)
class Imported:
    outlet: Outlet
    verdict: Verdict
    reasons: Sequence[str]
    site: str | None = None
    sections: int | None = None

    @classmethod
    def of(cls, outlet: Outlet, site: SiteFolder, sections: int, doubts: Sequence[str]) -> "Imported":
        return cls(
            outlet, Verdict.NEEDS_A_LOOK if doubts else Verdict.READY, doubts, site.path.name, sections
        )


def import_outlets(outlets: Sequence[Outlet], root: Path, limits: Limits, jobs: int) -> Generator[Imported]:
    """The outcome of each outlet, as it comes. One whose site is in the folder already is not requested."""
    sites, by_host = SiteFolders(root), defaultdict[str, deque[_Job]](deque)
    for outlet in outlets:
        try:
            site = sites.find(url := outlet.checked().spellings[0])
        except UsageError as error:
            yield Imported(outlet, Verdict.FAILED, str(error).splitlines())
            continue
        if site is None:
            by_host[address(origin_of(url))].append((outlet, sites.new(outlet)))
        elif site.sections:
            yield Imported.of(outlet, site, len(site.sections), site.doubts)
        else:
            yield _repeat(outlet, site)
    for (outlet, site), future in _drafted(list(by_host.values()), limits, jobs):
        try:
            result = _write(outlet, site, future.result(), sites)
        except MonitorError as error:
            result = Imported(outlet, Verdict.FAILED, [str(error)])
        except Exception as error:  # one odd site must not end the import of the others
            result = Imported(
                outlet, Verdict.FAILED, [f"discovery ended with {error!r}; run the import again"]
            )
        yield result


def _write(outlet: Outlet, site: SiteFolder, draft: SiteDraft, sites: SiteFolders) -> Imported:
    if (same := sites.find(draft.home) or site) is not site:  # it redirects to another row's outlet
        return _repeat(outlet, same)
    site.write(draft.files)
    sites.add(site, draft.home)
    return Imported.of(outlet, site, len(draft.sections), draft.doubts)


def _repeat(outlet: Outlet, site: SiteFolder) -> Imported:
    return Imported(
        outlet,
        Verdict.NEEDS_A_LOOK,
        [f"It is the same outlet as `{site.path.name}`, so this row was not used."],
    )


def _drafted(hosts: list[deque[_Job]], limits: Limits, jobs: int) -> Iterator[tuple[_Job, Future[SiteDraft]]]:
    """Runs the jobs. Those of one host take turns, since the processes share no throttle."""
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _serve_parent)
    running: dict[Future[SiteDraft], deque[_Job]] = {}

    def start(host: deque[_Job]) -> None:
        try:
            future = pool.submit(discover, *host[0], limits)
        except BrokenExecutor as error:
            (future := Future()).set_exception(error)
        running[future] = host

    others = set(multiprocessing.active_children())
    try:
        for host in hosts:
            start(host)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                host = running.pop(future)
                yield host.popleft(), future
                if host:
                    start(host)
    finally:
        for process in set(multiprocessing.active_children()) - others if running else ():
            process.kill()  # the pool would wait for each to finish its site
        pool.shutdown(cancel_futures=True)


def _serve_parent() -> None:
    """Leaves Ctrl-C to the command, and ends this process when the command ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
