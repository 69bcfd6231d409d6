import base64
import hashlib
import hmac
from datetime import UTC, datetime

import pytest
import time_machine
from standardwebhooks import Webhook

from airflow_provider_monitor.model.errors import SinkError
from airflow_provider_monitor.model.health import FindingKind
from airflow_provider_monitor.sinks import retrying_client
from tests.delivery import FILTERS, Receiver, batch, item, publish, sink_for
from tests.rendering import Answer

KEY = "sign-with-this-4471"


@pytest.fixture
def hook(room, connect, receiver):
    connect("desk", host=f"{receiver.url}/in", password=KEY)
    return sink_for(room, "{webhook: {connection: desk, batch_size: 2}}")


@pytest.mark.parametrize("password", [KEY, "whsec_" + base64.b64encode(KEY.encode()).decode()])
def test_requests_are_small_and_signed_and_never_hold_the_key(hook, connect, receiver, password):
    connect("desk", host=f"{receiver.url}/in", login="unused", password=password)
    hook.write(batch(item("a", title="Año"), item("b"), item("c")))
    assert [document["id"] for document in receiver.documents()] == ["a", "b", "c"]
    assert [request.path for request in receiver.requests] == ["/in", "/in"]
    for _, headers, body in receiver.requests:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        expected = base64.b64encode(hmac.new(KEY.encode(), signed, hashlib.sha256).digest()).decode()
        assert headers["webhook-signature"] == f"v1,{expected}"
        assert "Authorization" not in headers
        assert password not in str(headers)


@pytest.mark.parametrize("prefix", ["whsec_", ""])
@pytest.mark.parametrize("padding", ["=", ""])
def test_the_reference_library_accepts_each_spelling_of_a_key(hook, connect, receiver, prefix, padding):
    password = prefix + base64.b64encode(bytes(range(224, 256))).decode().rstrip("=") + padding
    connect("desk", host=receiver.url, password=password)
    hook.write(batch(item("a", title="Año")))
    ((_, headers, body),) = receiver.requests
    assert Webhook(password).verify(body, dict(headers))["documents"][0]["title"] == "Año"
    if not prefix:
        assert Webhook(password.encode()).verify(body, dict(headers))


def test_each_try_is_signed_with_its_own_time(hook, receiver):
    with time_machine.travel(datetime(2027, 1, 2, tzinfo=UTC), tick=False) as clock:
        receiver.answer = lambda _: (
            Answer() if receiver.requests[1:] else clock.shift(900) or Answer(status=503)
        )
        hook.write(batch(item("a")))
        _, headers, body = receiver.requests[1]
        assert Webhook(KEY.encode()).verify(body, dict(headers))


def test_a_repeat_has_the_same_key_and_a_revision_another(hook, receiver):
    receiver.script = [Answer(status=503), Answer(status=429)]
    for each in (batch(item("a")), batch(item("a")), batch(item("a", 2))):
        hook.write(each)
    *repeats, revision = [request.headers["Idempotency-Key"] for request in receiver.requests]
    assert len(repeats) == 4
    assert len(set(repeats)) == 1
    assert revision not in repeats


def test_other_text_under_one_revision_has_another_key_and_digest(hook, receiver):
    for each in (item("a"), item("a", rank=4), item("a", text="The tide went out.")):
        hook.write(batch(each))
    first, moved, reworded = (document["digest"] for document in receiver.documents())
    assert first == moved != reworded
    assert receiver.requests[0].headers["Idempotency-Key"] != receiver.requests[2].headers["Idempotency-Key"]


def test_a_redirect_is_not_followed(hook, receiver):
    with Receiver() as elsewhere:
        receiver.script = [Answer(status=307, headers={"Location": elsewhere.url})]
        with pytest.raises(SinkError, match="redirects are not followed"):
            hook.write(batch(item("a")))
        assert not elsewhere.requests


@pytest.mark.parametrize("answer", [Answer(status=400), Answer(status=429, headers={"Retry-After": "600"})])
def test_what_a_quick_retry_cannot_mend_is_left_to_the_next_run(hook, receiver, answer):
    receiver.answer = lambda _: answer
    with pytest.raises(SinkError, match=f"HTTP {answer.status}"):
        hook.write(batch(item("a")))
    assert len(receiver.requests) == 1


def test_a_silent_receiver_is_given_up_on(hook, receiver, monkeypatch):
    monkeypatch.setattr(retrying_client, "TIMEOUT", 0.1)
    receiver.answer = lambda _: Answer(delay=5)
    with pytest.raises(SinkError, match="no answer within"):
        hook.write(batch(item("a")))


def test_a_request_that_is_too_large_is_halved(hook, receiver):
    receiver.script = [Answer(status=413)]
    hook.write(batch(item("a"), item("b")))
    assert [document["id"] for document in receiver.documents()] == ["a", "b"]
    assert len(receiver.accepted) == 2


def test_nothing_is_sent_unsigned(hook, connect, receiver):
    connect("desk", host=receiver.url)
    with pytest.raises(SinkError, match="needs a password"):
        hook.write(batch(item("a")))
    assert not receiver.requests


def test_a_sink_that_is_down_delays_only_itself_and_catches_up(room, site, connect, receiver):
    connect("desk", host=receiver.url, password=KEY)
    url = publish(site, "one")
    path = room.section(f"url: {url}\n{FILTERS}emit: [{{webhook: desk}}, {{jsonl: documents}}]")
    receiver.answer = lambda _: Answer(status=503)
    assert FindingKind.SINK in room.run(path).kinds
    publish(site, "two", "one")
    assert FindingKind.SINK in room.run(path).kinds
    assert room.titles() == ["Story one", "Story two"]
    assert room.why(f"{url}one").state == "waiting"

    receiver.answer = lambda _: Answer()
    assert not room.run(path).broken
    assert [document["title"] for document in receiver.documents()] == ["Story one", "Story two"]
    assert room.titles() == ["Story one", "Story two"]
    assert room.why(f"{url}one").state == "delivered"


def test_a_missing_connection_stops_only_its_sink(room, site):
    path = room.section(
        f"url: {publish(site, 'one')}\n{FILTERS}emit: [{{webhook: gone}}, {{jsonl: documents}}]"
    )
    assert "AIRFLOW_CONN_GONE" in room.run(path).broken[0].message
    assert room.titles() == ["Story one"]


def test_a_signed_url_is_requested_as_it_was_written(hook, connect, receiver):
    connect("desk", host=f"{receiver.url}/in?scope=%2Fnews%3Aall", password=KEY)
    hook.write(batch(item("a")))
    assert receiver.requests[0].path == "/in?scope=%2Fnews%3Aall"
