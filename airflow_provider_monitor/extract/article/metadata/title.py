"""An article's title, and the elements near its headline."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile

from propcache.api import cached_property

from airflow_provider_monitor.extract.article.metadata.structured_data import StructuredData
from airflow_provider_monitor.extract.dom.html import Element
from airflow_provider_monitor.extract.dom.roles import SIDE_TAGS
from airflow_provider_monitor.extract.dom.text import clean, line_of
from airflow_provider_monitor.extract.dom.tree import lineage, walk

_SEPARATOR = re.compile(r"(\s+(?:[-–—·•»›/]|::)\s+|\s*[|｜ㅣ]\s*)")
# How alike two titles are, from 0 to 1.
_SAME_WORDS = 0.9  # only the punctuation differs
_SAME_HEADLINE = 0.8
_SAME_SUBJECT = 0.35  # editors reword a headline for search engines, but keep its names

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
            found = _most_alike(root.iter("h2", "h3"), stated, _SAME_HEADLINE)
        if found is None:
            found = next((h1 for h1 in headings if not stated or _heads_the_content(h1)), None)
        return found

    def title(self) -> str | None:
        """The headline's text, or else the first title that the page states."""
        if self.headline is None:
            return next(iter(self._stated_titles), None)
        # A heading may also hold a kicker, a badge or a clock, each in an element of its own.
        parts = map(line_of, self.headline.iter("*"))
        return next((part for part in parts if part in self._stated_titles), None) or line_of(self.headline)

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
    def _stated_titles(self) -> list[str]:
        tab = self.html.root.findtext("head/title") or ""
        titles = [*self.texts("headline"), *self.meta("og:title", "twitter:title"), clean(tab)]
        bare = (_without_site(title, self) for title in dict.fromkeys(titles))
        return [title for title in bare if title and not self.is_site_name(title)]


def _without_site(title: str, declared: StructuredData) -> str:
    pieces = _SEPARATOR.split(title)  # parts, with the separators between them
    if len(pieces) > 1 and declared.is_site_name(pieces[0]):
        del pieces[:2]
    while len(pieces) > 1 and _ends_with_site_label(pieces, declared):
        del pieces[-2:]
    return "".join(pieces)


def _ends_with_site_label(pieces: list[str], declared: StructuredData) -> bool:
    """Whether the last part is the site's name, or a short label after a bar. A dash may be in a headline."""
    *before, separator, last = pieces
    is_label = separator.strip() in "|｜ㅣ" and len(last) < len("".join(before))
    return is_label or declared.is_site_name(last)


def _is_masthead(heading: Element, declared: StructuredData) -> bool:
    text = line_of(heading)
    links = heading.xpath("ancestor::a/@href | .//a/@href")
    return not text or declared.is_site_name(text) or "/" in links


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


def _is_skipped(element: Element) -> bool:
    name = element.get("class", element.get("id", ""))
    return element.tag in _SKIPPED_TAGS or name.startswith(_SKIPPED_NAMES)
