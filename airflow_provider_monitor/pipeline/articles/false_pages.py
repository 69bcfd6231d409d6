"""Detects a false page: a block page or a notice served in place of the article. No word list is used."""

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
_ENOUGH_WORDS = 1 / 3  # of a headline's words
_MUCH_SHORTER = 0.6
_NEGLIGIBLE_OVERLAP = 0.1
_WORDS_OF_A_HEADLINE = 3  # fewer may be only a label, such as "Read more"
_NOTICE_WORDS = 45  # at most
_LONGEST_BLOCK_PAGE = 2000  # characters
_REQUEST_ID = re.compile(r"\b(?=[\w.-]{0,60}(?:\d[a-z]|[a-z]\d|\d{8}))[\w.-]{6,}", re.ASCII | re.IGNORECASE)
_STABLE_AFTER = timedelta(minutes=30)


class FalsePageSign(NamedTuple):
    """Why a page does not seem to be the article, and when to accept it all the same."""

    reason: str
    accepted_after: timedelta | None = None
    """How long the page must give the same text to be accepted. None for never."""
    flags_partial: bool = False
    """Whether it is then delivered as `partial`."""
    allows_changes: bool = False
    """Whether a text that keeps changing, and keeps showing the sign, is accepted too."""


class SharedTexts:
    """Knows which links have had the texts of one batch, now or before."""

    def __init__(self, salt: str, links: Sequence[Link], tables: Tables) -> None:
        articles = {link.id: link.article for link in links if link.article and link.article.text}
        self.keys = {id_: f"text:{_text_digest(salt, article)}" for id_, article in articles.items()}
        self._earlier = tables.links.aliased(self.keys.values())
        newest = {id_ for ids in self._earlier.values() for id_ in ids[:_NEWEST_WITH_A_TEXT]}
        by_id = {link.id: link for link in (*tables.links.by_id(newest - self.keys.keys()), *links)}
        self._links: dict[str, dict[int, Link]] = defaultdict(dict)
        for key, ids in self._earlier.items():
            self._links[key] = {id_: by_id[id_] for id_ in ids[:_NEWEST_WITH_A_TEXT]}
        for id_, key in self.keys.items():
            if len(self._links[key]) < 2 * _NEWEST_WITH_A_TEXT:
                self._links[key][id_] = by_id[id_]

    def has_lasted(self, link: Link, sign: FalsePageSign, now: datetime) -> bool:
        """Whether the link has given this text for long enough to be accepted despite the sign."""
        if sign.accepted_after is None or not link.failing_since:
            return False
        is_repeat = link.id not in self.keys or link.id in self._earlier.get(self.keys[link.id], ())
        is_repeat |= sign.allows_changes and link.failures > 1
        return is_repeat and now - link.failing_since >= sign.accepted_after

    def unrelated_links(self, link: Link, article: Article) -> list[Link]:
        """The links that gave this text under unrelated headlines, if they are many and `link` is one."""
        others = self._links.get(self.keys.get(link.id, ""), {})
        if len(others) < 2 or article.slides or "paywalled" in article.flags:
            return []
        if not _lacks_headline_words(article.text, link.headline.title):
            return []
        links, text = (others | {link.id: link}).values(), article.text
        keys = {each.key for each in links}
        found = [
            each
            for each in links
            if _lacks_headline_words(text, each.headline.title) and not _leads_to(each, keys)
        ]
        titles = list(dict.fromkeys(each.headline.title or "" for each in found))
        topics: list[str] = []
        for title in titles:
            if all(_lacks_headline_words(other, title) for other in topics[:_MANY_HEADLINES]):
                topics.append(title)
        # A long text may be one article, listed under variants of its headline. Few share a redirect.
        is_many = len(titles if article.is_short else topics) >= _MANY_HEADLINES
        shares_redirect = url_key(article.url) != link.key and len(topics) > 1
        is_sent_away = shares_redirect and _lacks_headline_words(
            _title_and_text(article), link.headline.title
        )
        return found if link in found and (is_many or is_sent_away) else []


