"""Turns an article's stored pages into an `Article`. These functions run in the process pool."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from itertools import chain

from airflow_provider_monitor.config.deployment import redact
from airflow_provider_monitor.config.processors import Drop
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.article.article import read_article
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.extract.gallery.gallery import read_gallery, slide_matches
from airflow_provider_monitor.model.article import Article
from airflow_provider_monitor.model.errors import MonitorError, ProcessorError
from airflow_provider_monitor.model.headline import Headline
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.poll import Validators
from airflow_provider_monitor.pipeline.articles.documents_and_digests import fingerprint_of
from airflow_provider_monitor.store.archive import PackedPage

_START_OF_A_CAPTION = 30  # characters


def extract_article(
    config: SectionConfig, pages: Sequence[Html], headline: Headline | None = None
) -> Article:
    """The article as the content filters, the gallery filters and the processors give it."""
    return with_gallery(config, read_article(pages, config, headline), pages)


def _finished_unless_gallery(config: SectionConfig, article: Article, pages: Sequence[Html]) -> Article:
    """The article, finished and processed if no gallery filter matches its pages."""
    each_page = chain(pages[:1], map(copy, pages[1:]))  # a copy's tree is dropped with it
    if any(slide_matches(rule, html) for html in each_page for rule in config.filters.gallery):
        return article
    return _processed(config, article.replace(may_have_gallery=False))


def with_gallery(config: SectionConfig, article: Article, pages: Sequence[Html]) -> Article:
    """The article with its slides and processed, unless it was finished already."""
    return _processed(config, read_gallery(article, pages, config)) if article.may_have_gallery else article


def with_new_article(
    config: SectionConfig,
    link: Link,
    pages: Sequence[Html],
    previous: Sequence[PackedPage],
    checks_filter: bool,
    salt: str,
) -> Link:
    """The link with the content of its pages. `previous` are the pages that gave its fingerprint."""
    article = read_article(pages, config, link.headline, checks_filter=checks_filter)
    article, first = _finished_unless_gallery(config, article, pages), pages[0].page
    is_new_page = not link.fingerprint or link.fingerprint.fetched_at != first.fetched_at
    if is_new_page and len(pages) == 1 and not first.rendered:
        article = article.replace(validators=Validators.of(first))
    link = link.with_article(article)
    return _with_comparable_fingerprint(config, link, article, pages[0], previous, salt) if previous else link


def give_same_article(config: SectionConfig, link: Link, *pages: Page) -> bool:
    """Whether two copies of a page have the same title, text and captions."""
    articles = (extract_article(config, [Html(page, config.encoding)], link.headline) for page in pages)
    return len({fingerprint_of(article, link, config, salt="").identity for article in articles}) == 1


def _with_comparable_fingerprint(
    config: SectionConfig,
    link: Link,
    article: Article,
    current: Html,
    previous: Sequence[PackedPage],
    salt: str,
) -> Link:
    """The link with the fingerprint that its previous pages give today, if the article seems to have changed.

    A change in our own extraction must not look like a change by the publisher.
    """
    last, now = link.fingerprint, fingerprint_of(article, link, config, salt)
    if last and (now.identity, now.credits) != (last.identity, last.credits):
        with suppress(MonitorError):
            pages = [Html(page.unpacked(), config.encoding) for page in previous]
            old = extract_article(config, pages, link.headline)
            again = fingerprint_of(old, link, config, salt)
            # If the page still holds the captions, a gallery that we no longer find has not been withdrawn.
            is_still_there = any(text[:_START_OF_A_CAPTION] in current.source for text in old.captions)
            last = last.replace(identity=again.identity, credits=again.credits, length=again.length)
            last = last.replace(flags=again.flags, has_gallery=again.has_gallery and not is_still_there)
    return link.replace(fingerprint=last)


def _processed(config: SectionConfig, article: Article) -> Article:
    """The article after the section's processors. A drop is only noted, since this may be a false page."""
    for name, processor in (entry.loaded for entry in config.processors):
        try:
            result = processor.process(article)
            if isinstance(result, Drop):
                return article.replace(dropped=f"dropped by the processor `{name}`: {result.reason}")
            article = _checked(result).replace(fetched_at=article.fetched_at)
        except (Exception, SystemExit) as error:  # another package's code
            raise ProcessorError(f"the processor `{name}` failed: {redact(repr(error))}") from None
    return article


def _checked(result: object) -> Article:
    """A processor's article, validated. `replace` checks nothing, and a bad value would fail later stages."""
    if not isinstance(result, Article):
        raise TypeError(f"it returned {type(result).__name__}, and not an Article or a Drop")
    values = vars(result)
    if unknown := values.keys() - Article.model_fields.keys():
        raise ValueError(f"an article has no `{min(unknown)}`")
    article = Article.model_validate_json(Article.model_validate(values).model_dump_json())
    if article.published and not article.published.tzinfo:
        raise ValueError("`published` needs a time zone")
    return article
