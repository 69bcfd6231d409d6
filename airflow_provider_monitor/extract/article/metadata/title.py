"""An article's title, and the elements near its headline."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice, product, takewhile

from lxml import etree
from propcache.api import cached_property

from airflow_provider_monitor.extract.article.metadata.structured_data import StructuredData
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.roles import SIDE_TAGS, is_hidden, is_leaf
from airflow_provider_monitor.extract.dom.text import clean, line_of, lines_of
from airflow_provider_monitor.extract.dom.tree import lineage, walk
from airflow_provider_monitor.extract.vocabulary.sentences import (
    ends_a_sentence,
    is_headline_length,
    word_count,
)

_SEPARATOR = re.compile(
    r"(\s+(?:[-–—·•»«›/~>:]|::|--|>>|//)\s+|\s*[|｜ㅣ│]\s*|(?<=[\u3000-\u9fff！？”）])(?:[_－-]|--|——)|[_－-](?=[\u3040-\u9fff]))"
)
# How alike two titles are, from 0 to 1.
_SAME_WORDS = 0.9  # only the punctuation differs
_SAME_HEADLINE = 0.8
_SAME_SUBJECT = 0.35  # editors reword a headline for search engines, but keep its names

_LONGEST_MOTTO = 60  # characters after the site's name
_FEWEST_WORDS = 3
_MOST_PIECES = 11  # of a title, with its separators
_HAS_TEXT = etree.XPath("boolean(body//*[normalize-space(text()) = $text])")

_LONGEST_DETAIL = 120  # characters
_MOST_DETAILS = 12  # lines
_ABBREVIATED = re.compile(r"(?:\.\d+|\b\w{1,2})\.$")  # as a date that ends in `p.m.`
_REACH = 150  # elements; share bars and pictures stand between a headline and its byline
_SKIPPED_TAGS = frozenset({"nav", "aside", "script", "style", "svg", "form", "figure"})
_SKIPPED_NAMES = ("comment", "related")


class ArticlePage(StructuredData):
    """One page of an article: what it declares, and the headline that it shows."""

    @cached_property
    def headline(self) -> Element | None:
        """The heading most like the titles that the page states. Logos, cards and dialogs use `h1` too."""
        root, stated = self.html.root, self._stated_titles
        headings = [h1 for h1 in root.iter("h1") if not _is_masthead(h1, self)]
        found = _most_alike(headings, stated, _SAME_SUBJECT)
        if found is None:
            found = _most_alike(root.iter("h2", "h3"), stated + _main_parts(stated), _SAME_HEADLINE)
        if found is None:
            found = next((h1 for h1 in headings if not stated or _heads_the_content(h1)), None)
        return found

    def title(self) -> str | None:
        """The headline's text, or else the first title that the page states."""
        if self.headline is None:
            return next(map(self._as_printed, self._stated_titles), None)
        # A heading may also hold a kicker, a badge or a clock, each in an element of its own.
        parts = map(line_of, self.headline.iter("*"))
        stated = next((part for part in parts if part in self._stated_titles), None)
        return stated or _without_site_name(line_of(self.headline), self)

    def alternative_title(self, shown: str) -> str | None:
        """A rewording of the `shown` headline, if both `title` and `og:title` have it."""
        shared = _without_site(next(self.meta("og:title"), ""), self)
        tab = _without_site(clean(self.html.root.findtext("head/title") or ""), self)
        if not shared or not tab.startswith(shared) or shown in shared or shared in shown:
            return None
        is_reworded = _SAME_SUBJECT < _likeness(_trigrams(shared), _trigrams(shown)) < _SAME_WORDS
        return shared if is_reworded else None

    def near_headline(self) -> Iterator[Element]:
        """The elements after the headline, then those in its header. This leaves out the masthead's clock."""
        if self.headline is None:
            return walk(islice(self.html.root.iter("article"), 1), _is_skipped)
        inside = takewhile(lambda holder: holder.tag != "article", lineage(self.headline))
        after = (each for holder in inside for each in walk(holder.itersiblings("*"), _is_skipped))
        header = self.headline.xpath("ancestor::article[1] | parent::*[not(self::body)] | ../parent::header")
        return chain(islice(after, _REACH), walk(header[:1], _is_skipped))

    @cached_property
    def lines_under_headline(self) -> list[str]:
        """The short lines between the headline and the text, such as a byline or a dateline."""
        lines: list[str] = []
        paragraphs = 0
        for line in islice(self._lines_after_headline(), _REACH):
            paragraphs += len(line) > _LONGEST_DETAIL
            if paragraphs > 1 or len(lines) == _MOST_DETAILS:  # the first may be a standfirst
                break
            if len(line) <= _LONGEST_DETAIL and (not ends_a_sentence(line) or _ABBREVIATED.search(line)):
                lines.append(line)
        return lines

    def _lines_after_headline(self) -> Iterator[str]:
        """Lazily, so that only the start of a long article is read."""
        around = () if self.headline is None else lineage(self.headline)
        for holder in takewhile(lambda each: each.tag not in ("article", "body"), around):
            yield from filter(None, [clean(holder.tail or "")])
            for part in islice(walk(holder.itersiblings("*"), _is_no_detail, stop=is_leaf), _REACH):
                own = lines_of(part) if is_leaf(part) else [clean(part.text or "")]
                yield from filter(None, (*own, clean(part.tail or "")))

    def _as_printed(self, title: str) -> str:
        """The main part of a title, if some element of the page has just that text."""
        printed = (part for part in _main_parts([title]) if _HAS_TEXT(self.html.root, text=part))
        return next(printed, title)

    @cached_property
    def _stated_titles(self) -> list[str]:
        tab = self.html.root.findtext("head/title") or ""
        titles = [*self.texts("headline"), *self.meta("og:title", "twitter:title"), clean(tab)]
        bare = (_without_site(title, self) for title in dict.fromkeys(titles))
        return [title for title in bare if title and not self.is_site_name(title)]


