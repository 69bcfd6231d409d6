"""YAML files to DAGs of nine tasks each, in a process that has imported Airflow already."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import yaml

from airflow_provider_monitor.model.states import Stage
from benchmarks import paper
from benchmarks.bench import Bench
from benchmarks.checks import require
from benchmarks.measure import Sample
from benchmarks.report import comparison
from benchmarks.tools import PEERS, python_of, run

_SECTIONS_A_SITE = 10
_STAGES = [stage for stage in Stage if stage != Stage.ALERTS]


def compare(bench: Bench) -> Iterator[str]:
    count, ours, theirs = bench.sized(1000), bench.folder(), bench.folder()
    for number in range(count):
        name = Path(f"site{number // _SECTIONS_A_SITE}", f"section{number}.yaml")
        _write(ours / name, _section(number))
        _write(theirs / name, _dag(number))
    samples = bench.in_turn(
        {
            "monitor": partial(_load, sys.executable, "monitor", ours, count),
            "dag-factory": partial(_load, python_of("dag-factory"), "dag-factory", theirs, count),
        }
    )
    yield comparison(f"{count:,} YAML files to DAGs", samples, "Each tool's own import is included.")


def _load(python: Path | str, tool: str, configs: Path, count: int, folder: Path) -> Sample:
    whole = run(folder, python, PEERS / "load_dags.py", tool, configs)
    loading = json.loads(whole.stdout.splitlines()[-1])
    found = (loading["dags"], loading["tasks"], loading["edges"])
    wanted = (count, count * len(_STAGES), count * (len(_STAGES) - 1))
    require(found == wanted, f"DAGs, tasks and dependencies are {found}, not {wanted}")
    return Sample(loading["wall"], loading["cpu"], whole.peak_bytes)


def _section(number: int) -> dict:
    """Groups and a gallery filter bring in all nine tasks. Each site has selectors of its own."""
    site = number // _SECTIONS_A_SITE
    return {
        "url": f"https://site{site}.example/{number}/",
        "schedule": "15m",
        "timezone": "Europe/Madrid",
        "filters": {
            "title": [{"css": f".section-{number} article.teaser", "exclude": ["/sponsored/"]}],
            "content": [{"css": f"div.story-{site}", "discard": [".advert", ".related"]}],
            "gallery": [{"css": f".slider-{site} figure", "caption": "figcaption"}],
        },
        "groups": [{"selector": "section.block", "children": True, "extractors": {"name": "h2"}}],
        "fields": {"published": paper.FIELDS["published"]},
    }


def _dag(number: int) -> dict:
    bash = "airflow.providers.standard.operators.bash.BashOperator"
    tasks = {stage.value: {"operator": bash, "bash_command": f"{stage.value} {number}"} for stage in _STAGES}
    for before, after in pairwise(tasks):
        tasks[after]["dependencies"] = [before]
    defaults = {"owner": "monitor", "retries": 1, "start_date": "2025-01-01"}
    dag = {"default_args": defaults, "schedule": "*/15 * * * *", "catchup": False, "tasks": tasks}
    return {f"section{number}": dag}


def _write(file: Path, content: dict) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text(yaml.safe_dump(content, sort_keys=False))
