import json
import time
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.model.errors import StoreError
from airflow_provider_monitor.model.health import FindingKind, Level
from airflow_provider_monitor.model.time import Days
from airflow_provider_monitor.pipeline.watch import check
from airflow_provider_monitor.pipeline.watch.watch import Watch
from airflow_provider_monitor.store.archive import Archive
from airflow_provider_monitor.store.queries.sections import delivery_delays, fleet_status
from airflow_provider_monitor.store.schema import costs
from tests.small_paper import cards, titles_of

NEW = "it lists new stories"
OLD = ["/a", "/b", "/c"]


class Watched:
    """A watched section, with a test in the place of Airflow."""

    def __init__(self, news, more="", **section):
        self.room = news.room
        into_period = (time.time() + 900 * check.phase_of("paper/news")) % 900
        self.room.let_pass(seconds=905 - into_period)  # so that the next poll is 15 minutes away
        self.path = news.section(f"watch: 1m\n{more}", **section)
        self.run(asked_by_watcher=False)
        self.restart()
        news.requests()

    def restart(self):
        section = load_section(self.path)
        self.watch = Watch(section.id, section.config_digest(), self.room.settings, self.room.store)
        return self.watch.step()

    def run(self, asked_by_watcher=True):
        return self.room.run(self.path, has_watcher=True, asked_by_watcher=asked_by_watcher)

    def minutes(self, count, *, runs=True):
        """The reason for each run that the checks of that time ask for."""
        reasons = []
        for _ in range(count):
            self.room.let_pass(minutes=1)
            if reason := self.watch.step():
                reasons.append(reason)
                if runs:
                    self.last = self.run()
        return reasons

    def status(self):
        with self.room.store.connection() as db:
            [status] = fleet_status(db, datetime.now(UTC))
        return status

    def kinds(self):
        return [each.kind for each in self.status().findings if each.level == Level.BROKEN]

    def pause(self, *sections):
        with self.room.store.write("pauses") as tables:
            return tables.watches.pause_only(sections)


@pytest.fixture
def watched(news):
    news.list(OLD)
    return Watched(news)


def test_the_checks_count_in_the_sections_costs(news, watched):
    def spent():
        with news.room.store.connection() as db:
            return db.execute(select(func.sum(costs.c.requests), func.sum(costs.c.cpu_seconds))).one()

    requests, seconds = spent()
    assert watched.minutes(7) == []  # the cost is saved at the first check, and after five more minutes

    assert (spent()[0] - requests, spent()[1] > seconds) == (6, True)


def test_quiet_checks_ask_for_no_run_and_parse_only_the_first_page(news, watched, monkeypatch):
    assert watched.minutes(1) == []
    monkeypatch.delattr(check, "LivePoll")
    news.list(OLD, more="<!-- served in 12 ms -->")

    assert watched.minutes(3) == []
    assert news.requests() == ["/"] * 4
    assert watched.status().findings == []
    assert datetime.now(UTC) - watched.status().checked_at < timedelta(seconds=30)


def test_a_new_story_costs_one_request_for_the_listing(news, watched):
    watched.minutes(1)
    news.requests()
    news.list(["/d", *OLD])

    assert watched.minutes(1) == [NEW]
    assert news.requests() == ["/", "/d"]
    assert news.room.titles() == titles_of(*OLD, "/d")
    assert watched.minutes(6) == []


def test_stories_that_were_listed_for_a_minute_wait_for_a_late_run(news, watched):
    for paths in (["/d"], ["/e"], []):
        news.list([*paths, *OLD])
        assert watched.minutes(1, runs=False) == [NEW] * len(paths)

    assert watched.minutes(5) == ["it has stories that are not delivered"]
    assert news.room.titles() == titles_of(*OLD, "/d", "/e")


def test_a_waiting_story_is_stored_and_announced_once(news, watched):
    news.list(["/d", *OLD])
    assert watched.minutes(1, runs=False) == [NEW]
    news.list(["/d", *OLD], more='<a href="/advert?id=2">Buy</a>')
    watched.restart()

    assert watched.minutes(2, runs=False) == []
    assert watched.run().reports["fetch_listing"].counts["pages"] == 1


def test_a_story_that_moves_out_of_an_ignored_box_is_seen_at_once(news):
    news.list(OLD, more=cards(["/d"], "ticker"))
    watched = Watched(news, "ignore: [li.ticker]")
    watched.minutes(1)
    news.list(["/d", *OLD])

    assert watched.minutes(1) == [NEW]
    assert news.room.titles() == titles_of(*OLD, "/d")


