import pytest

from tests.small_paper import prose
from tests.versions import HEADLINE


@pytest.fixture
def section(room, news):
    """One story at /a, already delivered."""
    news.write("/a", HEADLINE, body=prose("a", 6))
    news.list({"/a": HEADLINE})
    section = news.section()
    room.run(section)
    return section
