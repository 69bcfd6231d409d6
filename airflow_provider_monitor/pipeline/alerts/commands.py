"""What people ask of one alert by its name: a backfill, and why it did or did not match a story."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from airflow_provider_monitor.config.alert import ALERTS_FOLDER
from airflow_provider_monitor.config.alert_files import alerts_folder_of
from airflow_provider_monitor.config.settings import Settings, configs_folder
from airflow_provider_monitor.config.values import suggestion
from airflow_provider_monitor.model.document import Document, gallery_id
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.states import Count
from airflow_provider_monitor.pipeline.alerts.adoption import adopt_alerts
from airflow_provider_monitor.pipeline.alerts.matching import Mention, in_scope, placements_of, record
from airflow_provider_monitor.query.matching import explain
from airflow_provider_monitor.query.parser import parse
from airflow_provider_monitor.query.text import Text
from airflow_provider_monitor.store.queries.link_history import LinkHistory
from airflow_provider_monitor.store.queries.search import Search, count_pruned, find_documents
from airflow_provider_monitor.store.store import Store, Tables
from airflow_provider_monitor.store.tables.alerts import LOCK, StoredAlert
from airflow_provider_monitor.store.tables.base import chunks

PRUNED = "pruned"


@dataclass(frozen=True)
class Explanation:
    alert: str
    matched: bool
    reasons: list[str]


def alert_named(name: str, store: Store, settings: Settings) -> StoredAlert:
    """The alert as its file has it now or, if this machine lacks the files, as it was last seen."""
    with store.read() as tables:
        folder = _folder(tables)
    if folder and folder.is_dir():
        adopt_alerts(folder, store, settings)
    with store.read() as tables:
        if alert := tables.alerts.named([name]).get(name):
            return alert
        hint = suggestion(name, tables.alerts.all())
    raise UsageError(f"there is no alert `{name}` in {folder or ALERTS_FOLDER}{hint}")


def require_active(alert: StoredAlert) -> StoredAlert:
    if alert.removed_at:
        raise UsageError(f"the file of the alert `{alert.name}` has been removed")
    if alert.issues:
        raise UsageError("\n".join([f"the alert `{alert.name}` is not valid", *alert.issues]))
    return alert


def backfill(alert: StoredAlert, since: date, until: date | None, store: Store) -> Counter[str]:
    """Matches the stored documents of those days. What the alert has had, it does not get again."""
    counts = Counter[str]({Count.MATCHES: 0, Count.KNOWN: 0})
    with store.read() as tables:
        sites = alert.scope.sites
        sections = [id_ for id_ in tables.sections.paths() if not sites or id_.partition("/")[0] in sites]
    search = Search(sections, parse(require_active(alert).query), since=since, until=until)
    with store.connection() as db:
        counts[PRUNED] = count_pruned(db, search)
        present = (each for each in find_documents(db, search) if "removed" not in each.document.flags)
        for found in chunks(present, 100):
            with store.write(LOCK) as tables:
                now = require_active(tables.alerts.named([alert.name])[alert.name])  # its sinks may be new
                mentions = [
                    Mention(now, each.document, each.hits, each.document.fetched_at) for each in found
                ]
                mentions = in_scope(tables, mentions)
                new = record(tables, mentions, [each.document.id for each in mentions])
            counts.update({Count.MATCHES: len(new), Count.KNOWN: max(0, len(mentions) - len(new))})
    return counts


def explain_alert(alert: StoredAlert, story: LinkHistory, store: Store) -> Explanation:
    if any(each.name == alert.name for each in story.alerts):
        return Explanation(alert.name, True, [])
    require_active(alert)
    if not story.document_id:
        return Explanation(alert.name, False, [f"it has no document: it is {story.state}, {story.reason}"])
    with store.read() as tables:
        return Explanation(alert.name, False, list(_reasons(alert, story.document_id, tables)))


def _reasons(alert: StoredAlert, article: str, tables: Tables) -> Iterator[str]:
    documents = [each for id_ in (article, gallery_id(article)) if (each := tables.documents.latest(id_))]
    placements = placements_of(tables, documents)[article]
    if not documents:
        yield "its text has been pruned"
    for document in documents:
        failed = [
            *alert.scope.reasons_against(document, placements),
            *explain(parse(alert.query), Text(document)),
        ]
        for reason in failed or [_why_passed_over(alert, document, tables)]:
            yield f"{document.kind}: {reason}"


def _why_passed_over(alert: StoredAlert, document: Document, tables: Tables) -> str:
    if "removed" in document.flags:
        return "the query fits, but the story has been removed from its site"
    if alert.missed_from or tables.alert_queue.holds(document.id):
        return "the query fits, and the next run will match it"
    command = f"monitor alerts backfill {alert.name} --since {document.dated - timedelta(days=1):%F}"
    return f"the query fits, but the story was stored before the alert was added or edited; run `{command}`"


def _folder(tables: Tables) -> Path | None:
    """Where runs last found the alerts or, before any has, where they would."""
    if version := tables.alerts.version():
        return configs_folder(Path(version.folder).parent) / ALERTS_FOLDER
    folders = {alerts_folder_of(path) for path in tables.sections.paths().values()}
    folder = max(folders, key=lambda each: each.is_dir(), default=None)
    return folder and configs_folder(folder.parent) / ALERTS_FOLDER
