import gzip
import subprocess
from pathlib import Path

import feedparser
import pytest
from warcio import ArchiveIterator

from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.pipeline.compaction import compact
from airflow_provider_monitor.pipeline.upkeep.forget import Erasure
from airflow_provider_monitor.sinks.atom import AtomSink
from airflow_provider_monitor.store.queries.sections import section_ids
from airflow_provider_monitor.store.schema import metadata, section_column
from tests.newsroom import MONITOR
from tests.small_paper import prose, titles_of

WORD = "zanzibar"  # in each part of the story, and nowhere else
TITLE = f"The {WORD} ferry is held at the quay"
SLIDES = "".join(
    f'<figure><img src="/{n}.jpg"><figcaption>{WORD} view {n}</figcaption></figure>' for n in "12"
)
FILTERS = "filters: {title: li, content: .body, gallery: figure}\n"
SINKS = "emit: [{jsonl: documents}, {atom: feeds}]"


def write_story(news, path="/story", paragraphs=3):
    news.write(path, TITLE, body=f"<p>It came from {WORD}.</p>{prose('story', paragraphs)}", after=SLIDES)


@pytest.fixture
def config(news, room):
    """Two sections list the story, which has a gallery, two revisions and a second address."""
    write_story(news), write_story(news, "/copy")
    news.list({"/story": TITLE, "/copy": TITLE, "/other": "Harbour report other"})
    room.alert("client", "query: ferry\nemit: [{atom: alerts}, {jsonl: documents/client}]")
    room.alert("mistyped", "query: (")  # so that the queue keeps its rows
    path = news.section(SINKS, filters=FILTERS)
    room.run(path)
    write_story(news, paragraphs=4)
    room.run(path, urls=[f"{news.base}/story"])
    room.run(news.section(SINKS, name="paper/front", filters=FILTERS))
    return path


@pytest.fixture
def traces(room, columns_with):
    """The columns and the files that have the word, in any byte. JSON Lines cannot be changed."""

    def find():
        files = [f for f in room.home.rglob("*") if f.is_file() and "documents" not in f.parts]
        # Another process reads SQLite's files, since closing one here would drop our locks on it.
        contents = {
            f: subprocess.check_output(["cat", f]) if ".db" in f.name else f.read_bytes() for f in files
        }
        unpacked = {f: gzip.decompress(raw) if f.suffix == ".gz" else raw for f, raw in contents.items()}
        # The search index stores only the letters in which a word differs from the one before.
        return columns_with(WORD) | {f for f, raw in unpacked.items() if WORD[2:].encode() in raw.lower()}

    return find


def forget(room, name):
    return Erasure(name, room.settings, room.store).carry_out()


def test_no_byte_of_a_story_is_left(news, room, config, traces):
    room.let_pass(days=4)
    assert compact(room.settings, jsonl_days=1)["merged archive files"]
    assert {"documents.body", "links.headline", "sections.headlines", "matches.clipping"} < traces()
    named = list(Erasure(f"{news.base}/story", room.settings, room.store).out_of_reach())

    assert forget(room, f"{news.base}/story?utm_source=mail")[0] == []

    assert traces() == set()
    assert {Path(file).parents[2].name for file in named} == {"documents", "client"}
    assert [len(feedparser.parse(feed).entries) for feed in room.home.glob("feeds/*/*.xml")] == [1, 1]
    for file in room.home.rglob("*.warc.gz"):
        with file.open("rb") as stream:
            assert {record.rec_type for record in ArchiveIterator(stream)} <= {
                "warcinfo",
                "response",
                "metadata",
            }
    assert room.run(config, replay=True).reports["dedup"].counts == {"unchanged": 1}


def test_the_feed_that_an_alert_had_before_it_was_renamed_is_erased_too(news, room, config, traces):
    (room.configs / "_alerts/client.yaml").rename(room.configs / "_alerts/customer.yaml")
    room.run(config)
    assert room.home / "alerts/_alerts/client.xml" in traces()

    forget(room, f"{news.base}/story")

    assert traces() == set()


