"""Recognises a feed or a sitemap by its bytes, and makes its XML safe to parse."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass, replace
from html import escape, unescape

from airflow_provider_monitor.extract.html import Html
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.page import Page

MAX_FEED_BYTES = 50 * 1024 * 1024  # the sitemap protocol's limit

_GZIP = b"\x1f\x8b"
_GZIP_LAYERS = 3  # a `.gz` file may be packed again by its server, and once more by a cache
_HEAD_BYTES = 16 * 1024
_ROOTS = frozenset({"rss", "feed", "RDF", "urlset", "sitemapindex"})
# PHP prints its notices, with `br` and `b`, before a feed that is otherwise sound.
_FIRST_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?!br?\b)(?P<name>[A-Za-z][\w.:-]*)", re.DOTALL)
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
    body = _unpacked(page.body)
    head = body[:_HEAD_BYTES].replace(b"\0", b"").decode("latin-1")  # tags can be told so in UTF-16 too
    if _root_tag(head) is None:
        return None
    text = Html(replace(page, body=body), encoding).source
    if (root := _root_tag(text)) is None:
        raise ExtractionError("the feed is not in the encoding that it declares; set `encoding`")
    xml = _LOOSE_AMPERSAND.sub(_escaped, _root_element(text[root.start() :], root["name"]))
    return FeedMarkup(root["name"].rpartition(":")[2], _NOT_IN_XML.sub("", xml).encode(errors="replace"))


def _unpacked(body: bytes) -> bytes:
    for _ in range(_GZIP_LAYERS):
        if not body.startswith(_GZIP):
            return body
        try:
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_FEED_BYTES + 1)
        except (EOFError, OSError, zlib.error) as error:
            raise ExtractionError(f"the gzipped file is cut off or damaged: {error}") from None
        if len(body) > MAX_FEED_BYTES:
            raise ExtractionError(f"the gzipped file unpacks to more than {MAX_FEED_BYTES >> 20} MB")
    return body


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
