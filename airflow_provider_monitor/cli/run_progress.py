"""Shows on a terminal how far each running section is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from rich import progress
from rich.console import Console

from airflow_provider_monitor.cli.output import printable
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.run import Observer


class Progress(NamedTuple):
    """Where a section's run is, in a form that can pass between processes."""

    section: str
    stage: Stage | None = None
    """None once the run is over."""
    done: int = 0
    expected: int | None = None
    message: str | None = None


Notify = Callable[[Progress], None]


class ProgressObserver(Observer):
    """Reports a run's progress and, if `verbose`, the events of each link."""

    def __init__(self, section: str, verbose: bool, notify: Notify) -> None:
        self._progress = Progress(section)
        self._verbose = verbose
        self._notify = notify

    def begin(self, stage: Stage) -> None:
        self._report(Progress(self._progress.section, stage))

    def expect(self, links: int) -> None:
        self._report(self._progress._replace(expected=links))

    def done(self, link: Link) -> None:
        self._report(self._progress._replace(done=self._progress.done + 1))
        for event in link.history:
            self.info(f"{link.url}: {event}")

    def info(self, message: str) -> None:
        if self._verbose:
            self._notify(self._progress._replace(message=message))

    def _report(self, progress: Progress) -> None:
        self._progress = progress
        self._notify(progress)


class ProgressBars:
    """A bar for each running section. With `names_sections`, each message starts with its section."""

    def __init__(self, *, names_sections: bool) -> None:
        self._names_sections = names_sections
        console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        counters = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
        self._bars = progress.Progress(
            *(progress.SpinnerColumn(), "{task.description}", *counters),
            console=console,
            transient=True,
            disable=not console.is_terminal,
            redirect_stdout=False,  # a forked worker would inherit the redirection
            redirect_stderr=False,
        )
        self._tasks: dict[str, tuple[Stage, progress.TaskID]] = {}

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Nothing else may print meanwhile."""
        self._bars.start()
        try:
            yield
        finally:
            self._bars.live.stop()

    def show(self, now: Progress) -> None:
        if now.message:
            prefix = f"{now.section}: " if self._names_sections else ""
            self._bars.console.print(printable(prefix + now.message))
        if now.section in self._tasks and self._tasks[now.section][0] != now.stage:
            self._bars.remove_task(self._tasks.pop(now.section)[1])
        if now.stage:
            if now.section not in self._tasks:
                task = self._bars.add_task(f"{now.section} {now.stage}", total=None)
                self._tasks[now.section] = now.stage, task
            self._bars.update(self._tasks[now.section][1], completed=now.done, total=now.expected)
