"""What each feature costs for one more article, so that the worst stands out."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.checks import CheckError, require
from benchmarks.feature_cases import CASES, Case
from benchmarks.measure import Sample
from benchmarks.report import table
from benchmarks.server import Site
from benchmarks.tools import Monitor


def time_each(bench: Bench) -> Iterator[str]:
    small, rows, failures = bench.sized(100), [], []
    large = 10 * small
    for name, case in CASES.items():
        try:
            few, many = _at_sizes(bench, name, case, small, large)
        except CheckError as error:
            failures.append(str(error))
            continue
        walls = (few.wall, many.wall, 1000 * (many.wall - few.wall) / (large - small))
        rows.append((name, *walls, 1000 * (many.cpu - few.cpu) / (large - small)))
    rows.sort(key=lambda row: row[3], reverse=True)
    head = ("Feature", f"{small:,} articles, s", f"{large:,} articles, s", "One more, ms", "Its CPU, ms")
    yield table(head, ((name, *(f"{value:.2f}" for value in values)) for name, *values in rows))
    require(not failures, "\n".join(failures))


def _at_sizes(bench: Bench, name: str, make: Callable[[Site, int], Case], *counts: int) -> list[Sample]:
    with ExitStack() as servers:
        contestants = {}
        for count in counts:
            site = Site()
            contestants[f"{name}, {count:,}"] = partial(_run, make(site, count), site, count)
            servers.enter_context(site.serving())
        return list(bench.in_turn(contestants).values())


def _run(case: Case, site: Site, count: int, folder: Path) -> Sample:
    monitor = Monitor(folder, case.config, browser=case.browser)
    case.prepare(monitor)
    before = site.requests("/articles/")
    sample = monitor.run(*case.options)
    fetched = site.requests("/articles/") - before
    require(fetched == (count if case.fetches else 0), f"it asked for {fetched} articles")
    case.check(monitor, count)
    return sample
