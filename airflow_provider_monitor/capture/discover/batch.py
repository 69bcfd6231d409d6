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
from airflow_provider_monitor.capture.discover.folders import FRONT, SiteFolder, SiteFolders
from airflow_provider_monitor.capture.discover.outlets import Outlet
from airflow_provider_monitor.capture.discover.site import Limits, SameOutletError, SiteDraft, discover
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
            yield Imported.of(outlet, site, len(site.sections), [*site.doubts, *_only_in_part(url, site)])
        else:
            yield _repeat(outlet, SameOutletError(site, url))
    for (outlet, site), future in _drafted(list(by_host.values()), limits, jobs):
        try:
            (draft := future.result()).write(site, sites)
            result = Imported.of(outlet, site, len(draft.sections), draft.doubts)
        except SameOutletError as error:
            result = _repeat(outlet, error)
        except MonitorError as error:
            result = Imported(outlet, Verdict.FAILED, [str(error)])
        except Exception as error:  # one odd site must not end the import of the others
            result = Imported(
                outlet, Verdict.FAILED, [f"discovery ended with {error!r}; run the import again"]
            )
        yield result


def _only_in_part(url: str, site: SiteFolder) -> Iterator[str]:
    """A doubt if the site has only the outlet's host in common with it, as one captured section does."""
    if not (site.has(url) or site.is_switched_off(FRONT)):
        yield f"It polls only other pages of that host. To add the rest, run `monitor discover {url}`."


def _repeat(outlet: Outlet, error: SameOutletError) -> Imported:
    return Imported(outlet, Verdict.NEEDS_A_LOOK, [f"This row was not used: {error}."])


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
