"""Turns markup into clean lines of text, with no word split and no two words joined."""

import re
import unicodedata
from collections.abc import Container
from itertools import groupby, pairwise
from string import digits

import regex
from lxml import etree

from airflow_provider_monitor.extract.dom.html import Element, cached_on_element
from airflow_provider_monitor.extract.vocabulary.sentences import ends_a_sentence, word_count

# Anything not listed is inline, so the text of an unknown tag is kept and its word stays whole.
BLOCK_TAGS = frozenset(
    """address article aside blockquote body br button caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu
    nav ol optgroup option p plaintext pre section summary table tbody tfoot thead tr ul xmp""".split()  # noqa: SIM905
)
_APART_TAGS = frozenset({"td", "th", "mtd", "img", "input", "label", "video", "audio", "iframe"})
UNREAD_TAGS = frozenset(
    """script style template noscript title svg iframe object canvas video audio select textarea
    noembed noframes rp rt annotation annotation-xml""".split()  # noqa: SIM905
)
# U+200C and U+200D stay: Persian and Indic spelling needs them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)
_STACKED_MARKS = regex.compile(r"\p{M}{30,}")
_BREAK = "\x00"  # no parsed text holds it
_SEAM = "\x01"  # between two parts that only a style sheet may set apart
_STYLE_SEAM = "\x02"  # the same, where the classes differ by more than a serial number
_SEAMS = re.compile(f"([{_SEAM}{_STYLE_SEAM}])[{_SEAM}{_STYLE_SEAM}]*")
# Hebrew or Arabic, after a number or a word. Their prefixes are shorter than three letters.
_CASELESS_WORDS = re.compile(r"(?:.*\d|[\u05d0-\u06d3]{3})[\u05d0-\u06d3]")
_CLOSING = frozenset(".!?:)]”»")
_REVISION_TAGS = frozenset({"del", "s", "strike"})
_NUMERALS = "0123456789+-−–()"
_SHIFTED = {
    "sup": str.maketrans(_NUMERALS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾"),
    "sub": str.maketrans(_NUMERALS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎"),
}
_MARKS = {"sup": "^", "sub": "_"}
_FORMULAS = {
    "mfrac": " {}/{}",  # the space parts it from a whole number
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "mroot": "{}^(1/{})",
    "msqrt": "√{}",
}
_ONE_TERM = re.compile(r"[\w.,]*")
_DEEPEST_FORMULA = 20  # levels; each is a recursive call
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|list-item)", re.IGNORECASE)
_BLOCK_CLASSES = frozenset({"block", "d-block"})  # as CSS frameworks name that style
_TRADE_MARKS = frozenset({"TM", "SM", "MC", "MD"})
_NUMERAL = re.compile(r"[(+−–-]*\d[\d+−–()-]*")
_WORD_END = re.compile(r"[^\W\d]{3}$")
# Ligatures, the joined forms of Arabic letters, and the stroke that stretches a word.
_TYPOGRAPHY = re.compile("[\ufb00-\ufdef\ufe70-\ufefc\u0640]+")

_FALLBACK_TAGS = frozenset({"noscript", "object", "canvas"})
_ABOUT_THE_BROWSER = re.compile(
    r"java ?script|browser|plug-?in|flash|cookie|navegador|navigateur|przeglądar"
    r"|браузер|[浏瀏][览覽]器|ブラウザ|متصفح|דפדפן|مرورگر",
    re.IGNORECASE,
)
_SHOWN_TEXT = etree.XPath(
    "//body//text()[not(ancestor::noscript | ancestor::object | ancestor::canvas | ancestor::script"
    " | ancestor::template | ancestor::textarea)]",
    smart_strings=False,
)
_SHORTEST_PARAGRAPH = 10  # words
_LONGEST_NOTICE = 2  # paragraphs
_DROP_CAPS = ".//*[self::div or self::p][string-length(normalize-space()) = 1][not(h2 | h3 | h4)]"


def clean(text: str) -> str:
    """One line, with single spaces and no invisible characters."""
    line = " ".join(text.split())
    if not line.isprintable():
        line = " ".join(_INVISIBLE.sub("", line).split())
    if line.isascii():
        return line
    line = _TYPOGRAPHY.sub(_as_plain_letters, line)
    if unicodedata.is_normalized("NFC", line):
        return line
    return unicodedata.normalize("NFC", _STACKED_MARKS.sub(_in_canonical_order, line))


def lines_of(element: Element, skip: Container[Element] = ()) -> list[str]:
    """The element's text, one line for each block, without the elements in `skip`."""
    pieces: list[str] = []
    walk = etree.iterwalk(element, events=("start", "end", "comment", "pi"))
    for event, node in walk:
        tag = node.tag
        if tag in BLOCK_TAGS or (tag == "span" and _is_set_as_block(node)):
            pieces.append(_BREAK)
        elif tag in _APART_TAGS:
            pieces.append(" ")
        elif tag in _REVISION_TAGS:
            pieces.append(_STYLE_SEAM)
        if event == "start":
            if node in skip or (tag in UNREAD_TAGS and node is not element and not is_shown(node)):
                pieces.append(_SEAM)
                walk.skip_subtree()
            elif (tag in _SHIFTED and node is not element and (linear := _shifted(node, pieces))) or (
                tag in _FORMULAS and (linear := _formula(node))
            ):
                pieces.append(linear)
                walk.skip_subtree()
            elif node.text:
                pieces.append(node.text)
        elif node is not element:
            pieces.append(node.tail or ("" if tag in BLOCK_TAGS else _seam_after(node)))
    blocks = _with_seams_settled("".join(pieces)).split(_BREAK)
    lines = [line for block in blocks if block and not block.isspace() and (line := clean(block))]
    return _with_drop_caps_joined(lines, element) if 1 in map(len, lines[:-1]) else lines


def line_of(element: Element, skip: Container[Element] = ()) -> str:
    """The element's text as a single line."""
    return " ".join(lines_of(element, skip))


def direct_text(element: Element) -> str:
    """The text that is in the element and in none of its children."""
    return " ".join(filter(None, (element.text, *(child.tail for child in element)))).strip()


def is_shown(element: Element) -> bool:
    """Whether an element of a kind that is usually not read holds text of the page.

    That is a fallback with the only copy of some prose, a web component that the server rendered, an `object`
    that embeds nothing, or an unclosed `svg` with paragraphs in it.
    """
    if element.tag == "template":
        return "shadowrootmode" in element.attrib
    if element.tag == "object" and {"data", "type", "classid"}.isdisjoint(element.keys()):
        return element.find("param") is None and element.find("embed") is None
    if element.tag in _FALLBACK_TAGS:
        return _has_own_prose(element)
    return element.tag == "svg" and next(element.iter("p"), None) is not None


def _has_own_prose(fallback: Element) -> bool:
    """Whether it has paragraphs that the page lacks, and is no request for another browser."""
    if not fallback.text_content().strip() or next(fallback.iterancestors(*_FALLBACK_TAGS), None) is not None:
        return False
    lines = lines_of(fallback)
    prose = [line for line in lines if word_count(line) >= _SHORTEST_PARAGRAPH and ends_a_sentence(line)]
    news = [line for line in prose if not _ABOUT_THE_BROWSER.search(line)]
    if len(news) <= _LONGEST_NOTICE and any(map(_ABOUT_THE_BROWSER.search, lines)):
        return False
    return any(line.replace(" ", "") not in _shown_letters(fallback.getroottree().getroot()) for line in news)


@cached_on_element
def _shown_letters(root: Element) -> str:
    return clean("".join(_SHOWN_TEXT(root))).replace(" ", "")


def _shifted(element: Element, pieces: list[str]) -> str | None:
    """The text of a `sup` or `sub`, if it would change the number or the name before it: `10⁶`, `Acme TM`."""
    text = element.text_content()
    before = "".join(pieces[-4:]).rstrip(_SEAM + _STYLE_SEAM)[-3:]
    if before[-1:].isdigit() and text.strip()[:1] in _NUMERALS and any(map(str.isdigit, text)):
        tag = str(element.tag)
        return text.translate(_SHIFTED[tag]) if _NUMERAL.fullmatch(text.strip()) else f"{_MARKS[tag]}{text}"
    if element.tag == "sub" or not before[-1:].strip(_BREAK + " \n\xa0"):
        return None  # readers search for `CO2`
    if not (_NUMERAL.fullmatch(text.strip()) or text in _TRADE_MARKS):
        return None
    # A unit keeps its power, and a word is parted from its footnote.
    is_apart = text in _TRADE_MARKS or _WORD_END.match(before)
    return (" " if is_apart else "") + text.translate(_SHIFTED["sup"])


def _is_set_as_block(element: Element) -> bool:
    style, classes = element.get("style"), element.get("class", "")
    return bool(style and _BLOCK_STYLE.search(style)) or not _BLOCK_CLASSES.isdisjoint(classes.split())


def _formula(element: Element) -> str | None:
    """A MathML fraction, power or root on one line, since its numbers would otherwise run together."""
    if len(list(element.iterancestors(*_FORMULAS))) > _DEEPEST_FORMULA:
        return None
    shape, terms = _FORMULAS[str(element.tag)], [line_of(term) for term in element.iterchildren("*")]
    terms = ["".join(terms)] if element.tag == "msqrt" else terms
    if len(terms) != shape.count("{}") or direct_text(element):
        return None
    return shape.format(*(term if _ONE_TERM.fullmatch(term) else f"({term})" for term in terms))


def _as_plain_letters(found: re.Match[str]) -> str:
    letters = unicodedata.normalize("NFKC", found[0])
    is_in_a_word = "ء" <= found.string[found.end() : found.end() + 1] <= "ۓ"
    return letters.replace("\u0640", "") if is_in_a_word else letters


def _in_canonical_order(marks: regex.Match[str]) -> str:
    """The marks as `normalize` would sort them, which takes it quadratic time."""
    decomposed = "".join(unicodedata.normalize("NFD", mark) for mark in marks[0])
    runs = groupby(decomposed, key=lambda mark: unicodedata.combining(mark) > 0)
    return "".join(mark for _, run in runs for mark in sorted(run, key=unicodedata.combining))


def _seam_after(element: Element) -> str:
    following = element.getnext()
    if following is None:
        return ""
    own, other = element.get("class"), following.get("class")
    if other in (None, own):
        is_another_link = element.tag == "a" == following.tag and element.get("href") != following.get("href")
        return _STYLE_SEAM if is_another_link else ""
    # Word processors cut a text anywhere, into spans named `c1` and `c2`.
    return _SEAM if own is None or own.rstrip(digits) == other.rstrip(digits) else _STYLE_SEAM


def _with_seams_settled(text: str) -> str:
    """The text with a space at each seam where a new word or number starts, as a credit after a caption."""
    first, *others = _SEAMS.split(text)
    parts = [first]
    for seam, part in zip(others[::2], others[1::2], strict=True):
        if part:
            parts += (" ", part) if _are_apart(parts[-1], seam, part[0]) else (part,)
    return "".join(parts)


def _are_apart(before: str, seam: str, start: str) -> bool:
    last = before[-1:]
    if start.isupper():
        return last.islower() or last.isdigit() or last in _CLOSING
    if seam != _STYLE_SEAM or not (last.isalnum() and start.isalnum()):
        return False
    if start.isdecimal():
        return not last.isupper()
    return bool(_CASELESS_WORDS.fullmatch(before[-3:] + start))


def _with_drop_caps_joined(lines: list[str], element: Element) -> list[str]:
    """The lines with each capital that has its own block joined to its word. A glossary's letters stay."""
    if not any(len(line) == 1 and line.isupper() and after[0].islower() for line, after in pairwise(lines)):
        return lines  # which spares the slow search
    letters = {letter.text_content().strip() for letter in element.xpath(_DROP_CAPS)}
    joined: list[str] = []
    for line in lines:
        if joined and joined[-1] in letters and joined[-1].isupper() and line[0].islower():
            joined[-1] += line
        else:
            joined.append(line)
    return joined
