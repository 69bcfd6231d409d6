"""Reads an article's pages into one `Article`."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

from airflow_provider_monitor.config.section import BUILT_IN_FIELDS, SectionConfig
from airflow_provider_monitor.extract.article.content_filter import Content, read_content
from airflow_provider_monitor.extract.article.filter_checks import boilerplate_in, uncaptured_lines
from airflow_provider_monitor.extract.article.media import is_live, media_of, picture_of
from airflow_provider_monitor.extract.article.metadata.authors import authors_of
from airflow_provider_monitor.extract.article.metadata.canonical import canonical_of
from airflow_provider_monitor.extract.article.metadata.published import published_of
from airflow_provider_monitor.extract.article.metadata.structured_data import language_of
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.article.paywall import falls_short_of_declared_length, is_paywalled
from airflow_provider_monitor.extract.article.wholeness import Reading, checked
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.fields.fields import read_fields
from airflow_provider_monitor.extract.gallery.caption_lines import with_slides
from airflow_provider_monitor.extract.gallery.gallery import slides_and_prose
from airflow_provider_monitor.model.article import Article, Boilerplate, Flag, Slide
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.page import Role

_LONGEST_BLURB = 2000  # characters; a page with more text is not just a video or a recording


class _Part(NamedTuple):
    """What one page adds to the article. It holds no element, so the page's tree can be freed."""

    lines: list[str]
    is_filtered: bool
    is_whole: bool
    boilerplate: Boilerplate | None
    uncaptured: list[str]
    slides: list[Slide]
    prose: list[str]


def read_article(
    pages: Sequence[Html],
    config: SectionConfig,
    headline: Headline | None = None,
    *,
    checks_filter: bool = True,
) -> Article:
    """The article that starts on `pages[0]`. The `headline` from its listing fills what the pages lack.

    Without `checks_filter`, boilerplate is not looked for, and uncaptured lines only if the text is in doubt.
    """
    page, filters = ArticlePage(pages[0]), config.filters.content
    first = checked(read_content(page, filters), page)
    # A copy's tree is dropped with it.
    later = (ArticlePage(copy(html)) for html in pages[1:] if html.page.role is Role.CONTINUATION)
    parts = [_part(page, first, checks_filter)]
    parts += (_part(each, checked(read_content(each, filters), each), checks_filter) for each in later)
    article = _gaps_filled(_read(page, first.content, parts, config), headline)
    if first.content.rule is None and "title" not in config.fields:
        article = _retitled(article, page)
    for part in parts:
        if not part.is_filtered:
            article = with_slides(article, part.slides, part.prose)
    return article


def _part(page: ArticlePage, reading: Reading, checks_filter: bool) -> _Part:
    content = reading.content
    slides, prose = ([], []) if content.rule else slides_and_prose(content.html)
    box = next(boilerplate_in(content), None) if checks_filter else None
    uncaptured = list(reading.missed)
    if checks_filter or reading.is_in_doubt:
        uncaptured += uncaptured_lines(content, page)
    return _Part(content.lines, bool(content.rule), reading.is_whole, box, uncaptured, slides, prose)


def _read(page: ArticlePage, first: Content, parts: list[_Part], config: SectionConfig) -> Article:
    """The article as its pages give it. A value is only found automatically if no field sets it."""
    html, text = page.html, _joined(parts)
    given, field_notes = read_fields(html, config)
    language = config.language or language_of(page)
    canonical, canonical_notes = canonical_of(page)
    is_preview = is_paywalled(page, text, first.body.containers if first.html is html else ())
    falls_short = falls_short_of_declared_length(page, text)
    is_partial = not all(part.is_whole for part in parts) or (falls_short and not is_preview)
    flags: dict[Flag, bool] = {"paywalled": is_preview, "partial": is_partial}
    article = Article(
        url=html.url,
        fetched_at=html.page.fetched_at,
        canonical=canonical,
        title=given.get("title") or page.title(),
        text=text,
        authors=given.get("authors") or authors_of(page),
        published=given.get("published") or published_of(page, config.timezone, language),
        language=language,
        image=given.get("image") or picture_of(page, first.body),
        fields={name: value for name, value in given.items() if name not in BUILT_IN_FIELDS},
        media=media_of(page) if len(text) < _LONGEST_BLURB else (),
        flags=tuple(flag for flag, is_raised in flags.items() if is_raised),
        falls_short=falls_short,
        is_live=is_live(page, config.timezone, html.page.fetched_at),
        extracted_by="filter" if all(part.is_filtered for part in parts) else "auto",
        missing=tuple(name for name, rule in config.fields.items() if rule.required and given[name] is None),
        boilerplate=next((part.boilerplate for part in parts if part.boilerplate), None),
        notes=(*field_notes, *canonical_notes),
    )
    return article.replace(uncaptured=_uncaptured(article, parts))


def _retitled(article: Article, page: ArticlePage) -> Article:
    """The article under its alternative title, if any. The printed headline then opens the text."""
    title = article.title and article.text and page.alternative_title(article.title)
    return article.replace(title=title, text=f"{article.title}\n{article.text}") if title else article


def _gaps_filled(article: Article, headline: Headline | None) -> Article:
    if headline is None:
        return article
    return article.replace(
        title=article.title or headline.title,
        title_is_borrowed=not article.title,
        published=article.published or headline.date,
        date_is_borrowed=not article.published,
        image=article.image or headline.image,
    )


def _joined(parts: list[_Part]) -> str:
    """The text of all pages, without the standfirst or sign-off that a later page repeats."""
    lines = list(parts[0].lines)
    for part in parts[1:]:
        earlier = set(lines)
        new = [index for index, line in enumerate(part.lines) if line not in earlier]
        lines += part.lines[new[0] : new[-1] + 1] if new else []
    return "\n".join(lines)


def _uncaptured(article: Article, parts: list[_Part]) -> tuple[str, ...]:
    """The lines that the filters missed, unless they are the title, an author or a field's value."""
    elsewhere = " ".join(("", article.title or "", *article.authors, *map(str, article.fields.values()), ""))
    lines = (line for part in parts for line in part.uncaptured if f" {line} " not in elsewhere)
    return tuple(dict.fromkeys(lines))
