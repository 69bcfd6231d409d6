"""Is this page the story at all? It may be a wall or a notice. No sign here needs a word list."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from airflow_provider_monitor.extract.similarity import (
    count_stems,
    overlap,
    share_found,
    without_counters,
    words_of,
)
from airflow_provider_monitor.model.article import Article, is_short
from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.model.link import GIVE_UP_AFTER, Link
from airflow_provider_monitor.model.record import digest
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.store.store import Tables

_MANY_HEADLINES = 3
_NEWEST_WITH_A_TEXT = 30
_FITS = 1 / 3  # of a headline's words
_MUCH_SHORTER = 0.6
_NEXT_TO_NOTHING = 0.1
_WORDS_OF_A_HEADLINE = 3  # fewer may be only a label, such as "Read more"
_LONGEST_NOTICE = 45  # words
_LONGEST_WALL = 2000  # characters
_REFERENCE = re.compile(r"\b(?=[\w.-]{0,60}(?:\d[a-z]|[a-z]\d|\d{8}))[\w.-]{6,}", re.ASCII | re.IGNORECASE)
_STABLE_AFTER = timedelta(minutes=30)


class Doubt(NamedTuple):
    reason: str
    ends_after: timedelta | None = None
    """How long the page must give the same text to be believed. None for never."""
    flags_partial: bool = False
    """Whether it is then delivered as `partial`."""
    allows_changes: bool = False
    """Whether a text that keeps changing, and keeps raising the doubt, is believed too."""


class SeenTexts:
    """Which links have shown the texts of one batch, now or before."""

    def __init__(self, site: str, links: Sequence[Link], tables: Tables) -> None:
        self.keys = {
            link.id: f"text:{_text_digest(site, link.article)}"
            for link in links
            if link.article and link.article.text
        }
        self._earlier = tables.links.aliased(self.keys.values())
        newest = {id_ for ids in self._earlier.values() for id_ in ids[:_NEWEST_WITH_A_TEXT]}
        by_id = {link.id: link for link in (*tables.links.by_id(newest - self.keys.keys()), *links)}
        self._links: dict[str, dict[int, Link]] = defaultdict(dict)
        for key, ids in self._earlier.items():
            self._links[key] = {id_: by_id[id_] for id_ in ids[:_NEWEST_WITH_A_TEXT]}
        for id_, key in self.keys.items():
            if len(self._links[key]) < 2 * _NEWEST_WITH_A_TEXT:
                self._links[key][id_] = by_id[id_]

    def has_lasted(self, link: Link, doubt: Doubt, now: datetime) -> bool:
        """Whether the link has given this text since its doubt arose, for as long as that asks."""
        is_repeat = link.id in self._earlier.get(self.keys.get(link.id, ""), ()) or link.id not in self.keys
        is_repeat |= doubt.allows_changes and link.failures > 1
        if doubt.ends_after is None or not (is_repeat and link.failing_since):
            return False
        return now - link.failing_since >= doubt.ends_after

    def strangers_with(self, link: Link, article: Article) -> list[Link]:
        """The links that gave this text under unrelated headlines, if they are many and this is one."""
        others = self._links.get(self.keys.get(link.id, ""), {})
        if len(others) < 2 or article.slides or "paywalled" in article.flags:
            return []
        if not _lacks(article.text, link.headline.title):
            return []
        links = (others | {link.id: link}).values()
        keys = {each.key for each in links}
        strangers = [
            each for each in links if _lacks(article.text, each.headline.title) and not _leads_to(each, keys)
        ]
        titles = list(dict.fromkeys(each.headline.title or "" for each in strangers))
        unrelated: list[str] = []
        for title in titles:
            unrelated += [title] if all(_lacks(other, title) for other in unrelated[:_MANY_HEADLINES]) else []
        # A long text may be one story, listed under variants of its headline. Few stories share a redirect.
        is_many = len(titles if article.is_short else unrelated) >= _MANY_HEADLINES
        is_sent_away = (
            url_key(article.url) != link.key
            and len(unrelated) > 1
            and _lacks(_own_words(article), link.headline.title)
        )
        return strangers if link in strangers and (is_many or is_sent_away) else []


def shared_text(article: Article) -> Doubt:
    return Doubt(f"the same text stands behind several unrelated headlines: “{article.text[:80]}”")


def doubt_about(link: Link, article: Article, before: Document | None, is_new_edition: bool) -> Doubt | None:
    """`before` is the latest document at the page's address, or of the story that it would revise."""
    if "paywalled" in article.flags:
        return None
    if (
        doubt := _against(before, link, article, is_new_edition)
        if before
        else _against_headline(link, article)
    ):
        return doubt
    if article.falls_short:
        return Doubt("its text is much shorter than the page declares", timedelta(), flags_partial=True)
    return None


