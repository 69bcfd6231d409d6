import pytest

from tests.alerts.desk import Desk
from tests.connecting import _plain_and_brisk, connect, receiver  # noqa: F401


@pytest.fixture
def desk(site, room):
    return Desk(site, room)
