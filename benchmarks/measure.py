"""What one process and all its descendants cost."""

import os
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psutil

from benchmarks.checks import require

_LOOK_EVERY_SECONDS = 0.05
_LOOKS_BETWEEN_CENSUSES = 20  # a census reads the whole process table, and every page table of ours


@dataclass(frozen=True)
class Sample:
    wall: float
    cpu: float
    peak_bytes: int | None = None
    stdout: str = ""


def measured(command: list[str], folder: Path, environment: dict[str, str]) -> Sample:
    out, err = folder / "stdout.txt", folder / "stderr.txt"
    with out.open("wb") as stdout, err.open("wb") as stderr:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        )
        watch = _Watch(process.pid)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
    watch.stop()
    process.returncode = os.waitstatus_to_exitcode(status)
    said = (out.read_text() + err.read_text())[-1500:]
    require(process.returncode == 0, f"`{' '.join(command[:2])}` ended with {process.returncode}: {said}")
    # Both are lower bounds. The kernel's total lacks descendants that nobody waited for, as Chromium has.
    cpu = max(usage.ru_utime + usage.ru_stime, sum(watch.cpu.values()))
    return Sample(wall, cpu, watch.peak_bytes, out.read_text())


def family_of(pid: int) -> list[psutil.Process]:
    try:
        return [root := psutil.Process(pid), *root.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


class _Watch:
    def __init__(self, pid: int) -> None:
        self.peak_bytes = 0
        self.cpu: dict[int, float] = {}
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=(pid,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._over.set()
        self._thread.join()

    def _watch(self, pid: int) -> None:
        for look in count():
            if look % _LOOKS_BETWEEN_CENSUSES == 0:
                family = family_of(pid)
                self._weigh(family)
            self._look_at(family)
            if self._over.wait(_LOOK_EVERY_SECONDS):
                return

    def _weigh(self, family: list[psutil.Process]) -> None:
        """Memory that processes share counts once."""
        with suppress(psutil.Error):
            self.peak_bytes = max(self.peak_bytes, sum(each.memory_full_info().pss for each in family))

    def _look_at(self, family: list[psutil.Process]) -> None:
        for process in family:
            with suppress(psutil.Error):
                self.peak_bytes = max(self.peak_bytes, process.memory_info().rss)
                times = process.cpu_times()
                self.cpu[process.pid] = times.user + times.system
