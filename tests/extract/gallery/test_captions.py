import pytest

from airflow_provider_monitor.extract.dom.html import parse_markup
from airflow_provider_monitor.extract.gallery.captions import caption_of, is_own_figure
from airflow_provider_monitor.extract.vocabulary.story_kinds import FIRST_SLIDE_COUNTER


@pytest.mark.parametrize(
    ("classes", "is_own"),
    [("sidebar", True), ("lead-picture ads-after", True), ("ad", False), ("author", False)],
)
def test_a_captioned_picture_is_the_articles_unless_it_is_an_advert_or_a_portrait(classes, is_own):
    root = parse_markup(f'<div class="{classes}"><img src="/crane.jpg"><p class="caption">A crane.</p></div>')
    assert is_own_figure(root.find(".//div")) is is_own


@pytest.mark.parametrize("counter", ["1/12", "1 of 12", "1 av 12", "1 из 12"])
def test_a_slides_counter_is_known_in_the_same_languages_everywhere(counter):
    slide = parse_markup(f'<div><img src="/crane.jpg"><p>{counter}</p><p>A crane.</p></div>').find(".//div")
    assert caption_of(slide, []) == "A crane."
    assert FIRST_SLIDE_COUNTER.search(counter)
