"""Recognises a feed or a sitemap by its bytes, and makes its XML safe to parse."""

import re
from dataclasses import dataclass, replace
from html import escape, unescape

from airflow_provider_monitor.extract.compression import gunzipped
from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.page import MAX_LISTING_BYTES, Page

_HEAD_BYTES = 16 * 1024
_ROOTS = frozenset({"rss", "feed", "RDF", "urlset", "sitemapindex"})
# PHP prints its notices, with `br` and `b`, before a feed that is otherwise sound.
_FIRST_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?!br?\b)(?P<name>[A-Za-z][\w.:-]*)", re.DOTALL)
_TEXT_SITEMAP = re.compile(r"[\s\xef\xbb\xbf\xff\xfe]*https?://[^<]*\Z", re.IGNORECASE)  # after a BOM
_ADDRESS_LINE = re.compile(r"(?<![^\r\n])[ \t]*(https?://[^\r\n]+)", re.IGNORECASE)
_LITERAL = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
_LOOSE_AMPERSAND = re.compile(rf"{_LITERAL}|&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{{1,32}};)?", re.DOTALL)
# One that is left open swallows the entries after it, up to the end of the next.
_CLOSED_LITERAL = re.compile(rb"<!\[CDATA\[(?:(?!<!\[CDATA\[).)*?\]\]>|<!--(?:(?!<!--).)*?-->", re.DOTALL)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class FeedMarkup:
    kind: str
    """The root element's name, without a prefix."""
    xml: bytes
    """The root element alone, as UTF-8. With the DOCTYPE gone, there is no entity to expand or fetch."""

    def expect(self, found: int, *tags: str) -> None:
        """Forgiving parsers skip what they cannot follow, so their entries are counted against the source."""
        source = _CLOSED_LITERAL.sub(b"", self.xml)
        written = len(re.findall(rf"<(?:{'|'.join(tags)})[\s>]".encode(), source))
        if found < written:
            raise ExtractionError(f"the feed's XML is broken: only {found} of {written} entries can be read")


def feed_markup(page: Page, encoding: str | None) -> FeedMarkup | None:
    """None for anything but a feed or a sitemap."""
    if len(body := gunzipped(page.body, MAX_LISTING_BYTES)) > MAX_LISTING_BYTES:
        raise ExtractionError(f"the gzipped file unpacks to more than {MAX_LISTING_BYTES >> 20} MB")
    head = body[:_HEAD_BYTES].replace(b"\0", b"").decode("latin-1")  # tags can be told so in UTF-16 too
    is_text = _TEXT_SITEMAP.match(head)
    if not is_text and _root_tag(head) is None:
        return None
    text = Html(replace(page, body=body), encoding).source
    return _from_xml(_as_urlset(text) if is_text else text)


def _as_urlset(text: str) -> str:
    """A sitemap may be plain text, with one URL on each line."""
    entries = (f"<url><loc>{escape(url)}</loc></url>" for url in _ADDRESS_LINE.findall(text))
    return f"<urlset>{''.join(entries)}</urlset>"


def _from_xml(text: str) -> FeedMarkup:
    if (root := _root_tag(text)) is None:
        raise ExtractionError("the feed is not in the encoding that it declares; set `encoding`")
    xml = _LOOSE_AMPERSAND.sub(_escaped, _root_element(text[root.start() :], root["name"]))
    return FeedMarkup(root["name"].rpartition(":")[2], _NOT_IN_XML.sub("", xml).encode(errors="replace"))


def _root_tag(text: str) -> re.Match[str] | None:
    first = next((tag for tag in _FIRST_TAG.finditer(text) if tag["name"]), None)
    return first if first and first["name"].rpartition(":")[2] in _ROOTS else None


def _root_element(text: str, name: str) -> str:
    if empty := re.match(r"<[^<>]*/>", text):
        return empty[0]
    if (end := text.rfind(f"</{name}")) < 0:
        raise ExtractionError(f"the feed is cut off: it ends before `</{name}>`")
    return f"{text[:end]}</{name}>"


def _escaped(found: re.Match[str]) -> str:
    """Templates print HTML's entities and bare ampersands, which would cost a URL its query."""
    return found[0] if found[0].startswith("<") else escape(unescape(found[0]))
