"""When an article is fetched again, and which changes make a revision."""

import pytest

from airflow_provider_monitor.extract.article import article as extraction
from tests.small_paper import prose
from tests.versions import HEADLINE, poll_for, revisions, shape, stamp

TOPICS = ["Mayor resigns suddenly", "Storm closes bridge", "Rail strike postponed", "Museum buys painting"]
GALLERY = "filters: {title: li, content: .body, gallery: {css: figure, caption: p, credit: small}}\n"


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


def test_a_copy_for_phones_that_leaves_something_out_revises_nothing(room, news, section):
    news.write("/a/amp", HEADLINE, body=prose("a", 5), head='<link rel="canonical" href="/a">')
    news.list({"/a/amp": HEADLINE})

    poll_for(room, section, 3)

    assert (shape(room), news.why("/a/amp").state) == ([1], "duplicate")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Updated {} minutes ago", [1]),
        ("Hace {} horas | 1.2{}0 visitas", [1]),
        ("{}分钟前", [1]),
        ("{} people were hurt.", [2]),
        ("Home 2, Away {}", [2]),
    ],
)
def test_ages_and_counters_are_no_change_but_other_numbers_are(room, news, line, expected):
    section = news.section()
    for number in (5, 7):
        news.write("/a", body=f"{prose('a')}<p>{line.format(number, number)}</p>")
        news.list(["/a"])
        poll_for(room, section, 2, every=2)

    assert shape(room) == expected


def test_a_quiet_story_costs_a_handful_of_requests_and_revisits_are_conditional(room, news, site):
    news.write("/a")
    site.answers["/a"].headers["ETag"] = '"one"'
    news.list(["/a"])

    poll_for(room, news.section(), 240, every=2)

    asked = [headers["If-None-Match"] for path, headers in site.requests if path == "/a"]
    assert asked == [None, '"one"', '"one"', None, None, None]


@pytest.mark.parametrize("is_marked", [True, False])
def test_a_story_is_followed_while_it_is_live_or_keeps_changing(room, news, is_marked):
    live = '<script type="application/ld+json">{"@type": "LiveBlogPosting"}</script>' * is_marked
    section = news.section()
    for entries in range(2, 9):
        news.write("/a", body=prose("live", entries), head=live)
        news.list(["/a"])
        poll_for(room, section, 0.5 if is_marked else 2, every=0.5 if is_marked else 2)
    poll_for(room, section, 0.5 if is_marked else 4, every=0.5 if is_marked else 4)  # the pauses grow
    assert revisions(room)[0][-1]["text"].count("\n") == 7

    poll_for(room, section, 96, every=6)
    news.list(["/b"])
    news.requests()
    poll_for(room, section, 96, every=24)
    assert "/a" not in news.requests()


@pytest.mark.parametrize("sign", ["lastmod", "fragment", "summary"])
def test_a_listing_that_announces_a_change_has_the_story_read_again(room, news, site, sign):
    def announce(number):
        pages = {
            "lastmod": f"<urlset><url><loc>{news.base}/a</loc><lastmod>{stamp()}</lastmod></url></urlset>",
            "fragment": f'<li class="story"><a href="/a#entry-{number}">{HEADLINE}</a></li>',
            "summary": f'<li class="story"><a href="/a">{HEADLINE}</a><p>Boat {number} sails at ten.</p>',
        }
        site.add("/", pages[sign])
        news.write("/a", HEADLINE, body=prose("a", number))

    section = news.section("revisit: []")
    for number in (3, 4):
        announce(number)
        poll_for(room, section, 72, every=72)

    assert shape(room) == [2]


def test_a_sitemap_that_always_announces_changes_is_heeded_less_and_less(room, news, site):
    news.write("/a")
    section = news.section("revisit: []")
    for _ in range(96):
        site.add("/", f"<urlset><url><loc>{news.base}/a</loc><lastmod>{stamp()}</lastmod></url></urlset>")
        poll_for(room, section, 0.25, every=0.25)

    assert 3 < news.requests().count("/a") <= 8


