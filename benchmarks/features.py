"""What each feature costs, by the command and by its DAG, so that the worst stands out."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.checks import require
from benchmarks.feature_cases import CASES, Case
from benchmarks.measure import Sample
from benchmarks.metered_airflow import MeteredAirflow, metered_airflow
from benchmarks.report import table
from benchmarks.server import Site
from benchmarks.tools import Monitor

_WARM_UPS = 3  # runs; Airflow is busy with itself for a while after it starts


@dataclass(frozen=True)
class _Trial:
    case: Case
    site: Site
    count: int

    def monitor(self, folder: Path, name: str) -> Monitor:
        config = self.case.config | {"schedule": None}
        monitor = Monitor(folder, config, browser=self.case.browser, site=name)
        monitor.settings |= self.case.settings
        self.case.prepare(monitor)
        return monitor

    def checked(self, monitor: Monitor, run: Callable[[], Sample]) -> Sample:
        before = self.site.requests("/articles/")
        sample = run()
        fetched = self.site.requests("/articles/") - before
        require(fetched == (self.count if self.case.fetches else 0), f"it asked for {fetched} articles")
        self.case.check(monitor, self.count)
        return sample


_Trials = dict[str, _Trial]


def time_each(bench: Bench) -> Iterator[str]:
    sizes = (10, bench.sized(1000, at_least=20))
    with _trials(sizes) as trials:
        by_command = bench.in_turn({name: partial(_by_command, trial) for name, trial in trials.items()})
        yield _table("By `monitor run`", by_command, *sizes)
        yield _table("By the DAG", _by_dags(bench, trials), *sizes)


@contextmanager
def _trials(sizes: tuple[int, int]) -> Iterator[_Trials]:
    with ExitStack() as servers:
        trials = {}
        for feature, make in CASES.items():
            for count in sizes:
                site = Site()
                trials[_name(feature, count)] = _Trial(make(site, count), site, count)
                servers.enter_context(site.serving())
        yield trials


def _by_command(trial: _Trial, folder: Path) -> Sample:
    monitor = trial.monitor(folder, "paper")
    options = [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in trial.case.order.items()
    ]
    return trial.checked(monitor, lambda: monitor.run(*options))


def _by_dags(bench: Bench, trials: _Trials) -> dict[str, Sample]:
    """One Airflow serves them all, so every run gets a site's name of its own."""
    folder = bench.folder()
    monitors = {
        name: [trial.monitor(folder, f"paper{number}-{turn}") for turn in range(bench.repeat)]
        for number, (name, trial) in enumerate(trials.items())
    }
    settings = {key: value for each in monitors.values() for key, value in each[0].settings.items()}
    del settings["MONITOR_CHROMIUM"]  # these pages are our own
    next(iter(trials.values())).monitor(folder, "warm-up")
    with metered_airflow(folder, settings, {}) as airflow:
        for _ in range(_WARM_UPS):
            airflow.work_of_a_run("monitor.warm-up.news")
        idle_rate = airflow.idle_rate(bench.sized(10, at_least=2))

        def turn(name: str, _: Path) -> Sample:
            trial, monitor = trials[name], monitors[name].pop()
            run = partial(_run_dag, airflow, monitor, trial.case)
            return trial.checked(monitor, lambda: airflow.cost_of(run, idle_rate))

        return bench.in_turn({name: partial(turn, name) for name in trials})


def _run_dag(airflow: MeteredAirflow, monitor: Monitor, case: Case) -> None:
    worked = airflow.work_of_a_run(f"monitor.{monitor.site}.news", **case.order)
    require(all(task.endswith(" success") for task in worked), f"the run's tasks ended as {worked}")


def _table(title: str, samples: dict[str, Sample], small: int, large: int) -> str:
    rows = []
    for feature in CASES:
        few, many = samples[_name(feature, small)], samples[_name(feature, large)]
        rows.append((feature, few.wall, few.cpu, many.wall, 1000 * (many.cpu - few.cpu) / (large - small)))
    rows.sort(key=lambda row: row[-1], reverse=True)
    head = (title, f"{small:,} articles, s", "Their CPU, s", f"{large:,} articles, s", "CPU of one more, ms")
    return table(head, ((name, *(f"{value:.1f}" for value in values)) for name, *values in rows))


def _name(feature: str, count: int) -> str:
    return f"{feature}, {count:,}"
