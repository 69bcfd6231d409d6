"""Recognises a feed or a sitemap by its bytes, and makes its XML safe to parse."""

import re
from dataclasses import dataclass, replace
from html import escape, unescape

from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.response.compression import gunzipped
from airflow_provider_monitor.model.errors import ExtractionError
from airflow_provider_monitor.model.page import MAX_LISTING_BYTES, Page

SITEMAP_ROOTS = ("urlset", "sitemapindex")

_HEAD_BYTES = 16 * 1024
_ROOTS = ("rss", "feed", "rdf", *SITEMAP_ROOTS)
_PREFIX = r"(?:[\w.-]+:)?"
_MORE_ENTRIES = re.compile(
    rf"<(?:\?xml|{_PREFIX}(?:{'|'.join(_ROOTS)}|item|entry|loc))(?:[\s>]|\Z)".encode(), re.IGNORECASE
)
_DECLARATION = re.compile(r"<\?xml[^<>]*>|<!DOCTYPE[^<>]*>", re.IGNORECASE)
# PHP prints its notices, with `br` and `b`, before a feed that is otherwise sound.
_FIRST_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?!br?\b)(?P<name>[A-Za-z][\w.:-]*)", re.DOTALL)
_TEXT_SITEMAP = re.compile(r"[\s\xef\xbb\xbf\xff\xfe]*https?://[^<]*\Z", re.IGNORECASE)  # after a BOM
_URL_LINE = re.compile(r"(?<![^\r\n])[ \t]*(https?://[^\r\n]+)", re.IGNORECASE)
_LITERAL = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
_LOOSE_AMPERSAND = re.compile(rf"{_LITERAL}|&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{{1,32}};)?", re.DOTALL)
# A CDATA section or comment that is left open hides the entries after it, up to the end of the next.
_CLOSED_LITERAL = re.compile(rb"<!\[CDATA\[(?:(?!<!\[CDATA\[).)*?\]\]>|<!--(?:(?!<!--).)*?-->", re.DOTALL)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class FeedMarkup:
    """The repaired XML of a feed or a sitemap."""

    kind: str
    """The root element's name, in lower case and without a prefix."""
    xml: bytes
    """The file's root elements under a common one, as UTF-8. With no DOCTYPE, it has no entity to expand."""

    @property
    def is_sitemap(self) -> bool:
        return self.kind in SITEMAP_ROOTS

    def check_count(self, found: int, *tags: str) -> None:
        """Raises if the source has more `tags` than a parser `found`. Lenient parsers skip broken entries."""
        source = _CLOSED_LITERAL.sub(b"", self.xml)
        written = len(re.findall(rf"<(?:{'|'.join(tags)})[\s>]".encode(), source, re.IGNORECASE))
        if found < written:
            raise ExtractionError(f"the feed's XML is broken: only {found} of {written} entries can be read")


def unpacked(page: Page) -> Page:
    """The page with a gzipped file's content as its body."""
    if len(body := gunzipped(page.body, MAX_LISTING_BYTES)) > MAX_LISTING_BYTES:
        raise ExtractionError(f"the gzipped file unpacks to more than {MAX_LISTING_BYTES >> 20} MB")
    return replace(page, body=body)


def feed_markup(page: Page, encoding: str | None) -> FeedMarkup | None:
    """The page's repaired XML. None for anything but an XML feed or a sitemap."""
    page = unpacked(page)
    head = page.body[:_HEAD_BYTES].replace(b"\0", b"").decode("latin-1")  # tags can be told so in UTF-16 too
    is_text = _TEXT_SITEMAP.match(head)
    if not is_text and _root_tag(head) is None:
        return None
    text = Html(page, encoding).source
    if is_text:  # a sitemap with one URL on each line
        entries = (f"<url><loc>{escape(url)}</loc></url>" for url in _URL_LINE.findall(text))
        text = f"<urlset>{''.join(entries)}</urlset>"
    if (root := _root_tag(text)) is None:
        raise ExtractionError("the feed is not in the encoding that it declares; set `encoding`")
    elements = _DECLARATION.sub("", _root_elements(text[root.start() :], root["name"]))
    xml = _NOT_IN_XML.sub("", _LOOSE_AMPERSAND.sub(_escaped, elements))
    return FeedMarkup(_kind(root["name"]), f"<file>{xml}</file>".encode(errors="replace"))


def _root_tag(text: str) -> re.Match[str] | None:
    first = next((tag for tag in _FIRST_TAG.finditer(text) if tag["name"]), None)
    if first is None or _kind(first["name"]) not in _ROOTS:
        return None
    is_own_format = first["name"] in ("Feed", "FEED") and "<entry" not in text.lower()  # left to the filters
    return None if is_own_format else first


def _kind(name: str) -> str:
    return name.rpartition(":")[2].lower()


def _root_elements(text: str, name: str) -> str:
    """The text up to the root's last end tag. Generators may write several documents into one file."""
    is_sitemap = _kind(name) in SITEMAP_ROOTS
    root = f"{_PREFIX}(?:{'|'.join(SITEMAP_ROOTS)})" if is_sitemap else re.escape(name)
    whole = re.match(rf".*</{root}\s*>|<[^<>]*/>", text, re.DOTALL | re.IGNORECASE)
    rest = text[whole.end() :].encode(errors="replace") if whole else b""
    if not whole or _MORE_ENTRIES.search(_CLOSED_LITERAL.sub(b"", rest)):
        raise ExtractionError(f"the feed is cut off: it ends before `</{name}>`")
    return whole[0]


def _escaped(found: re.Match[str]) -> str:
    """An HTML entity or a bare ampersand as valid XML. Left as it is, it would cost a URL its query."""
    return found[0] if found[0].startswith("<") else escape(unescape(found[0]))
