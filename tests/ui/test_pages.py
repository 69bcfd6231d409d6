"""What the pages say of real runs. The app is called in this process, with Airflow's side given."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from lxml import html

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.config.values import BROKEN_CONFIG_TAG
from airflow_provider_monitor.factory import build_dag
from airflow_provider_monitor.hooks import settings
from airflow_provider_monitor.model.time import Days
from airflow_provider_monitor.operators.maintenance import BrokenConfigOperator
from airflow_provider_monitor.operators.stages import FetchListingOperator
from airflow_provider_monitor.pipeline.runner import run_section
from airflow_provider_monitor.pipeline.watch.check import CheckState, check
from airflow_provider_monitor.store.queries import figures
from airflow_provider_monitor.store.queries import sections as section_queries
from airflow_provider_monitor.store.queries.sections import fleet_status
from airflow_provider_monitor.ui import current_config, status
from airflow_provider_monitor.ui.access import DagDocs, SectionDag, User
from airflow_provider_monitor.ui.app import app
from airflow_provider_monitor.ui.highlight import changed_paragraphs
from tests.small_paper import FILTERS, article, prose

NEWS = "/sections/paper/news"
DAG = SectionDag("monitor.paper.news", None, False, False, (), None)
EXCLUDING = "filters: {title: [{css: li.story, exclude: advert}], content: [.body]}\n"
MISTAKE = "/configs/paper/news.yaml:2: unknown key `titel`"
DAY = date(2026, 5, 3)


class Pages:
    def __init__(self):
        self.sections, self.docs = {"paper/news": DAG, "paper/front": DAG}, DagDocs("", None)

    def readable_among(self, ids):
        return {id_: self.sections[id_] for id_ in ids}

    def may_edit(self, _):
        return True

    def config_errors(self):
        return []

    def get(self, path, **parameters):
        answer = TestClient(app).get(path, params=parameters)
        assert answer.status_code == 200, answer.text
        return html.fromstring(answer.text)

    def text(self, path, css="main", **parameters):
        return " ".join(map(text_of, self.get(path, **parameters).cssselect(css)))

    def funnel(self, run):
        """Each step's number and its gains and drops, which must lead from the step before."""
        steps, before = {}, None
        for step in self.get(f"{NEWS}/run", name=run.name).cssselect(".funnel > li"):
            passed, changes = int(step.findtext("strong")), list(map(text_of, step.cssselect(".gain, .drop")))
            change = sum(int(each.rpartition(" ")[2].replace("−", "-")) for each in changes)
            assert before is None or before + change == passed
            steps[step.get("id")], before = (passed, *changes), passed
        return steps


def text_of(element):
    return " ".join(element.text_content().split())


@pytest.fixture
def pages(room, monkeypatch):
    pages = Pages()
    monkeypatch.setitem(app.dependency_overrides, User, lambda: pages)
    monkeypatch.setattr(settings, "adopt", lambda _: None)  # or later tests would ask Airflow for connections
    for name in ("MONITOR_HOME", "MONITOR_STORE"):
        monkeypatch.setenv(name, room.environment[name])
    for module in (status, current_config):
        monkeypatch.setattr(module, "docs_of", lambda _: pages.docs)
    return pages


def run_of(room, path, **params):
    run_section(run := room.start(path, **params))
    return run


def fail(operator, **conf):
    dag_run = SimpleNamespace(conf=conf, run_type="manual")
    with pytest.raises(Exception, match=r"since|titel"):
        operator.execute({"run_id": "failed", "dag_run": dag_run, "params": {}, "dag": SimpleNamespace()})


def test_a_mended_config_loses_its_mistake_and_keeps_what_the_last_poll_found(pages, news, room):
    def kinds_in_status():
        with room.store.connection() as db:
            return [finding.kind for finding in fleet_status(db, datetime.now(UTC))[0].findings]

    path = news.section(at="/gone")
    room.run(path)
    fail(BrokenConfigOperator(task_id="check_health", path=path, issues=[MISTAKE]))

    assert "unknown key titel" in pages.text(f"{NEWS}/run", name="failed")
    assert "titel" not in pages.text("/") + pages.text(NEWS)
    assert "The site cannot be reached" in pages.text("/")
    assert kinds_in_status() == ["unreachable"]
    news.section("titel: again")
    assert kinds_in_status() == ["config", "unreachable"]


