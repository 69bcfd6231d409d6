import pytest

from airflow_provider_monitor.extract.response.pagination import next_listing_page
from airflow_provider_monitor.extract.selectors.pagination import draft_pagination
from tests.capture.pages import URL, page


@pytest.mark.parametrize(
    "pager",
    [
        '<a href="?page={back}">Newer</a> <a href="?page={on}">Older</a>',
        '<a class="prev" href="?page={back}">x</a> <a class="next" href="?page={on}">y</a>',
        '<a href="?page={back}">{back}</a> <b>{here}</b> <a href="?page={on}">{on}</a>',
        '<li><a href="?page={back}">{back}</a><li class="active">{here}<li><a href="?page={on}">{on}</a>',
    ],
)
def test_the_next_link_also_leads_on_from_later_pages(pager):
    def numbered(here):
        return page(f"<ul>{pager.format(back=here - 1, here=here, on=here + 1)}</ul>", f"{URL}?page={here}")

    assert next_listing_page(numbered(5), draft_pagination(numbered(2), ())) == f"{URL}?page=6"


def test_more_news_in_another_section_is_no_pagination():
    assert draft_pagination(page('<a href="/sport/">More news</a>'), ()) is None
