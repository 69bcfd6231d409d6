import pytest

from airflow_provider_monitor.extract.dom.html import parse_markup
from airflow_provider_monitor.extract.gallery.captions import is_own_figure


@pytest.mark.parametrize(
    ("classes", "is_own"),
    [("sidebar", True), ("lead-picture ads-after", True), ("ad", False), ("author", False)],
)
def test_a_captioned_picture_is_the_articles_unless_it_is_an_advert_or_a_portrait(classes, is_own):
    root = parse_markup(f'<div class="{classes}"><img src="/crane.jpg"><p class="caption">A crane.</p></div>')
    assert is_own_figure(root.find(".//div")) is is_own
