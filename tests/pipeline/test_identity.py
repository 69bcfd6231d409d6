import pytest

from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.runner import run_stage
from tests.small_paper import article, cards, prose, titles_of

GROUPS = "groups: {selector: section, children: true, prefix: home-, extractors: {name: h2}}\n"


def test_one_story_under_two_slugs_is_one_document(room, news):
    news.write("/old", title="Quay reopens", body=prose("quay"))
    news.write("/new", title="Quay reopens", body=prose("quay"))
    news.write("/other", title="Quay reopens", body=prose("another quay"))
    news.list(["/old", "/new", "/other"])

    room.run(news.section())

    assert len(room.documents()) == 2
    assert news.why("/new").state == "duplicate"
    assert news.why("/new").document_id == news.why("/old").document_id


@pytest.mark.parametrize("order", [("/a", "/a/amp"), ("/a/amp", "/a")])
def test_a_canonical_link_joins_copies_whatever_their_dates(room, news, order):
    news.write("/a", title="Quay", published="2026-05-01T08:00Z")
    news.write("/a/amp", title="Quay", published="2026-05-03T08:00Z", head='<link rel="canonical" href="/a">')
    section = news.section()
    for count in (1, 2):
        news.list(order[:count])
        room.run(section)

    [document] = room.documents()
    assert news.why("/a").document_id == news.why("/a/amp").document_id == document["id"]


def test_a_notice_repeated_on_another_day_is_delivered_again(room, news):
    for day in (1, 2):
        news.write(f"/d{day}", title="Tides", published=f"2026-05-0{day}T08:00Z")
    news.list(["/d1", "/d2"])

    room.run(news.section())

    assert len(room.documents()) == 2


def test_a_canonical_link_to_the_home_page_joins_nothing(room, news):
    for path in ("/a", "/b"):
        news.write(path, head='<link rel="canonical" href="/">')
    news.list(["/a", "/b"])

    room.run(news.section())

    assert sorted(document["url"] for document in room.documents()) == [f"{news.base}/a", f"{news.base}/b"]
    assert any("canonical" in event.text for event in news.why("/a").history)


def test_pages_with_nothing_to_read_are_not_each_others_duplicates(room, news):
    for path in ("/a", "/b"):
        news.write(path, title="Video", body='<video src="v.mp4"></video>')
    news.list(["/a", "/b"])

    room.run(news.section())

    assert [document["flags"] for document in room.documents()] == [["partial"], ["partial"]]


@pytest.mark.parametrize(("vary", "documents"), [("true", 1), ("false", 2)])
def test_a_field_that_may_vary_is_no_part_of_identity(room, news, vary, documents):
    for path, price in (("/a", "4"), ("/b", "5")):
        news.write(path, title="Fish", body=prose("fish"), after=f'<b class="price">{price}</b>')
    news.list(["/a", "/b"])

    room.run(news.section(f"fields: {{price: {{css: .price, type: price, vary: {vary}}}}}"))

    assert len(room.documents()) == documents


def test_a_missing_required_field_quarantines_until_the_config_is_mended(room, news):
    news.write("/a", after="<address>Harbour Desk</address>")
    news.list(["/a"])
    room.run(news.section("fields: {desk: {css: .desk, required: true}}"))
    assert (news.why("/a").state, room.documents()) == ("quarantined", [])
    assert "`desk`" in news.why("/a").reason
    news.requests()

    room.run(news.section("fields: {desk: {css: address, required: true}}"))

    assert room.documents()[0]["fields"] == {"desk": "Harbour Desk"}
    assert news.requests() == ["/"]


def test_why_follows_a_redirect_and_any_spelling(room, news, site):
    site.add("/short", status=301, headers={"Location": "/story/?b=2&a=1"})
    news.write("/story/")
    news.list(["/short"])
    room.run(news.section())

    for spelling in ("/short/", "/short?utm_medium=x#top", "/story/?b=2&a=1", "/story?a=1&b=2"):
        assert news.why(spelling).state == "delivered"
    assert room.why(news.base.removeprefix("http://") + "/short").state == "delivered"
    assert news.why("/story/?b=3").state == "unknown"


def test_a_story_in_two_sections_is_fetched_once_and_goes_once_to_each_sink(room, news):
    news.list(["/a"], at="/one")
    news.list(["/b", "/a"], at="/two")
    room.run(news.section(at="/one", name="paper/one"))

    room.run(news.section("emit: [{jsonl: documents}, {jsonl: desk}]", at="/two", name="paper/two"))

    assert news.requests().count("/a") == 1
    assert room.titles() == room.titles("desk") == titles_of("/a", "/b")
    [copy] = room.documents("desk", id=news.why("/a").document_id)
    assert (copy["section"], copy["rank"]) == ("paper/two", 2)
    assert [(p.section, p.state) for p in news.why("/a").placements] == [
        ("paper/one", "delivered"), ("paper/two", "delivered"),
    ]  # fmt: skip


def test_two_sites_do_not_share_identity(room, news):
    news.list(["/a"])
    room.run(news.section(name="one/news"))
    room.run(news.section(name="two/news"))

    assert len({document["id"] for document in room.documents()}) == 2


def front(news, **groups):
    news.list([path for paths in groups.values() for path in paths])
    news.site.add(
        "/", "".join(f"<section><h2>{name}</h2>{cards(paths)}</section>" for name, paths in groups.items())
    )


