import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import feedparser
import pytest

from airflow_provider_monitor.model.document import RejectedError
from airflow_provider_monitor.model.errors import SinkError
from airflow_provider_monitor.model.health import FindingKind
from airflow_provider_monitor.sinks.base import erasing
from airflow_provider_monitor.sinks.jsonl import JsonLinesSink
from airflow_provider_monitor.store.archive import Archive
from airflow_provider_monitor.store.filesystem import Folder
from airflow_provider_monitor.store.retention import prune
from tests.delivery import FILTERS, batch, item, publish, sink_for
from tests.services import call, failing_s3, free_ports, opensearch_server, s3_server

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def s3():
    with s3_server() as fields:
        yield fields


@pytest.fixture(scope="module")
def cluster():
    with opensearch_server() as url:
        yield url


@pytest.fixture
def bucket(s3, connect):
    connect("lake", **s3)
    return f"s3://lake@news/{uuid.uuid4().hex}"


@pytest.fixture
def index(cluster, connect):
    connect("search", host=cluster)
    return uuid.uuid4().hex


def titles_in(bucket):
    files = [Folder(bucket).get(name) for name in Folder(bucket).names("paper")]
    return sorted(json.loads(line)["title"] for file in files for line in file.splitlines())


def indexed(cluster, index):
    call("POST", f"{cluster}/{index}/_refresh")
    return {hit["_id"]: hit["_source"] for hit in call("GET", f"{cluster}/{index}/_search")["hits"]["hits"]}


def test_s3_holds_documents_and_pages_until_they_are_pruned(room, site, bucket):
    room.settings = replace(room.settings, archive=f"{bucket}/pages")
    path = room.section(f"url: {publish(site, 'one', 'two')}\n{FILTERS}emit: [{{jsonl: '{bucket}/out'}}]")
    assert not room.run(path).broken
    requests = len(site.requests)
    assert not room.run(path, replay=True).broken
    assert len(site.requests) == requests
    assert titles_in(f"{bucket}/out") == ["Story one", "Story two"]
    assert not (room.home / "archive").exists()

    archive = Archive(room.settings.archive)
    later = datetime.now(UTC) + timedelta(days=1)
    before = len(archive.files("paper", later))
    assert archive.merge("paper", later) == before
    assert room.run(path, replay=True).reports["dedup"].counts["unchanged"] == 2
    assert JsonLinesSink(f"{bucket}/out", room.home).compact("paper", later) == 1
    assert prune(room.settings, page_days=1)["files"] == 0
    removed = prune(room.settings, page_days=0)
    assert removed["pages"] == 2
    assert len(archive.files("paper", later)) == before - removed["files"] == 1  # the listing's latest copy


@pytest.mark.parametrize("fault", ["password", "outage"])
def test_s3_catches_up_after_a_fault_and_shows_no_secret(room, site, s3, bucket, connect, fault):
    (closed,) = free_ports(1)
    wrong = {
        "password": {"password": "an-old-secret-19"},
        "outage": {"extra": {"endpoint_url": f"http://127.0.0.1:{closed}"}},
    }
    connect("lake", **s3 | wrong[fault])
    sinks = f"[{{jsonl: '{bucket}'}}, {{jsonl: documents}}]"
    path = room.section(f"url: {publish(site, 'one')}\n{FILTERS}emit: {sinks}")
    (finding,) = room.run(path).broken
    assert finding.kind == FindingKind.SINK
    assert s3["password"] not in finding.message
    assert "an-old-secret" not in finding.message
    assert room.titles() == ["Story one"]
    connect("lake", **s3)
    assert not room.run(path).broken
    assert titles_in(bucket) == ["Story one"]


@pytest.mark.parametrize(
    "error", [(500, "InternalError"), (503, "ServiceUnavailable"), (400, "RequestTimeout")]
)
def test_s3_is_asked_again_after_a_passing_error(s3, bucket, connect, error):
    errors = [error]
    with failing_s3(s3["extra"]["endpoint_url"], errors) as url:
        connect("lake", **s3 | {"extra": {"endpoint_url": url}})
        Folder(bucket).put("file", b"whole")
        errors.append(error)
        assert Folder(bucket).get("file", 1, 5) == b"hole"
        assert not errors


def test_a_feed_on_s3_loses_no_entry_to_writers_at_the_same_time(room, bucket):
    sinks = [sink_for(room, f"{{atom: '{bucket}'}}") for _ in range(8)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: sinks[n].write(batch(item(str(n)), number=n)), range(8)))
    assert len(feedparser.parse(Folder(bucket).get("paper/news.xml")).entries) == 8


def test_the_index_keeps_the_highest_revision_in_any_order(room, cluster, index):
    sink = sink_for(room, f"{{opensearch: {{connection: search, index: {index}}}}}")
    sink.write(batch(item("a", title="2027-01-02"), item("a", 3, title="Third"), item("b")))
    for _ in range(2):
        sink.write(batch(item("a", 2, title="Second"), item("b")))
    assert {id_: found["title"] for id_, found in indexed(cluster, index).items()} == {
        "a": "Third",
        "b": "Story b",
    }


