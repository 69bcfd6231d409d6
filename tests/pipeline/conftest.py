from datetime import UTC, datetime

import pytest

from tests.front_page import FrontPage
from tests.newspaper import Newspaper, serve, write_configs


@pytest.fixture
def paper():
    return Newspaper(datetime.now(UTC), quiet=True)


@pytest.fixture
def demo(paper, room):
    """The folder of the demo newspaper's configs, while it is being served."""
    with serve(paper) as url:
        yield write_configs(room.configs, url)


@pytest.fixture
def page(news):
    return FrontPage(news)
