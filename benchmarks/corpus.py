"""Makes any number of distinct articles of the corpus's saved pages, all fit for one set of selectors."""

import gzip
import json
import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lxml import etree, html
from w3lib.encoding import html_to_unicode

from airflow_provider_monitor.extract.dom.html import Element, parse_markup
from airflow_provider_monitor.extract.dom.text import clean, line_of
from airflow_provider_monitor.model.urls import resolve
from benchmarks import paper
from benchmarks.checks import marker
from benchmarks.server import Site

_SLOT = "MARKERSLOT"
_WORD_SLOT = "WORDSLOT"
_CLAUSE_START = re.compile(r"(?<=[.,;:!?] )|(?<=[。，、])")
_LINKS_A_LISTING = 1000
_OPENING = 30  # characters by which a paragraph is recognised
_WAYS_OUT = (
    "//base | //link[@rel='canonical' or @rel='next'] | //meta[@property='og:url']"
    " | //meta[@http-equiv or @charset]"
)
_TITLE_TAGS = "//meta[@content][contains(@property, 'title') or contains(@name, 'title')]"


class Article(NamedTuple):
    title: str
    page: bytes


def add_articles(site: Site, corpus: Path, count: int) -> list[paper.Teaser]:
    sources, teasers = _articles(corpus), []
    for number in range(count):
        copy, index = divmod(number, len(sources))
        title, page = sources[index]
        page = page.replace(_WORD_SLOT.encode(), _word(copy).encode())
        url = site.add(f"/articles/{number}", page.replace(_SLOT.encode(), marker(number).encode()))
        teasers.append(paper.Teaser(url, f"{marker(number)} {title}"))
    return teasers


def add_listings(site: Site, teasers: list[paper.Teaser]) -> list[str]:
    return [
        site.add(f"/news/{len(teasers)}/{start}/", paper.listing(teasers[start : start + _LINKS_A_LISTING]))
        for start in range(0, len(teasers), _LINKS_A_LISTING)
    ]


def real_listing(corpus: Path) -> tuple[str, int]:
    """The listing of middle size with its stories' links turned to `/articles/<n>`, and their number."""
    by_size = sorted(_saved(corpus / "listings"), key=lambda saved: len(saved[0]))
    source, truth = by_size[len(by_size) // 2]
    root, stories, numbers = _confined(source), {link["url"] for link in truth["links"]}, {}
    for link in root.iter("a"):
        if (url := resolve(link.get("href", ""), truth["url"])) in stories:
            link.set("href", f"/articles/{numbers.setdefault(url, len(numbers))}")
            link.classes.add("bench-link")
    return _markup(root), len(numbers)


@cache
def _articles(corpus: Path) -> list[Article]:
    """A page is left out if its text is not in its markup, since only a browser could read it."""
    prepared = (_prepared(_confined(source), truth) for source, truth in _saved(corpus / "articles"))
    return list(filter(None, prepared))


def _saved(folder: Path) -> Iterator[tuple[str, dict]]:
    for name, truth in json.loads((folder / "truth.json").read_text()).items():
        body = gzip.decompress((folder / f"{name}.html.gz").read_bytes())
        yield html_to_unicode(f"text/html; charset={truth.get('encoding', 'utf-8')}", body)[1], truth


def _confined(source: str) -> Element:
    """Without what would lead a reader to another page, or give all copies one address."""
    root = parse_markup(source)
    for element in root.xpath(_WAYS_OUT):
        element.drop_tree()
    for link in root.xpath("//a[contains(@rel, 'next') or starts-with(@href, '?')]"):
        link.attrib.clear()
    return root


def _prepared(root: Element, truth: dict) -> Article | None:
    paragraphs = _paragraphs(root, truth["text"])
    if not paragraphs:
        return None
    _container_of(paragraphs).classes.add("bench-body")
    for paragraph in paragraphs:
        _vary(paragraph)
    _mark(max(paragraphs, key=lambda paragraph: len(line_of(paragraph))))
    _mark_titles(root, truth["title"])
    published = datetime.fromisoformat(truth["published"] or paper.PUBLISHED).isoformat()
    facts = paper.facts(published, (truth["authors"] or [paper.AUTHOR])[0])
    for name, content in facts.items():
        etree.SubElement(root.find("head"), "meta", name=name, content=content)
    page = re.sub(r'("headline"\s*:\s*")', rf"\1{_SLOT} ", _markup(root))
    return Article(truth["title"], page.encode())


def _paragraphs(root: Element, text: str) -> list[Element]:
    openings = {clean(line)[:_OPENING] for line in text.splitlines() if len(line) > _OPENING}
    blocks = root.xpath("//body//*[self::p or self::div[text()[normalize-space()]][not(.//p)]]")
    return [block for block in blocks if line_of(block)[:_OPENING] in openings]


def _container_of(paragraphs: list[Element]) -> Element:
    """The innermost element with most of the text. An opening line may be repeated far from it."""
    wanted = set(paragraphs)
    holders = paragraphs[len(paragraphs) // 2].iterancestors()
    return next(each for each in holders if len(wanted.intersection(each.iter())) >= 0.8 * len(wanted))


def _mark_titles(root: Element, title: str) -> None:
    headings = root.xpath("//body//h1") or [etree.SubElement(root.find("body"), "h1")]
    heading = next((each for each in headings if clean(title)[:10] in line_of(each)), headings[0])
    heading.classes.add("bench-title")
    for element in (heading, *root.xpath("//head/title")):
        _mark(element)
    for tag in root.xpath(_TITLE_TAGS):
        tag.set("content", f"{_SLOT} {tag.get('content')}")


def _mark(element: Element) -> None:
    element.text = f"{_SLOT} {element.text or ''}"


def _vary(paragraph: Element) -> None:
    """Starts each clause with a word of the copy's own. Else nearly all articles would be reprints."""
    slot = f"{_WORD_SLOT} "
    paragraph.text = slot + _CLAUSE_START.sub(slot, paragraph.text or "")
    for child in paragraph:
        child.tail = child.tail and _CLAUSE_START.sub(slot, child.tail)


def _word(number: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def _markup(root: Element) -> str:
    return html.tostring(root, encoding="unicode", doctype="<!doctype html>")
