"""`why` finds a story from a pasted address, says what it ignored, and takes no story for another."""

import json
from datetime import UTC, datetime
from urllib.parse import quote

import pytest
from sqlalchemy import insert

from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.urls import url_key
from airflow_provider_monitor.store.queries.link_history import link_history
from airflow_provider_monitor.store.schema import aliases, links

SITE = "https://www.paper.example"
THROUGH_GO = "the redirect through `go.example`"


def store(room, *paths, document=None):
    common = {"section": "paper/news", "titles": "[]", "pages": "[]", "failures": 0, "reason": "delivered"}
    common |= {"state": "delivered", "first_seen": datetime(2027, 1, 2, tzinfo=UTC)}
    rows = [
        common | {"key": url_key(url), "headline": json.dumps({"url": url}), "document_id": document or url}
        for url in (SITE + path for path in paths)
    ]
    with room.store.write("paper") as tables:
        tables.links.db.execute(insert(links), rows)


@pytest.mark.parametrize(
    ("stored", "pasted", "ignored"),
    [
        ("/a", f"{SITE}/a", []),
        ("/a?x=1&y=2", f"{SITE}/a?y=2&amp;x=1", []),
        ("/a", f"{SITE}/a?CMP=share&zz=7", ["the parameter `CMP=share`", "the parameter `zz=7`"]),
        ("/a", f"{SITE}/a?utm_source=x", ["the parameter `utm_source=x`"]),
        ("/a", f"{SITE}/a#top", ["the fragment `#top`"]),
        ("/a", f"(see {SITE}/a).", ["`(see` before the address", "`).` after the address"]),
        ("/a_(b)", f"{SITE}/a_(b),", ["`,` after the address"]),
        ("/a", "m.paper.example/a", ["the host `m.paper.example`, stored as `www.paper.example`"]),
        ("/a/", f"{SITE}/a/amp/", ["the path `/a/amp/`, stored as `/a/`"]),
        ("/a.html", f"{SITE}/a.amp.html", ["the path `/a.amp.html`, stored as `/a.html`"]),
        ("/a?pos=3", f"{SITE}/a", ["the stored link's parameter `pos=3`"]),
        (
            "/a?ref=home",
            f"{SITE}/a?ref=x",
            ["the parameter `ref=x`", "the stored link's parameter `ref=home`"],
        ),
        ("/a?id=2", f"{SITE}/a?s=09&id=2.", ["`.` after the address", "the parameter `s=09`"]),
        ("/a,b", f"{SITE}/a%2Cb", ["the path `/a%2Cb`, stored as `/a,b`"]),
        ("/é", f"{SITE}/%25C3%25A9", ["the path `/%25C3%25A9`, stored as `/%C3%A9`"]),
        ("/a?q=b+c", f"{SITE}/a?q=b%20c", []),
        ("/#/a", f"{SITE}/?ref=x#/a", ["the parameter `ref=x`"]),
        (
            "/a",
            f"<{SITE}/a?ocid=x>",
            ["`<` before the address", "`>` after the address", "the parameter `ocid=x`"],
        ),
        ("/a", f"https://go.example/url?q={SITE}/a&sa=D", [THROUGH_GO]),
        (
            "/a",
            f"https://go.example/l.php?u={quote(SITE + '/a?ref=x', '')}&h=1",
            [THROUGH_GO, "the parameter `ref=x`"],
        ),
        (
            "/a",
            f"https://go.example/?url={quote(f'https://go.example/?u={quote(SITE)}/a', '')}",
            [THROUGH_GO] * 2,
        ),
        ("/a?id=1", f"https://go.example/web/2027/{SITE}/a?id=1", [THROUGH_GO]),
        ("/a", f"https://go.example/v3/__{SITE}/a__;!!x$", [THROUGH_GO]),
        ("/a", "https://go.example/amp/s/www.paper.example/a", [THROUGH_GO]),
    ],
)
def test_a_pasted_address_finds_its_story(room, stored, pasted, ignored):
    store(room, stored, "/ab", "/a/b")
    found = room.why(pasted)
    assert (found.document_id, found.ignored) == (SITE + stored, ignored)


@pytest.mark.parametrize(
    ("stored", "pasted"),
    [
        (["/a?id=1"], "/a?id=2"),
        (["/a?id=1"], "/a?id=12&ref=x"),
        (["/a?id=1"], "/a?p=2"),
        (["/a?ref=1"], "/a?ref=2"),
        (["/a?story=ferry"], "/a?story=budget"),
        (["/a", "/a?id=1"], "/a?id=2"),
        (["/a?cat=3", "/a?cat=3&id=1"], "/a?cat=3&id=2"),
        (["/a?id=1", "/a?id=2"], "/a"),
        (["/a"], "/a#/story/2"),
    ],
)
def test_another_story_at_the_same_path_is_only_similar(room, stored, pasted):
    store(room, *stored)
    found = room.why(SITE + pasted)
    assert (found.state, found.document_id) == ("unknown", None)
    assert [other.url for other in found.similar] == [SITE + path for path in stored]


def test_links_that_differ_but_gave_one_document_are_one_story(room):
    store(room, "/a?sid=1", "/a?sid=2", document="one")
    assert room.why(f"{SITE}/a").document_id == "one"


def test_a_story_is_found_among_many_at_one_path(room):
    store(room, *(f"/a?cat=3&id={number}&pos=1" for number in range(2000)))
    assert room.why(f"{SITE}/a?id=999&ref=x&cat=3").url == f"{SITE}/a?cat=3&id=999&pos=1"
    assert room.why(f"{SITE}/a?id=2000&cat=3").state == "unknown"
    assert room.why(f"{SITE}/a?cat=3").state == "unknown"


def test_an_alias_is_found_and_one_that_is_no_address_is_passed_over(room):
    store(room, "/a")
    link = room.why(f"{SITE}/a").placements[0].link
    with room.store.write("paper") as tables:
        keys = [f"{SITE}/moved?pos=1", f"guid:{SITE}/b"]
        tables.links.db.execute(insert(aliases), [{"key": key, "link": link} for key in keys])
    assert room.why(f"{SITE}/moved?ref=x").url == f"{SITE}/a"
    assert room.why(f"{SITE}/b").state == "unknown"


@pytest.mark.parametrize("pasted", ["/a?id=1&ref=x", "/a?id=2"])
def test_a_hidden_section_gives_nothing_away(room, pasted):
    store(room, "/a?id=1")
    with room.store.connection() as db:
        found = link_history(db, SITE + pasted, visible=set())
    assert (found.state, found.ignored, found.similar) == ("unknown", [], [])


@pytest.mark.parametrize("pasted", ["ftp://x", "", "no address"])
def test_what_is_no_address_is_refused(room, pasted):
    with pytest.raises(UsageError, match="not a web address"):
        room.why(pasted)


def test_the_command_says_what_it_ignored_and_what_is_similar(room):
    store(room, "/a?id=1")
    pasted = f"{SITE}/a?id=1&ref=x"
    assert "Ignored the parameter `ref=x`" in room.command("why", pasted).stdout
    assert json.loads(room.command("why", pasted, "--json").stdout)["ignored"] == ["the parameter `ref=x`"]
    assert f"other stories:\n  {SITE}/a?id=1 (delivered" in room.command("why", f"{SITE}/a?id=2").stdout


def test_a_referrer_is_not_taken_for_the_story(room):
    store(room, "/a")
    assert room.why(f"{SITE}/b?ref={SITE}/a").state == "unknown"
