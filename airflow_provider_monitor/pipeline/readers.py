"""Reads pages on several cores. Reading is mostly Python, so threads would only take turns."""

import asyncio
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent import futures
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.errors import MonitorError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Work = Callable[Concatenate[SectionConfig, _Arguments], _Result]

_PAGES_WORTH_A_PROCESS = 25
_MOST_PROCESSES = 3  # about as many as one process can keep supplied

_reader = threading.local()


class _StrayError(Exception):
    """Stands in for a library's exception, which would break the whole pool if it did not unpickle."""

    def __repr__(self) -> str:
        return str(self)


class Readers:
    """Calls functions that take the section's config and do no I/O. A few pages get a thread."""

    def __init__(self, config: SectionConfig, pages: int = 1) -> None:
        count = min(pages // _PAGES_WORTH_A_PROCESS, os.cpu_count() or 1, _MOST_PROCESSES)
        self._pool = _processes(count, config) if count > 1 else _thread(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        if isinstance(error, futures.BrokenExecutor):
            raise MonitorError("a process that reads pages was killed, perhaps for lack of memory") from error

    def start(self) -> None:
        """Forks now, before the caller has threads and connections for the processes to inherit."""
        self._pool.submit(int).result()

    def submit(
        self, work: _Work[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> futures.Future[_Result]:
        return self._pool.submit(_with_config, work, args, kwargs)

    async def call(
        self, work: _Work[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Result:
        reading = self.submit(work, *args, **kwargs)
        # When a process is killed, Python 3.11's pool trips over a cancelled call and never ends the others.
        reading.cancel = lambda: False  # type: ignore[method-assign]
        return await asyncio.wrap_future(reading)


class _Pool(futures.ProcessPoolExecutor):
    """Python's own waits for ever for the rest of an answer, if a process is killed halfway through one."""

    def _launch_processes(self) -> None:
        super()._launch_processes()  # type: ignore[misc]
        # The wait ends once nobody is left who could write to the pipe.
        self._result_queue._writer.close()  # type: ignore[attr-defined]
        threading.Thread(target=_end_together, args=([*self._processes.values()],), daemon=True).start()


def _end_together(processes: Sequence[BaseProcess]) -> None:
    wait([process.sentinel for process in processes])
    for process in processes:
        process.kill()


def _thread(config: SectionConfig) -> futures.Executor:
    return futures.ThreadPoolExecutor(1, "reader", initializer=_adopt, initargs=(config,))


def _processes(count: int, config: SectionConfig) -> futures.Executor:
    # A Celery task inherits its worker's flag, which forbids children lest they outlive it. Ours do not.
    multiprocessing.current_process().daemon = False
    fork = multiprocessing.get_context("fork")  # a new interpreter would import Airflow again
    return _Pool(count, fork, initializer=_settle_in, initargs=(config,))


def _settle_in(config: SectionConfig) -> None:
    gc.freeze()  # collecting would copy the memory that is shared with the parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # not the handler of the Airflow task
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _adopt(config)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _adopt(config: SectionConfig) -> None:
    _reader.config = config


def _with_config(work: _Work[_Arguments, _Result], args: Any, kwargs: Any) -> _Result:
    try:
        return work(_reader.config, *args, **kwargs)
    except MonitorError:
        raise
    except Exception as error:
        raise _StrayError(repr(error)) from error
