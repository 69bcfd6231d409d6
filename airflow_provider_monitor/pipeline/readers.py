"""Reads pages on several cores. Reading is mostly Python, so threads would only take turns."""

import asyncio
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Self, TypeVar, TypeVarTuple

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.pipeline.reader_process import ReaderProcess

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")

_PAGES_WORTH_A_FORK = 50
_MOST_PROCESSES = 3  # about as many as one process can keep supplied


class Readers:
    """Calls functions that take the section's config and do no I/O. A few pages get a thread."""

    def __init__(self, config: SectionConfig, pages: int = 1) -> None:
        self._config = config
        cores = os.cpu_count() or 1
        self._forks = min(cores, _MOST_PROCESSES) if pages >= _PAGES_WORTH_A_FORK and cores > 1 else 0
        self._processes: list[ReaderProcess] = []
        self._idle = SimpleQueue[ReaderProcess]()
        self._threads = ThreadPoolExecutor(self._forks or 1, "reader")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.end()
        self._threads.shutdown(cancel_futures=True)

    def start(self) -> None:
        """Forks now, before the caller has threads and connections for the processes to inherit."""
        while len(self._processes) < self._forks:
            self._processes.append(ReaderProcess(self._config))
            self._idle.put(self._processes[-1])

    def submit(
        self, work: Callable[[SectionConfig, *_Arguments], _Result], *args: *_Arguments
    ) -> Future[_Result]:
        self.start()
        if self._processes:
            return self._threads.submit(self._in_a_process, work, args)
        return self._threads.submit(lambda: work(self._config, *args))

    async def call(
        self, work: Callable[[SectionConfig, *_Arguments], _Result], *args: *_Arguments
    ) -> _Result:
        return await asyncio.wrap_future(self.submit(work, *args))

    def _in_a_process(self, work: Callable[..., _Result], args: Sequence[object]) -> _Result:
        process = self._idle.get()
        try:
            return process.call(work, args)
        finally:
            self._idle.put(process)