def test_a_forgotten_story_is_not_collected_again(news, room, config, traces):
    forget(room, f"{news.base}/story")
    delivered = len(room.documents())
    write_story(news, "/moved", paragraphs=4)
    news.list({"/story": TITLE, "/other": "Harbour report other", "/moved": "Moved"})
    news.requests()

    for params in ({}, {"refetch": True}, {"urls": [f"{news.base}/story"]}):
        assert not room.run(config, **params).broken
    assert not room.run(news.section(name="paper/later", filters=FILTERS)).broken

    assert "/story" not in news.requests()
    assert len(room.documents()) == delivered
    assert {news.why(path).state for path in ("/story", "/copy", "/moved")} == {"excluded"}
    room.store.wipe_deleted()
    assert traces() == set()


def test_a_short_headline_goes_too_and_its_listing_gives_later_stories(news, room, traces):
    listed = {"/story": f"{WORD} held"}
    news.list(listed, headers={"ETag": '"1"'})
    room.run(config := news.section())

    forget(room, f"{news.base}/story")
    assert traces() == set()

    news.list(listed | {"/new": "Harbour report new"}, headers={"ETag": '"2"'})
    assert not room.run(config).findings
    assert room.run(config).is_quiet
    assert not room.run(config, replay=True).broken
    assert (traces(), news.why("/new").state) == (set(), "delivered")


def test_a_later_finding_does_not_quote_a_story_that_is_still_listed(news, room, traces):
    listed = {"/story": TITLE} | {f"/{n}": f"Harbour report number {n} on the tides" for n in range(5)}
    news.list(listed)
    room.run(config := news.section())
    forget(room, f"{news.base}/story")

    news.list(listed, kind="redesigned")
    result = room.run(config)

    assert f"{news.base}/story" in result.broken[0].message
    assert traces() == set()


def test_a_story_that_is_on_its_way_to_a_sink_needs_a_second_go(news, room, traces, monkeypatch):
    write, failures = AtomSink.write, []

    def write_after_forget(sink, batch):
        failures.extend(forget(room, f"{news.base}/story")[0])
        write(sink, batch)

    monkeypatch.setattr(AtomSink, "write", write_after_forget)
    write_story(news), news.list({"/story": TITLE})
    room.run(news.section(SINKS))

    assert failures == ["atom:feeds/paper/news.xml: a run is writing the story to it just now"]
    assert (forget(room, f"{news.base}/story")[0], traces()) == ([], set())


def test_a_site_is_erased_and_others_are_not(news, room, config, traces):
    news.list(["/kept"], at="/post")
    room.run(news.section(at="/post", name="post/news"))
    config.with_stem("front").unlink()

    forget(room, "paper")

    assert traces() == set()
    assert not list(room.home.glob("archive/paper/*/*/*"))
    with room.store.read() as tables:
        assert tables.documents.latest(news.why("/kept").document_id).title == "Harbour report kept"
        assert sorted(section_ids(tables.links.db)) == ["paper/news", "post/news"]
    before = room.titles()
    news.list(["/story", "/other", "/new"])
    assert not room.run(config).broken
    assert room.titles() == sorted([*before, *titles_of("/new")])


def test_it_asks_first_and_names_what_it_cannot_change(news, room):
    news.list(["/story"])
    room.run(news.section(SINKS))

    def answering(answer):
        command = [MONITOR, "forget", f"{news.base}/story"]
        return subprocess.run(command, env=room.environment, input=answer, capture_output=True, text=True)

    refused = answering("")
    assert (refused.returncode, news.why("/story").state) == (2, "delivered")
    assert f"  {news.base}/story\n" in refused.stdout
    assert ".jsonl" in refused.stdout
    assert "atom:feeds/paper/news.xml" in refused.stdout
    assert (answering("y\n").returncode, news.why("/story").state) == (0, "excluded")
    for name in (f"{news.base}/never", "papr", "paper/news"):
        with pytest.raises(UsageError):
            forget(room, name)


def test_each_table_says_whose_its_rows_are():
    """Renaming and erasing find a table by these columns. One that has none must hold nothing of a site."""
    owned = {"site", "link", "document_id"}
    others = {
        n for n, t in metadata.tables.items() if section_column(t) is None and owned.isdisjoint(t.c.keys())
    }
    assert others == {"forgotten", "host_queues", "marked_folders", "reprint_keys", "robots", "salts"} | {
        "alerts",
        "alert_versions",
        "alert_failures",
    }
