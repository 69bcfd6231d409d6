from datetime import UTC, datetime
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from airflow_provider_monitor.config.loader import load_fleet
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.page import Page
from tests.newspaper import Newspaper, serve, write_configs


@pytest.fixture
def paper():
    return Newspaper(datetime(2027, 1, 14, 9, 30, tzinfo=UTC))


@pytest.fixture
def base_url(paper):
    with serve(paper) as url:
        yield url


@pytest.fixture
def configs(base_url, tmp_path):
    fleet = load_fleet([write_configs(tmp_path, base_url)])
    assert fleet.issues == []
    return {section.slug: section for section in fleet.sections}


@pytest.fixture
def get(paper, base_url):
    """Requests a path and gives the page, whatever its status."""
    opener = build_opener(ProxyHandler({}))

    def get(path, headers=None):
        try:
            response = opener.open(Request(base_url + path, headers=headers or {}), timeout=10)
        except HTTPError as refusal:
            response = refusal
        with response:
            received = {name.lower(): value for name, value in response.headers.items()}
            return Page(response.url, response.read(), paper.now, status=response.status, headers=received)

    return get


@pytest.fixture
def read(get):
    return lambda path: Html(get(path))
