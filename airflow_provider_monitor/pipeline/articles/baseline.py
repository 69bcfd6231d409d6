"""Tells the publisher's changes from ours, by reading a story's last page again with today's code."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.errors import MonitorError
from airflow_provider_monitor.model.fingerprint import Fingerprint
from airflow_provider_monitor.model.link import Link
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.pipeline.articles.downloader import ArticlePages
from airflow_provider_monitor.pipeline.articles.fingerprint import fingerprint_of
from airflow_provider_monitor.pipeline.commands.preview import article_in
from airflow_provider_monitor.pipeline.process_pool import ProcessPool
from airflow_provider_monitor.pipeline.run import Run

_START_OF_A_CAPTION = 30  # characters


async def with_last_page_read_anew(
    link: Link, fetched: ArticlePages, processes: ProcessPool, run: Run
) -> Link:
    """The link with the reading that its last page gives today, if that is still stored and may matter.

    After an edit of the filters the old reading stands, since their author wants the new text.
    """
    last = link.fingerprint
    if not (last and last.pages and link.document_id and last.filters == run.section.article_rules):
        return link
    now = fetched.article and fingerprint_of(fetched.article, link, run.section)
    if now and (now.identity, now.credits) == (last.identity, last.credits):
        return link
    with suppress(MonitorError):
        pages = await asyncio.to_thread(run.stored, last.pages)
        return link.replace(
            fingerprint=await processes.call(_read_anew, link, last, pages, fetched.pages[0].page)
        )
    return link


def say_the_same(config: SectionConfig, link: Link, *pages: Page) -> bool:
    stories = (article_in([Html(page, config.encoding)], config, headline=link.headline) for page in pages)
    return len({fingerprint_of(article, link, config).identity for article in stories}) == 1


def _read_anew(
    config: SectionConfig, link: Link, last: Fingerprint, pages: Sequence[Page], current: Page
) -> Fingerprint:
    article = article_in([Html(page, config.encoding) for page in pages], config, headline=link.headline)
    anew, source = fingerprint_of(article, link, config), Html(current, config.encoding).source
    # If the page still holds the captions, a gallery that we no longer find has not been withdrawn.
    has_gallery = anew.has_gallery and not any(
        text[:_START_OF_A_CAPTION] in source for text in article.captions
    )
    return last.replace(
        identity=anew.identity, credits=anew.credits, length=anew.length, has_gallery=has_gallery
    )
