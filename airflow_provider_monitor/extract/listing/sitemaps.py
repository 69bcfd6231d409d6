"""Reads the entries of a sitemap or a sitemap index."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lxml import etree

from airflow_provider_monitor.extract.listing.feed_markup import SITEMAP_ROOTS, FeedMarkup
from airflow_provider_monitor.model.errors import ExtractionError

_ENTRIES = ("url", "sitemap")


class SitemapEntry(NamedTuple):
    is_sitemap: bool
    location: str
    values: Mapping[str, str]
    """The texts beside its `loc`, under names such as `lastmod` and `news/title`."""


def sitemap_entries(markup: FeedMarkup) -> list[SitemapEntry]:
    """An entry for each URL, in the file's order."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup.xml, parser)
    elements = [element for element in root.iter() if _is_entry(element)]
    if not elements and b"loc>" in markup.xml.lower():
        raise ExtractionError("the sitemap has addresses, but not in `url` or `sitemap` elements")
    entries = [list(_entries(element)) for element in elements]
    if parser.error_log:
        markup.check_count(sum(bool(each[0].location) for each in entries), *_ENTRIES)
    return [entry for each in entries for entry in each]


def _is_entry(element: etree._Element) -> bool:
    # An extension may call a plain value `url` too.
    return _name(element.tag) in _ENTRIES and (len(element) > 0 or _parent(element) in SITEMAP_ROOTS)


def _entries(element: etree._Element) -> Iterator[SitemapEntry]:
    is_sitemap = _name(element.tag) == "sitemap" or _parent(element) == "sitemapindex"
    named = [child for child in element if _name(child.tag) == "loc"]
    own = [child for child in named if _namespace(child.tag) == _namespace(element.tag)]  # not `image:loc`
    locations = dict.fromkeys(filter(None, ((child.text or "").strip() for child in own or named))) or [""]
    # With several URLs, a date may be any one's, and a wrong date would rule the others out.
    values = dict(reversed(list(_values(element)))) if len(locations) == 1 else {}
    return (SitemapEntry(is_sitemap, location, values) for location in locations)


def _values(entry: etree._Element) -> Iterator[tuple[str, str]]:
    for child in entry:
        name = _name(child.tag)
        yield name, child.text or ""
        for part in child:
            yield f"{name}/{_name(part.tag)}", part.text or ""


def _parent(element: etree._Element) -> str:
    return _name(next(element.iterancestors()).tag)


def _name(tag: object) -> str:
    """A tag's local name. Sitemaps misspell their namespaces, or use prefixes that they never declare."""
    return str(tag).rpartition("}")[2].rpartition(":")[2].lower()


def _namespace(tag: object) -> str:
    return str(tag)[: -len(_name(tag))]