def test_the_fleet_finds_a_configs_mistake_and_shows_that_it_is_paused(pages):
    pages.sections["paper/news"] = DAG._replace(is_paused=True, tags=[BROKEN_CONFIG_TAG])
    pages.docs = DagDocs(MISTAKE, None)

    assert pages.text("/", "tbody .status", q="titel") == "Broken Paused"
    assert pages.text("/", "tbody .status", status="paused") == "Broken Paused"


def test_the_fleet_and_the_section_give_the_same_delay(pages, news, room, monkeypatch):
    news.list(["/a"])
    room.run(news.section())
    for module in (figures, section_queries):
        monkeypatch.setattr(module, "delivery_delays", lambda *_: {"paper/news": timedelta(seconds=7.6)})

    assert " 8 s " in pages.text("/", "[data-section='paper/news'] .figure")
    assert "8 s from publication to delivery" in pages.text(NEWS)


def test_a_run_with_wrong_dates_gives_the_reason(pages, news):
    fail(
        FetchListingOperator(task_id="first", section=news.section()), since="2026-05-04", until="2026-05-03"
    )

    assert re.search(r"could not start.* is later than", pages.text(f"{NEWS}/run", name="failed"))


def test_the_funnels_of_polls_add_up(pages, news, room):
    path = news.section(filters=EXCLUDING)
    news.list(["/a", "/b", "/advert"])
    first, unchanged = run_of(room, path), run_of(room, path)
    news.list(["/c", "/a", "/b", "/advert"])
    third = run_of(room, path)

    assert pages.funnel(first)["filter_titles"] == (2, "Excluded: −1")
    assert pages.funnel(unchanged) == {
        "fetch_listing": (3,),
        "filter_titles": (0, "Known from earlier runs: −3"),
    }
    assert pages.funnel(third)["filter_titles"] == (
        1,
        "Known from earlier runs: −2",
        "Excluded by earlier runs: −1",
    )
    assert re.search("advert.*exclude matched", pages.text(f"{NEWS}/run", "details", name=third.name))
    assert pages.funnel(run_of(room, path, replay=True))["filter_content"] == (3,)

    news.list(["/d", "/a"])
    run_section(replace(first))  # as when it is cleared

    assert pages.funnel(first)["emit"] == (3,)
    assert re.search("cleared or retried.*3 links reached", pages.text(f"{NEWS}/run", name=first.name))


def test_the_funnel_of_a_backfill_adds_up_and_its_section_has_run(pages, news, room):
    news.write("/2026/05/03/a", published="2026-05-03T12:00Z")
    news.list(["/2026/05/03/a", "/2026/04/01/b", "/advert"], at="/archive/2026-05-03")
    path = news.section(f"backfill: {{url: '{news.base}/archive/{{date:%Y-%m-%d}}'}}", filters=EXCLUDING)
    first, again = (run_of(room, path, days=Days(DAY, DAY)) for _ in range(2))

    assert pages.funnel(first)["filter_titles"] == (1, "Excluded: −1", "Of other days: −1")
    assert re.search("advert.*exclude matched", pages.text(f"{NEWS}/run", "details", name=again.name))
    assert pages.text("/", "[data-section='paper/news'] .status") == "Not polled yet"


def test_the_funnel_of_polls_that_checks_stored_adds_up(pages, news, room):
    path = news.section("watch: 1m")
    news.list(["/a"])
    room.run(path)
    for listed in (["/b", "/a"], ["/c", "/b"]):
        news.list(listed)
        check(room.start(path), CheckState())
    steps = pages.funnel(run_of(room, path, asked_by_watcher=True, has_watcher=True))

    assert (steps["fetch_listing"], steps["filter_titles"], steps["emit"]) == (
        (4,),
        (2, "Known from earlier runs: −2"),
        (2,),
    )