def false_page_sign(
    link: Link, article: Article, before: Document | None, is_new_edition: bool
) -> FalsePageSign | None:
    """The sign that the page shows, if any. `before` is the document that it would revise or follow."""
    if "paywalled" in article.flags:
        return None
    sign = (
        _sign_from_previous_version(before, link, article, is_new_edition)
        if before
        else _against_headline(link, article)
    )
    if not sign and article.falls_short:
        reason = "its text is much shorter than the page declares"
        return FalsePageSign(reason, timedelta(), flags_partial=True)
    return sign


def _against_headline(link: Link, article: Article) -> FalsePageSign | None:
    """The sign of a short notice that has no word of its headline."""
    has_own_date = article.published and not article.date_is_borrowed
    if has_own_date or article.media or article.slides or article.title_is_borrowed:
        return None
    is_notice = len(article.text) <= _LONGEST_BLOCK_PAGE and 0 < len(words_of(article.text)) <= _NOTICE_WORDS
    if not is_notice or count_stems(link.headline.title) < _WORDS_OF_A_HEADLINE:
        return None
    if share_found(link.headline.title, _title_and_text(article)) or _fits_address(link, article):
        return None
    reason = f"the page has nothing in common with its headline: “{_title_and_text(article)[:80]}”"
    # A site does not block one article alone for a week, so in the end the page is accepted.
    return FalsePageSign(reason, GIVE_UP_AFTER - timedelta(days=1), flags_partial=True)


def _sign_from_previous_version(
    before: Document, link: Link, article: Article, is_new_edition: bool
) -> FalsePageSign | None:
    """The sign of a page that is unrelated to the document before it, or much shorter."""
    # Sections may extract one page differently, so the length is that of the link's own last version.
    length = link.fingerprint.length if link.fingerprint and link.fingerprint.length else len(before.text)
    is_shorter, words = len(article.text) < _MUCH_SHORTER * length, _title_and_text(article)
    has_its_title = article.title == before.title and not article.title_is_borrowed
    titles = (before.title, link.headline.title)
    fits = has_its_title or any(share_found(title, words) >= _ENOUGH_WORDS for title in titles)
    if not fits and overlap(article.text, before.text) < _NEGLIGIBLE_OVERLAP:
        # Under a headline such as "Today's column", no page fits, so a new one is accepted if it lasts.
        had_fitted = share_found(before.headline, f"{before.title} {before.text}") >= _ENOUGH_WORDS
        if is_short(before.text) and not (had_fitted or article.is_short):
            return None
        reason = f"the page has nothing in common with the story that it had: “{words[:80]}”"
        is_final = had_fitted or (is_shorter and (article.is_short or not is_new_edition))
        return FalsePageSign(reason, None if is_final else _STABLE_AFTER)
    may_shrink = is_short(before.text) or article.is_live or (is_new_edition and not article.is_short)
    if is_shorter and not may_shrink:
        reason = f"its text has shrunk from {length:,} to {len(article.text):,} characters"
        return FalsePageSign(reason, _STABLE_AFTER, allows_changes=True)
    return None


def _text_digest(salt: str, article: Article) -> str:
    """A digest of the text without ids of requests, and of the media, since videos may share a blurb."""
    text = article.text
    steady = _REQUEST_ID.sub("", without_counters(text)) if len(text) <= _LONGEST_BLOCK_PAGE else text
    return digest(salt, steady, article.media)[:16]


def _title_and_text(article: Article) -> str:
    return article.text if article.title_is_borrowed else f"{article.title}: {article.text}"


def _fits_address(link: Link, article: Article) -> bool:
    slug = " ".join(words_of(unquote(urlsplit(link.url).path.rstrip("/").rpartition("/")[2])))
    is_in_title = bool(slug) and f" {slug} " in f" {' '.join(words_of(article.title or ''))} "
    return is_in_title or share_found(slug, _title_and_text(article)) > 0


def _leads_to(link: Link, keys: set[str]) -> bool:
    """Whether its redirect or its canonical link is the address of another of the links."""
    urls = (link.article.url, link.article.canonical) if link.article else ()
    return any(url_key(url) in keys - {link.key} for url in urls if url)


def _lacks_headline_words(text: str, headline: str | None) -> bool:
    """Whether the text has few of the headline's words. False for a headline of one word."""
    return count_stems(headline) > 1 and share_found(headline, text) < _ENOUGH_WORDS
