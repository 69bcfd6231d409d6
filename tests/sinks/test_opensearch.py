"""Answers that a healthy cluster does not give on request. `test_services.py` has the real one."""

import json

import pytest

from airflow_provider_monitor.model.errors import SinkError
from tests.delivery import batch, item, sink_for
from tests.rendering import Answer
from tests.small_paper import SmallPaper

STORED = {"status": 201}
BUSY = {"status": 429, "error": {"type": "rejected_execution_exception", "reason": "the queue is full"}}


def bulk(*results):
    return Answer(json.dumps({"items": [{"index": result} for result in results]}))


@pytest.fixture
def index(room, connect, receiver):
    connect("search", host=receiver.url, login="desk", password="find-it-all-31")
    return sink_for(room, "{opensearch: search}")


def test_only_the_items_that_met_a_busy_shard_are_sent_again(index, receiver):
    receiver.script = [bulk(STORED, BUSY), bulk(STORED)]
    index.write(batch(item("a"), item("b")))
    assert [json.loads(line).get("id") for line in receiver.requests[1].body.splitlines()] == [None, "b"]
    assert receiver.requests[1].headers["Authorization"].startswith("Basic ")


@pytest.mark.parametrize("answer", [bulk(BUSY), bulk(), Answer("<html>Sign in</html>"), Answer(status=401)])
def test_an_answer_that_confirms_nothing_is_a_failure(index, receiver, answer):
    receiver.answer = lambda _: answer
    with pytest.raises(SinkError):
        index.write(batch(item("a")))


def test_a_password_that_the_server_quotes_is_redacted(index, receiver):
    receiver.script = [bulk({"status": 403, "error": {"type": "security", "reason": "not find-it-all-31"}})]
    with pytest.raises(SinkError, match=r"not \*\*\*"):
        index.write(batch(item("a")))


def test_an_alias_that_takes_no_writes_is_an_outage(index, receiver):
    error = {
        "type": "illegal_argument_exception",
        "reason": "no write index is defined for alias [documents]",
    }
    receiver.script = [bulk({"status": 400, "error": error}), bulk(STORED)]
    with pytest.raises(SinkError, match=r"did not take .* no write index"):
        index.write(batch(item("a")))
    assert len(receiver.requests) == 1


def test_a_refused_request_is_reported_with_the_reason(index, receiver):
    receiver.script = [Answer(json.dumps({"error": {"reason": "no permissions for bulk"}}), status=403)]
    with pytest.raises(SinkError, match="HTTP 403 Forbidden: no permissions for bulk"):
        index.write(batch(item("a")))


@pytest.fixture
def picky(index, receiver):
    """The titles that a cluster has stored. It rejects documents with the word `large`."""
    stored = []

    def answer(request):
        documents = [json.loads(line) for line in request.body.splitlines()[1::2]]
        stored.extend(document["title"] for document in documents if "large" not in document["text"])
        error = {"type": "mapper_parsing_exception", "reason": "not a number, says find-it-all-31"}
        return bulk(*({"status": 400, "error": error} if "large" in d["text"] else STORED for d in documents))

    receiver.answer = answer
    return stored


def test_a_rejected_document_waits_and_is_red_until_the_index_takes_it(room, site, receiver, picky):
    news = SmallPaper(site, room)
    news.write("/odd", body="<p>A large catch.</p>")
    news.list(["/odd", "/a"])
    section = news.section("emit: {opensearch: search}")
    room.run(section)
    news.list(["/b", "/odd", "/a"])

    (finding,) = room.run(section).broken

    assert "not a number, says ***" in finding.message
    assert picky == ["Harbour report a", "Harbour report b"]
    assert [news.why(path).state for path in ("/odd", "/a", "/b")] == ["waiting", "delivered", "delivered"]
    assert "rejected document" in news.why("/odd").reason
    receiver.answer = lambda _: bulk(STORED)
    assert room.run(section).findings == []
    assert news.why("/odd").state == "delivered"


def test_a_later_revision_that_is_taken_ends_a_rejection(room, site, picky):
    news = SmallPaper(site, room)
    news.write("/odd", body="<p>A large catch was landed at the quay.</p>")
    news.list({"/odd": "Harbour report odd"})
    section = news.section("emit: {opensearch: search}")
    assert room.run(section).broken
    news.write("/odd", body="<p>A modest catch was landed at the quay.</p>")
    news.list({"/odd": "Harbour report odd, corrected"})

    assert not room.run(section).broken
    assert (picky, news.why("/odd").state) == (["Harbour report odd"], "delivered")
