import os

import pytest

from tests.newsroom import Newsroom
from tests.rendering import Site


@pytest.fixture(autouse=True, scope="session")
def _apart_from_real_stores():
    for name in [name for name in os.environ if name.startswith("MONITOR_") and name != "MONITOR_CHROMIUM"]:
        del os.environ[name]


@pytest.fixture
def room(tmp_path):
    room = Newsroom(tmp_path)
    yield room
    room.close()


@pytest.fixture
def site():
    with Site() as site:
        yield site
