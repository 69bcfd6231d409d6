import shutil
from unittest.mock import patch

import feedparser
import pytest

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.model.errors import RenamedError, UsageError
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.runner import run_stage
from airflow_provider_monitor.pipeline.upkeep import rename as renaming
from airflow_provider_monitor.pipeline.upkeep.alert_names import renamed_alerts
from airflow_provider_monitor.pipeline.watch.watch import Watch
from airflow_provider_monitor.store.queries.alerts import alert_statuses
from airflow_provider_monitor.store.retention import prune
from tests.small_paper import prose, title_of, titles_of

SINKS = "emit: [{jsonl: documents}, {atom: feeds}]"
WITH_WARC_REFS = ("pages.warc_ref", "links.pages", "links.fingerprint", "listings.page")


@pytest.fixture
def rename(room):
    return lambda old, new: renaming.rename(old, new, room.settings, room.store)


@pytest.fixture
def config(news, room):
    """A section with two stories, and a second address of the first."""
    news.write("/a", body=prose("a"))
    news.write("/copy", title_of("/a"), body=prose("a"))
    news.list(["/a", "/b", "/copy"])
    room.alert("client", "query: harbour\nsections:\n- gazette/town  # its own paper\n")
    path = news.section(SINKS, name="gazette/town")
    room.run(path)
    return path


@pytest.mark.parametrize(
    ("old", "new", "id_"),
    [
        ("gazette", "post", "post/town"),
        ("gazette/town", "post/city", "post/city"),
    ],
)
def test_ids_are_kept_and_nothing_is_repeated(news, room, config, rename, columns_with, old, new, id_):
    first = news.why("/a").document_id

    rename(old, new)

    as_last_read = ("alerts.source", "alerts.config")
    assert columns_with(old) <= {
        "former_names.former",
        "salts.name",
        "salts.salt",
        *as_last_read,
        *WITH_WARC_REFS,
    }
    assert not config.exists()
    news.write("/again", title_of("/a"), body=prose("a"))
    news.list(["/a", "/b", "/copy", "/c", *["/again"] * (old == "gazette")])
    for hours in (0, 3):
        room.let_pass(hours=hours)
        assert not room.run(room.configs / f"{id_}.yaml").broken
    assert room.titles() == room.titles("alerts") == titles_of("/a", "/b", "/c")
    assert [len(feedparser.parse(feed).entries) for feed in room.home.glob("feeds/*/*.xml")] == [3]
    news.write("/a", body=prose("a", 4))
    room.run(room.configs / f"{id_}.yaml", refetch=True)
    assert [(each["id"], each["section"]) for each in room.documents(revision=2)] == [(first, id_)]


