import json
import random
from datetime import UTC, date, datetime, timedelta

import pytest

from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.query.matching import match
from airflow_provider_monitor.query.parser import MAX_LENGTH, parse
from airflow_provider_monitor.query.text import Text
from airflow_provider_monitor.store import retention
from airflow_provider_monitor.store.queries import search as searching
from airflow_provider_monitor.store.queries.search import (
    Search,
    find_documents,
    groups_called,
    search_page,
    undelivered,
)
from airflow_provider_monitor.store.tables.documents import Revision
from tests.query.documents import document, random_document, random_query
from tests.ui.fleet import article

STORIES = {
    "Ferry": ("1969-07-20T12:00Z", "The night ferry leaves at ten."),
    "Bridge": ("2026-03-01T00:20+01:00", "A ferry of 50% more cars, by night."),
    "Market": ("2026-03-02T12:00Z", "港口市场重新开放 and हिन्दी समाचार"),
}
GROUPS = "groups: [{selector: section, children: true, extractors: {name: h2}}]"
RULES = "timezone: Europe/Madrid\nfilters: {title: [a], content: [.body]}\n"
RULES += "fields: {published: {css: time, attr: datetime}}"
FEW, MANY = ["paper/news", "paper/front"], ["paper/news", *(f"other/{n}" for n in range(200))]


@pytest.fixture
def news(room, site):
    for title, (moment, text) in STORIES.items():
        site.add(f"/{title}", article(title, text, f"<time datetime='{moment}'></time>"))
    listing = site.add("/news", "".join(f"<p><a href='/{title}'>{title}</a></p>" for title in STORIES))
    section = room.section(f"url: {listing}\n{RULES}")
    room.run(section)
    return section


@pytest.fixture
def find(room):
    def find(sections, query="", **options):
        with room.store.connection() as db:
            found = find_documents(db, Search(sections, parse(query) if query else None, **options))
            return [each.document.title for each in found]

    return find


def store(room, stories):
    revisions = [
        Revision(each.id, each.revision, each.id, "paper", FEW[0], "", "", [], True, None, each.fetched_at)
        for each in stories
    ]
    with room.store.write("paper") as tables:
        tables.documents.add(list(zip(revisions, stories, strict=True)), datetime.now(UTC))


def test_a_query_and_days_in_the_sections_zone_narrow_a_search(news, find):
    for sections in (FEW, MANY):
        assert find(sections) == ["Market", "Bridge", "Ferry"]
        assert find(sections, '"night ferry" OR 市场') == ["Market", "Ferry"]
        assert find(sections, "fer") == find(sections, "paper") == find(sections, "€") == []
        for query in ("", "ferry"):
            assert find(sections, query, since=date(2026, 3, 1), until=date(2026, 3, 1)) == ["Bridge"]
            assert find(sections, query, since=date.min, until=date(2026, 2, 28)) == ["Ferry"]
            assert find(sections, query, until=date(2026, 2, 28), zone="UTC") == ["Bridge", "Ferry"]
            assert find([each for each in sections if each != "paper/news"], query) == []
    with pytest.raises(UsageError, match="is later than the last"):
        find(FEW, since=date(2026, 3, 2), until=date(2026, 3, 1))


def test_a_story_is_found_in_the_group_of_a_section_that_listed_it_second(room, site, news, find):
    front = site.add("/front", "<section><h2>Lo Último</h2><p><a href='/Bridge'>Bridge</a></p></section>")
    room.run(room.section(f"url: {front}\n{RULES}\n{GROUPS}", "paper/front"))
    with room.store.connection() as db:
        [group] = groups_called(db, "lo ultimo", FEW)
        assert groups_called(db, group.key, FEW) == [group]
    assert find(FEW, placed_in=FEW, groups=[group.key]) == ["Bridge"]
    assert find(FEW, "ferry", placed_in=["paper/front"]) == ["Bridge"]
    assert find(FEW, placed_in=["paper/news"], groups=[group.key]) == []


