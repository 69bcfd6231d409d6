import pytest

from airflow_provider_monitor.extract.dom.html import parse_markup
from airflow_provider_monitor.extract.selectors.derive import derive_selectors


def derive(markup, **options):
    """Elements that say `yes` are wanted, and those that say `no` are avoided."""
    root = parse_markup(markup)
    return derive_selectors(root.xpath("//*[text()='yes']"), root.xpath("//*[text()='no']"), **options)


def test_a_meaningful_name_beats_a_presentational_one():
    assert derive('<div class="col-wide mt article-body">yes</div><div>no</div>') == [".article-body"]


@pytest.mark.parametrize(
    "name", ["css-1x9kq2", "kPbZBw", "post-4411", "_1643obv1", "first", "tag-ferry", "md:flex"]
)
def test_generated_and_temporary_names_are_never_used(name):
    assert derive(f'<p class="{name}" id="{name}">yes</p><p>no</p>', strict=True) == []


@pytest.mark.parametrize(
    ("name", "kept"), [("Card_title__x7Yz2", "Card_title__"), ("StoryLink-cxRzVg", "StoryLink-")]
)
def test_the_part_before_a_hash_is_used(name, kept):
    assert derive(f'<p class="{name}">yes</p><p>no</p>') == [f'[class*="{kept}"]']


def test_an_ancestor_tells_like_elements_apart():
    assert derive('<ul class="latest"><li><a>yes</a></ul><ul><li><a>no</a></ul>') == [".latest a"]


def test_a_wrong_match_is_let_in_only_where_it_saves_a_wanted_one():
    markup = '<p class="item">yes</p><p class="item">no</p><p>no</p><p>no</p>'
    assert (derive(markup), derive(markup, strict=True)) == ([".item"], [])


def test_the_limit_keeps_the_selectors_that_match_most():
    markup = '<p class="lead">yes</p><p>no</p>' + '<p class="story">yes</p>' * 3
    assert derive(markup, limit=1, strict=True) == [".story"]


@pytest.mark.parametrize("name", ["box-march", "sommerspezial", "xmas-closed", "promoNavidad"])
def test_names_from_the_calendar_are_never_used(name):
    assert derive(f'<p class="{name}">yes</p><p>no</p>', strict=True) == []