@pytest.mark.parametrize("step", ["_move", "_write"])
def test_a_rename_that_was_killed_is_finished_by_the_next(news, room, config, rename, step):
    with patch.object(renaming, step, side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        rename("gazette", "post")
    rename("gazette", "post")

    news.list(["/a", "/b", "/c"])
    room.run(room.configs / "post/town.yaml")
    assert room.titles() == room.titles("alerts") == titles_of("/a", "/b", "/c")
    assert [len(feedparser.parse(feed).entries) for feed in room.home.glob("feeds/*/*.xml")] == [3]


def test_the_old_name_can_be_used_again_and_its_pages_are_still_pruned(news, room, config, rename):
    rename("gazette", "post")
    news.list(["/a"], at="/other")
    room.run(news.section(at="/other", name="gazette/other"))
    assert len({each["id"] for each in room.documents(title=title_of("/a"))}) == 2
    pages = set(room.home.glob("archive/gazette/town/*/*"))

    room.let_pass(days=2)
    prune(room.settings, page_days=1)

    assert len(pages) > len(set(room.home.glob("archive/gazette/town/*/*"))) == 1  # the listing is in use


def test_a_folder_that_was_moved_by_hand_stops_with_the_command(news, room, config):
    moved = config.parent.rename(room.configs / "post")
    news.list(["/a"], at="/added")
    news.section(at="/added", name="post/added")

    stopped = room.command("run", moved)
    assert (stopped.returncode, stopped.stderr.count("`monitor rename gazette post`")) == (1, 2)
    assert room.command("rename", "gazette", "post/").returncode == 0

    for path in (moved / "town.yaml", moved / "added.yaml"):
        assert not room.run(path).broken
    assert room.titles() == titles_of("/a", "/b")


@pytest.mark.parametrize(("name", "at"), [("post/city", "/?utm_source=list"), ("post/town", "/town")])
def test_a_move_is_recognised_although_the_url_was_edited(news, room, config, name, at):
    shutil.rmtree(config.parent)
    with pytest.raises(RenamedError, match="monitor rename gazette post"):
        room.run(news.section(at=at, name=name))


def test_an_alert_that_names_a_file_which_was_renamed_by_hand_is_warned_of(room, config):
    room.run(config.rename(config.with_stem("city")))
    with room.store.connection() as db:
        [status] = alert_statuses(db)
    assert "no section `gazette/town`" in status.findings[0].message


def test_a_file_that_was_moved_to_a_known_site_stops_too(news, room, config):
    news.list(["/z"], at="/post")
    room.run(news.section(at="/post", name="post/news"))
    with pytest.raises(RenamedError, match="monitor rename gazette/town post/city"):
        room.run(config.rename(room.configs / "post/city.yaml"))


def test_a_run_under_way_and_an_old_checkout_stop(room, config, rename, tmp_path):
    checkout = shutil.copytree(room.configs, tmp_path / "checkout")
    run, loaded_before = room.start(config), room.start(config)
    run_stage(run, Stage.LISTING)

    rename("gazette", "post")

    with pytest.raises(RenamedError, match="during this run"):
        run_stage(run, Stage.TITLES)
    with pytest.raises(RenamedError, match="is now post/town"):
        run_stage(loaded_before, Stage.LISTING)
    with pytest.raises(RenamedError, match="is now post/town"):
        room.run(checkout / "gazette/town.yaml")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("sites: [gazette, gazette-2, 'gazette']", "sites: [post, gazette-2, 'post']"),
        ("sites:\r\n  - a\r\n\r\n  - gazette\r\n", "sites:\r\n  - a\r\n\r\n  - post\r\n"),
        ("sections: [gazette, gazette/gazette]", "sections: [gazette, post/gazette]"),
    ],
)
def test_only_the_sites_name_changes_in_an_alert(room, before, after):
    path = room.alert("client", "")
    path.write_bytes(f"{before}\nquery: the gazette\n".encode())
    assert renamed_alerts(path.parent, "gazette", "post", ["gazette/town"], {}) == {
        path: f"{after}\nquery: the gazette\n"
    }


def test_a_section_does_not_move_out_of_an_alert_by_losing_its_sites_tag(news, room, config, rename):
    defaults = config.with_stem("_site")
    defaults.write_text(f"{defaults.read_text()}tags: local\n")
    room.alert("locals", "query: harbour\ntags: local")
    room.run(config)
    news.section(at="/post", name="post/news")

    with pytest.raises(UsageError, match=r"locals\.yaml covers gazette/town by a tag"):
        rename("gazette/town", "post/town")

    config.write_text(f"{config.read_text()}\ntags: local")
    rename("gazette/town", "post/town")
    assert (room.configs / "post/town.yaml").exists()


def test_a_story_that_only_a_check_has_seen_is_delivered_under_the_new_name(news, room, rename):
    news.list(["/a"])
    room.alert("client", "query: harbour\nsites: paper")
    room.run(path := news.section("watch: 1m"), has_watcher=True)
    watch = Watch("paper/news", load_section(path).config_digest(), room.settings, room.store)
    watch.step()
    news.list(["/brief", "/a"])
    room.let_pass(minutes=2)
    assert watch.step()
    news.list(["/a"])

    rename("paper", "post")

    assert not room.run(room.configs / "post/news.yaml", has_watcher=True).broken
    assert room.titles() == room.titles("alerts") == titles_of("/a", "/brief")


def test_a_wrong_call_changes_nothing(news, room, config, rename):
    room.run(news.section(name="post/news"))
    news.section(name="unused/news")
    room.alert("towns", "query: harbour\nsections: town")
    for old, new, message in [
        ("gazette/town", "gazette/city", "towns.yaml covers gazette/town and not gazette/city"),
        ("gazette", "post", "history of its own"),
        ("gazette", "unused", "both"),
        ("gazette", "The Post", "lower-case"),
        ("gazette/town", "../town", "lower-case"),
        ("gazette", "gazette/city", "two sites"),
        ("gazete", "times", "no section or site"),
    ]:
        with pytest.raises(UsageError, match=message):
            rename(old, new)
    assert room.run(config).is_quiet
