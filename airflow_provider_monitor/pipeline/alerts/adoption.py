"""Stores the alerts when their files change. Tasks and pages then read only the store."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow_provider_monitor import __version__
from airflow_provider_monitor.config.alert_files import AlertFile, alert_paths, read_alerts, stamp_of
from airflow_provider_monitor.config.settings import Settings
from airflow_provider_monitor.model.errors import ConfigError, ConfigIssue, UsageError
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.pipeline.alerts.sending import sinks_of
from airflow_provider_monitor.store.store import Store, Tables
from airflow_provider_monitor.store.tables.alerts import LOCK, RETURNS_WITHIN, AlertsVersion, StoredAlert
from airflow_provider_monitor.store.tables.base import storable


def adopt_alerts(
    folder: Path, store: Store, settings: Settings, *, made_at: datetime | None = None, reread: bool = False
) -> None:
    """Makes the folder's files the store's alerts. It reads none unless their stamp is new, or `reread`.

    `made_at` is when the calling run was made. One from before an edit may have the former files.
    """
    try:
        while not _adopt(folder, store, settings, made_at, reread):
            pass
    except OSError as error:
        raise UsageError(f"the alerts in {folder} cannot be read, so edits of them wait: {error}") from None


def _adopt(folder: Path, store: Store, settings: Settings, made_at: datetime | None, reread: bool) -> bool:
    """False if another process changed the alerts meanwhile: do it again."""
    with store.read() as tables:
        version = tables.alerts.version()
    # A section that is run from outside the fleet's folder says nothing about the fleet's alerts.
    if not folder.is_dir() and (not version or Path(version.folder).is_dir()):
        return True
    stamp = digest(__version__, stamp_of(folder))  # first, so that an edit during the reading changes it
    if version and stamp in version.stamps and not reread:
        return True
    files = read_alerts(alert_paths(folder)) if folder.is_dir() else []
    now = datetime.now(UTC)
    contents = digest(__version__, [(file.path.name, file.source, bool(file.issues)) for file in files])
    with store.read() as tables:
        stored = tables.alerts.all()
        is_older = version and made_at and made_at < version.adopted_at and contents != version.digest
        if is_older and tables.alerts.has_had(contents):
            return True
    read = [_loaded(file, now, settings) for file in files if not _is_unchanged(file, stored.get(file.name))]
    with store.write(LOCK) as tables:
        current = tables.alerts.version()
        if (current and current.number) != (version and version.number):
            return False
        if current and current.digest == contents and not any(each.is_active for each in read):
            tables.alerts.add_stamp(current, stamp, str(folder))
        else:
            number = current.number + 1 if current else 1
            gone = {name for name, each in stored.items() if not each.removed_at} - {f.name for f in files}
            _apply(tables, read, gone, number, now)
            tables.alerts.add_version(AlertsVersion(number, contents, str(folder), now, [stamp]))
    return True


def _digest_of(file: AlertFile) -> str:
    return digest(__version__, file.source) if file.source else ""


def _is_unchanged(file: AlertFile, stored: StoredAlert | None) -> bool:
    """A broken alert never is: the package that it lacked may have been installed."""
    return bool(stored and stored.is_active and not file.issues and stored.digest == _digest_of(file))


def _loaded(file: AlertFile, now: datetime, settings: Settings) -> StoredAlert:
    new = StoredAlert(file.name, storable(str(file.path)), now, file.source, _digest_of(file))
    try:
        alert = file.load()
        # Only the DAG needs the schedule, and an interval would not be read back from JSON.
        config = alert.model_dump(mode="json", exclude_unset=True, exclude={"digest": {"schedule"}})
        return replace(new, config=config, sinks=list(sinks_of(alert, settings)))
    except ConfigError as error:
        issues = error.issues
    except Exception as error:  # a sink may come from another package, and no alert may stop the sections
        issues = (ConfigIssue(file.path, 1, f"cannot be used: {error!r}"),)
    # The text of a broken file is not kept, since it may hold a password.
    return replace(new, source="", issues=[storable(str(issue)) for issue in issues])


def _apply(
    tables: Tables, read: Sequence[StoredAlert], gone: Iterable[str], number: int, now: datetime
) -> None:
    stored, removed = tables.alerts.named(each.name for each in read), tables.alerts.named(gone).values()
    by_text = {each.digest: each for each in removed if each.digest}
    changed = [_stopped(replace(each, removed_at=now), number) for each in removed]
    renamed = {}
    for new in read:
        before = stored.get(new.name)
        if (not before or before.removed_at) and (former := by_text.pop(new.digest, None)):
            before = renamed[new.name] = former
        changed.append(_successor(new, before, number, now))
    tables.alerts.save(changed)
    for name, former in renamed.items():
        tables.matches.rename(former.name, name)
        tables.outbox.rename_alert(former.name, name)
        tables.alerts.note_digested(name, tables.alerts.digested_to(former.name))
    edited = {each.name: each for each in changed if each.is_active}
    _follow_sinks(tables, edited)
    for alert in edited.values():
        _follow_digest(tables, alert, is_new=alert.name not in stored, now=now)


def _successor(new: StoredAlert, before: StoredAlert | None, number: int, now: datetime) -> StoredAlert:
    """The alert as it was just read, with what it has yet to catch up on."""
    if before and not (before.removed_at and now - before.removed_at >= RETURNS_WITHIN):
        new = replace(
            new, added_at=before.added_at, missed_from=before.missed_from, caught_up_to=before.caught_up_to
        )
    if new.is_active:
        return new
    # What it matched before is still delivered, to the sinks that it had.
    return _stopped(replace(new, config=before.config, sinks=before.sinks) if before else new, number)


def _stopped(alert: StoredAlert, number: int) -> StoredAlert:
    return replace(alert, missed_from=alert.missed_from or number, caught_up_to=0)


def _follow_digest(tables: Tables, alert: StoredAlert, *, is_new: bool, now: datetime) -> None:
    """A digest that is added to an alert begins with the last day's matches."""
    if not alert.has_digest and not is_new:
        tables.alerts.note_digested(alert.name, None)
    elif alert.has_digest and tables.alerts.digested_to(alert.name) is None:
        tables.alerts.note_digested(alert.name, tables.matches.last_id(alert.name, now - timedelta(days=1)))


def _follow_sinks(tables: Tables, edited: Mapping[str, StoredAlert]) -> None:
    """Moves pending matches to the sinks that the alerts name now. An edit also ends the pause of a retry."""
    for name in {name for name, _ in tables.outbox.pending_of_alerts()} & edited.keys():
        tables.outbox.reroute_alert(name, edited[name].sinks)
    for name, sink in tables.alerts.failures():
        if name in edited:
            tables.alerts.clear_failure(name, sink)
