"""The commands that people wait for at a prompt."""

from collections.abc import Iterator

from benchmarks import paper
from benchmarks.bench import Bench, Contestant
from benchmarks.checks import require
from benchmarks.report import figures, table
from benchmarks.server import Site
from benchmarks.tools import Monitor


def time_commands(bench: Bench) -> Iterator[str]:
    site = Site()
    teasers = paper.add_articles(site, 20)
    config = {"url": site.add("/news/", paper.listing(teasers)), "filters": paper.FILTERS}
    monitor = Monitor(bench.folder(), config)
    with site.serving():
        monitor.run()

    def saying(expected: str, *arguments: object) -> Contestant:
        def command(_):
            sample = monitor.command(*arguments)
            require(expected in sample.stdout, f"it did not say `{expected}`: {sample.stdout}")
            return sample

        return command

    samples = bench.in_turn(
        {
            "`monitor --help`": saying("validate", "--help"),
            "`monitor validate`": saying("", "validate", monitor.config),  # its exit status is its answer
            "`monitor why`": saying("delivered:", "why", teasers[0].url),
        }
    )
    rows = ((name, *figures(sample)) for name, sample in samples.items())
    yield table(("Start-up", "Wall, s", "CPU, s", "Peak memory, MB"), rows)