def test_shared_stories_name_the_section_that_wrote_them(pages, news, room):
    news.list(["/a", "/b"], at="/front")
    news.list(["/a", "/b", "/c"])
    room.run(news.section(at="/front", name="paper/front"))
    run = run_of(room, news.section())

    assert len(room.documents(section="paper/news")) == 1
    assert pages.funnel(run)["emit"] == (1, "Written by other sections: −2")
    assert "2 by paper/front" in pages.text(f"{NEWS}/run", name=run.name)
    assert "2 by paper/front" in pages.text(NEWS, "#shared")


def test_after_a_redesign_dead_filters_are_marked_and_new_articles_come_first(pages, news, room, site):
    path = news.section("pagination: {next: 'a[rel=next]'}")
    news.list(["/a"], next="/page/2")
    news.list(["/b"], at="/page/2")
    room.run(path)
    site.add("/new", article("Harbour report new", prose("new")).replace('"body"', '"text"'))
    news.list(["/a"], kind="tile")
    room.run(path)
    room.run(path, urls=[f"{news.base}/new"])
    room.run(path, urls=[f"{news.base}/a"])

    assert pages.text(f"{NEWS}/filters", ".missed code") == "css: li.story css: a[rel=next] css: .body"
    offered = pages.get(f"{NEWS}/workbench").cssselect("option")
    assert [each.text.split()[0].partition("/")[2] for each in offered] == ["", "page/2", "new", "a", "b"]


def test_the_workbench_holds_the_newest_config(pages, news, room):
    def held():
        return pages.get(f"{NEWS}/workbench").cssselect("#config")[0].text.strip()

    news.list(["/a"])
    room.run(path := news.section())
    parsed = news.section("name: Parsed").read_text()
    pages.docs = DagDocs(build_dag(load_section(path)).doc_md, datetime.now(UTC))
    path.unlink()  # as on an API server that has no configs
    assert held() == parsed

    mistyped = news.section("nmae: Mistyped").read_text()
    assert held() == mistyped


def test_each_revision_shows_its_own_slides_and_what_changed(pages, news, room):
    def publish(text, price, *captions):
        slides = "".join(
            f'<figure><img src="/{c}.jpg"><figcaption>{c}</figcaption></figure>' for c in captions
        )
        news.write("/a", body=f"{prose('a')}<p>{text}</p>", after=f"<b>{price}</b>{slides}")
        room.run(path, urls=[f"{news.base}/a"])
        return f"/documents/{news.why('/a').document_id}"

    path = news.section("fields: {price: b}", filters=f"{FILTERS}  gallery: [figure]\n")
    publish("The ferry sails at noon.", "4", "Quay", "Crane")
    document = publish("The ferry sails at dusk.", "5", "Quay", "Buoy")

    assert pages.text(document, "#slides li > span") == "Quay Buoy"
    assert pages.text(document, "#slides li > span", revision=1) == "Quay Crane"
    assert pages.text(document, "#changes dt, del, ins") == "Text noon dusk Field price 4 5"
    publish("The ferry sails at dawn.", "5")
    assert pages.text(document, "#slides li, #slides p") == "The site has withdrawn the gallery."


@pytest.mark.parametrize(
    ("before", "after", "marked"),
    [
        ("Same\nOne <b> two.", "Same\nOne <i> two.", ["One <del>&lt;b&gt;</del> <ins>&lt;i&gt;</ins> two."]),
        ("Gone\nSame", "Same\nNew", ["<del>Gone</del>", "<ins>New</ins>"]),
        ("船は正午に出る。", "船は夕方に出る。", ["船は<del>正午</del><ins>夕方</ins>に出る。"]),
    ],
)
def test_changed_words_are_marked(before, after, marked):
    assert changed_paragraphs(before, after) == marked
