import os
import signal

import pytest

from tests.newsroom import Newsroom
from tests.postgres import ensure_postgres, running_postgres
from tests.rendering import Site
from tests.small_paper import SmallPaper


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="keep each store in a throwaway PostgreSQL")


def pytest_sessionstart(session):
    # A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if session.config.getoption("postgres"):
        ensure_postgres()  # before parallel workers can race to install it


@pytest.fixture(autouse=True, scope="session")
def _apart_from_real_stores():
    for name in [name for name in os.environ if name.startswith("MONITOR_") and name != "MONITOR_CHROMIUM"]:
        del os.environ[name]


@pytest.fixture(scope="session")
def postgres(pytestconfig):
    if not pytestconfig.getoption("postgres"):
        pytest.skip("needs --postgres")
    with running_postgres() as server:
        yield server


@pytest.fixture
def store_url(request):
    """A new PostgreSQL database, or None for the home folder's SQLite."""
    if request.config.getoption("postgres"):
        with request.getfixturevalue("postgres").database() as url:
            yield url
    else:
        yield None


@pytest.fixture
def room(tmp_path, store_url):
    room = Newsroom(tmp_path, store_url)
    yield room
    room.close()


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def news(site, room):
    return SmallPaper(site, room)
