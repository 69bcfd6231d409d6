"""Reads pages in other processes, which can be stopped, and which use several cores."""

import asyncio
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Self, TypeVar, TypeVarTuple

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.pipeline.reader_process import Worker, WorkerEndedError, WorkerStartError

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")

_PAGES_WORTH_SEVERAL_PROCESSES = 50
_MOST_PROCESSES = 3  # about as many as one process can keep supplied


class ProcessPool:
    """Calls functions that take the section's config and do no I/O.

    A call that passes a limit, or whose process ends twice, raises an ExtractionError. Other calls go on.
    """

    def __init__(self, config: SectionConfig, pages: int = 1) -> None:
        self._config = config
        cores = os.cpu_count() or 1
        self._count = min(cores, _MOST_PROCESSES) if pages >= _PAGES_WORTH_SEVERAL_PROCESSES else 1
        self._processes: list[Worker] = []
        self._idle = SimpleQueue[int]()
        self._threads = ThreadPoolExecutor(self._count, "reader")
        self._is_closing = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closing = True
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.close()

    def start(self) -> None:
        """Forks now, before the caller has threads and connections for the processes to inherit."""
        while (index := len(self._processes)) < self._count:
            self._processes.append(Worker.forked(self._config))
            self._idle.put(index)

    def submit(
        self, work: Callable[[SectionConfig, *_Arguments], _Result], *args: *_Arguments
    ) -> Future[_Result]:
        self.start()
        return self._threads.submit(self._in_a_process, work, args)

    async def call(
        self, work: Callable[[SectionConfig, *_Arguments], _Result], *args: *_Arguments
    ) -> _Result:
        return await asyncio.wrap_future(self.submit(work, *args))

    def _in_a_process(self, work: Callable[..., _Result], args: Sequence[object]) -> _Result:
        index = self._idle.get()
        try:
            with suppress(WorkerEndedError):  # it may have been killed by chance, or filled by earlier pages
                return self._running(index).call(work, args)
            return self._running(index).call(work, args)
        finally:
            self._idle.put(index)

    def _running(self, index: int) -> Worker:
        """The process at this index, replaced if it has ended."""
        if self._processes[index].has_ended and not self._is_closing:
            self._processes[index] = Worker.spawned(self._config)
        if self._is_closing:  # checked again, since starting takes a while
            raise WorkerStartError("the stage has ended")
        return self._processes[index]


class InProcessPool(ProcessPool):
    """Reads in a thread, with no limits. For a command that looks at the pages itself afterwards."""

    def submit(
        self, work: Callable[[SectionConfig, *_Arguments], _Result], *args: *_Arguments
    ) -> Future[_Result]:
        return self._threads.submit(lambda: work(self._config, *args))
