"""Documents as an Atom feed (RFC 4287). Whatever a site wrote stays text."""

import re
import uuid
from collections.abc import Sequence
from datetime import datetime

from lxml import etree

from airflow_provider_monitor.config.section import Section
from airflow_provider_monitor.model.document import Document

_ATOM = "http://www.w3.org/2005/Atom"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def feed_xml(section: Section, bodies: Sequence[str]) -> bytes:
    documents = [Document.model_validate_json(body) for body in bodies]
    feed = etree.Element(f"{{{_ATOM}}}feed", nsmap={None: _ATOM})
    _add(feed, "id", _urn(section.id))
    _add(feed, "title", section.name or section.id)
    _add(feed, "updated", _time(max(document.fetched_at for document in documents)))
    _add(feed, "link", href=section.url[0])
    _add(_add(feed, "author"), "name", section.site)  # stands in for entries that name nobody
    for document in documents:
        _describe(document, _add(feed, "entry"))
    return etree.tostring(feed, encoding="utf-8", xml_declaration=True, pretty_print=True)


def _describe(document: Document, entry: etree._Element) -> None:
    _add(entry, "id", _urn(document.id))
    _add(entry, "title", document.title or document.headline or document.url)
    _add(entry, "link", href=document.url)
    _add(entry, "updated", _time(document.fetched_at))
    if document.published:
        _add(entry, "published", _time(document.published))
    for author in document.authors:
        _add(_add(entry, "author"), "name", author)
    _add(entry, "category", term=document.kind)
    if document.pocket:
        _add(entry, "category", term=document.pocket.key)
    if document.subtitle:
        _add(entry, "summary", document.subtitle, type="text")
    _add(entry, "content", document.text, type="text")


def _add(parent: etree._Element, tag: str, text: str | None = None, **attributes: str) -> etree._Element:
    cleaned = {name: _NOT_XML.sub("", value) for name, value in attributes.items()}
    child = etree.SubElement(parent, f"{{{_ATOM}}}{tag}", cleaned)
    child.text = text and _NOT_XML.sub(" ", text)
    return child


def _urn(name: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, f"airflow-provider-monitor:{name}").urn


def _time(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")
