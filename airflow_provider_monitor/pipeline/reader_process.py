"""A fork of this process that answers one call at a time.

ProcessPoolExecutor shares one pipe among its processes, and waits for ever if one is killed while it answers.
"""

import gc
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import TypeVar, cast

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.errors import MonitorError

_Result = TypeVar("_Result")


class ReaderLostError(MonitorError):
    """No page is to blame, so the stage fails."""


class _StrayError(Exception):
    """Stands in for a library's exception, which may not survive pickling."""

    def __repr__(self) -> str:
        return str(self)


class ReaderProcess:
    def __init__(self, config: SectionConfig) -> None:
        # A Celery task inherits its worker's flag, which forbids children lest they outlive it. Ours do not.
        multiprocessing.current_process().daemon = False
        fork = multiprocessing.get_context("fork")  # a new interpreter would import Airflow again
        self._pipe, theirs = fork.Pipe()
        self._process = fork.Process(target=_serve, args=(theirs, config), daemon=True)
        with theirs:
            self._process.start()

    def call(self, work: Callable[..., _Result], arguments: Sequence[object]) -> _Result:
        """`work` gets the config, and then the arguments."""
        try:
            self._pipe.send((work, arguments))
            answer = self._pipe.recv()
        except (EOFError, OSError):
            raise ReaderLostError(
                "a process that reads pages was killed, perhaps for lack of memory"
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return cast(_Result, answer)

    def end(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection, config: SectionConfig) -> None:
    gc.freeze()  # collecting would copy the memory that is shared with the parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # not the handler of the Airflow task
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        pipe.send(_answer(config, *pipe.recv()))


def _answer(config: SectionConfig, work: Callable[..., object], arguments: Sequence[object]) -> object:
    try:
        return work(config, *arguments)
    except MonitorError as error:
        return error
    except Exception as error:
        stray = _StrayError(repr(error))
        stray.add_note(traceback.format_exc())
        return stray


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
