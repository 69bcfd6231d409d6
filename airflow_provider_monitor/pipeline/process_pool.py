"""Parses pages in other processes, each within a limit of CPU time and of memory.

ProcessPoolExecutor shares one pipe among its processes, and waits for ever if one is killed while it answers.
The limits are watched from outside: at a limit set by `setrlimit`, a parser may quietly return half a page.
"""

import asyncio
import gc
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from typing import NoReturn, Self, TypeVar, TypeVarTuple, cast

import psutil

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.errors import ExtractionError, MonitorError

_Result = TypeVar("_Result")

CPU_SECONDS = 20.0
CPU_SECONDS_PER_MEGABYTE = 3.0  # of the pages that a call is given
MEMORY_MEGABYTES = 1500
IDLE_SECONDS = 60.0  # with no CPU time at all, which even a busy machine gives
_CHECK_EVERY_SECONDS = 0.1
_MEGABYTE = 1_000_000

_Arguments = TypeVarTuple("_Arguments")

_PAGES_WORTH_SEVERAL_PROCESSES = 50
_MOST_PROCESSES = 3  # about as many as one process can keep supplied


class WorkerStartError(MonitorError):
    """No process can be started. No page is to blame, so the stage fails."""


class WorkerEndedError(ExtractionError):
    """The process ended during a call. The cause may lie outside the page."""


class _StrayError(Exception):
    """Stands in for a library's exception, which may not survive pickling."""

    def __repr__(self) -> str:
        return str(self)


