"""One document: its text and fields, its revisions, every link that led to it, and where else it ran."""

from fastapi import APIRouter, HTTPException, Request, Response
from markupsafe import Markup

from airflow_provider_monitor.model.document import Document, gallery_id
from airflow_provider_monitor.model.states import State
from airflow_provider_monitor.store.queries.documents import Version, document_detail, other_copies
from airflow_provider_monitor.ui.access import LoggedIn
from airflow_provider_monitor.ui.context import Db
from airflow_provider_monitor.ui.highlight import changed_paragraphs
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
    of_gallery = document_detail(db, gallery_id(document_id))
    galleries = of_gallery.versions if of_gallery else []
    # A gallery has revisions of its own, and may change while its article does not.
    shown = [each for each in galleries if revision not in versions or each.created_at <= version.created_at]
    links = [link for link in detail.links if link.section in readable]
    copies = other_copies(db, version.document) if version.document else []
    readable |= user.readable_among(filter(None, (copy.section for copy in copies)))
    return render(
        request,
        "document",
        version=version,
        versions=detail.versions,
        document=version.document,
        changes=_changes(before, version),
        gallery=shown[-1].document if shown else None,
        gallery_changed_later=len(shown) < len(galleries),
        copies=[copy for copy in copies if copy.section in readable],
        placements=[link for link in links if link.state != State.DUPLICATE],
        duplicates=[link for link in links if link.state == State.DUPLICATE],
    )


def _changes(before: Version | None, after: Version) -> dict[str, list[Markup]]:
    """What differs in each part, by the part's name."""
    if not (before and before.document and after.document):
        return {}
    old, new = _parts(before.document), _parts(after.document)
    changes = {name: changed_paragraphs(old.get(name, ""), new.get(name, "")) for name in new | old}
    return {name: paragraphs for name, paragraphs in changes.items() if paragraphs}


def _parts(document: Document) -> dict[str, str]:
    parts = {
        "Title": document.title,
        "Text": document.text,
        "Authors": ", ".join(document.authors),
        "Published": document.published and document.published.isoformat(" ", "seconds"),
        "Language": document.language,
        "Pictures": "\n".join(slide.image or "" for slide in document.slides) or document.image,
        "Credits": "\n".join(slide.credit or "" for slide in document.slides),
        "Flags": ", ".join(document.flags),
        **{f"Field {name}": value for name, value in document.fields.items()},
    }
    return {name: str(value) for name, value in parts.items() if value is not None}