def test_sinks_take_groups_by_key_or_prefix_wherever_a_story_stands(room, news):
    front(news, Top=["/a", "/b"], Sport=["/b", "/c"], Spa=["/d"])
    emit = "emit: [{jsonl: sport, groups: home-sport}, {jsonl: s, groups: {starts_with: home-sp}}]"

    room.run(news.section(GROUPS + emit))

    assert room.titles("sport") == titles_of("/b", "/c")
    assert {document["pocket"]["key"] for document in room.documents("sport")} == {"home-sport"}
    assert room.titles("s") == titles_of("/b", "/c", "/d")
    assert news.why("/a").state == "excluded"


def test_a_story_that_moves_into_a_group_reaches_that_groups_sink(room, news):
    front(news, Top=["/a"], Rest=["/b"])
    section = news.section(GROUPS + "emit: [{jsonl: documents}, {jsonl: top, groups: home-top}]")
    room.run(section)
    front(news, Top=["/b"], Rest=["/a"])

    room.run(section)

    assert room.titles() == room.titles("top") == titles_of("/a", "/b")
    assert room.run(section).is_quiet


def test_a_pocket_set_by_the_title_filter_stays(room, news):
    front(news, Top=["/a", "/b"])
    filters = "filters: {title: [li, {css: 'li:last-child', pocket: {key: chosen}}], content: .body}\n"

    room.run(news.section(GROUPS, filters=filters))

    assert [document["pocket"]["key"] for document in room.documents()] == ["home-top", "chosen"]


def test_a_revisit_delivers_a_change_as_a_revision_and_ignores_the_rest(room, news):
    news.list(["/a", "/b"])
    section = news.section()
    room.run(section)
    news.write("/a", body="<p>Now with more to tell.</p>")
    news.write("/b", after="<footer>It is now noon</footer>")
    assert room.run(section).is_quiet
    room.let_pass(hours=2, minutes=1)

    room.run(section)

    first, second = room.documents(id=news.why("/a").document_id)
    assert (first["revision"], second["revision"], second["text"]) == (1, 2, "Now with more to tell.")
    assert len(room.documents()) == 3


def test_revisits_end_after_the_last_one(room, news):
    news.list(["/a"])
    section = news.section("revisit: [0.01s]")
    room.run(section)
    room.run(section)

    assert room.run(section).is_quiet
    assert news.requests().count("/a") == 2


def test_a_changed_headline_has_the_story_read_again_but_a_rotating_one_does_not(room, news):
    section = news.section()
    news.list({"/a": "Fire at the quay"})
    room.run(section)
    news.write("/a", body="<p>The fire is out.</p>")
    for headline in ("Quay fire is out", "Fire at the quay", "Quay fire is out"):
        news.list({"/a": headline})
        room.run(section)

    assert [(d["revision"], d["headline"]) for d in room.documents()] == [
        (1, "Fire at the quay"),
        (2, "Quay fire is out"),
    ]
    assert news.requests().count("/a") == 2


def test_a_revision_reaches_the_sinks_of_other_sections(room, news):
    news.list({"/a": "First"}, at="/one")
    news.list({"/a": "First"}, at="/two")
    one, two = (
        news.section(at="/one", name="paper/one"),
        news.section("emit: {jsonl: desk}", "/two", "paper/two"),
    )
    room.run(one)
    room.run(two)
    news.write("/a", body="<p>More.</p>")
    news.list({"/a": "Second"}, at="/one")

    room.run(one)
    room.run(two)

    assert (
        [d["revision"] for d in room.documents()] == [d["revision"] for d in room.documents("desk")] == [1, 2]
    )
    assert news.requests().count("/a") == 2


def test_an_article_over_two_pages_is_partial_until_its_second_page_comes(room, news, site):
    news.write("/a", body="<p>One.</p>", after='<a rel="next" href="/a?p=2">Next</a>')
    site.add("/a?p=2", status=400)
    news.list(["/a"])
    section = news.section()
    room.run(section)
    site.add("/a?p=2", article("Harbour report a", "<p>Two.</p>", after='<a rel="next" href="/a">Next</a>'))

    room.run(section)

    assert [(d["text"], d["flags"]) for d in room.documents()] == [("One.", ["partial"]), ("One.\nTwo.", [])]
    assert room.run(section).is_quiet


def test_a_gallery_with_one_url_a_slide_is_one_gallery(room, news):
    for number, path in enumerate(["/a", "/a/2", "/a/3"], 1):
        following = (
            f'<a class="on" href="/a/{number + 1}">On</a>' if number < 3 else '<a class="on" href="/a">On</a>'
        )
        slide = f'<figure><img src="/{number}.jpg"><figcaption>View number {number}</figcaption></figure>'
        news.write(path, title="Views", after=slide + following)
    news.list(["/a"])

    room.run(
        news.section(filters="filters: {title: li, content: .body, gallery: {css: figure, next: a.on}}\n")
    )

    assert room.documents(kind="gallery")[0]["text"] == "View number 1\nView number 2\nView number 3"


def test_a_section_delivers_its_own_and_shared_stories_and_leaves_the_rest_to_their_section(room, news):
    news.list(["/own", "/shared"], at="/one")
    news.list(["/shared"], at="/two")
    slow = room.start(news.section(at="/one", name="paper/one"))
    for stage in (Stage.LISTING, Stage.TITLES, Stage.FETCH, Stage.CONTENT, Stage.DEDUP):
        run_stage(slow, stage)
    two = news.section(at="/two", name="paper/two")

    room.run(two)

    assert room.titles() == titles_of("/shared")
    assert room.run(two).is_quiet
    assert run_stage(slow, Stage.EMIT).counts == {"documents": 1, "articles": 1, "stories": 2}
