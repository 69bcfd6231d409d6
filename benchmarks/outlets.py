"""From a spreadsheet to delivered stories, with no edit: `python -m benchmarks.outlets [--outlets 50]`."""

import argparse
import csv
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from subprocess import run

from benchmarks.checks import CheckError, require
from tests.live_airflow import live_airflow, until
from tests.newsroom import MONITOR, Newsroom
from tests.outlets import Outlet

_PATIENCE = 4 * 3600  # seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.outlets", description=__doc__)
    parser.add_argument("--outlets", type=int, default=50, metavar="N")
    parser.add_argument("--delay", default="1", metavar="SECONDS", help="between requests to an outlet")
    parser.add_argument("--without-airflow", action="store_true", help="deliver with `monitor run`")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        room = stack.enter_context(closing(Newsroom(folder)))
        outlets = [stack.enter_context(Outlet(number)) for number in range(options.outlets)]
        with (sheet := folder / "outlets.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("Name", "URL"), *((outlet.name, outlet.url) for outlet in outlets)])
        with _timed("`monitor import`"):
            run([MONITOR, "import", sheet, "--into", room.configs, "--delay", options.delay], check=True)
        if options.without_airflow:
            with _timed("`monitor run`"):
                run([MONITOR, "run", room.configs], env=room.environment, check=True)
        else:
            _deliver_with_airflow(folder, room)
        expected, delivered = Counter(t for outlet in outlets for t in outlet.titles), Counter(room.titles())
        require(
            delivered == expected,
            f"Missing: {list(expected - delivered)}. Extra: {list(delivered - expected)}.",
        )
        print(f"{len(_dag_ids(room))} sections delivered each of {expected.total()} stories once")


def _deliver_with_airflow(folder: Path, room: Newsroom) -> None:
    """Starts Airflow, triggers nothing, and waits until each section has had a run and none is running."""
    with _timed("Airflow, from its start"), live_airflow(folder, room, with_triggerer=True) as airflow:
        waiting = _dag_ids(room)

        def all_have_run() -> bool:
            time.sleep(3)  # asking is work for the same machine
            for dag_id in sorted(waiting):
                runs = airflow.api(f"dags/~/dagRuns?dag_id_pattern={dag_id}")["dag_runs"]
                states = {each["state"] for each in runs if each["dag_id"] == dag_id}
                if "failed" in states:
                    raise CheckError(f"A run of {dag_id} failed.\n{room.command('status').stdout}")
                if states != {"success"}:
                    return False
                waiting.remove(dag_id)
            return True

        until(all_have_run, "a run of every section", _PATIENCE)


def _dag_ids(room: Newsroom) -> set[str]:
    return {f"monitor.{file.parent.name}.{file.stem}" for file in room.configs.glob("*/[!_]*.yaml")}


@contextmanager
def _timed(step: str) -> Iterator[None]:
    started = time.monotonic()
    yield
    print(f"{step}: {time.monotonic() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
