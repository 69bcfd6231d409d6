"""A story arrives under one id, with its later changes and with nothing that only stands in for it."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from airflow_provider_monitor.extract.article import article as extraction
from airflow_provider_monitor.model.health import FindingKind
from tests.small_paper import prose

HEADLINE = "Night ferry returns to the islands"
WALL = {"title": "Allowance used up", "body": "<p>Come back next month, or open an account.</p>"}
TOPICS = ["Mayor resigns suddenly", "Storm closes bridge", "Rail strike postponed", "Museum buys painting"]
GALLERY = "filters: {title: li, content: .body, gallery: {css: figure, caption: p, credit: small}}\n"


def revisions(room, kind="article"):
    """For each id in order of arrival, its documents."""
    by_id = {}
    for document in room.documents(kind=kind):
        by_id.setdefault(document["id"], []).append(document)
    return list(by_id.values())


def shape(room):
    return [len(documents) for documents in revisions(room)]


def poll_for(room, section, hours, every=1):
    for _ in range(int(hours / every)):
        room.let_pass(hours=every, seconds=1)
        result = room.run(section)
    return result


@pytest.fixture
def section(room, news):
    """One story at /a, already delivered."""
    news.write("/a", HEADLINE, body=prose("a", 6))
    news.list({"/a": HEADLINE})
    section = news.section()
    room.run(section)
    return section


def stamp(**later):
    return (datetime.now(UTC) + timedelta(**later)).isoformat()


@pytest.mark.parametrize("keeps_title", [False, True])
def test_one_text_behind_many_headlines_is_red_and_the_stories_come_later(room, news, keeps_title):
    listed = {f"/s{n}": topic for n, topic in enumerate(TOPICS)}
    for path, topic in listed.items():
        news.write(path, topic if keeps_title else WALL["title"], body=WALL["body"] + prose("wall"))
    news.list(listed)
    section = news.section()

    assert poll_for(room, section, 3).broken[0].kind == FindingKind.FAILING
    assert room.documents() == []
    for path, topic in listed.items():
        news.write(path, topic, body=prose(topic))
    assert poll_for(room, section, 1).findings == []
    assert room.titles() == sorted(TOPICS)


def test_a_wall_that_shows_itself_one_article_at_a_time_is_made_good(room, news):
    section = news.section("revisit: []")
    for count in range(1, 4):
        news.write(f"/s{count - 1}", WALL["title"], body=prose("wall"))
        news.list({f"/s{n}": TOPICS[n] for n in range(count)})
        poll_for(room, section, 1)
    poll_for(room, section, 1)
    assert news.why("/s1").state == "waiting"
    for n in range(3):
        news.write(f"/s{n}", TOPICS[n], body=prose(n))

    poll_for(room, section, 2)

    assert sorted(documents[-1]["title"] for documents in revisions(room)) == sorted(TOPICS[:3])


def test_a_lone_notice_under_a_headline_is_a_warning_and_no_document(room, news):
    news.write("/a", **WALL)
    news.list({"/a": HEADLINE, "/b": "Harbour report b"})
    section = news.section()

    assert "nothing in common with its headline" in poll_for(room, section, 48, every=12).findings[0].message
    assert room.titles() == ["Harbour report b"]
    poll_for(room, section, 144, every=12)
    assert room.documents(title=WALL["title"])[0]["flags"] == ["partial"]


def test_a_notice_never_replaces_a_story(room, news, section):
    news.write("/a", **WALL)

    poll_for(room, section, 240, every=6)

    assert shape(room) == [1]
    assert news.why("/a").state == "delivered"


@pytest.mark.parametrize(("lasts", "expected"), [(True, [2]), (False, [1])])
def test_a_much_shorter_text_is_an_edit_only_if_it_lasts(room, news, section, lasts, expected):
    news.write("/a", HEADLINE, body=prose("a", 2))
    poll_for(room, section, 2)
    assert shape(room) == [1]
    if not lasts:
        news.write("/a", HEADLINE, body=prose("a", 6))

    poll_for(room, section, 2)

    assert shape(room) == expected


def test_a_text_far_under_its_declared_length_is_tried_again_and_then_flagged(room, news):
    declared = '<script type="application/ld+json">{"@type": "NewsArticle", "wordCount": 2000}</script>'
    news.write("/a", body=prose("a"), head=declared)
    news.list(["/a"])
    section = news.section()
    room.run(section)
    assert room.documents() == []

    room.run(section)

    assert room.documents()[0]["flags"] == ["partial"]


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


def test_the_end_of_a_redirect_is_not_requested_again(room, news, site):
    news.write("/story", HEADLINE, body=prose("a"))
    site.add("/short", status=302, headers={"Location": "/story"})
    news.list({"/short": HEADLINE})
    section = news.section()
    room.run(section)
    news.list({"/story": HEADLINE})
    news.requests()

    room.run(section)

    assert (news.requests(), shape(room)) == (["/"], [1])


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


def test_teasers_despite_a_login_are_red_and_all_read_again_when_it_works(room, news, monkeypatch):
    login = {"conn_type": "http", "host": news.base, "extra": {"cookies": {"session": "k7f3a9c1e5b2"}}}
    monkeypatch.setenv("AIRFLOW_CONN_PAPER", json.dumps(login))
    paths = [f"/s{n}" for n in range(14)]
    for path in paths:
        news.write(path, body=prose(path, 1), after='<div class="paywall">Subscribe to read on</div>')
    news.list(paths)
    section = news.section("revisit: []\nfetch: {connection: paper}")
    assert "Renew the login" in poll_for(room, section, 2).broken[0].message
    for path in paths:
        news.write(path, body=prose(path, 5))

    assert room.run(section).findings == []
    assert [[document["flags"] for document in each] for each in revisions(room)] == [
        [["paywalled"], []]
    ] * 14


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


@pytest.mark.parametrize(
    ("headlines", "extra"),
    [
        (TOPICS, '<img src="/offer.jpg" width="600" height="400">'),
        (TOPICS, "<p>Quote the code c9e{n}4b.</p>"),
        (["항구 축제 개막", "버스 요금 인상 확정", "새 도서관 다음 달 개관"], ""),
    ],
)
def test_a_wall_is_known_despite_a_picture_a_reference_or_its_script(room, news, headlines, extra):
    listed = {f"/s{n}": headline for n, headline in enumerate(headlines)}
    for n, path in enumerate(listed):
        news.write(path, WALL["title"], body=WALL["body"] + prose("wall", 1) + extra.format(n=n))
    news.list(listed)

    assert poll_for(room, news.section(), 3).broken[0].kind == FindingKind.FAILING
    assert room.documents() == []


@pytest.mark.parametrize("player", ['<video src="/{n}.mp4"></video>', '<div data-video-id="{n}"></div>'])
def test_videos_that_share_a_blurb_are_no_wall(room, news, player):
    for n, topic in enumerate(TOPICS):
        news.write(f"/v{n}", topic, body=player.format(n=n) + prose("blurb", 2))
    news.list({f"/v{n}": topic for n, topic in enumerate(TOPICS)})

    assert room.run(news.section()).findings == []
    assert room.titles() == sorted(TOPICS)


def test_two_headlines_that_are_sent_to_one_unrelated_page_wait_for_their_stories(room, news, site):
    listed = {"/s0": TOPICS[0], "/s1": TOPICS[1]}
    news.write("/shop", "Pick an offer", body=prose("shop"))
    for path in listed:
        site.add(path, status=302, headers={"Location": "/shop"})
    news.list(listed)
    section = news.section()
    room.run(section)
    assert room.documents() == []

    for path, topic in listed.items():
        news.write(path, topic, body=prose(topic))
    poll_for(room, section, 2)

    assert room.titles() == sorted(listed.values())


@pytest.mark.parametrize("is_dated", [False, True])
def test_a_long_unrelated_page_never_replaces_a_story_that_is_still_listed(room, news, section, is_dated):
    news.write("/a", "Closed for repairs", body=prose("wall", 6), published=stamp() if is_dated else None)

    poll_for(room, section, 8)

    assert shape(room) == [1]


def test_a_live_blog_that_drops_its_old_entries_goes_on(room, news, section):
    for n in range(8):
        news.write("/a", HEADLINE, body=f"<p>Crossing {n} has left the quay.</p>" + prose("new", 2))
        poll_for(room, section, 1)

    [story] = revisions(room)
    assert story[-1]["text"].startswith("Crossing")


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


def test_a_section_that_lists_an_old_address_gets_the_page_as_it_is_now(room, news, section):
    room.let_pass(days=20)
    news.write("/a", TOPICS[0], body=prose("today", 6), published=stamp())
    news.list({"/a": TOPICS[0]}, at="/two")

    room.run(news.section(at="/two", name="paper/two"))

    assert room.titles() == sorted([HEADLINE, TOPICS[0]])
