"""A sink that fails loses nothing, and delays no other."""

from airflow_provider_monitor.model.health import FindingKind
from tests.small_paper import titles_of


def test_a_sink_that_fails_delays_only_itself_and_catches_up(room, news):
    news.list(["/a"])
    section = news.section("emit: [{jsonl: blocked}, {jsonl: documents}]")
    room.home.mkdir()
    (room.home / "blocked").write_text("a file, where a folder should be")
    assert room.run(section).broken[0].kind == FindingKind.SINK
    assert (room.titles(), news.why("/a").state) == (titles_of("/a"), "waiting")
    (room.home / "blocked").unlink()

    assert room.run(section).findings == []
    assert room.titles() == room.titles("blocked") == titles_of("/a")
    assert news.why("/a").state == "delivered"


def test_documents_waiting_for_a_mistyped_sink_go_to_the_mended_one(room, news):
    news.list(["/a"])
    room.home.mkdir()
    (room.home / "typo").write_text("")
    room.run(news.section("emit: {jsonl: typo}"))

    assert room.run(news.section()).findings == []
    assert room.titles() == titles_of("/a")
