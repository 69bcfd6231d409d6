"""Has this product and some crawlers collect the same articles."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from airflow_provider_monitor.fetch.chromium import ensure_chromium
from benchmarks import paper
from benchmarks.bench import Bench
from benchmarks.checks import check_agreement, check_documents, check_filled
from benchmarks.measure import Sample
from benchmarks.report import comparison
from benchmarks.tools import Monitor, crawl


@dataclass
class Contest:
    config: dict
    count: int
    in_flight: int = 16
    browser: bool = False
    share: float = 1
    """Of the documents, how many must have each field. Automatic extraction misses some."""
    agreement: float = 0.9
    body: str = paper.FILTERS["content"][0]
    """The peers' selector for the text."""
    _ours: list[dict] = field(default_factory=list)
    _agreements: dict[str, float] = field(default_factory=dict)

    def against(self, programs: Mapping[str, str], bench: Bench, work: str, note: str = "") -> str:
        peers = {name: partial(self._peer, name, program) for name, program in programs.items()}
        samples = bench.in_turn({"monitor": self.monitor} | peers)
        agreements = ", ".join(f"{name} {value:.3f}" for name, value in self._agreements.items())
        return comparison(work, samples, f"Agreement with our text: {agreements}. {note}")

    def monitor(self, folder: Path) -> Sample:
        monitor = Monitor(folder, self.config, in_flight=self.in_flight, browser=self.browser)
        sample = monitor.run()
        self._ours = self._checked(monitor.documents())
        return sample

    def _peer(self, name: str, program: str, folder: Path) -> Sample:
        browser = {"chromium": ensure_chromium()} if self.browser else {}
        job = {"listings": self.config["url"], "in_flight": self.in_flight, "body": self.body} | browser
        sample, documents = crawl(program, folder, **job)
        self._agreements[name] = check_agreement(self._ours, self._checked(documents), self.agreement)
        return sample

    def _checked(self, documents: list[dict]) -> list[dict]:
        check_documents(documents, self.count, share=self.share)
        check_filled(documents, "published", "authors", "image", share=self.share)
        return documents
