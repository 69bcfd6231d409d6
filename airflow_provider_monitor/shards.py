"""Which config files a DAG file loads. A shard is `(index, count)`: one of that many equal shares."""

import re
import zlib
from pathlib import Path

from airflow_provider_monitor.config.alert import DIGEST_DAG_PREFIX, Alert
from airflow_provider_monitor.config.alert_files import alert_paths, load_alerts, read_alerts
from airflow_provider_monitor.config.loader import (
    Fleet,
    files_named,
    load_fleet,
    section_files,
    section_id_at,
)
from airflow_provider_monitor.config.section import section_id_of
from airflow_provider_monitor.model.errors import ConfigIssue

Shard = tuple[int, int]


def shard_of(dag_file: Path | str) -> Shard:
    """A file's place among `name.py`, `name_2.py` and so on. However many there are, they cover the fleet."""
    file = Path(dag_file)
    family = re.compile(re.escape(re.sub(r"_\d+$", "", file.stem)) + r"(_\d+)?\.py")
    names = sorted(entry.name for entry in file.parent.iterdir() if family.fullmatch(entry.name))
    return names.index(file.name), len(names)


def load_shard(root: Path, shard: Shard) -> Fleet:
    """Loads the shard's sections. A file at the wrong depth is reported."""
    files = [file for file in section_files(root) if is_in(shard, section_id_at(file))]
    fleet = load_fleet(file for file in files if file.parent.parent == root)
    for stray in (file for file in files if file.parent.parent != root):
        fleet.misplaced.append(
            ConfigIssue(stray, 1, f"must be one folder down, as in {root}/<site>/{stray.name}")
        )
    return fleet


def load_only(dag_id: str, root: Path, shard: Shard) -> Fleet:
    """Loads one DAG's section. Every task imports its DAG file again, and needs no other."""
    section_id = section_id_of(dag_id)
    if not (section_id and is_in(shard, section_id)):
        return Fleet()
    site, _, name = section_id.partition("/")
    return load_fleet(files_named(root / site, name))


def load_digests(folder: Path, shard: Shard, dag_id: str | None) -> list[Alert]:
    """The shard's valid alerts that have a digest or, in a task, only that of its DAG."""
    if dag_id:
        is_digest = dag_id.startswith(DIGEST_DAG_PREFIX)
        paths = files_named(folder, dag_id.removeprefix(DIGEST_DAG_PREFIX)) if is_digest else []
    else:
        paths = list(alert_paths(folder))
    files = read_alerts(path for path in paths if is_in(shard, path.stem))
    alerts, _ = load_alerts(file for file in files if "digest" in file.source)
    return [alert for alert in alerts if alert.digest]


def is_in(shard: Shard, name: str) -> bool:
    index, count = shard
    return zlib.crc32(name.encode(errors="replace")) % count == index