@pytest.mark.parametrize(
    "card", ['<a HREF="{}">{}</a>', """<a onclick="window.open('{}')">{}</a>""", '<a href = "{}">{}</a>']
)
def test_links_that_are_written_in_other_ways_are_seen(news, card):
    def put_up(paths):
        news.list(paths)
        items = "".join(f'<li class="story">{card.format(p, titles_of(p)[0])}</li>' for p in paths)
        news.site.add("/", f'<html><body><a href="/about">About</a><ul>{items}</ul></body></html>')

    put_up(OLD)
    watched = Watched(news)
    watched.minutes(1)
    put_up(["/d", *OLD])

    assert watched.minutes(1) == [NEW]


def test_a_story_in_a_script_is_seen_though_all_others_were_links(news):
    def put_up(path):
        ticker = json.dumps({"ticker": [{"url": path, "title": titles_of(path)[0]}]})
        news.list(OLD, more=f'<script type="application/json">{ticker}</script>')

    put_up("/a")
    watched = Watched(news, filters="filters: {title: [li.story, {json: 'ticker[*]'}], content: .body}\n")
    watched.minutes(1)
    news.write("/d")
    put_up("/d")

    assert watched.minutes(1) == [NEW]


def test_a_story_that_stood_in_a_group_for_a_minute_reaches_the_groups_sink(news):
    def put_up(top):
        boxes = f"<section><h2>Top</h2>{cards(top)}</section><section><h2>More</h2>{cards(OLD)}</section>"
        news.list([], more=boxes)

    news.list(OLD)
    put_up(["/a"])
    groups = "groups: {selector: section, children: true, extractors: {name: h2}}"
    watched = Watched(news, groups + "\nemit: [{jsonl: documents}, {jsonl: top, groups: top}]")
    put_up(["/b", "/a"])
    watched.minutes(1)
    put_up(["/a"])

    assert len(watched.minutes(12)) == 1
    assert news.room.titles("top") == titles_of("/a", "/b")


def test_a_story_that_a_backfill_set_aside_is_collected_once_a_check_has_seen_it(news, watched):
    day = datetime.now(UTC).date() - timedelta(days=5)
    news.write("/d", published=datetime.now(UTC).isoformat())
    news.list(["/d", *OLD])
    news.room.run(watched.path, days=Days(day, day))
    assert news.room.titles() == titles_of(*OLD)
    watched.minutes(1)
    news.list(OLD)

    assert len(watched.minutes(12)) == 1
    assert news.room.titles() == titles_of(*OLD, "/d")


@pytest.mark.parametrize("asked_by_watcher", [True, False])
def test_a_gap_that_a_check_found_is_reported_by_the_run_that_takes_its_poll(news, watched, asked_by_watcher):
    for paths in (["/d", "/e", "/f"], ["/g", "/d", "/e"]):
        news.list(paths)
        watched.minutes(1, runs=False)

    assert [each.kind for each in watched.run(asked_by_watcher).findings] == [FindingKind.GAP]


def test_later_pages_are_read_every_quarter_of_an_hour(news):
    news.list(OLD, next="/2")
    news.list(["/x"], at="/2")
    watched = Watched(news, "pagination: {max_pages: 2}")
    watched.minutes(1)
    news.list(["/y", "/x"], at="/2")

    assert watched.minutes(12) == []
    assert watched.minutes(3) == [NEW]
    assert "Harbour report y" in news.room.titles()


def test_a_pool_is_checked_though_the_start_page_is_unchanged(news):
    news.list(OLD, more='<a class="desk" href="/desk">Desk</a>')
    news.list(["/x"], at="/desk")
    watched = Watched(news, "pools: {desks: a.desk}")
    watched.minutes(1)
    news.list(["/y", "/x"], at="/desk")

    assert watched.minutes(1) == [NEW]


def test_a_broken_section_shows_at_once_and_shares_runs(news, watched):
    watched.minutes(1)
    news.site.add("/", "Gone", status=404)

    assert watched.minutes(1) == []
    assert watched.kinds() == [FindingKind.UNREACHABLE]
    assert watched.minutes(40) == ["its health has changed", "it is broken"]
    assert watched.last.broken

    news.list(OLD)
    assert watched.minutes(5) == ["its health has changed"]
    assert watched.kinds() == []


def test_a_run_turns_red_for_what_the_check_found(news, watched):
    news.list(["/d", "/e", "/f", *OLD], kind="card")

    assert watched.minutes(1) == [NEW]
    assert [each.kind for each in watched.last.broken] == [FindingKind.NO_MATCH]
    assert news.room.titles() == titles_of(*OLD, "/d", "/e", "/f")


def test_changed_headlines_and_revisits_share_a_run(news):
    news.list(OLD)
    watched = Watched(news, "revisit: [3m]")
    news.list({"/a": "The harbour is closed", "/b": "Harbour report b", "/c": "Harbour report c"})

    assert watched.minutes(36) == ["stories are to be read again"]
    assert {"/a", "/b", "/c"} <= set(news.requests())


