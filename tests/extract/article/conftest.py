from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.extract.article.article import read_article
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.page import Page, Role

SITE = "https://news.example.com"
NOW = datetime(2027, 1, 2, 12, tzinfo=UTC)


@pytest.fixture
def page():
    def make(markup, path="/a", role=Role.ARTICLE):
        headers = {"content-type": "text/html; charset=utf-8"}
        return Html(Page(SITE + path, markup.encode(), NOW, headers=headers, role=role))

    return make


@pytest.fixture
def read(page):
    """Reads markup or pages, under a section made of the keywords."""

    def story(*pages, path="/a", headline=None, content=(), **section):
        config = SectionConfig.model_validate({"url": SITE, "filters": {"content": content}, **section})
        return read_article([page(p, path) if isinstance(p, str) else p for p in pages], config, headline)

    return story