def _without_site(title: str, declared: StructuredData) -> str:
    pieces = _SEPARATOR.split(title)  # parts, with the separators between them
    # Most pages declare the site's name, and looking for its masthead takes far longer.
    for is_site in (declared.is_site_name, partial(_is_in_masthead, declared)):
        if len(pieces) > 1 and is_site(pieces[0]):
            del pieces[:2]
        while len(pieces) > 1 and _ends_with_site_label(pieces, is_site):
            del pieces[-2:]
    return "".join(pieces)


def _without_site_name(heading: str, declared: StructuredData) -> str:
    *before, last = _SEPARATOR.split(heading)
    return "".join(before[:-1]) if before and declared.is_site_name(last) else heading


def _main_parts(titles: list[str]) -> list[str]:
    """What the titles may be without a section's and a site's name: their longest part with its neighbours.

    A last part is never taken alone, since it may be a long name of the site.
    """
    found = []
    for pieces in map(_SEPARATOR.split, titles):
        longest = pieces.index(max(pieces[::2], key=len))
        if len(pieces) <= _MOST_PIECES and word_count(pieces[longest]) >= _FEWEST_WORDS:
            spans = product(range(0, longest + 1, 2), range(len(pieces) - 2, longest, -2))
            found += ["".join(pieces[start:end]) for start, end in spans]
    return found


def _ends_with_site_label(pieces: list[str], is_site: Callable[[str], bool]) -> bool:
    """Whether the last part is the site's name, its motto, or a short label after a bar."""
    *before, separator, last = pieces
    is_label = separator.strip() in "|｜ㅣ" and len(last) < len("".join(before))
    return (
        is_label or is_site(last) or (len(before) > 2 and len(last) < _LONGEST_MOTTO and is_site(before[-1]))
    )


def _is_in_masthead(declared: StructuredData, text: str) -> bool:
    headings = declared.html.root.iter("h1")
    return declared.is_home_label(text) or any(
        line_of(h1) == text and _ends_the_tab(h1, text) for h1 in headings
    )


def _is_masthead(heading: Element, declared: StructuredData) -> bool:
    text = line_of(heading)
    links = heading.xpath("ancestor::a/@href | .//a/@href")
    return not text or declared.is_site_name(text) or "/" in links or _ends_the_tab(heading, text)


def _ends_the_tab(heading: Element, text: str) -> bool:
    """Whether it stands outside the content, and `title` is a later heading with this text added."""
    pieces = _SEPARATOR.split(clean(heading.getroottree().findtext("head/title") or ""))
    if len(pieces) == 1 or text != pieces[-1] or heading.xpath("ancestor::article | ancestor::main"):
        return False
    return any(line_of(lower) == pieces[0] for lower in heading.xpath("following::h1 | following::h2"))


def _heads_the_content(heading: Element) -> bool:
    around = {holder.tag for holder in heading.iterancestors()}
    if around & SIDE_TAGS or "dialog" in around:
        return False
    return bool(around & {"article", "main"}) or ("header" not in around and heading.xpath("count(//h1) = 1"))


def _most_alike(headings: Iterable[Element], titles: list[str], least: float) -> Element | None:
    stated = [_trigrams(title) for title in titles]
    best, found = least, None
    for heading in headings:
        text = line_of(heading)
        if text in titles:
            return heading
        shown = _trigrams(text)
        likeness = max((_likeness(shown, title) for title in stated), default=0)
        if likeness > best:
            best, found = likeness, heading
    return found


def _likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


def _trigrams(text: str) -> set[str]:
    """Its runs of three characters. Words would not do, since some scripts have no spaces."""
    text = f" {text.casefold()} "
    return {text[start : start + 3] for start in range(len(text) - 2)}


def _is_no_detail(element: Element) -> bool:
    """Whether it is skipped, hidden, or a link with another story's headline."""
    is_teaser = element.tag in ("li", "article") and any(
        is_headline_length(a.text) for a in element.iter("a")
    )
    return is_teaser or _is_skipped(element) or is_hidden(element)


def _is_skipped(element: Element) -> bool:
    name = element.get("class", element.get("id", ""))
    return element.tag in _SKIPPED_TAGS or name.startswith(_SKIPPED_NAMES)
