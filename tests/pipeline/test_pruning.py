"""What runs do after old pages and documents were pruned."""

from airflow_provider_monitor.store.retention import prune
from tests.small_paper import prose, title_of, titles_of


def test_pruning_removes_pages_and_nothing_is_delivered_again(room, news):
    news.write("/a", body=prose("a"))
    news.list(["/a"])
    section = news.section()
    room.run(section)
    assert prune(room.settings, 30)["files"] == 0

    removed = prune(room.settings, 0, document_days=0)

    assert (removed["pages"], removed["document texts"]) == (1, 1)
    news.write("/copy", title=title_of("/a"), body=prose("a"))
    news.list(["/copy", "/a"])
    room.let_pass(hours=3)
    assert room.run(section).findings == room.run(section, replay=True).findings == []
    assert len(room.documents()) == 1
    assert news.why("/copy").state == "duplicate"


def test_pruning_keeps_the_page_of_a_quarantined_link(room, news):
    news.list(["/a"])
    room.run(news.section("fields: {desk: {css: .desk, required: true}}"))
    prune(room.settings, 0)

    room.run(news.section(), replay=True)

    assert room.titles() == titles_of("/a")
