"""Each way in which a match could be lost, or sent twice."""

import shutil
from datetime import UTC, datetime

import pytest

from airflow_provider_monitor.model.pool import LinkPool, PulledPool
from airflow_provider_monitor.model.states import Stage
from airflow_provider_monitor.pipeline.alerts import adoption, matching
from airflow_provider_monitor.pipeline.alerts.upkeep import keep_up
from airflow_provider_monitor.pipeline.run import Observer
from airflow_provider_monitor.pipeline.runner import run_stage
from airflow_provider_monitor.store.retention import prune
from airflow_provider_monitor.store.tables import matches
from tests.rendering import Answer
from tests.small_paper import cards

MISTYPED = "query: (acme"
GROUPED = "groups: [{selector: main, children: true, extractors: {name: h2}}]"


@pytest.fixture
def acme(room):
    return room.alert("acme", "query: acme")


@pytest.fixture
def client(room, connect, receiver):
    """The receiver of the alert `client`, which is down."""
    connect("client", host=receiver.url, password="signing-key")
    room.alert("client", "query: acme\nemit: [{webhook: client}, {jsonl: alerts/client}]")
    receiver.answer = lambda request: Answer(status=400)
    return receiver


def do_upkeep(room):
    now = datetime.now(UTC)
    keep_up(room.configs / "_alerts", room.store, room.settings, Observer(), now, scheduled=True)


def test_a_match_is_the_document_with_its_hits(desk, room):
    room.alert("acme", "query: acme NEAR/3 recall*")
    desk.publish("/a", "😀 Élysée: Acme recalls its anchors.")
    desk.publish("/b", "Acme is well.")

    reports = desk.poll().reports

    [match] = room.documents("alerts/acme")
    alert = match.pop("alert")
    assert [match] == room.documents(id=match["id"])
    assert [match[hit["field"]][hit["start"] : hit["end"]] for hit in alert["hits"]] == ["Acme", "recalls"]
    assert (alert["name"], "Acme recalls" in alert["snippet"]) == ("acme", True)
    assert list(reports)[-4:-1] == [Stage.DEDUP, Stage.ALERTS, Stage.EMIT]
    assert reports[Stage.ALERTS].counts == {"documents": 2, "matches": 1}


def test_a_caption_matches_as_a_gallery_and_alerts_with_one_sink_each_get_it(desk, room):
    for name in ("one", "two"):
        room.alert(name, "query: caption:acme\nemit: [{jsonl: both}, {atom: feeds}]")
    slides = "".join(f'<figure><img src="/{n}.jpg"><p>The Acme stand, view {n}</p></figure>' for n in "12")
    desk.publish("/a", "A fair opens.", after=slides)

    room.run(desk.section(filters="filters: {title: li.story, content: .body, gallery: figure}\n"))

    found = sorted((each["alert"]["name"], each["kind"]) for each in room.documents("both"))
    assert found == [("one", "gallery"), ("two", "gallery")]
    assert "Acme stand" in (room.home / "feeds/_alerts/one.xml").read_text()


def test_each_revision_goes_once_and_the_removal_goes_only_to_those_who_had_the_story(desk, room, acme):
    desk.poll("/a")
    room.run(desk.section(name="paper/front"))
    desk.publish("/a", "Acme recalls its anchors, and now its chains.")
    desk.poll(refetch=True)
    room.run(desk.section(name="paper/front"))
    acme.write_text("query: zeppelin")
    room.alert("late", "query: acme")

    desk.remove("/a")

    assert (desk.matched(), desk.matched("late")) == (["/a", "/a 2", "/a 3"], [])
    assert room.documents("alerts/acme", revision=3)[0]["flags"] == ["removed"]


def test_a_new_alert_starts_from_now_whatever_lists_or_rereads_old_stories(desk, room):
    desk.poll("/old")
    room.alert("acme", "query: acme")

    desk.poll(refetch=True)
    room.run(desk.section(name="paper/front"))
    desk.poll("/new")

    assert desk.matched() == ["/new"]


