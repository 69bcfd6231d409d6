"""The commands about alerts, and the digest."""

import csv
import email.policy
import gc
import io
import json
import socket
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from parsel import Selector

from airflow_provider_monitor.cli.app import main
from airflow_provider_monitor.model.errors import SinkError
from airflow_provider_monitor.store.retention import prune
from tests.small_paper import prose

DIGEST = (
    "digest: {schedule: '0 7 * * *', timezone: Europe/Madrid, to: [ana@client.example, ben@client.example]}"
)


@pytest.fixture
def monitor(room, monkeypatch, capsys):
    """Runs a command in this process."""
    monkeypatch.setenv("MONITOR_HOME", str(room.home))
    monkeypatch.setenv("MONITOR_STORE", room.settings.store)
    monkeypatch.setattr(gc, "freeze", lambda: None)

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        return SimpleNamespace(status=ended.value.code, **capsys.readouterr()._asdict())

    return run


class Mailbox:
    def __init__(self):
        self.messages, self.refuses = [], set()

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address in self.refuses:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.messages.append((envelope.rcpt_tos, message))
        return "250 OK"

    def headlines(self, address):
        pages = (Selector(message.get_body().get_content()) for to, message in self.messages if address in to)
        return [sorted(page.css("h2 a::text").getall()) for page in pages]


@pytest.fixture
def mailbox(connect):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(Mailbox(), hostname="127.0.0.1", port=port)
    server.start()
    extra = {"from_email": "desk@agency.example", "disable_ssl": True, "disable_tls": True}
    connect("smtp_default", conn_type="smtp", host="127.0.0.1", port=port, extra=extra)
    yield server.handler
    server.stop()


def test_a_mistyped_alert_is_reported_by_validate_run_and_status(desk, room, monitor):
    room.alert("acme", "sites: papr\nquery: acme")
    path = room.alert("typo", "\nquery: acme or beta")
    desk.publish("/a")

    checked, ran, status = (monitor(*c) for c in (["validate", room.configs], ["run", desk.news], ["status"]))

    assert (checked.status, ran.status, status.status) == (2, 2, 1)
    assert all(f"{path}:2:13: " in text for text in (checked.out, ran.err, status.err))
    assert "there is no site `papr`; did you mean `paper`?" in checked.err
    assert desk.why("/a").state == "delivered"


def test_a_run_fails_while_a_clients_sink_is_dead(desk, room, monitor, connect):
    connect("client", conn_type="http", host=f"{desk.base}/hook", password="a key")  # it takes no POST
    room.alert("acme", "query: acme\nemit: [{webhook: client}]")
    desk.publish("/a")

    ran = monitor("run", desk.news)

    assert (ran.status, desk.why("/a").state) == (1, "delivered")
    assert "alert acme: broken: " in ran.err
    assert "HTTP 501" in ran.err


def test_an_alert_that_covers_no_section_is_broken_once_its_sections_could_have_run(desk, room, monitor):
    room.alert("acme", "query: acme\nsites: papr")
    room.alert("half", "query: acme\nsites: [paper, papr]")
    desk.poll("/a")
    assert monitor("status").status == 0

    room.let_pass(hours=2)
    status = monitor("status")

    assert status.status == 1
    assert "alert acme: broken: It can match nothing" in status.err
    assert "alert half: broken" not in status.err


def test_a_group_that_fits_nothing_is_reported_and_a_rare_one_is_not_broken(desk, room, monitor):
    scopes = {
        "shown": "groups: top stories",
        "earlier": "groups: Live",
        "fixed": "groups: banner",
        "rare": "groups: Breaking",
        "slip": "groups: Top storys",
        "prefix": "groups: {starts_with: Top}",
        "half": "groups: [Live, Top storys]",
        "elsewhere": "groups: Live\nsections: news",
    }
    for name, scope in scopes.items():
        room.alert(name, f"query: acme\n{scope}")
    filters = "filters: {title: [li.story, {css: .banner, pocket: banner, optional: true}], content: .body}\n"
    groups = "groups: [{selector: main, children: true, extractors: {name: h2}}]"
    front = desk.section(groups, at="/front", name="paper/front", filters=filters)
    desk.poll()
    for heading, path in (("Live", "/a"), ("Top Stories", "/b")):
        desk.list([path], at="/front", more=f"<h2>{heading}</h2>")
        room.run(front)
    room.let_pass(hours=2)

    problems, checked = desk.problems(), monitor("validate", room.configs)

    assert set(problems) == {"rare", "slip", "prefix", "half", "elsewhere"}
    assert {name for name in problems if "can match nothing" in problems[name]} == {
        "slip",
        "prefix",
        "elsewhere",
    }
    assert "no group `Top storys` in its sections; did you mean `topstories`?" in problems["half"]
    assert (
        checked.err.count("warning") == checked.err.count("elsewhere.yaml: warning: there is no group") == 1
    )


