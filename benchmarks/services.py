"""The sinks that need a server, each beside the default one."""

import json
import uuid
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import s3fs

from benchmarks import feature_cases
from benchmarks.bench import Bench
from benchmarks.checks import require
from benchmarks.measure import Sample
from benchmarks.report import comparison
from benchmarks.server import Site
from benchmarks.tools import Monitor
from tests.services import call, opensearch_server, s3_server


def compare(bench: Bench) -> Iterator[str]:
    site, count = Site(), bench.sized(1000)
    config = feature_cases.plain(site, count).config
    with site.serving(), s3_server() as lake, opensearch_server() as cluster:
        sinks = {"Disk": _to_disk, "S3": partial(_to_s3, lake), "OpenSearch": partial(_to_index, cluster)}

        def turn(name: str, folder: Path) -> Sample:
            sample, delivered = sinks[name](config, folder)
            require(delivered == count, f"the sink has {delivered} documents, not {count}")
            return sample

        samples = bench.in_turn({name: partial(turn, name) for name in sinks})
    yield comparison(f"{count:,} small articles, by sink", samples, "The servers' CPU is not counted.")


def _to_disk(config: dict, folder: Path) -> tuple[Sample, int]:
    monitor = Monitor(folder, config)
    return monitor.run(), len(monitor.documents())


def _to_s3(lake: dict, config: dict, folder: Path) -> tuple[Sample, int]:
    place = f"news/{uuid.uuid4().hex}"
    sample = _run(config, {"jsonl": f"s3://sink@{place}"}, lake, folder)
    files = s3fs.S3FileSystem(key=lake["login"], secret=lake["password"], **lake["extra"])
    return sample, sum(files.cat_file(name).count(b"\n") for name in files.find(place))


def _to_index(cluster: str, config: dict, folder: Path) -> tuple[Sample, int]:
    index = uuid.uuid4().hex
    sample = _run(config, {"opensearch": {"connection": "sink", "index": index}}, {"host": cluster}, folder)
    call("POST", f"{cluster}/{index}/_refresh")
    return sample, call("GET", f"{cluster}/{index}/_count")["count"]


def _run(config: dict, sink: dict, connection: dict, folder: Path) -> Sample:
    monitor = Monitor(folder, config | {"emit": [sink]})
    monitor.settings["AIRFLOW_CONN_SINK"] = json.dumps(connection)
    return monitor.run()
