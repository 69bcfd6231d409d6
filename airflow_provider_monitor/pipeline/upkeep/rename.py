"""Renames a site or a section: its files, its history, its feeds and the alerts that name it."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from airflow_provider_monitor.config import yaml_file
from airflow_provider_monitor.config.alert import ALERTS_FOLDER
from airflow_provider_monitor.config.loader import SITE_DEFAULTS, files_named, load_draft, load_fleet
from airflow_provider_monitor.config.section import NAME, Section, dag_id_of
from airflow_provider_monitor.config.settings import Settings, configs_folder
from airflow_provider_monitor.model.errors import ConfigError, UsageError
from airflow_provider_monitor.pipeline.upkeep.alert_names import renamed_alerts
from airflow_provider_monitor.sinks.atom import AtomSink
from airflow_provider_monitor.sinks.base import Sink, open_sink
from airflow_provider_monitor.store.filesystem import Folder
from airflow_provider_monitor.store.queries.sections import sections_called
from airflow_provider_monitor.store.renaming import rename_rows
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.store.tables.alerts import LOCK


def rename(old: str, new: str, settings: Settings, store: Store) -> list[str]:
    """Returns what it did, and what is left to do. After a failure, it can be run again."""
    old, new = _checked(old, new)
    with store.read() as tables:
        paths = tables.sections.paths()
        ids = sections_called(old, paths)
        before = [each for each in tables.sections.configs(site=_site(old)).values() if each.id in ids]
        if any(new in (each.id, each.site) for each in tables.sections.configs(site=_site(new)).values()):
            raise UsageError(f"{new} has a history of its own; choose another name")
    root = configs_folder(paths[ids[0]].parent.parent)
    source, target = _files(root, old, new)
    new_paths = {id_: root / f"{new}{id_.removeprefix(old)}{paths[id_].suffix}" for id_ in ids}
    sinks = [pair for each in before for pair in _changed_sinks(each, new_paths[each.id], settings)]
    alerts = renamed_alerts(root / ALERTS_FOLDER, old, new, ids, _tags(before, source, target))
    with store.transaction(_site(old), _site(new), LOCK) as db:
        rename_rows(db, old, new, new_paths, {before.id: after.id for before, after in sinks})
        try:  # last, and before the commit: if that fails, the files have only been moved by hand
            done = [*_move_feeds(sinks), *_move(source, target), *_write(alerts)]
        except OSError as error:
            raise UsageError(
                f"{old} is not renamed in the store, since a file cannot be changed: {error}"
            ) from None
    return [f"Renamed {old} to {new}. Its documents keep their ids.", *done, *_advice(before, target, old)]


def _checked(*names: str) -> list[str]:
    old, new = cleaned = [name.strip("/").removesuffix(".yaml").removesuffix(".yml") for name in names]
    if not all(map(NAME.fullmatch, new.split("/", 1))):
        raise UsageError(f"`{new}` is no `site` or `site/section` in lower-case letters, digits, `-` and `_`")
    if ("/" in old) != ("/" in new):
        raise UsageError("name two sites, or two sections as `site/section`")
    return cleaned


def _site(name: str) -> str:
    return name.partition("/")[0]


def _files(root: Path, old: str, new: str) -> tuple[Path | None, Path]:
    """The folder or file to move, unless it has been moved already, and its new place."""
    source, target = (_find(root / name, is_file="/" in name) for name in (old, new))
    if source and target:
        raise UsageError(f"both {source} and {target} exist; remove one, or choose another name")
    return source, target or root / f"{new}{source.suffix if source else ''}"


def _find(path: Path, is_file: bool) -> Path | None:
    return (
        next(iter(files_named(path.parent, path.name)), None) if is_file else path if path.exists() else None
    )


def _tags(before: list[Section], source: Path | None, target: Path) -> dict[str, Sequence[str]]:
    """A section's tags before and after it moves to a site that has defaults of its own."""
    if not (before and target.suffix and target.parent.is_dir()):
        return {}
    try:
        after = load_draft(target, yaml_file.read_text(source or target))
    except ConfigError:  # its runs will say so
        return {}
    return {before[0].id: before[0].tags, after.id: after.tags}


def _changed_sinks(section: Section, path: Path, settings: Settings) -> Iterator[tuple[Sink, Sink]]:
    """The sinks that are named after the section, before and after."""
    renamed = section.model_copy(update={"site": path.parent.name, "slug": path.stem, "path": path})
    for destination in section.emit:
        before, after = (open_sink(destination, each, settings) for each in (section, renamed))
        if before.id != after.id:
            yield before, after


def _move_feeds(sinks: list[tuple[Sink, Sink]]) -> Iterator[str]:
    for before, after in sinks:
        if isinstance(before, AtomSink) and isinstance(after, AtomSink):
            before.move_to(after)
            yield f"Moved a feed to {after.id.removeprefix('atom:')}. Give its readers the new address."


def _move(source: Path | None, target: Path) -> Iterator[str]:
    if not source:
        if not target.exists():
            yield f"Its files are not in {target.parent}. Move them yourself, if you have not."
        return
    if not target.parent.exists():  # a section that begins a site needs its old site's defaults
        target.parent.mkdir()
        for defaults in files_named(source.parent, SITE_DEFAULTS):
            shutil.copy(defaults, target.parent)
    source.rename(target)
    yield f"Moved {source} to {target}."


def _write(alerts: dict[Path, str]) -> Iterator[str]:
    for path, text in alerts.items():
        Folder(str(path.resolve().parent)).put(path.resolve().name, text.encode())  # whole, even after a kill
        yield f"Put the new name in {path}."


def _advice(before: list[Section], target: Path, old: str) -> Iterator[str]:
    if target.is_file() and before:
        now = load_fleet([target]).sections
        if not now or now[0].config_digest() != before[0].config_digest():
            yield f"Its config is not what it last ran with. Check {target} and the site's defaults."
    dags = dag_id_of(old if "/" in old else f"{old}/*")
    yield f"Airflow makes new DAGs, which are not paused unless the config says so. Delete {dags} there."
