"""Results as Markdown."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import distributions, version
from pathlib import Path

import psutil

from airflow_provider_monitor.fetch.chromium import ensure_chromium
from benchmarks.measure import Sample
from benchmarks.tools import ENVIRONMENTS

_PEERS = ("scrapy", "crawlee", "trafilatura", "scrapy-playwright", "dag-factory")


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    rule = ["---", *["---:"] * (len(head) - 1)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (head, rule, *rows))


def comparison(work: str, samples: Mapping[str, Sample], note: str = "") -> str:
    """Ratios are to the first row."""
    first = next(iter(samples.values()))
    rows = (
        (name, *figures(sample), _ratio(sample.wall, first.wall), _ratio(sample.cpu, first.cpu))
        for name, sample in samples.items()
    )
    head = (work, "Wall, s", "CPU, s", "Peak memory, MB", "Wall ratio", "CPU ratio")
    return f"{table(head, rows)}\n\n{note}".strip()


def figures(sample: Sample) -> tuple[str, str, str]:
    memory = f"{sample.peak_bytes / 1e6:.0f}" if sample.peak_bytes else ""
    return f"{sample.wall:.2f}", f"{sample.cpu:.2f}", memory


def setting() -> str:
    memory = psutil.virtual_memory().total / 2**30
    cores = len(os.sched_getaffinity(0))
    return (
        f"Hardware: {_processor()}, {cores} cores, {memory:.0f} GiB, {platform.system()}.\n"
        f"Versions: {', '.join(_versions())}."
    )


def chromium_version() -> str:
    said = subprocess.run([ensure_chromium(), "--version"], capture_output=True, text=True, check=True).stdout
    return " ".join(said.split()[:2])


def _ratio(value: float, base: float) -> str:
    return f"{value / base:.2f}" if base > 0 else ""


def _processor() -> str:
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    return model[1] if model else platform.machine()


def _versions() -> list[str]:
    folders = list(map(str, ENVIRONMENTS.glob("*/lib/*/site-packages")))
    peers = {each.name.lower(): each.version for each in distributions(path=folders)}
    return [
        f"Python {platform.python_version()}",
        *(f"{name} {version(name)}" for name in ("airflow-provider-monitor", "apache-airflow", "playwright")),
        *(f"{name} {peers[name]}" for name in _PEERS if name in peers),
    ]
