"""Running the filters again over stored pages."""

from airflow_provider_monitor.pipeline.run_kinds.replay import differences
from tests.small_paper import title_of


def test_a_replay_makes_no_request_and_delivers_only_what_changed(room, news):
    news.write("/a", body='<p>Story.</p><p class="ad">Buy rope.</p>')
    news.write("/b", after="<address>Harbour Desk</address>")
    news.list(["/a", "/b", "/c"])
    room.run(news.section())
    news.requests()
    section = news.section(
        "fields: {desk: {css: address, vary: true}}",
        filters="filters: {title: li.story, content: {css: .body, discard: .ad}}\n",
    )

    foreseen = [
        after.text for found in differences(room.start(section, replay=True)) for _, after in found.documents
    ]
    assert len(room.documents()) == 3
    room.run(section, replay=True)
    room.run(section, replay=True)

    revisions = room.documents(revision=2)
    assert [(d["title"], d["fields"]["desk"]) for d in revisions] == [
        (title_of("/a"), None),
        (title_of("/b"), "Harbour Desk"),
    ]
    assert foreseen == [document["text"] for document in revisions]
    assert len(room.documents()) == 5
    assert news.requests() == []


def test_a_replay_finds_links_that_old_title_filters_missed(room, news):
    news.write("/missed")
    news.list(["/a"], more='<p class="brief"><a href="/missed">Missed</a></p>')
    room.run(news.section())
    news.list(["/a"])
    section = news.section(
        filters="filters: {title: [li.story, {css: .brief, optional: true}], content: .body}"
    )

    room.run(section, replay=True)

    assert news.why("/missed").state == "waiting"
    room.run(section)
    assert news.why("/missed").state == "delivered"


def test_a_replay_after_a_redesign_keeps_what_the_old_card_said(room, news):
    news.write("/a")
    news.list([], more='<li class="story"><img src="/a.jpg"><a href="/a">Harbour report a</a></li>')
    section = news.section()
    room.run(section)
    news.list(["/a", "/b"])
    room.run(section)
    room.run(section, replay=True)
    assert [d["image"] for d in room.documents(title=title_of("/a"))] == [f"{news.base}/a.jpg"]
