"""Runs filters in a process of their own.

Airflow's API server also receives every task's heartbeat. A typed XPath can run for ever and cannot be
interrupted, so it must not run there.
"""

import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, TypeVarTuple

from airflow_provider_monitor.model.errors import ExtractionError, MonitorError

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


class JobProcess:
    """A child process that starts with its first job, does one at a time, and ends with its parent."""

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, job: Callable[[*_Arguments], _Result], *args: *_Arguments) -> _Result:
        if not self._lock.acquire(timeout=self._seconds):
            raise MonitorError("Other filters are being tried. Try again in a moment.")
        try:
            result: _Result
            result, failure = self._send((self._seconds, job, args))
        finally:
            self._lock.release()
        if failure:
            raise ExtractionError(failure)
        return result

    def _send(self, request: object) -> Any:
        if self._process is None or self._process.poll() is not None:
            command = [sys.executable, "-P", "-m", __name__]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self._process.kill()
            self._process.communicate()
            return None, f"The filters did not finish within {self._seconds} s, and were stopped."


def _serve() -> None:
    responses, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            seconds, job, args = pickle.load(sys.stdin.buffer)
            signal.alarm(seconds)  # with no handler it ends the process, even inside a C library
            response = _run_job(job, args)
            signal.alarm(0)
            pickle.dump(response, responses)
            responses.flush()


def _run_job(job: Callable[..., object], args: Any) -> tuple[object, str | None]:
    try:
        return job(*args), None
    except MonitorError as error:
        return None, str(error)
    except Exception as error:
        traceback.print_exc()
        return None, f"Reading the page failed with {error!r}."


if __name__ == "__main__":
    _serve()
