"""Small files are merged, and a kill at any step loses and repeats nothing."""

import gzip
import itertools
import os
import uuid
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from warcio import ArchiveIterator

from airflow_provider_monitor.model.document import Batch, BatchItem
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.pipeline.compaction import compact
from airflow_provider_monitor.sinks import jsonl
from airflow_provider_monitor.store import merged_files
from airflow_provider_monitor.store.archive import Archive, file_of, pack
from airflow_provider_monitor.store.filesystem import Folder
from airflow_provider_monitor.store.retention import prune

NOW = datetime.now(UTC)
LATER = NOW + timedelta(days=3)


class Killed(BaseException):
    pass


def is_killed_at(step, work):
    """Does the work, but stops before that many writes and removals are exceeded."""
    steps = itertools.count()

    def counted(method):
        def call(*arguments):
            if next(steps) == step:
                raise Killed
            return method(*arguments)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("put", "remove"):
            patch.setattr(Folder, name, counted(getattr(Folder, name)))
        try:
            work()
        except Killed:
            return True
    return False


def write_batch(sink, number):
    sink.write(
        Batch(f"20200101T00000000000{number}Z-ab", "paper", [BatchItem("", 1, "", f'{{"n":{number}}}')])
    )


def lines_in(folder, pattern, unpack=bytes):
    return [line for file in sorted(folder.rglob(pattern)) for line in unpack(file.read_bytes()).splitlines()]


@pytest.mark.parametrize("step", range(7))
def test_a_killed_compaction_of_json_lines_is_finished_by_the_next(tmp_path, monkeypatch, step):
    monkeypatch.setattr(jsonl, "FULL_FILE_BYTES", 20)
    sink = jsonl.JsonLinesSink("out", tmp_path)
    for number in range(5):
        write_batch(sink, number)
    lines = lines_in(tmp_path, "*.jsonl")

    assert is_killed_at(step, lambda: sink.compact("paper", LATER))
    assert {*lines_in(tmp_path, "*.jsonl"), *lines_in(tmp_path, "*.gz", gzip.decompress)} == set(lines)
    published = {file: file.read_bytes() for file in tmp_path.rglob("*.gz")}
    sink.compact("paper", LATER)

    assert (lines_in(tmp_path, "*.jsonl"), lines_in(tmp_path, "*.gz", gzip.decompress)) == ([], lines)
    assert all(file.read_bytes() == content for file, content in published.items())


def test_a_batch_that_came_late_stays_for_the_full_time_and_other_files_for_good(tmp_path):
    sink = jsonl.JsonLinesSink("out", tmp_path)
    write_batch(sink, 1)
    [batch] = tmp_path.rglob("*.jsonl")
    batch.with_name("mine.jsonl").write_text("{}")
    assert sink.compact("paper", NOW - timedelta(days=1)) == 0
    os.utime(batch, (0, 0))
    assert sink.compact("paper", NOW - timedelta(days=1)) == 1
    assert lines_in(tmp_path, "*.jsonl") == [b"{}"]


@pytest.mark.parametrize("step", range(10))
@pytest.mark.parametrize("is_on_disk", [True, False])
def test_pages_stay_readable_through_a_killed_merge_or_removal(tmp_path, monkeypatch, step, is_on_disk):
    url = str(tmp_path) if is_on_disk else f"memory://{uuid.uuid4().hex}"
    archive, page = Archive(url), Page("https://paper.example/", b"", NOW)
    records = [pack(replace(page, body=b"<p>%d" % number)) for number in range(12)]
    monkeypatch.setattr(merged_files, "FULL_FILE_BYTES", 7 * len(records[0].record))
    refs = [ref for at in range(0, 12, 2) for ref in archive.write("paper/news", records[at : at + 2])]
    bodies, unused = [archive.read(ref).body for ref in refs], {file_of(refs[0])}

    def tidy():
        archive.merge("paper", LATER)
        archive.remove(unused)

    assert is_killed_at(step, tidy)
    assert [archive.read(ref).body for ref in refs[2:]] == bodies[2:]
    tidy()

    assert [archive.read(ref).body for ref in refs[2:]] == bodies[2:]
    assert archive.find(refs[0]) is None
    assert len(Folder(url).names("paper")) == 2


def test_a_merged_archive_is_replayed_and_pruned_like_any_other(room, news):
    for paths in (["/a"], ["/a", "/b"]):
        news.list(paths)
        room.run(news.section())
    room.let_pass(days=4)

    assert "compacted batches" not in compact(room.settings)
    assert compact(room.settings, jsonl_days=2)["compacted batches"] == 2

    [merged] = room.home.rglob("*.warc.gz")
    with merged.open("rb") as file:
        assert [record.rec_type for record in ArchiveIterator(file)] == [
            "warcinfo",
            *["warcinfo", "response"] * 4,
        ]
    assert room.run(news.section(), replay=True).reports["dedup"].counts["unchanged"] == 2
    assert prune(room.settings, 0)["files"] == 3  # all but the listing's latest copy
    assert not room.run(news.section()).broken