def test_why_tells_what_failed_and_a_backfill_delivers_once(desk, room, monitor):
    desk.publish("/old", published="2020-01-01T09:00Z")
    desk.publish("/other", "Acme is well.")
    desk.poll("/a")
    room.alert("acme", "query: acme recall*")

    def why(path, *more):
        return monitor("why", desk.base + path, *more).out

    assert "recall*" in why("/other", "--alert", "acme")
    assert "monitor alerts backfill acme" in why("/a", "--alert", "acme")
    assert "no listing has shown" in why("/never", "--alert", "acme")
    assert "did you mean `acme`?" in monitor("why", desk.base, "--alert", "acne").err
    counts = [monitor("alerts", "backfill", "acme", "--since", "2021-01-01", "--json").out for _ in range(2)]
    assert [(each["matches"], each["known"]) for each in map(json.loads, counts)] == [(1, 0), (0, 1)]
    assert desk.matched() == ["/a"]
    assert "acme  article, revision 1: delivered" in why("/a")
    assert json.loads(why("/a", "--alert", "acme", "--json"))["matched"]


def test_a_backfill_tells_of_the_documents_that_it_cannot_search(desk, room, monitor):
    desk.publish("/old", published="2020-01-01T09:00Z")
    desk.poll("/a")
    room.let_pass(minutes=1)
    prune(room.settings, 0, 0)
    desk.poll("/b")
    room.alert("acme", "query: acme")

    ran = monitor("alerts", "backfill", "acme", "--since", "2021-01-01")

    assert desk.matched() == ["/b"]
    assert "since their text has been pruned: 1\n" in ran.err


def test_the_report_folds_reprints_and_keeps_a_sites_text_as_text(desk, room, monitor):
    room.alert("acme", "query: acme")
    wire = f"<p>Acme &lt;script&gt; recalls.</p>{prose('wire', 6)}"
    desk.publish("/own")
    desk.write("/wire", "=Anchors &lt;b&gt;recalled", body=wire, published="2026-03-01T09:00Z")
    desk.write("/copy", "Recall of anchors", body=wire, published="2026-03-01T08:00Z")
    desk.list(["/own", "/wire"])
    desk.list(["/copy"], at="/echo")
    desk.poll()
    room.run(desk.section(at="/echo", name="echo/news"))
    today = datetime.now(UTC).date()

    page = Selector(monitor("report", "acme", "--since", today).out)
    table = monitor("report", "acme", "--since", today, "--format", "csv").out

    assert page.css("h2 a::text").getall() == ["Harbour report own", "=Anchors <b>recalled"]
    assert page.css("tr:last-child a::text").getall()[1:] == ["Recall of anchors"]
    assert (page.css("mark::text").getall(), page.css("script")) == (["Acme", "Acme"], [])
    _, original, copy = csv.DictReader(io.StringIO(table.removeprefix("\ufeff")))
    assert (original["headline"], original["time"]) == ("'=Anchors <b>recalled", "2026-03-01 09:00")
    assert (copy["outlet"], copy["reprint_of"], copy["snippet"][:6]) == ("echo", original["url"], "[Acme]")
    assert "[Acme] recalls" in monitor("report", "acme", "--since", today, "--format", "text").out
    assert "No stories" in monitor("report", "acme", "--since", "2999-01-01").out


def test_each_digest_goes_on_where_the_last_one_that_was_sent_ended(
    desk, room, monitor, mailbox, monkeypatch
):
    monkeypatch.setenv("AIRFLOW_HOME", str(room.home / "airflow"))
    from airflow.sdk.exceptions import AirflowFailException

    from airflow_provider_monitor.factory import build_dags

    room.alert("acme", f"query: acme\n{DIGEST}")
    dags = build_dags(room.configs)
    assert dags.keys() == {"monitor.paper.news", "monitor_alerts", "monitor_digest.acme"}
    assert dags["monitor.paper.news"].get_task("dedup").downstream_task_ids == {"match_alerts"}
    assert (
        dags["monitor_digest.acme"].timetable.expression,
        dags["monitor_digest.acme"].timetable.timezone,
    ) == ("0 7 * * *", "Europe/Madrid")

    assert dags["monitor_digest.acme"].start_date is None, "with one, Airflow sends a digest at once"

    def run(dag):
        [task] = dags[dag].tasks
        task.execute({"dag_run": SimpleNamespace(run_after=datetime.now(UTC), run_type="manual")})

    desk.poll("/a")
    run("monitor_digest.acme")
    desk.poll("/b")
    mailbox.refuses = {"ana@client.example", "ben@client.example"}
    with pytest.raises(SinkError):
        run("monitor_digest.acme")
    with pytest.raises(AirflowFailException, match="Alert acme: The digest was not sent"):
        run("monitor_alerts")
    prune(room.settings, 0, 0)
    desk.poll("/c")
    mailbox.refuses = {"ben@client.example"}
    with pytest.raises(AirflowFailException, match="refused the digest for ben@"):
        run("monitor_digest.acme")
    mailbox.refuses = set()
    run("monitor_digest.acme")
    run("monitor_alerts")

    first, second = ["Harbour report a"], ["Harbour report b", "Harbour report c"]
    assert mailbox.headlines("ana@client.example") == [first, second, []]
    assert mailbox.headlines("ben@client.example") == [first, []]
    _, message = mailbox.messages[0]
    assert (message["To"], message["From"]) == ("ana@client.example", "desk@agency.example")
    assert message["Subject"].startswith("acme: 1 story for ")
    assert message["Message-ID"].endswith("@airflow-provider-monitor>")