def test_a_story_matches_when_a_later_section_or_group_of_the_scope_lists_it(desk, room, site):
    scopes = {
        "front": "sections: front",
        "lead": "groups: lead",
        "far": "sites: post",
        "es": "languages: es",
        "top": "tags: Tier 1",
    }
    for name, scope in scopes.items():
        room.alert(name, f"query: acme\n{scope}")
    desk.publish("/a", head='<meta http-equiv="content-language" content="en-GB">')
    desk.poll()
    assert not room.documents("alerts")
    front = desk.section(f"tags: tier 1\n{GROUPED}", at="/front", name="paper/front")

    for group, expected in (("More", ["front", "top"]), ("Lead", ["front", "lead", "top"])):
        site.add("/front", f"<main><section><h2>{group}</h2>{cards(['/a'])}</section></main>")
        room.run(front)
        assert sorted(each["alert"]["name"] for each in room.documents("alerts")) == expected
    assert desk.problems() == {
        "far": "Among the sections that have run and still have a file, there is no site `post`"
    }


def test_text_that_only_the_second_section_extracts_is_matched(desk, room, acme):
    desk.publish("/a", "All is calm.", after="<div class=more><p>Acme objects.</p></div>")
    desk.poll()
    assert not desk.matched()

    room.run(
        desk.section(name="paper/front", filters="filters: {title: li.story, content: '.body, .more'}\n")
    )

    assert desk.matched() == ["/a"]


@pytest.mark.parametrize("last", [Stage.DEDUP, Stage.ALERTS])
def test_after_a_kill_the_next_run_delivers(desk, acme, last):
    desk.publish("/a")
    desk.run_until(last)

    desk.poll()
    desk.poll()

    assert desk.matched() == ["/a"]


def test_a_dag_without_the_task_still_matches_and_a_paused_one_is_matched_later(desk, room, acme):
    desk.publish("/a")
    run_stage(desk.run_until(Stage.DEDUP), Stage.EMIT)
    desk.publish("/b")
    desk.run_until(Stage.DEDUP)
    assert desk.matched() == ["/a"]

    room.let_pass(hours=2)
    do_upkeep(room)

    assert desk.matched() == ["/a", "/b"]


def test_a_story_that_a_task_takes_out_of_the_pool_matches_nothing(desk, acme):
    desk.publish("/a")
    desk.publish("/b")
    run = desk.run_until(Stage.DEDUP)

    run_stage(run, Stage.ALERTS, PulledPool(LinkPool([f"{desk.base}/b"]), removed={f"{desk.base}/a": "sift"}))
    run_stage(run, Stage.EMIT)

    assert desk.matched() == ["/b"]


def test_a_mistyped_alert_stops_no_other_and_catches_up_in_a_quiet_poll(desk, room, acme, monkeypatch):
    monkeypatch.setattr(matches, "_BATCH", 2)
    desk.poll("/before")
    acme.write_text(MISTYPED)
    room.alert("other", "query: acme")
    assert not desk.poll("/a", "/b").findings
    room.alert("new", MISTYPED)
    room.alert("caf\udce9", "query: acme")  # a name that is not UTF-8
    desk.poll("/c")
    desk.remove("/before")
    desk.remove("/b")
    assert "acme.yaml:1:8: " in desk.problems()["acme"]
    room.let_pass(minutes=1)
    prune(room.settings, 0, 0)

    for name in ("acme", "new"):
        room.alert(name, "query: acme")
    acme.with_stem("caf\udce9").rename(acme.with_stem("coffee"))
    assert desk.poll().is_quiet

    assert desk.matched() == ["/a", "/b", "/b 2", "/before", "/before 2", "/c"]
    assert (desk.matched("other"), desk.matched("new")) == (["/a", "/b", "/b 2", "/c"], ["/c"])
    assert (desk.matched("coffee"), desk.problems()) == (["/c"], {})
    room.let_pass(days=2)  # until then, the former name may return
    desk.poll("/d")
    prune(room.settings, 0, 0)
    with room.store.read() as tables:
        assert not tables.documents.latest(desk.why("/c").document_id)


def test_an_alert_that_is_mended_while_a_batch_is_being_matched_gets_that_batch(desk, room, monkeypatch):
    acme, in_scope = room.alert("acme", MISTYPED), matching.in_scope
    desk.publish("/a")

    def mend(*arguments):
        monkeypatch.setattr(matching, "in_scope", in_scope)
        acme.write_text("query: acme")
        do_upkeep(room)
        return in_scope(*arguments)

    monkeypatch.setattr(matching, "in_scope", mend)
    desk.poll()

    assert desk.matched() == ["/a"]


