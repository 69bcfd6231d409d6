"""Whole runs that fail or overlap."""

from concurrent.futures import ThreadPoolExecutor

from tests.small_paper import titles_of


def test_an_archive_that_cannot_be_written_fails_clearly_and_loses_nothing(room, news):
    news.list(["/a"])
    section = news.section()
    room.home.mkdir()
    (room.home / "archive").write_text("")

    failed = room.command("run", section)

    assert failed.returncode == 1
    assert "page archive" in failed.stderr
    assert "Traceback" not in failed.stderr
    (room.home / "archive").unlink()
    assert room.run(section).findings == []
    assert room.titles() == titles_of("/a")


def test_runs_at_once_deliver_each_story_once(room, news):
    paths = [f"/n{n}" for n in range(120)]
    news.list(paths, at="/one")
    news.list(paths[60:], at="/two")
    one, two = news.section(at="/one", name="paper/one"), news.section(at="/two", name="paper/two")

    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda section: room.command("run", section), [one] * 4 + [two] * 2))

    assert [result.stderr for result in results if result.returncode] == []
    assert room.titles() == titles_of(*paths)
    assert max(map(news.requests().count, paths[:60])) == 1
