from datetime import UTC, date, datetime

import pytest
from sqlalchemy import update

from airflow_provider_monitor.model.document import Document
from airflow_provider_monitor.store.queries.documents import Search, find_documents
from airflow_provider_monitor.store.schema import documents
from tests.ui.fleet import article

STORIES = {
    "Ferry": ("1969-07-20", "The night ferry leaves at ten."),
    "Bridge": ("2026-03-01", "A ferry of 50% more cars, by night."),
    "Market": ("2026-03-02", "港口市场重新开放 and हिन्दी समाचार"),
}
GROUPS = "groups: [{selector: section, children: true, extractors: {name: h2}}]"
FEW, MANY = ["paper/news", "paper/front"], ["paper/news", *(f"other/{n}" for n in range(200))]


@pytest.fixture
def find(room, site):
    for title, (day, text) in STORIES.items():
        site.add(f"/{title}", article(title, text, f"<time datetime='{day}T12:00:00Z'></time>"))
    rules = "filters: {title: [a], content: [.body]}\nfields: {published: {css: time, attr: datetime}}"
    news = site.add("/news", "".join(f"<p><a href='/{title}'>{title}</a></p>" for title in STORIES))
    front = site.add("/front", "<section><h2>Top</h2><p><a href='/Bridge'>Bridge</a></p></section>")
    room.run(room.section(f"url: {news}\n{rules}"))
    room.run(room.section(f"url: {front}\n{rules}\n{GROUPS}", "paper/front"))

    def find(*arguments, **options):
        with room.store.connection() as db:
            found = find_documents(db, Search(*arguments, **options))
            return [Document.model_validate_json(body).title for body in found]

    return find


@pytest.mark.parametrize("sections", [FEW, MANY], ids=["few", "many"])
def test_words_phrases_and_days_narrow_a_search(find, sections):
    assert find(sections) == ["Market", "Bridge", "Ferry"]
    assert find(sections, "NIGHT ferry") == ["Bridge", "Ferry"]
    assert find(sections, '"night ferry"') == ["Ferry"]
    assert find(sections, "bridge 50%") == ["Bridge"]
    assert find(sections, "fer") == find(sections, "paper") == []
    for words in ("", "ferry"):
        assert find(sections, words, since=date(2026, 3, 1), until=date(2026, 3, 1)) == ["Bridge"]
        assert find(sections, words, until=date(2026, 2, 28)) == ["Ferry"]
        assert find([each for each in sections if each != "paper/news"], words) == []


def test_words_are_found_in_scripts_with_marks_or_without_spaces(find):
    assert find(FEW, "市场") == find(FEW, "समाचार") == ["Market"]


def test_a_story_is_found_in_the_group_of_a_section_that_listed_it_second(find):
    assert find(FEW, placed_in=FEW, group="top") == find(FEW, "ferry", ["paper/front"]) == ["Bridge"]
    assert find(FEW, placed_in=["paper/news"], group="top") == []


def test_a_pruned_text_is_no_longer_found(find, room):
    with room.store.transaction("paper") as db:
        db.execute(
            update(documents)
            .where(documents.c.published < datetime(2000, 1, 1, tzinfo=UTC))
            .values(body=None)
        )
    assert find(FEW, "ferry") == ["Bridge"]