class Worker:
    def __init__(self, pid: int, pipe: Connection, inherited_bytes: int = 0) -> None:
        self._process = psutil.Process(pid)
        self._pipe = pipe
        self._inherited_bytes = inherited_bytes
        self._watcher = ThreadPoolExecutor(1, "reader-limits")
        self.has_ended = False

    @classmethod
    def forked(cls, config: SectionConfig) -> Self:
        """Starts at once, but inherits the locks that other threads hold."""
        ours, theirs = Pipe()
        parent = os.getpid()
        with theirs:
            if not (pid := os.fork()):  # multiprocessing refuses to under a Celery worker's daemon flag
                ours.close()
                _serve(theirs, config, parent)
        return cls(pid, ours, psutil.Process().memory_info().rss)

    @classmethod
    def spawned(cls, config: SectionConfig) -> Self:
        """A new interpreter, which is slower to start and safe beside threads."""
        ours, theirs = Pipe()
        try:
            with theirs:
                pid = os.posix_spawn(
                    sys.executable,
                    [sys.executable, "-P", "-c", f"import {__name__} as reader; reader.serve_stdin()"],
                    {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                    file_actions=[(os.POSIX_SPAWN_DUP2, theirs.fileno(), 0)],
                    setsigmask=[signal.SIGINT],
                )
        except OSError as error:
            ours.close()
            raise WorkerStartError(f"no process could be started to read pages: {error}") from error
        process = cls(pid, ours)
        try:
            process._ask((config, os.getpid()))
        except ExtractionError as error:
            raise WorkerStartError(f"no process could be started to read pages: {error}") from error
        return process

    def call(self, work: Callable[..., _Result], arguments: Sequence[object], page_bytes: int) -> _Result:
        """`work` gets the config, and then the arguments."""
        answer = self._ask((work, arguments), page_bytes)
        if isinstance(answer, Exception):
            raise answer
        return cast(_Result, answer)

    def kill(self) -> None:
        """Any thread may call this. A call that is under way then fails."""
        with suppress(psutil.NoSuchProcess):
            self._process.kill()

    def close(self) -> int | None:
        """Ends the process, and returns its exit code."""
        self.has_ended = True
        self.kill()
        self._pipe.close()
        self._watcher.shutdown()
        return self._process.wait()

    def _ask(self, question: object, page_bytes: int = 0) -> object:
        request, answered = pickle.dumps(question), threading.Event()
        seconds = CPU_SECONDS + CPU_SECONDS_PER_MEGABYTE * max(len(request), page_bytes) / _MEGABYTE
        watch = self._watcher.submit(self._kill_at_limit, seconds, answered)
        try:
            self._pipe.send_bytes(request)
            return self._pipe.recv()
        except (EOFError, OSError):
            pass
        finally:
            answered.set()
        cause = exit_cause(self.close())
        raise watch.result() or WorkerEndedError(f"the process that read the page ended ({cause})")

    def _kill_at_limit(self, seconds: float, answered: threading.Event) -> ExtractionError | None:
        with suppress(psutil.NoSuchProcess):
            if error := self._first_limit_passed(seconds, answered):
                self.kill()
                return error
        return None

    def _first_limit_passed(self, seconds: float, answered: threading.Event) -> ExtractionError | None:
        at_start, latest, idle = None, 0.0, 0.0
        while not answered.wait(_CHECK_EVERY_SECONDS):
            times = self._process.cpu_times()
            used = times.user + times.system
            at_start = used if at_start is None else at_start
            idle, latest = (idle + _CHECK_EVERY_SECONDS if used == latest else 0), used
            if used - at_start > seconds:
                return ExtractionError(f"reading the page took more than {seconds:.0f} s of CPU time")
            if self._process.memory_info().rss - self._inherited_bytes > MEMORY_MEGABYTES * _MEGABYTE:
                return WorkerEndedError(f"reading the page took more than {MEMORY_MEGABYTES} MB of memory")
            if idle > IDLE_SECONDS:
                return WorkerEndedError(f"reading the page made no progress for {IDLE_SECONDS:.0f} s")
        return None


def serve_stdin() -> NoReturn:
    """The main function of a spawned process."""
    pipe = Connection(0)
    config, parent = pipe.recv()
    pipe.send(None)
    _serve(pipe, config, parent)


def _serve(pipe: Connection, config: SectionConfig, parent: int) -> NoReturn:
    try:
        gc.freeze()  # collecting would copy the memory that is shared with the parent
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # not the handler of the Airflow task
        threading.Thread(target=end_with_parent, args=(parent,), daemon=True).start()
        while True:
            pipe.send_bytes(_answer(config, pipe.recv_bytes()))
    finally:
        os._exit(1)  # a fork must not go on with its parent's work


def _answer(config: SectionConfig, request: bytes) -> bytes:
    try:
        work, arguments = pickle.loads(request)
        return pickle.dumps(work(config, *arguments))
    except MonitorError as error:
        return pickle.dumps(error)
    except Exception as error:
        stray = _StrayError(repr(error))
        stray.add_note(traceback.format_exc())
        return pickle.dumps(stray)


def exit_cause(code: int | None) -> str | None:
    return signal.strsignal(-code) if code and code < 0 else f"exit code {code}"


def end_with_parent(parent: int) -> None:
    """Waits until the parent process is gone, and then ends this one."""
    while os.getppid() == parent:
        time.sleep(_CHECK_EVERY_SECONDS)
    os._exit(1)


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
        self, work: Callable[[SectionConfig, *_Arguments], _Result], *args: *_Arguments, page_bytes: int = 0
    ) -> Future[_Result]:
        """`page_bytes` is the full size of any pages that are passed compressed, for the limit of time."""
        self.start()
        return self._threads.submit(self._in_a_process, work, args, page_bytes)

    async def call(
        self, work: Callable[[SectionConfig, *_Arguments], _Result], *args: *_Arguments
    ) -> _Result:
        return await asyncio.wrap_future(self.submit(work, *args))

    def _in_a_process(self, work: Callable[..., _Result], args: Sequence[object], page_bytes: int) -> _Result:
        index = self._idle.get()
        try:
            with suppress(WorkerEndedError):  # it may have been killed by chance, or filled by earlier pages
                return self._running(index).call(work, args, page_bytes)
            return self._running(index).call(work, args, page_bytes)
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
        self, work: Callable[[SectionConfig, *_Arguments], _Result], *args: *_Arguments, page_bytes: int = 0
    ) -> Future[_Result]:
        return self._threads.submit(lambda: work(self._config, *args))