@pytest.mark.parametrize(("hours", "expected"), [(1, ["/a", "/b"]), (30, ["/b"])])
def test_a_folder_that_was_out_of_sight_catches_up_unless_that_was_long(desk, room, acme, hours, expected):
    desk.poll()
    shutil.rmtree(acme.parent)
    desk.poll("/a")
    assert not desk.matched()
    room.let_pass(hours=hours)

    room.alert("acme", "query: acme")
    desk.poll("/b")

    assert desk.matched() == expected


def test_a_section_from_another_folder_uses_the_stored_alerts(desk, room, acme, tmp_path):
    desk.poll()
    elsewhere = shutil.copytree(desk.news.parent, tmp_path / "drafts" / "paper")
    desk.publish("/a")

    room.run(elsewhere / "news.yaml")

    assert desk.matched() == ["/a"]


def test_a_cleared_run_with_former_files_does_not_undo_an_edit(desk, room):
    acme = room.alert("acme", "query: zeppelin")
    desk.publish("/a")
    old = desk.run_until(Stage.DEDUP)
    acme.write_text("query: acme")
    do_upkeep(room)

    acme.write_text("query: zeppelin")
    for stage in (Stage.ALERTS, Stage.EMIT):
        run_stage(old, stage)

    assert desk.matched() == ["/a"]


def test_unchanged_files_are_neither_read_nor_compiled_again(desk, acme, monkeypatch):
    desk.poll("/a")
    monkeypatch.delattr(adoption, "read_alerts")
    monkeypatch.delattr(matching, "parse")

    desk.poll("/b")

    assert desk.matched() == ["/a", "/b"]


def test_a_dead_webhook_holds_up_nobody_and_is_retried_by_quiet_polls(desk, room, acme, client):
    assert not desk.poll("/a", scheduled=True).findings
    assert (desk.matched(), desk.matched("client"), desk.why("/a").state) == (["/a"], ["/a"], "delivered")
    assert list(desk.problems()) == ["client"]
    assert [(each.name, each.is_delivered) for each in desk.why("/a").alerts] == [
        ("acme", True),
        ("client", False),
    ]

    desk.poll("/b", scheduled=True)
    assert (len(client.requests), desk.matched("client")) == (1, ["/a", "/b"])
    client.answer = lambda request: Answer()
    room.let_pass(minutes=1)
    assert desk.poll(scheduled=True).is_quiet

    assert (desk.paths(client.documents()), desk.problems()) == (["/a", "/b"], {})
    assert client.requests[0].body == client.requests[1].body


def test_a_renamed_alert_keeps_what_it_had_and_what_it_is_owed(desk, room, client):
    desk.poll("/a")
    (room.configs / "_alerts/client.yaml").rename(room.configs / "_alerts/customer.yaml")
    room.run(desk.section(name="paper/front"))
    assert list(desk.problems()) == ["customer"]
    client.answer = lambda request: Answer()

    desk.remove("/a")

    assert desk.paths(client.documents()) == desk.matched("client") == ["/a", "/a 2"]


def test_waiting_matches_follow_an_edit_of_the_sinks_and_not_of_the_section(desk, room, client):
    desk.poll("/a")
    desk.section("emit: [{jsonl: elsewhere}]")
    desk.poll()
    room.alert("client", "query: acme\nemit: [{jsonl: alerts/new}, {jsonl: alerts/client}]")

    desk.poll()

    assert desk.matched("new") == desk.matched("client") == ["/a"]
    assert (room.documents("elsewhere"), desk.problems()) == ([], {})


def test_a_removed_alert_matches_no_more_and_is_retried_until_it_is_pruned(desk, room, client):
    desk.poll("/a")
    (room.configs / "_alerts/client.yaml").unlink()

    desk.poll("/b")
    assert (desk.matched("client"), len(client.requests)) == (["/a"], 2)
    assert "Its file is gone" in desk.problems()["client"]
    room.let_pass(days=31)

    assert prune(room.settings, 30)["undelivered matches of removed alerts"] == 1
    assert not desk.problems()