def _against_headline(link: Link, article: Article) -> Doubt | None:
    """A wall does not last for a week on one article alone, so in the end the page is believed."""
    has_signs_of_a_story = (
        (article.published and not article.date_is_borrowed) or article.media or article.slides
    )
    if has_signs_of_a_story or article.title_is_borrowed or len(article.text) > _LONGEST_WALL:
        return None
    is_notice = 0 < len(words_of(article.text)) <= _LONGEST_NOTICE
    if not is_notice or count_stems(link.headline.title) < _WORDS_OF_A_HEADLINE:
        return None
    if share_found(link.headline.title, _own_words(article)) or _fits_address(link, article):
        return None
    reason = f"the page has nothing in common with its headline: “{_own_words(article)[:80]}”"
    return Doubt(reason, GIVE_UP_AFTER - timedelta(days=1), flags_partial=True)


def _against(before: Document, link: Link, article: Article, is_new_edition: bool) -> Doubt | None:
    # Sections may read one page differently, so a link is held to its own last reading.
    length = link.fingerprint.length if link.fingerprint and link.fingerprint.length else len(before.text)
    is_shorter, words = len(article.text) < _MUCH_SHORTER * length, _own_words(article)
    has_its_title = article.title == before.title and not article.title_is_borrowed
    fits = (
        has_its_title
        or max(share_found(title, words) for title in (before.title, link.headline.title)) >= _FITS
    )
    if not fits and overlap(article.text, before.text) < _NEXT_TO_NOTHING:
        # Under a headline such as "Today's column", no page fits, so a new one is believed if it lasts.
        headlines_tell = share_found(before.headline, f"{before.title} {before.text}") >= _FITS
        if is_short(before.text) and not (headlines_tell or article.is_short):
            return None
        reason = f"the page has nothing in common with the story that it had: “{words[:80]}”"
        is_never = headlines_tell or (is_shorter and (article.is_short or not is_new_edition))
        return Doubt(reason, None if is_never else _STABLE_AFTER)
    if is_shorter and not (
        is_short(before.text) or article.is_live or (is_new_edition and not article.is_short)
    ):
        reason = f"its text has shrunk from {length:,} to {len(article.text):,} characters"
        return Doubt(reason, _STABLE_AFTER, allows_changes=True)
    return None


def _text_digest(site: str, article: Article) -> str:
    """Videos may share a blurb, so media count. A wall may number each request, so references do not."""
    text = article.text
    steady = _REFERENCE.sub("", without_counters(text)) if len(text) <= _LONGEST_WALL else text
    return digest(site, steady, article.media)[:16]


def _own_words(article: Article) -> str:
    return article.text if article.title_is_borrowed else f"{article.title}: {article.text}"


def _fits_address(link: Link, article: Article) -> bool:
    slug = " ".join(words_of(unquote(urlsplit(link.url).path.rstrip("/").rpartition("/")[2])))
    is_in_title = bool(slug) and f" {slug} " in f" {' '.join(words_of(article.title or ''))} "
    return is_in_title or share_found(slug, _own_words(article)) > 0


def _leads_to(link: Link, keys: set[str]) -> bool:
    """Whether its page says that it is one of the other links'."""
    urls = (link.article.url, link.article.canonical) if link.article else ()
    return any(url_key(url) in keys - {link.key} for url in urls if url)


def _lacks(text: str, headline: str | None) -> bool:
    """Whether the headline has words enough to tell, and the text has few of them."""
    return count_stems(headline) > 1 and share_found(headline, text) < _FITS
