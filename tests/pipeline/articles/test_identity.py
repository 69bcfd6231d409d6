"""Which pages are one article, and which are not."""

import pytest

from tests.small_paper import prose, titles_of
from tests.versions import HEADLINE, poll_for, revisions, shape, stamp

TOPICS = ["Mayor resigns suddenly", "Storm closes bridge", "Rail strike postponed", "Museum buys painting"]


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


def test_short_pages_with_one_text_are_one_story_only_if_nothing_else_differs(room, news):
    blurb = "<p>Watch our latest report.</p>"
    for n in range(4):
        news.write(f"/v{n}", "Video", body=f'{blurb}<video src="/{n}.mp4"></video>')
    for path in ("/n1", "/n2", "/n3"):
        news.write(path, "Ferry cancelled", body="<p>No ferry today.</p>")
    videos = {f"/v{n}": topic for n, topic in enumerate(TOPICS)}
    news.list(videos | {"/n1": "Ferry cancelled", "/n2": "Ferry cancelled"})
    section = news.section("revisit: []")
    room.run(section)
    news.list({"/n3": "Ferry cancelled"})

    poll_for(room, section, 48, every=48)

    assert room.titles() == ["Ferry cancelled"] * 2 + ["Video"] * 4


@pytest.mark.parametrize("is_dated", [True, False])
def test_each_edition_at_one_address_is_a_story(room, news, is_dated):
    section = news.section()
    news.write("/briefing")
    news.list({"/briefing": "Your morning briefing"})
    for day in range(5):
        news.write("/briefing", "Morning briefing", body=prose(day), published=stamp() if is_dated else None)
        room.run(section)
        poll_for(room, section, 20, every=4)
        room.let_pass(hours=4)

    assert shape(room) == [1] * 5


def test_a_first_report_that_is_rewritten_keeps_its_id(room, news):
    news.write("/a", "Fire at the quay", body="<p>A fire is burning. More soon.</p>", published=stamp())
    news.list({"/a": "Fire at the quay"})
    section = news.section()
    room.run(section)
    news.write("/a", "Warehouse lost in quay fire", body=prose("fire"), published=stamp(hours=2))

    poll_for(room, section, 2)

    assert shape(room) == [2]


@pytest.mark.parametrize("tie", ["redirect", "canonical", "number", "feed id", "time"])
def test_an_edited_story_at_a_new_address_is_a_revision(room, news, site, tie):
    old, new = (f"/man-{word}-over-quay-fire" + "-884120" * (tie == "number") for word in ("held", "charged"))
    published = stamp() if tie == "time" else None
    section = news.section(at="/feed")
    for path, title, paragraphs in ((old, "Man held", 3), (new, "Man charged", 4)):
        head = f'<link rel="canonical" href="{old}">' * (tie == "canonical")
        news.write(path, title, body=prose("fire", paragraphs), published=published, head=head)
        guid = "fire-1" if tie == "feed id" else path[1:]
        item = f'<item><link>{news.base}{path}</link><guid isPermaLink="false">{guid}</guid></item>'
        site.add("/feed", f"<rss><channel>{item}</channel></rss>")
        if tie == "redirect" and path == new:
            site.answers[old] = site.answers[new]
            site.add(new, status=301, headers={"Location": old})
        poll_for(room, section, 1)

    poll_for(room, section, 30, every=10)

    assert [[document["title"] for document in each] for each in revisions(room)] == [
        ["Man held", "Man charged"]
    ]


def test_unrelated_stories_that_share_a_canonical_link_and_a_number_stay_apart(room, news):
    paths = {f"/desk-55501/story-{name}": topic for name, topic in zip("abcd", TOPICS, strict=True)}
    for path, topic in paths.items():
        news.write(path, topic, body=prose(topic), head='<link rel="canonical" href="/desk-55501/story-a">')
    news.list(paths)

    room.run(news.section())

    assert shape(room) == [1] * 4


@pytest.mark.parametrize("address", ["/notices/{n}", "/match/7700123/part-{n}", "/news/202701/notice-{n}"])
def test_stories_from_one_template_that_are_listed_side_by_side_stay_apart(room, news, address):
    title, published, section = "Flood warning for the coast", stamp(hours=-1), news.section()
    paths = [address.format(n=name) for name in ("north", "south", "west")]
    for count, path in enumerate(paths, 1):
        body = f"<p>Roads close at {path}.</p>" + prose("advice")
        news.write(path, title, body=body, published=published)
        news.list(dict.fromkeys(paths[:count], title))
        poll_for(room, section, 1)

    assert shape(room) == [1, 1, 1]


def test_a_story_that_moves_with_a_new_title_and_lead_is_known_by_its_time(room, news, site):
    published, section = stamp(hours=-1), news.section()
    news.write("/old", HEADLINE, body=prose("a", 6), published=published)
    news.list({"/old": HEADLINE})
    room.run(section)
    site.add("/old", status=404)
    news.write("/new", "Island boat is back", body=prose("lead", 1) + prose("a", 6), published=published)
    news.list({"/new": "Island boat is back"})

    poll_for(room, section, 48, every=6)

    assert [[document["flags"] for document in story] for story in revisions(room)] == [[[], []]]


def test_a_later_entry_of_one_page_is_delivered(room, news, site):
    def publish(*names):
        news.write(
            "/log", body="".join(f"<p>The {name} is closed until further notice.</p>" for name in names)
        )
        items = "".join(f"<item><title>Closure</title><link>/log#{name}</link></item>" for name in names)
        site.add("/feed", f"<rss><channel>{items}</channel></rss>")
        room.run(news.section(at="/feed"))

    publish("quay", "bridge")
    assert len(room.documents()) == 1
    publish("quay", "bridge", "tunnel")
    assert sorted("tunnel" in document["text"] for document in room.documents()) == [False, True]
