"""Tells markup that was cut off from markup that only leaves out its last end tags.

To refuse a complete page loses its article for good, so an ending that may be either counts as complete.
"""

import re
from collections import Counter
from typing import NamedTuple

# A part that is never finished runs to the end, which keeps the search linear.
_PART = re.compile(
    rb"""<!--(?:-?>|.*?--!?>)
    | <(?P<raw>script|style|title|textarea)(?=[\s>])
        (?:[^>]*+(?<=/)>|.*?(?:</(?P=raw)[^>]*+>|(?P<open_raw>\Z)))
    | <(?P<slash>/?)(?P<name>[a-z][\w:-]*+)(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+>
    | <(?!!--)[!?][^>]*+>
    | (?P<open_tag><(?:[a-z!?/].*)?\Z)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_NO_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:[{\[]|(?:<[?!][^>]*+>\s*+)*+<(?:rss|feed|rdf:RDF|urlset|sitemapindex)\b)"
)
_PAGE_START = re.compile(rb"<(?:!doctype\s+h|html|head\b|body)", re.IGNORECASE)
# The end tag, a cache's note, or an error report of the server, which a retry would give again.
_COMPLETE_ENDING = re.compile(
    rb"""</(?:body|html)>\s*+(?:<!--[^>]*+>\s*+)*+\Z
    | <!--[^>]*(?:cache|generated|served|rendered)[^>]*+>\s*+\Z
    | (?:error|warning|notice|deprecated)(?:</b>)?:.*\bin\ \S*(?:\.\w|Unknown)\S*\ on\ line\ (?:<[bi]>)?\d
    | critical\ error\ on\ (?:this|your)\ website""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_COPYRIGHT = re.compile(
    rb"(?:&copy;|\xa9|copyright)(?: \(c\))? ?(?:19|20)\d\d|rights reserved", re.IGNORECASE
)
# In bytes of an unknown encoding, so any character outside ASCII may end a sentence.
_SENTENCE_END = re.compile(rb"(?:[.!?\"')\]\n\x80-\xff]|&\w+;)\s*\Z")
_TAIL_BYTES = 2048
_LAST_LINE_BYTES = 150
_SHORTEST_PARAGRAPH = 100  # bytes; a shorter last line may be a credit, which needs no full stop
_MOST_UNCLOSED_WRAPPERS = 2

# No minifier may leave out the end tags of these.
_WRAPPERS = frozenset(b"div table section footer aside nav header".split())
_CONTENT = frozenset(b"article main ul ol dl blockquote figure pre select svg".split())
_INLINE = frozenset(b"a span b i em strong button h1 h2 h3 h4 h5 h6".split())
_BLOCKS = _WRAPPERS | _CONTENT
_OPENING_TAGS = frozenset(b"html head body meta link base noscript".split())


class _Tag(NamedTuple):
    name: bytes
    is_end: bool
    written: bytes


def where_cut(markup: bytes) -> str | None:
    """Where the markup stops, such as "inside a tag". None if it may be whole, or is not HTML."""
    is_page = bool(_PAGE_START.search(markup))
    if _NO_HTML.match(markup) or not (is_page or markup.lstrip().startswith(b"<")):
        return None
    if _COMPLETE_ENDING.search(markup[-_TAIL_BYTES:]):
        return None
    tags, end = list[_Tag](), 0
    for part in _PART.finditer(markup):
        if part["open_tag"] or part["open_raw"] is not None:
            return None if _is_past_body(tags) else f"inside a {(part['raw'] or b'tag').decode().lower()}"
        if part["name"] and (part["slash"] or not part[0].endswith(b"/>")):
            tags.append(_Tag(part["name"].lower(), bool(part["slash"]), part[0]))
        end = part.end()
    if not is_page or _is_past_body(tags) or _COPYRIGHT.search(markup[-_LAST_LINE_BYTES:]):
        return None
    return _unfinished_part(tags, markup[end:])


def _is_past_body(tags: list[_Tag]) -> bool:
    """Whether no paragraph or heading follows `</body>`. An advert may bring a `</body>` of its own."""
    last = next((tag for tag in reversed(tags) if tag.name in (b"body", b"html", b"p", b"h1", b"h2")), None)
    return last is not None and last.is_end and last.name in (b"body", b"html")


def _unfinished_part(tags: list[_Tag], text: bytes) -> str | None:
    """What was left unfinished, if anything. `text` is what follows the last tag."""
    if not text.strip() and all(tag.name in _OPENING_TAGS for tag in tags):
        # A page that only forwards its reader needs no body.
        return None if any(b"refresh" in tag.written.lower() for tag in tags) else "before its first text"
    if text.strip() and _is_in_a_sentence(tags, text):
        return "in the middle of a text"
    still_open, closed = _blocks(tags)
    if not still_open or _only_lacks_end_tags(still_open, closed, tags[-1]):
        return None
    return f"inside a `{still_open[-1].name.decode()}` element"


def _is_in_a_sentence(tags: list[_Tag], text: bytes) -> bool:
    if not tags or (tags[-1].name in _BLOCKS and tags[-1].is_end):
        return False  # a cache's note
    paragraphs = [tag.is_end for tag in tags if tag.name == b"p"]
    lacks_an_end_tag = paragraphs[-3:] == [False, True, False] and 2 * sum(paragraphs) == len(paragraphs) - 1
    lacks_a_stop = len(text) >= _SHORTEST_PARAGRAPH and not _SENTENCE_END.search(text[-20:])
    return lacks_an_end_tag or lacks_a_stop or (tags[-1].name in _INLINE and not tags[-1].is_end)


def _blocks(tags: list[_Tag]) -> tuple[list[_Tag], list[_Tag]]:
    """The start tags of the blocks that are still open, and of the closed ones in the innermost of those."""
    stack, counts = list[_Tag](), Counter[bytes]()
    closed: list[list[_Tag]] = [[]]
    for tag in (tag for tag in tags if tag.name in _BLOCKS):
        if not tag.is_end:
            stack.append(tag)
            closed.append([])
            counts[tag.name] += 1
        while tag.is_end and counts[tag.name]:
            start = stack.pop()
            closed.pop()
            counts[start.name] -= 1
            if start.name == tag.name:
                closed[-1].append(start)
                break
    return stack, closed[-1]


def _only_lacks_end_tags(still_open: list[_Tag], closed: list[_Tag], last: _Tag) -> bool:
    """Whether the page ends with its footer, its article or another block that is not one of a row."""
    if not closed or still_open[-1].name in (b"article", b"ul", b"ol"):
        return False
    has_footer = any(b"foot" in tag.written.lower() for tag in closed[-2:])
    if has_footer and len(still_open) <= 2 * _MOST_UNCLOSED_WRAPPERS:
        return not any(tag.name == b"article" for tag in still_open)
    is_in_a_row = len(closed) > 1 and closed[-1].written == closed[-2].written
    if is_in_a_row or len(still_open) > _MOST_UNCLOSED_WRAPPERS:
        return False
    only_wrappers = all(tag.name in _WRAPPERS for tag in still_open)
    return last.is_end and last.name in _BLOCKS and (only_wrappers or last.name == b"article")
