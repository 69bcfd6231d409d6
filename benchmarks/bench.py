"""What every benchmark is given: the corpus, its size, and a way to take turns."""

import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.checks import CheckError
from benchmarks.measure import Sample

Contestant = Callable[[Path], Sample]
"""Does the work once, in an empty folder, and checks the outcome."""


@dataclass(frozen=True)
class Bench:
    corpus: Path
    scratch: Path
    repeat: int
    scale: float

    def sized(self, full: int, at_least: int = 10) -> int:
        return max(round(full * self.scale), at_least)

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def in_turn(self, contestants: Mapping[str, Contestant]) -> dict[str, Sample]:
        """Medians. Contestants alternate, so that a slow minute of the machine's hits them all."""
        samples: dict[str, list[Sample]] = {name: [] for name in contestants}
        for _ in range(self.repeat):
            for name, contestant in contestants.items():
                samples[name].append(self._once(name, contestant))
        return {name: _median(taken) for name, taken in samples.items()}

    def _once(self, name: str, contestant: Contestant) -> Sample:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            try:
                sample = contestant(Path(folder))
            except CheckError as error:
                raise CheckError(f"{name}: {error}") from None
        print(f"  {name}: {sample.wall:.2f} s, {sample.cpu:.2f} s of CPU", file=sys.stderr)
        return sample


def _median(samples: list[Sample]) -> Sample:
    peaks = [sample.peak_bytes for sample in samples if sample.peak_bytes]
    wall, cpu = median(sample.wall for sample in samples), median(sample.cpu for sample in samples)
    return Sample(wall, cpu, round(median(peaks)) if peaks else None)
