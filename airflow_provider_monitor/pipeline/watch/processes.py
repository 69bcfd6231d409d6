"""Runs watches in processes of their own, so that no page can hold up or end the caller.

The caller sends the sections to watch, and answers questions for connections. A process sends the sections
that need a run.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection as Channel
from multiprocessing.connection import Pipe
from queue import SimpleQueue
from typing import TYPE_CHECKING, NoReturn

from airflow_provider_monitor.config import deployment
from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.errors import MonitorError, UsageError

if TYPE_CHECKING:
    from airflow_provider_monitor.pipeline.watch.watch import Watch

log = logging.getLogger(__name__)

OnRequest = Callable[[str], None]
"""Gets the reason why a section needs a run. It is called from another thread."""

_SECTIONS_A_PROCESS = 1000
_RESTART_SECONDS = 5
_CONNECTION_SECONDS = 60


class WatchProcesses:
    """Starts a process for each thousand sections, up to one a core. No method blocks."""

    def __init__(self, settings: Callable[[], Settings]) -> None:
        self._settings = settings
        self._processes: list[_Process] = []

    @contextmanager
    def watching(self, section_id: str, config_digest: str, on_request: OnRequest) -> Iterator[None]:
        process, key = self._least_busy(), (section_id, config_digest)
        process.add(key, on_request)
        try:
            yield
        finally:
            process.remove(key, on_request)
            if not process.watched and process in self._processes:
                self._processes.remove(process)
                process.close()

    def _least_busy(self) -> "_Process":
        are_full = all(len(each.watched) >= _SECTIONS_A_PROCESS for each in self._processes)
        if are_full and len(self._processes) < (os.cpu_count() or 1):
            self._processes.append(_Process(self._settings))
        return min(self._processes, key=lambda each: len(each.watched))


_Key = tuple[str, str]  # a section's id, and the digest of its file


class _Process:
    """The caller's end of one process, which is started again whenever it ends before `close`."""

    def __init__(self, settings: Callable[[], Settings]) -> None:
        self._settings = settings
        self._channel: Channel | None = None
        self._sender = ThreadPoolExecutor(1, "watch-sender")
        self._is_closed = False
        self.watched: dict[_Key, OnRequest] = {}
        threading.Thread(target=self._keep_running, name="watch-receiver", daemon=True).start()

    def add(self, key: _Key, on_request: OnRequest) -> None:
        self.watched[key] = on_request
        self._send("watch", key)

    def remove(self, key: _Key, on_request: OnRequest) -> None:
        if self.watched.get(key) is on_request:  # else a newer caller has taken its place
            del self.watched[key]
            self._send("stop", key)

    def close(self) -> None:
        self._is_closed = True
        self._send()  # an empty message ends the process
        self._sender.shutdown(wait=False)

    def _send(self, *message: object) -> None:
        def send() -> None:
            with suppress(OSError):  # the next process is told all again
                if self._channel:
                    self._channel.send(message)

        with suppress(RuntimeError):  # it is closed, or the interpreter is ending
            self._sender.submit(send)

    def _keep_running(self) -> None:
        while not self._is_closed:
            try:
                self._run()
            except Exception as error:
                if not self._is_closed:
                    log.error("The process that checks listings ended, and is started again: %r", error)
                    time.sleep(_RESTART_SECONDS)

    def _run(self) -> None:
        settings, (ours, theirs) = self._settings(), Pipe()
        command = [sys.executable, "-P", "-c", f"import {__name__} as watches; watches.serve_stdin()"]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
        with theirs:
            process = subprocess.Popen(command, stdin=theirs.fileno(), env=environment)
        with process, ours:
            ours.send(settings)
            self._channel = ours
            for key in list(self.watched):
                self._send("watch", key)
            while not self._is_closed:
                match ours.recv():
                    case "request", key, reason if on_request := self.watched.get(key):
                        on_request(reason)
                    case "connection", id_:
                        self._send("connection", _look_up(id_))


def _look_up(id_: str) -> Connection | str:
    """The connection, or why there is none."""
    try:
        return deployment.connection(id_)
    except Exception as error:
        return str(error) if isinstance(error, MonitorError) else f"`{id_}` could not be looked up: {error!r}"


class _Caller(deployment.Deployment):
    """A process's end of the channel. It gets its connections from the caller, which may have Airflow."""

    def __init__(self) -> None:
        self.channel = Channel(0)
        self.answers = SimpleQueue[Connection | str]()
        self._sending, self._asking = threading.Lock(), threading.Lock()
        self._known: dict[str, tuple[float, Connection | str]] = {}

    def send(self, *message: object) -> None:
        with self._sending:
            self.channel.send(message)

    def connection(self, id_: str) -> Connection:
        with self._asking:
            if id_ not in self._known or self._known[id_][0] < time.monotonic():
                self.send("connection", id_)
                self._known[id_] = (time.monotonic() + _CONNECTION_SECONDS, self.answers.get())
        if isinstance(found := self._known[id_][1], str):
            raise UsageError(found)
        return found


def serve_stdin() -> NoReturn:
    """The main function of a process. Each section has a thread, so a slow site holds up no other."""
    from airflow_provider_monitor.pipeline.watch.watch import Watch
    from airflow_provider_monitor.store.store import Store

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    deployment.adopt(caller := _Caller())
    try:
        settings, stops = caller.channel.recv(), dict[_Key, threading.Event]()
        store = Store.open(settings.store, connections=8)
        while message := caller.channel.recv():
            match message:
                case "watch", key if key not in stops:
                    stops[key], watch = threading.Event(), Watch(key[0], key[1], settings, store)
                    arguments = (watch, stops[key], partial(caller.send, "request", key))
                    threading.Thread(target=_keep_watching, name=key[0], args=arguments, daemon=True).start()
                case "stop", key if key in stops:
                    stops.pop(key).set()
                case "connection", answer:
                    caller.answers.put(answer)
    except MonitorError as error:
        log.error("Listings cannot be checked: %s", error)
    finally:
        os._exit(1)  # also when the caller has ended; a check that is cut off loses nothing


def _keep_watching(watch: "Watch", stopped: threading.Event, on_request: OnRequest) -> None:
    while not stopped.wait(watch.seconds_to_wait()):
        try:
            if reason := watch.step():
                on_request(reason)
        except Exception:
            log.exception("Watching %s failed, and is tried again", threading.current_thread().name)
