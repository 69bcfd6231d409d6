"""Shows how a run is getting on, on stderr."""

from typing import Self

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)

from airflow_provider_monitor.cli.output import printable
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.run import Observer


class ProgressBar(Observer):
    def __init__(self, section: str, verbose: bool) -> None:
        self._section = section
        self._verbose = verbose
        console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        columns = (SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn())
        self._progress = Progress(
            *columns, TimeElapsedColumn(), console=console, transient=True, disable=not console.is_terminal
        )
        self._task = self._progress.add_task(section, total=None)

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.live.stop()

    def begin(self, stage: Stage) -> None:
        self._progress.remove_task(self._task)
        self._task = self._progress.add_task(f"{self._section} {stage}", total=None)

    def expect(self, links: int) -> None:
        self._progress.update(self._task, total=links)

    def done(self, link: Link) -> None:
        self._progress.advance(self._task)
        for event in link.history:
            self.tell(f"{link.url}: {event}")

    def tell(self, message: str) -> None:
        if self._verbose:
            self._progress.console.print(printable(message))
