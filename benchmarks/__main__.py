"""Runs this product and its peers in turn on the same work, checks their output, and prints Markdown."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    articles,
    dag_files,
    empty_poll,
    features,
    growth,
    javascript,
    matching,
    report,
    reprints,
    services,
    startup,
)
from benchmarks.bench import Bench
from benchmarks.checks import CheckError

USUAL = {
    "filters": articles.with_filters,
    "paragraphs": articles.paragraphs,
    "automatic": articles.automatic,
    "poll": empty_poll.compare,
    "javascript": javascript.compare,
    "dags": dag_files.compare,
    "matching": matching.compare,
    "reprints": reprints.speed,
    "reprints-found": reprints.accuracy,
    "startup": startup.time_commands,
}
ALL = USUAL | {"growth": growth.at_ten_times, "features": features.time_each, "services": services.compare}


def main() -> int:
    options, status = _options(), 0
    print(f"Medians of {options.repeat}, at scale {options.scale:g}. Ratios are to a table's first row.\n")
    for name in options.only:
        print(name, file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="monitor-bench-") as scratch:
            try:
                for table in ALL[name](Bench(options.corpus, Path(scratch), options.repeat, options.scale)):
                    print(table, end="\n\n", flush=True)
            except CheckError as error:
                print(f"**`{name}` failed its check.** {error}", end="\n\n", flush=True)
                status = 1
    print(report.setting())
    return status


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("corpus", type=Path, help="holds articles/ and listings/, each with <id>.html.gz and truth.json")
    names = f"of {', '.join(ALL)}; the last three run only when named"
    add("--only", nargs="+", choices=ALL, default=list(USUAL), metavar="NAME", help=names)
    add("--repeat", type=int, default=3, metavar="N", help="runs of each tool (default: 3)")
    add("--scale", type=float, default=1, metavar="FRACTION", help="of the full size (default: 1)")
    options = parser.parse_args()
    if options.repeat < 1 or options.scale <= 0:
        parser.error("--repeat and --scale must be above 0")
    for part in ("articles", "listings"):
        if not (truth := options.corpus / part / "truth.json").exists():
            parser.error(f"there is no {truth}")
    return options


if __name__ == "__main__":
    sys.exit(main())