def test_only_the_latest_text_is_found_until_it_is_pruned(room, site, news, find):
    room.let_pass(days=10)
    dated = f"<time datetime='{STORIES['Ferry'][0]}'></time>"
    site.add("/Ferry", article("Ferry", "The night boat leaves at ten.", dated))
    room.run(news, refetch=True)
    assert (find(FEW, "ferry night"), find(FEW, "text:ferry")) == (["Bridge", "Ferry"], ["Bridge"])

    retention.prune(room.settings, 30, document_days=5)

    assert find(FEW, "night") == find(FEW) == ["Ferry"]
    with room.store.connection() as db:
        assert search_page(db, Search(FEW, parse("night")), 0, 9).total == 1


def test_a_document_that_a_sink_lacks_is_undelivered(room, site, news):
    (room.home / "desk").write_text("in the way")
    ferry = site.add("/late", "<a href='/Ferry'>Ferry</a>")
    room.run(room.section(f"url: {ferry}\n{RULES}\nemit: [{{jsonl: desk}}]", "paper/late"))
    ids = {each["id"]: each["title"] for each in room.documents()}
    with room.store.connection() as db:
        assert [ids[id_] for id_ in undelivered(db, ids)] == ["Ferry"]


def test_the_index_finds_what_plain_evaluation_finds(room):
    dice, start = random.Random(18), datetime(2027, 1, 1, tzinfo=UTC)
    stories = [random_document(dice, id=str(n), fetched_at=start - timedelta(hours=n)) for n in range(40)]
    store(room, [random_document(dice, id=each.id) for each in stories[::4]])
    store(room, [each.replace(revision=2) for each in stories])
    texts, matches = list(map(Text, stories)), 0
    with room.store.connection() as db:
        for query in (parse(random_query(dice)) for _ in range(150)):
            plain = [
                (str(n), hits) for n, text in enumerate(texts) if (hits := match(query, text)) is not None
            ]
            page = search_page(db, Search(FEW, query), 0, 99)
            assert [(each.document.id, each.hits) for each in page.found] == plain, str(query)
            assert (page.total, page.is_exact) == (len(plain), True), str(query)
            matches += len(plain)
    assert 500 < matches < 4000


def test_huge_documents_words_and_queries_are_searched(room, find):
    huge = " ".join(f"{n:039}" for n in range(28_000))
    store(room, [document(huge, id="1", title="Huge"), document(f"{'x' * 3000}\0y", id="2", title="Word")])
    assert find(FEW, f"{27_999:039}") == ["Huge"]
    assert (find(FEW, f"{'x' * 3000} y"), find(FEW, "x" * 40)) == (["Word"], [])
    assert find(FEW, " OR ".join(f"w{n}" for n in range(MAX_LENGTH // 9)) + " OR y") == ["Word"]
    with room.store.connection() as db:
        assert search_page(db, Search(FEW, parse("y")), 0, 9).total == 1


def test_a_page_says_when_it_estimates_or_gives_up(room, monkeypatch):
    monkeypatch.setattr(searching, "MOST_COUNTED", 4)
    monkeypatch.setattr(searching, "MOST_READ", 6)
    store(room, [document("a b" if n % 2 else "b a", id=f"{n:02}") for n in range(20)])

    def page(query, skip):
        with room.store.connection() as db:
            found, *rest = search_page(db, Search(FEW, parse(query)), skip, 1)
        return [each.document.id for each in found], *rest

    assert page("a b", 19) == (["00"], 20, True, False, False)
    assert page('"b a"', 1) == (["16"], 10, False, True, False)
    assert page('"a a"', 0) == ([], 0, False, False, True)


def test_the_command_prints_matches_and_their_total(room, news):
    shown = room.command("search", "night NEAR/9 ferry", "--section", "paper", "--limit", "1")
    assert shown.stdout.startswith("2026-03-01  paper/news  Bridge\n")
    assert "A [ferry] of 50% more cars, by [night]." in shown.stdout
    assert shown.stderr.startswith("1 of 2 documents")
    [line] = room.command("search", "50%", "--since", "2026-03-01", "--json").stdout.splitlines()
    assert json.loads(line)["match"]["hits"] == [{"field": "text", "start": 11, "end": 14}]
    refused = room.command("search", "night w/5 ferry")
    assert (refused.returncode, refused.stderr.splitlines()[-1]) == (2, "night ▶w/5 ferry")
