from datetime import UTC, date, datetime, timedelta

import pytest

from airflow_provider_monitor.demo.stories import SECTIONS, Feature
from airflow_provider_monitor.model.errors import UsageError
from tests.newspaper import Newspaper


def test_titles_and_bodies_stay_distinct_over_a_week(paper):
    paper.advance(timedelta(days=7))
    extras = [paper.publish("local") for _ in range(50)]
    stories = [story for section in SECTIONS for story in paper.stories(section)]
    assert set(extras) < set(stories)
    for part in ("path", "title", "text"):
        assert len({getattr(story, part) for story in stories}) == len(stories)


def test_new_stories_appear_on_top_as_time_passes(paper):
    before = paper.stories("sport")
    paper.advance(timedelta(minutes=15))
    assert paper.stories("sport")[3:] == before


def test_a_quiet_paper_publishes_only_on_request(paper):
    quiet = Newspaper(paper.now, quiet=True)
    quiet.advance(timedelta(days=3))
    extra = quiet.publish("sport")
    assert quiet.stories("sport") == [extra, *paper.stories("sport")]


def test_a_published_story_tops_others_of_the_same_second(paper):
    assert paper.stories("local")[0].published == paper.now
    first, second = paper.publish("local"), paper.publish("local")
    assert paper.listed("local")[:2] == [second, first]


def test_a_restarted_paper_still_has_the_earlier_stories(paper):
    story = paper.listed("local")[0]
    assert Newspaper(paper.now + timedelta(days=2)).story("local", story.number) == story
    assert Newspaper(paper.now - timedelta(days=2)).story("local", story.number) is None


def test_a_past_day_is_cut_in_the_papers_zone(paper):
    stories = paper.stories("local", date(2027, 1, 10))
    assert [story.published.astimezone(UTC).day for story in stories] == [10, 10, 10, 10, 9]


@pytest.mark.parametrize("section", SECTIONS)
def test_the_first_poll_shows_every_feature_at_any_time_of_day(paper, section):
    for minutes in range(0, 24 * 60, 17):
        features = [s.feature for s in Newspaper(paper.now + timedelta(minutes=minutes)).listed(section, 2)]
        assert len(features) == 16
        assert set(features) >= set(Feature) - {Feature.CLICK_SLIDER}
        assert features.count(Feature.CLICK_SLIDER) in ((1, 2) if section == "culture" else (0,))


def test_edits_add_up_and_keep_the_path(paper):
    story = paper.listed("local")[0]
    paper.edit(story, title="Corrected")
    edited = paper.edit(story, paragraph="An update.")
    assert (edited.path, edited.title) == (story.path, "Corrected")
    assert edited.paragraphs == (*story.paragraphs, "An update.")
    assert paper.listed("local")[0] == edited


def test_wrong_calls_name_their_cause(paper):
    with pytest.raises(UsageError, match="`weather`; use local"):
        paper.publish("weather")
    with pytest.raises(UsageError, match="time zone"):
        Newspaper(paper.now.replace(tzinfo=None))
    with pytest.raises(UsageError, match="year after 2020"):
        Newspaper(datetime(1999, 1, 1, tzinfo=UTC))
