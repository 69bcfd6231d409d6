"""A block page or a notice is never delivered in place of an article."""

import pytest

from airflow_provider_monitor.model.health import FindingKind
from tests.newspaper import DemoBlock
from tests.small_paper import prose
from tests.versions import HEADLINE, poll_for, revisions, shape, stamp

NOTICE = {"title": "Allowance used up", "body": "<p>Come back next month, or open an account.</p>"}
TOPICS = ["Mayor resigns suddenly", "Storm closes bridge", "Rail strike postponed", "Museum buys painting"]


@pytest.mark.parametrize("block", list(DemoBlock))
def test_block_pages_never_become_documents_or_duplicates(room, paper, demo, block):
    blocked = [story.path for story in paper.listed("local")[:2]]
    paper.overrides |= dict.fromkeys(blocked, block)
    room.run(demo / "local.yaml")
    base = room.documents()[0]["url"].partition("/local/")[0]
    assert [room.why(base + path).state for path in blocked] == ["waiting", "waiting"]
    assert len(room.titles()) == 14
    paper.overrides.clear()

    room.run(demo / "local.yaml")

    assert len(room.titles()) == 16


@pytest.mark.parametrize("keeps_title", [False, True])
def test_one_text_behind_many_headlines_is_red_and_the_stories_come_later(room, news, keeps_title):
    listed = {f"/s{n}": topic for n, topic in enumerate(TOPICS)}
    for path, topic in listed.items():
        news.write(path, topic if keeps_title else NOTICE["title"], body=NOTICE["body"] + prose("wall"))
    news.list(listed)
    section = news.section()

    assert poll_for(room, section, 3).broken[0].kind == FindingKind.FAILING
    assert room.documents() == []
    for path, topic in listed.items():
        news.write(path, topic, body=prose(topic))
    assert poll_for(room, section, 1).findings == []
    assert room.titles() == sorted(TOPICS)


def test_a_block_page_that_shows_itself_one_article_at_a_time_is_made_good(room, news):
    section = news.section("revisit: []")
    for count in range(1, 4):
        news.write(f"/s{count - 1}", NOTICE["title"], body=prose("wall"))
        news.list({f"/s{n}": TOPICS[n] for n in range(count)})
        poll_for(room, section, 1)
    poll_for(room, section, 1)
    assert news.why("/s1").state == "waiting"
    for n in range(3):
        news.write(f"/s{n}", TOPICS[n], body=prose(n))

    poll_for(room, section, 2)

    assert sorted(documents[-1]["title"] for documents in revisions(room)) == sorted(TOPICS[:3])


def test_a_lone_notice_under_a_headline_is_a_warning_and_no_document(room, news):
    news.write("/a", **NOTICE)
    news.list({"/a": HEADLINE, "/b": "Harbour report b"})
    section = news.section()

    assert "nothing in common with its headline" in poll_for(room, section, 48, every=12).findings[0].message
    assert room.titles() == ["Harbour report b"]
    poll_for(room, section, 144, every=12)
    assert room.documents(title=NOTICE["title"])[0]["flags"] == ["partial"]


def test_a_notice_never_replaces_a_story(room, news, section):
    news.write("/a", **NOTICE)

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


@pytest.mark.parametrize(
    ("headlines", "extra"),
    [
        (TOPICS, '<img src="/offer.jpg" width="600" height="400">'),
        (TOPICS, "<p>Quote the code c9e{n}4b.</p>"),
        (["항구 축제 개막", "버스 요금 인상 확정", "새 도서관 다음 달 개관"], ""),
    ],
)
def test_a_block_page_is_known_despite_a_picture_a_reference_or_its_script(room, news, headlines, extra):
    listed = {f"/s{n}": headline for n, headline in enumerate(headlines)}
    for n, path in enumerate(listed):
        news.write(path, NOTICE["title"], body=NOTICE["body"] + prose("wall", 1) + extra.format(n=n))
    news.list(listed)

    assert poll_for(room, news.section(), 3).broken[0].kind == FindingKind.FAILING
    assert room.documents() == []


@pytest.mark.parametrize("player", ['<video src="/{n}.mp4"></video>', '<div data-video-id="{n}"></div>'])
def test_videos_that_share_a_blurb_are_no_block_page(room, news, player):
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