def test_a_check_that_crashes_shows_and_leaves_the_work_to_runs(news, watched, monkeypatch):
    monkeypatch.setattr(check, "LivePoll", None)
    news.list(["/d", *OLD])

    assert watched.minutes(6) == ["its health has changed"]
    assert watched.kinds() == [FindingKind.CRASH]
    assert news.room.titles() == titles_of(*OLD, "/d")


def test_a_check_that_cannot_write_the_archive_says_so_and_leaves_the_work_to_runs(
    news, watched, monkeypatch
):
    def refuse(*_):
        raise StoreError("the page archive cannot be written")

    news.list(["/d", *OLD])
    monkeypatch.setattr(Archive, "write", refuse)

    assert watched.minutes(6, runs=False) == ["its health has changed"]
    assert "the page archive cannot be written" in watched.status().findings[0].message


@pytest.mark.parametrize("checks", [0, 2])
def test_three_missed_checks_break_the_section_and_the_heartbeat_collects(news, watched, checks):
    watched.minutes(checks)
    news.room.let_pass(seconds=100)
    assert watched.kinds() == []
    news.room.let_pass(seconds=115)
    assert watched.kinds() == [FindingKind.NOT_WATCHED]

    news.list(["/d", *OLD])
    assert [each.kind for each in watched.run(asked_by_watcher=False).broken] == [FindingKind.NOT_WATCHED]
    assert news.room.titles() == titles_of(*OLD, "/d")
    watched.minutes(1)
    assert watched.kinds() == []


def test_a_section_that_only_commands_run_expects_no_checks(news):
    news.list(OLD)
    path = news.section("watch: 1m")
    news.room.run(path)
    news.room.let_pass(hours=1)

    assert not news.room.run(path).findings


def test_a_run_that_never_starts_shows(news, watched):
    news.list(["/d", *OLD])
    watched.minutes(17, runs=False)

    assert watched.kinds() == [FindingKind.NOT_POLLED]


def test_a_paused_section_gets_no_request_and_is_not_broken(news, watched):
    watched.pause("paper/news")
    assert (watched.minutes(10), news.requests(), watched.kinds()) == ([], [], [])

    assert watched.pause() == ["paper/news"]
    watched.minutes(1)
    assert news.requests() == ["/"]


def test_a_dag_that_was_unpaused_while_no_triggerer_ran_is_broken(news, watched):
    watched.pause("paper/news")
    watched.run(asked_by_watcher=False)
    news.room.let_pass(minutes=4)
    assert watched.kinds() == [FindingKind.NOT_WATCHED]

    watched.pause("paper/news")  # a triggerer is back, and finds that it is paused after all
    assert watched.kinds() == []


def test_an_edit_whose_event_was_lost_asks_again(news, watched):
    news.list(["/x"], at="/moved")
    news.section("watch: 1m", at="/moved")

    assert watched.restart() == "its config was edited"
    assert watched.minutes(12) == ["its config was edited"]
    assert "Harbour report x" in news.room.titles()


def test_an_edit_asks_for_one_run_and_the_checks_follow_it(news, watched):
    watched.minutes(1)
    news.list(["/x"], at="/moved")
    news.section("watch: 1m", at="/moved")

    assert watched.restart() == "its config was edited"
    watched.run()
    news.requests()
    assert watched.minutes(3) == []
    assert set(news.requests()) == {"/moved"}


def test_a_section_that_has_never_run_asks_for_a_run(news):
    section = load_section(news.section("watch: auto"))
    watch = Watch(section.id, section.config_digest(), news.room.settings, news.room.store)

    assert [watch.step(), watch.step()] == ["it has never run", None]
    assert news.requests() == []


def test_checks_go_on_after_the_clock_is_set_back(news, watched):
    watched.minutes(1)
    news.room.let_pass(hours=-3)
    news.list(["/d", *OLD])

    assert watched.minutes(1) == [NEW]


def test_the_delay_counts_only_stories_published_while_the_section_ran(news):
    news.write("/a", published=(datetime.now(UTC) - timedelta(days=1)).isoformat())
    news.list(OLD)
    watched = Watched(news)
    news.write("/d", published=(datetime.now(UTC) + timedelta(seconds=20)).isoformat())
    news.list(["/d", *OLD])
    watched.minutes(1)

    with news.room.store.connection() as db:
        delays = delivery_delays(db, ["paper/news"], datetime.now(UTC) - timedelta(days=7))
    assert timedelta(seconds=39) < delays["paper/news"] < timedelta(seconds=70)