@pytest.mark.parametrize(("status", "hours"), [(410, 2), (404, 34)])
def test_a_story_that_is_gone_for_good_is_removed_once_and_may_return(
    room, news, site, section, status, hours
):
    site.add("/a", status=status)
    poll_for(room, section, hours, every=2)
    [[first, removed]] = revisions(room)
    assert (removed["flags"], removed["text"]) == (["removed"], first["text"])
    room.run(section, replay=True)
    poll_for(room, section, 72, every=12)
    assert shape(room) == [2]

    news.write("/a", HEADLINE, body=prose("a", 6))
    room.run(section, urls=[f"{news.base}/a"])

    assert [document["flags"] for document in revisions(room)[0]] == [[], ["removed"], []]


def test_a_passing_404_and_a_story_that_moved_remove_nothing(room, news, site, section):
    site.add("/a", status=404)
    poll_for(room, section, 6)
    news.write("/a", HEADLINE, body=prose("a", 6))
    news.write("/moved", HEADLINE, body=prose("a", 6))
    news.list({"/moved": HEADLINE})
    poll_for(room, section, 12, every=4)
    site.add("/a", status=410)

    poll_for(room, section, 48, every=6)

    assert shape(room) == [1]


def test_a_corrected_credit_and_a_withdrawn_gallery_are_revisions(room, news):
    section = news.section(filters=GALLERY)
    for credit in ("Harbour Desk", "Estuary Pictures", None):
        slides = "".join(
            f'<figure><img src="/{n}.jpg"><p>View {n}</p><small>{credit}</small></figure>' for n in "12"
        )
        news.write("/a", body=prose("a"), after=slides if credit else "")
        room.run(section, urls=[f"{news.base}/a"])

    [gallery] = revisions(room, "gallery")
    assert [(d["slides"][0]["credit"], d["flags"]) for d in gallery] == [
        ("Harbour Desk", []), ("Estuary Pictures", []), ("Estuary Pictures", ["removed"]),
    ]  # fmt: skip
    assert shape(room) == [1]


def test_a_release_that_reads_pages_differently_revises_only_what_the_publisher_changed(
    room, news, monkeypatch
):
    for path, topic in (("/a", "a"), ("/copy", "a"), ("/b", "b")):
        news.write(path, f"Harbour report {topic}", body=prose(topic))
    news.list(["/a", "/copy", "/b"])
    section = news.section()
    room.run(section)
    joined = extraction._joined
    monkeypatch.setattr(extraction, "_joined", lambda contents: joined(contents).replace(" ", "_"))
    news.write("/b", body=prose("b", 4))

    poll_for(room, section, 2, every=2)

    assert shape(room) == [1, 2]


def test_refetch_takes_links_by_day_state_or_flag(room, news):
    news.write("/old", published="2020-03-04T10:00Z")
    news.write("/empty", body="")
    news.write("/a")
    news.list(["/old", "/empty", "/a", "/advert"])
    section = news.section(filters="filters: {title: {css: li, exclude: advert}, content: .body}")
    room.run(section)

    def requested(*options):
        news.requests()
        assert room.command("run", section, "--refetch", *options).returncode == 0
        return sorted(news.requests())

    assert requested() == ["/a", "/empty", "/old"]
    assert requested("--since", "2020-03-04", "--until", "2020-03-04") == ["/old"]
    assert requested("--flag", "partial") == ["/empty"]
    assert requested("--state", "excluded") == ["/advert"]
    assert "is no state or flag" in room.command("run", section, "--refetch", "--flag", "odd").stderr


def test_a_pointer_to_another_story_that_rotates_is_no_change(room, news):
    news.list({"/a": HEADLINE})
    section = news.section()
    for n, topic in enumerate(TOPICS):
        news.write("/a", HEADLINE, body=prose("a") + f'<p>Read also: <a href="/s{n}">{topic}</a></p>')
        poll_for(room, section, 25, every=25)

    assert shape(room) == [1]


def test_a_story_that_leads_to_the_front_page_for_good_is_removed(room, news, site, section):
    news.list(["/b"])
    site.add("/a", status=301, headers={"Location": "/"})

    poll_for(room, section, 72, every=12)

    assert [document["flags"] for document in revisions(room)[0]] == [[], ["removed"]]
