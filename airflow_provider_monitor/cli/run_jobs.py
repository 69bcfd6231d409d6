"""Runs sections in several processes. Those that share a site or a host go in their order."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from airflow_provider_monitor.cli.run_progress import Notify, Progress
from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.model.health import RunSummary
from airflow_provider_monitor.model.urls import origin_of
from airflow_provider_monitor.pipeline.process_pool import end_with_parent, exit_cause
from airflow_provider_monitor.pipeline.runner import summary_of_killed

RunOne = Callable[[int, Notify], RunSummary]
"""Runs the section at that index."""

# Stages fork, so they cannot run in threads. A fork also has the configs, and all that is imported.
_FORK = multiprocessing.get_context("fork")
_STOP_SECONDS = 10


def run_sections(
    sections: Sequence[Section], run: RunOne, jobs: int, notify: Notify
) -> Generator[RunSummary]:
    """The summaries, in the order of the sections."""
    shared = [{section.site, *map(origin_of, section.url)} for section in sections]
    if jobs == 1 or set.intersection(*shared):
        for index, section in enumerate(sections):
            summary = run(index, notify)
            notify(Progress(section.id))
            yield summary
        return
    pending, finished = list(range(len(sections))), dict[int, RunSummary]()
    workers = _Workers(sections, run, notify)
    try:
        for next_in_order in range(len(sections)):
            while next_in_order not in finished:
                while len(workers.busy) < jobs:
                    if (free := _first_free(pending, list(workers.busy.values()), shared)) is None:
                        break
                    pending.remove(free)
                    workers.start(free)
                finished.update(workers.receive())
            yield finished.pop(next_in_order)
    finally:
        workers.stop()


def _first_free(pending: list[int], running: list[int], shared: list[set[str]]) -> int | None:
    """The first pending section that shares nothing with a running or an earlier one."""
    taken = set[str]().union(*(shared[index] for index in running))
    for index in pending:
        if taken.isdisjoint(shared[index]):
            return index
        taken |= shared[index]
    return None


class _Workers:
    """Processes that each run one section at a time. One that dies breaks only its own section."""

    def __init__(self, sections: Sequence[Section], run: RunOne, notify: Notify) -> None:
        self._sections = sections
        self._run = run
        self._notify = notify
        self._processes: dict[Connection, multiprocessing.process.BaseProcess] = {}
        self.busy: dict[Connection, int] = {}

    def start(self, index: int) -> None:
        idle = (pipe for pipe, each in self._processes.items() if pipe not in self.busy and each.is_alive())
        pipe = next(idle, None) or self._fork()
        pipe.send(index)
        self.busy[pipe] = index

    def receive(self) -> Iterator[tuple[int, RunSummary]]:
        """Waits for the next messages, passes on the progress, and gives the sections that have ended."""
        ready = wait(self.busy)
        for pipe in [pipe for pipe in self.busy if pipe in ready]:
            try:
                message = pipe.recv()
            except (EOFError, OSError):
                process, section = self._processes.pop(pipe), self._sections[self.busy[pipe]]
                process.join()
                message = summary_of_killed(section, exit_cause(process.exitcode))
            if isinstance(message, Progress):
                self._notify(message)
            else:
                self._notify(Progress(message.section))
                yield self.busy.pop(pipe), message

    def stop(self) -> None:
        """Interrupts the workers as Ctrl-C would, so that they give up their leases."""
        try:
            for process in self._processes.values():
                if process.pid and process.is_alive():
                    os.kill(process.pid, signal.SIGINT)
            for process in self._processes.values():
                process.join(_STOP_SECONDS)
        finally:
            for process in self._processes.values():
                process.kill()

    def _fork(self) -> Connection:
        ours, theirs = _FORK.Pipe()
        process = _FORK.Process(target=_serve, args=(theirs, self._run, os.getpid()))
        with theirs:
            process.start()
        self._processes[ours] = process
        return ours


def _serve(pipe: Connection, run: RunOne, parent: int) -> None:
    def send(message: Progress | RunSummary) -> None:
        with sending:  # a stage reports from several threads
            pipe.send(message)

    sending = threading.Lock()
    with suppress(KeyboardInterrupt):
        os.setpgid(0, 0)  # Ctrl-C must come once, from the parent: a second would cut the clean-up short
        threading.Thread(target=end_with_parent, args=(parent,), daemon=True).start()
        while True:
            send(run(pipe.recv(), send))
