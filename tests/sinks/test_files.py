import socket
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import feedparser
import pytest
from lxml import etree

from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.store.filesystem import Folder
from tests.delivery import FILTERS, batch, item, publish, sink_for


def entries(room, name="paper/news"):
    feed = feedparser.parse((room.home / f"feeds/{name}.xml").read_bytes())
    assert (feed.version, feed.bozo) == ("atom10", False)
    return feed.entries


def titles(room, name="paper/news"):
    return [entry.title for entry in entries(room, name)]


def test_a_batch_written_twice_is_one_file_on_any_file_system(room):
    url = f"memory://{uuid.uuid4().hex}"
    sink = sink_for(room, f"{{jsonl: '{url}'}}")
    for _ in range(2):
        sink.write(batch(item("a", text="one\u2028line"), item("b")))
    (name,) = Folder(url).names("paper")
    assert len(Folder(url).get(name).decode().splitlines()) == 2


def test_a_missing_client_names_its_extra(tmp_path):
    (tmp_path / "s3fs.py").write_text("raise ImportError")
    code = (
        "from airflow_provider_monitor.store.filesystem import Folder; Folder('s3://bucket').names('paper')"
    )
    ran = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert "install `airflow-provider-monitor[s3]`" in ran.stderr


def test_an_object_store_that_never_answers_is_given_up_on(connect, monkeypatch):
    monkeypatch.setattr("airflow_provider_monitor.store.filesystem.UPLOAD_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        connect("lake", host="127.0.0.1", port=silent.getsockname()[1], login="desk", password="lake-key-1")
        with pytest.raises(OSError, match="Timeout"):
            Folder("s3://lake@news").put("a", b"text")


def test_a_login_does_not_go_to_a_host_that_the_config_chose(connect, site):
    connect("files", conn_type="ftp", host="127.0.0.2", login="desk", password="only-for-there")
    with pytest.raises(UsageError, match="only to its own host"):
        Folder(f"ftp://files@127.0.0.1:{site.server_port}/news").put("a", b"")
    assert not site.connections


def test_a_feed_is_valid_whatever_the_text(room):
    nasty = "<script>&amp; ]]> \x00\x1b\ufffe 🌊"
    sink_for(room, "{atom: feeds}").write(
        batch(item("a", title=nasty, text=nasty, authors=(nasty,)), item("b", title=None, text=""))
    )
    assert len(entries(room)) == 2
    feed = etree.parse(room.home / "feeds/paper/news.xml")
    assert "<script>&amp; ]]>     🌊" in [content.text for content in feed.iter("{*}content")]


@pytest.mark.parametrize(
    ("option", "own"),
    [("", "news.xml"), (", url: 'https://desk.example/f/'", "https://desk.example/f/paper/news.xml")],
)
def test_a_feeds_links_are_uris_and_one_is_its_own(room, option, own):
    sink = sink_for(room, f"{{atom: {{path: feeds{option}}}}}")
    sink.write(batch(item("a", url="https://[2001:db8::1]/a|b%20c?d[]=5%#!/e#f")))
    links = etree.parse(room.home / "feeds/paper/news.xml").iter("{*}link")
    assert [(link.get("rel"), link.get("href")) for link in links] == [
        ("self", own),
        (None, "https://paper.example/"),
        (None, "https://[2001:db8::1]/a%7Cb%20c?d%5B%5D=5%25#!/e%23f"),
    ]


def test_a_feed_takes_a_lower_revision_only_if_it_was_fetched_later(room):
    sink, restored = sink_for(room, "{atom: feeds}"), datetime(2027, 1, 9, tzinfo=UTC)
    sink.write(batch(item("a", 3), item("b", 3), number=1))
    sink.write(batch(item("a", 2, title="Late"), item("b", 2, title="New", fetched_at=restored), number=2))
    assert titles(room) == ["New", "Story a"]


def test_a_feed_keeps_the_latest_revision_of_the_newest_documents(room):
    sink = sink_for(room, "{atom: {path: feeds, entries: 2}}")
    first = batch(item("a"), item("b"), number=1)
    for each in (first, batch(item("a", 2, title="Mended"), item("c"), number=2), first):
        sink.write(each)
    assert titles(room) == ["Story c", "Mended"]
    assert len(list((room.home / "feeds/paper/.news").iterdir())) == 1


def test_writers_at_the_same_time_lose_no_entry(room):
    sinks = [sink_for(room, "{atom: feeds}") for _ in range(6)]

    def write(writer):
        for number in range(writer * 10, writer * 10 + 10):
            sinks[writer].write(batch(item(f"{number:02}"), number=number))

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(write, range(6)))
    assert titles(room) == [f"Story {number:02}" for number in reversed(range(60))]


def test_each_section_has_its_own_feed_and_a_shared_story_is_in_both(room, site):
    for name, stories in {"news": ("both", "one"), "sport": ("both", "two")}.items():
        publish(site, *stories)
        url = site.add(f"/{name}/", site.answers["/"].body)
        assert not room.run(
            room.section(f"url: {url}\n{FILTERS}emit: [{{atom: feeds}}]", f"paper/{name}")
        ).broken
    assert sorted(titles(room)) == ["Story both", "Story one"]
    assert sorted(titles(room, "paper/sport")) == ["Story both", "Story two"]
