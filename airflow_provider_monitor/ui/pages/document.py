"""One document: its text and fields, its revisions, every link that led to it, and where else it ran."""

from fastapi import APIRouter, HTTPException, Request, Response

from airflow_provider_monitor.model.document import gallery_id
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.store.queries.documents import document_detail, other_copies
from airflow_provider_monitor.store.tables.documents import Documents
from airflow_provider_monitor.ui.access import LoggedIn
from airflow_provider_monitor.ui.context import Db
from airflow_provider_monitor.ui.highlight import changed_lines
from airflow_provider_monitor.ui.rendering import render

router = APIRouter()


@router.get("/documents/{document_id}")
def document(request: Request, user: LoggedIn, db: Db, document_id: str, revision: int = 0) -> Response:
    detail = document_detail(db, document_id)
    sections = {v.section for v in detail.versions} | {e.section for e in detail.links} if detail else ()
    if not (detail and (readable := user.readable_among(sections))):
        raise HTTPException(404, "No section that you may read has this document.")
    versions = {version.revision: version for version in detail.versions}
    version = versions.get(revision, detail.versions[-1])
    before = versions.get(version.revision - 1)
    texts = [f"{d.title or ''}\n{d.text}" for each in (before, version) if each and (d := each.document)]
    links = [link for link in detail.links if link.section in readable]
    copies = other_copies(db, version.document) if version.document else []
    readable |= user.readable_among(filter(None, (copy.section for copy in copies)))
    return render(
        request,
        "document",
        version=version,
        versions=detail.versions,
        document=version.document,
        changes=changed_lines(*texts) if len(texts) == 2 else [],
        gallery=Documents(db).latest(gallery_id(document_id)),
        copies=[copy for copy in copies if copy.section in readable],
        placements=[link for link in links if link.state != State.DUPLICATE],
        duplicates=[link for link in links if link.state == State.DUPLICATE],
    )
