"""Short rounds of the soak. Each ends by comparing the sink with what the paper printed."""

import pytest

from tests.soak import Soak


@pytest.fixture
def soak(tmp_path):
    with Soak(tmp_path, seed=1).serving() as soak:
        yield soak


def test_kills_lose_nothing_and_double_nothing(soak):
    assert "each once" in soak.kill_the_cli(12)


def test_failing_requests_only_delay_stories(soak):
    assert "each once" in soak.fail_requests(1)


def test_a_full_disk_gives_a_clear_message_and_loses_nothing(soak):
    assert "each once" in soak.fill_the_disk()


def test_a_redesign_in_mid_run_is_red_and_is_mended_by_repair_and_replay(soak):
    assert "each once" in soak.redesign()


def test_stories_arrive_while_parts_of_the_listings_change_their_markup(soak):
    assert "each once" in soak.change_parts_of_listings(5)