def test_a_rejected_document_waits_for_the_mapping_and_blocks_nothing(room, site, cluster, index):
    mappings = {"properties": {"fields": {"properties": {"size": {"type": "integer"}}}}}
    call("PUT", f"{cluster}/{index}", {"mappings": mappings})
    publish(site, "odd", extra="<b>large</b>")
    publish(site, "fine", extra="<b>3</b>")
    url = site.add("/", "<a class=story href=/odd>Story odd</a><a class=story href=/fine>Story fine</a>")
    sink = f"{{opensearch: {{connection: search, index: {index}}}}}"
    path = room.section(f"url: {url}\n{FILTERS}fields: {{size: b}}\nemit: [{sink}]")

    (finding,) = room.run(path).broken
    assert room.why(f"{url}odd").document_id in finding.message
    assert "fields.size" in finding.message
    publish(site, "later", extra="<b>4</b>")
    assert room.run(path).broken == [finding]
    assert room.why(f"{url}odd").state == "waiting"
    assert sorted(found["title"] for found in indexed(cluster, index).values()) == [
        "Story fine",
        "Story later",
    ]

    call("DELETE", f"{cluster}/{index}")

    assert not room.run(path).broken
    assert [found["title"] for found in indexed(cluster, index).values()] == ["Story odd"]
    assert room.why(f"{url}odd").state == "delivered"


def test_a_revision_that_comes_again_with_other_text_replaces_the_first(room, cluster, index):
    sink = sink_for(room, f"{{opensearch: {{connection: search, index: {index}}}}}")
    for title in ("Before the restore", "After the restore"):
        sink.write(batch(item("a", 2, title=title)))
    assert indexed(cluster, index)["a"]["title"] == "After the restore"


def test_after_a_restore_a_later_fetch_replaces_a_higher_revision(room, cluster, index):
    sink = sink_for(room, f"{{opensearch: {{connection: search, index: {index}}}}}")
    sink.write(batch(item("a", 5)))
    for revision, day, shown in ((2, 9, 2), (3, 9, 3), (2, 9, 3), (6, 10, 6)):
        sink.write(batch(item("a", revision, fetched_at=datetime(2027, 1, day, tzinfo=UTC))))
        assert indexed(cluster, index)["a"]["revision"] == shown


def test_fields_are_numbers_and_dates_whatever_their_first_value(room, cluster, index):
    def found(field, **limits):
        hits = call("POST", f"{cluster}/{index}/_search", {"query": {"range": {field: limits}}})["hits"]
        return [hit["_id"] for hit in hits["hits"]]

    sink = sink_for(room, f"{{opensearch: {{connection: search, index: {index}}}}}")
    night, noon = "2027-01-02T00:20:00+01:00", "2027-01-02T12:00:00.250000+00:00"
    sink.write(batch(item("a", title=night, fields={"stars": 4, "at": night, "price": 0.5})))
    sink.write(batch(item("b", fields={"stars": 4.5, "at": noon, "price": 16_777_217.5})))
    sink.write(batch(item("c", fields={"at": "teatime"})))
    assert indexed(cluster, index).keys() == {"a", "b", "c"}
    assert found("fields.stars", gt=4.2) == found("fields.price", gt=16_777_217, lt=16_777_218) == ["b"]
    assert found("fields.at", lt="2027-01-01T23:30:00Z") == ["a"]
    assert found("fields.at", gt="2027-01-01T23:30:00Z") == ["b"]


def test_a_document_past_the_limit_on_fields_is_taken_once_that_is_raised(room, cluster, index):
    sink = sink_for(room, f"{{opensearch: {{connection: search, index: {index}}}}}")
    sink.write(batch(item("a", fields={f"a{n}": "text" for n in range(600)})))
    call("PUT", f"{cluster}/{index}/_settings", {"index.mapping.total_fields.limit": 1300})
    wide = batch(item("b", fields={f"b{n}": "text" for n in range(100)}))
    with pytest.raises(RejectedError):
        sink.write(wide)
    call("PUT", f"{cluster}/{index}/_settings", {"index.mapping.total_fields.limit": 2000})
    sink.write(wide)
    assert indexed(cluster, index).keys() == {"a", "b"}


def test_a_rollover_alias_holds_one_copy_of_each_document(room, cluster, index):
    call("PUT", f"{cluster}/{index}-000001", {"aliases": {index: {"is_write_index": True}}})
    sink = sink_for(room, f"{{opensearch: {{connection: search, index: {index}}}}}")
    sink.write(batch(item("revised"), item("repeated"), item("late", 3)))
    call("POST", f"{cluster}/{index}/_rollover")
    for _ in range(2):
        sink.write(batch(item("revised", 2), item("repeated"), item("late", 2), item("new")))
        assert call("POST", f"{cluster}/{index}/_refresh")
        assert call("GET", f"{cluster}/{index}/_count")["count"] == 4
        revisions = {id_: found["revision"] for id_, found in indexed(cluster, index).items()}
        assert revisions == {"revised": 2, "repeated": 1, "late": 3, "new": 1}

    call("POST", f"{cluster}/{index}/_rollover")
    call("PUT", f"{cluster}/{index}-000002/_block/write")
    sink.write(batch(item("new", 2)))
    assert indexed(cluster, f"{index}-000003")["new"]["revision"] == 2


def test_erased_documents_leave_the_index(room, cluster, index):
    sink = sink_for(room, f"{{opensearch: {{connection: search, index: {index}}}}}")
    erasing(sink).erase(["a"])  # there is no index yet
    sink.write(batch(item("a"), item("b")))
    erasing(sink).erase(["a", "never sent"])
    assert indexed(cluster, index).keys() == {"b"}


def test_a_closed_index_is_an_outage_and_not_a_rejection(room, cluster, index):
    sink = sink_for(room, f"{{opensearch: {{connection: search, index: {index}}}}}")
    sink.write(batch(item("a")))
    call("POST", f"{cluster}/{index}/_close")
    for _ in range(2):
        with pytest.raises(SinkError, match="index_closed_exception"):
            sink.write(batch(item("b")))
    call("POST", f"{cluster}/{index}/_open")
    sink.write(batch(item("b")))
    assert indexed(cluster, index).keys() == {"a", "b"}
