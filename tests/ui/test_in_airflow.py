"""The pages in a real Airflow, through a real browser."""

import csv
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import quote

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from airflow_provider_monitor.fetch.chromium import find_chromium
from airflow_provider_monitor.ui.mounting import RunPageLink
from tests.newspaper import Newspaper, serve
from tests.newsroom import Newsroom
from tests.rendering import Site
from tests.ui.fleet import FORMULA, RUN_ID, SCRIPT, Fleet
from tests.ui.web_only import ROOT, WebOnlyAirflow

BUSINESS, TOWN = "/monitor/sections/demo/business", "/monitor/sections/gazette/town"
PAGES = ["/monitor/", "/monitor/documents", "/monitor/why?url=example.org/a", BUSINESS]
PAGES += [f"{BUSINESS}/run?name=any", f"{BUSINESS}/workbench", "/monitor/documents.csv"]
PAGES += ["/monitor/alerts", "/monitor/alerts?q=acme"]
SCROLLS_SIDEWAYS = "box => box.scrollWidth > box.clientWidth"


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    folder, paper = tmp_path_factory.mktemp("ui"), Newspaper(quiet=True)
    with closing(Newsroom(folder)) as room, serve(paper) as url, Site() as site:
        fleet = Fleet(room, paper, url, site)
        settings = {
            "MONITOR_HOME": str(room.home),
            "MONITOR_CONFIGS": str(room.configs),
            "PYTHONPATH": str(ROOT),
            "AIRFLOW__CORE__AUTH_MANAGER": "tests.ui.one_site_auth.OneSiteAuthManager",
        }
        fleet.airflow = airflow = WebOnlyAirflow(folder / "airflow", ROOT / "dags", settings)
        airflow.migrate()
        parsing = airflow.start("parsing", "dags", "reserialize")
        with airflow.serving():
            assert parsing.wait() == 0
            fleet.admin = airflow.client("admin")
            fleet.before_any_run = {path: fleet.admin.get(path) for path in PAGES}
            fleet.had_a_store = (room.home / "monitor.db").exists()
            fleet.run()
            yield fleet


@pytest.fixture(scope="module")
def page(fleet):
    """One tab, logged in through Airflow's own form."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(playwright.chromium.executable_path)
        )
        context = browser.new_context(viewport={"width": 1400, "height": 900}, base_url=fleet.airflow.url)
        context.grant_permissions(["clipboard-read"])
        expect.set_options(timeout=30_000)
        page = context.new_page()
        page.goto("/")
        page.locator("input[name=username]").fill("admin")
        page.locator("input[name=password]").fill(fleet.airflow.password)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Monitor", exact=True).wait_for(timeout=60_000)
        yield page


@pytest.fixture
def visit(page):
    """Opens a Monitor page in Airflow's frame, without loading all of Airflow anew."""

    def visit(path):
        if not page.url.partition("/plugin/")[2].startswith("monitor/"):
            page.get_by_role("link", name="Monitor", exact=True).first.click()
        frame = page.frame_locator("iframe")
        # Airflow changes its address first, and then replaces the frame and loads it.
        frame.locator("html:not(.in-tab) main").wait_for()
        page.locator("iframe").element_handle().content_frame().goto(path)
        return frame

    return visit


def document_of(fleet, url):
    return f"/monitor/documents/{fleet.room.why(url).document_id}"


def retry(client, path=BUSINESS, **headers):
    return client.post(f"{path}/retry", headers=headers or {"Sec-Fetch-Site": "same-origin"})


def test_before_any_run_pages_are_empty_and_create_no_store(fleet):
    answers = fleet.before_any_run
    assert {answer.status_code for answer in answers.values()} == {200}
    assert not fleet.had_a_store
    assert "Not run yet" in answers["/monitor/"].text
    assert "did you mean <code>title</code>" in answers["/monitor/"].text
    assert "No documents yet" in answers["/monitor/documents"].text
    assert "There is no store at" in answers[BUSINESS].text


def test_the_fleet_puts_broken_sections_first_with_their_cause(visit):
    frame = visit("/monitor/")
    rows = frame.locator("tr[data-section]")
    expect(rows.nth(0)).to_contain_text(
        re.compile(r"Broken.*gazette/arts.yaml:3 unknown key titel", re.DOTALL)
    )
    expect(rows.nth(1)).to_contain_text("A title filter finds nothing")
    expect(frame.locator("details.alert")).to_contain_text("gazette/Bad Name.yaml:1")
    expect(frame.locator("[data-section='demo/sport']")).to_contain_text("Not run yet")
    expect(frame.locator("[data-section='gazette/town'] .trend span")).to_have_text("2")

    frame.get_by_role("link", name="Healthy").click()
    expect(rows).to_have_count(3)
    frame.get_by_label("Site", exact=True).select_option("demo")
    expect(rows).to_have_count(2)
    frame.get_by_role("searchbox").fill("busi")
    frame.get_by_role("searchbox").press("Enter")
    expect(rows).to_have_text([re.compile("Business")])


def test_the_frame_follows_airflows_theme(visit, page):
    root = visit("/monitor/why").locator("html")
    page.emulate_media(color_scheme="dark")
    expect(root).to_have_css("color-scheme", "dark")
    page.emulate_media(color_scheme="light")
    expect(root).to_have_css("color-scheme", "light")


def test_the_dags_tab_shows_the_section_and_retries_a_link(fleet, page):
    page.goto("/dags/monitor.demo.business")
    page.locator("a[href$='/plugin/monitor-section']").click()
    frame, lost = page.frame_locator("iframe"), fleet.paper_url + fleet.lost.path
    expect(frame.locator(".legend")).to_contain_text("1 failed")
    expect(frame.locator("#headlines")).to_contain_text("business-latest")
    expect(frame.locator("#filters tr", has_text=".story-body")).to_contain_text("5 of 5")
    expect(frame.locator("#open")).to_contain_text("HTTP 404")

    frame.get_by_role("button", name="Retry", exact=True).click()
    expect(frame.get_by_role("status")).to_contain_text("1 link will be fetched again")
    assert fleet.room.why(lost).reason == "tried again at the request of admin"
    with ThreadPoolExecutor() as apart:  # Playwright keeps an event loop in this thread
        apart.submit(fleet.room.run, fleet.demo / "business.yaml").result()
    assert fleet.room.why(lost).reason.startswith("HTTP 404")

    frame.get_by_role("link", name="Filter workbench").click()
    page.wait_for_url(f"**/plugin/monitor{BUSINESS}/workbench")


def test_the_section_page_starts_one_backfill_for_those_who_may_and_shows_it(fleet, visit):
    def ask(client, since, until):
        days = {"since": since, "until": until}
        return client.post(f"{TOWN}/backfill", data=days, headers={"Sec-Fetch-Site": "same-origin"})

    frame = visit(TOWN)
    frame.locator("[name=since]").fill("2025-12-28")
    frame.locator("[name=until]").fill("2025-12-30")
    frame.get_by_role("button", name="Backfill").click()
    expect(frame.locator("#backfill tr", has_text="2025-12-28 to 2025-12-30")).to_contain_text("Queued")

    assert ask(fleet.admin, "2025-12-28", "2025-12-30").status_code == 303
    assert ask(fleet.airflow.client("viewer"), "2025-12-01", "2025-12-02").status_code == 403
    assert "is later than the last" in ask(fleet.admin, "2025-12-02", "2025-12-01").text
    assert "has not begun" in ask(fleet.admin, "2999-01-01", "2999-01-02").text
    assert fleet.admin.get(f"{TOWN}/backfill/progress").text.count("by admin") == 1


def test_a_backfills_progress_fits_a_phone_and_its_end_renews_the_page(fleet, page):
    days = {"since": "2025-11-01", "until": "2025-11-02"}
    fleet.admin.post(f"{TOWN}/backfill", data=days, headers={"Sec-Fetch-Site": "same-origin"})
    with page.context.new_page() as phone:
        phone.set_viewport_size({"width": 320, "height": 640})
        phone.goto(TOWN)
        expect(phone.locator("#backfill")).to_contain_text("2025-11-01")
        assert phone.locator("#backfill").evaluate(SCROLLS_SIDEWAYS) is False

        with phone.expect_event("load"):
            phone.route("**/backfill/progress", lambda route: route.fulfill(body="Done"))


@pytest.mark.parametrize("width", [1100, 1216, 1300])
def test_the_fleets_last_column_is_in_view_on_a_laptop(page, width):
    with page.context.new_page() as laptop:
        laptop.set_viewport_size({"width": width, "height": 800})
        laptop.goto("/monitor/")
        laptop.locator(".fleet tbody th a").first.evaluate("site => site.textContent = 'theguardian'")
        assert laptop.locator(".card.flush").evaluate(SCROLLS_SIDEWAYS) is False


def test_the_runs_tab_and_a_tasks_link_show_each_drops_reason(fleet, page):
    token = {"Authorization": f"Bearer {fleet.admin.cookies['_token']}"}
    run = {"dag_run_id": RUN_ID, "logical_date": None}
    fleet.admin.post("/api/v2/dags/monitor.demo.business/dagRuns", json=run, headers=token).raise_for_status()
    task = SimpleNamespace(section_id="demo/business", stage="fetch_articles")
    frame = page.frame_locator("iframe")
    for address in (
        f"/dags/monitor.demo.business/runs/{RUN_ID}/plugin/monitor-run",
        RunPageLink().get_link(task, ti_key=SimpleNamespace(run_id=RUN_ID)),
    ):
        page.goto(address)
        expect(frame.locator("#filter_titles")).to_contain_text("exclude matched '/sponsored/'")
        expect(frame.locator("#fetch_articles")).to_contain_text(
            re.compile(r"Failed: −1.*HTTP 404", re.DOTALL)
        )
        expect(frame.locator("#emit")).to_contain_text("Galleries")
    tasks = f"/api/v2/dags/monitor.demo.business/dagRuns/{RUN_ID}/taskInstances"
    first, emit = (
        fleet.admin.get(f"{tasks}/{task_id}/links", headers=token).json()["extra_links"]
        for task_id in ("fetch_listing", "emit")
    )
    assert first[RunPageLink.name].endswith(f"/sections/demo/business/run?name={quote(RUN_ID)}#fetch_listing")
    assert RunPageLink.name in emit


def test_a_broken_section_gets_a_repair_to_copy(visit, page):
    frame = visit("/monitor/sections/gazette/port")
    expect(frame.locator("#repair .removed")).to_contain_text("article.card")
    expect(frame.locator("#repair .alert")).to_contain_text("content filters are unchecked")
    frame.get_by_role("button", name="Copy the diff").click()
    assert page.evaluate("navigator.clipboard.readText()").startswith("--- port.yaml\n+++ port.yaml\n@@")


def test_a_search_leads_to_a_document_with_its_revisions(visit, page):
    frame = visit("/monitor/documents")
    frame.get_by_label("Words").fill("Zeppelin")
    frame.get_by_role("button", name="Search").click()
    expect(frame.locator(".results mark")).to_have_text(["zeppelin"])
    expect(frame.locator("h2")).to_contain_text("1–1 of 1")
    with page.expect_download() as download:
        frame.get_by_role("link", name="JSON Lines").click()
    assert json.loads(download.value.path().read_text())["revision"] == 2

    frame.get_by_role("link", name="Harbour board thinks again").click()
    expect(frame.locator("#changes ins").last).to_contain_text("zeppelin")
    expect(frame.locator("#placements")).to_contain_text("demo/business")
    with page.context.expect_page() as opened:
        frame.locator("article .url").click()
    opened.value.close()
    frame.get_by_role("link", name="Revision 1").click()
    expect(frame.locator("article")).not_to_contain_text("zeppelin")


def test_a_document_shows_its_slides_and_duplicates(fleet, visit):
    expect(
        visit(document_of(fleet, fleet.paper_url + fleet.gallery.path)).locator("#slides li").first
    ).to_be_visible()
    expect(visit(document_of(fleet, fleet.formula)).locator("#duplicates")).to_contain_text("once more")


def test_why_tells_what_happened_to_a_url(fleet, visit):
    frame = visit("/monitor/why")
    for typed, answer in [
        (fleet.copy, f"The same story as {fleet.formula}"),
        (f"{fleet.copy}?ref=mail", "Ignored the parameter ref=mail"),
        (fleet.site.add("/never-listed"), "No section has found this address"),
        ("ftp://x", "is not a web address"),
    ]:
        frame.get_by_role("textbox").fill(typed)
        frame.get_by_role("button", name="Look up").click()
        expect(frame.locator("main")).to_contain_text(answer)


def test_the_workbench_tries_edits_and_suggests_selectors(fleet, visit):
    written, requests = fleet.redesigned.read_text(), len(fleet.site.requests)
    frame = visit("/monitor/sections/gazette/port/workbench")
    config, trial, stored = frame.locator("#config"), frame.locator("#trial"), frame.frame_locator("#page")
    expect(trial).to_contain_text("No match")

    config.fill(written.replace("content", "contnet"))
    expect(trial).to_contain_text("port.yaml:2 unknown key contnet")

    config.fill(written.partition("filters")[0] + "filters:\n  title:\n    - ")
    stored.get_by_text("Berth 3").click()
    frame.locator("#selectors button", has_text="article").last.click()
    expect(trial).to_contain_text("8 headlines")
    expect(stored.locator("[data-hue]")).to_have_count(8)

    frame.get_by_role("button", name="Discard my edits").click()
    frame.get_by_label("Stored page", exact=True).select_option(index=1)
    expect(trial).to_contain_text("By a content filter")
    expect(stored.locator("[data-hue]")).to_contain_text("long winter")
    assert (fleet.redesigned.read_text(), len(fleet.site.requests)) == (written, requests)


def test_the_workbench_keeps_edits_and_inserts_selectors_where_they_fit(fleet, visit, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    frame = visit(f"{TOWN}/workbench")
    config, trial, written = frame.locator("#config"), frame.locator("#trial"), fleet.gazette.read_text()
    assert config.evaluate("e => e.clientHeight / parseFloat(getComputedStyle(e).lineHeight)") > 25

    frame.frame_locator("#page").get_by_text("Dues rise").click()
    selector = frame.locator("#selectors button", has_text="card").last
    selector.click()
    quoted = f"'{selector.get_attribute('data-insert')}'"
    assert (config.input_value(), page.evaluate("navigator.clipboard.readText()")) == (written, quoted)

    start = written.partition("filters")[0] + "filters:\n  title:\n    - "
    config.fill(f"{start}xpath: //p")
    selector.click()
    expect(config).to_have_value(f"{start}css: {quoted}")
    frame.get_by_text("The site's defaults").click()
    frame.locator("#defaults").fill("pagination: {next: a.older}")
    expect(trial).to_contain_text(re.compile(r"3 headlines.*finds a next page here", re.DOTALL))

    fleet.gazette.write_text(written := f"{written}# edited meanwhile\n")
    visit(f"{TOWN}/workbench")
    expect(config).to_have_value(f"{start}css: {quoted}")
    expect(frame.get_by_text("The file has changed since")).to_be_visible()
    expect(trial).to_contain_text("a.older")
    frame.get_by_role("button", name="Discard my edits").click()
    expect(config).to_have_value(written)


def test_nothing_is_off_a_phones_screen(fleet, page):
    phone = page.context.new_page()
    phone.set_viewport_size({"width": 320, "height": 640})  # what Airflow's menu leaves
    beyond = """[...document.querySelectorAll("a, button, input, select, .badge, .cause, .wide")]
        .filter(each => each.getBoundingClientRect().right > innerWidth).map(each => each.outerHTML)"""
    of_a_story = (f"/monitor/why?url={fleet.copy}", document_of(fleet, fleet.formula))
    for path in (
        *PAGES[:2],
        "/monitor/alerts",
        BUSINESS,
        f"{BUSINESS}/run?name={quote(RUN_ID)}",
        *of_a_story,
    ):
        phone.goto(path)
        assert (path, phone.evaluate(beyond)) == (path, [])
    phone.close()


def test_a_logged_out_page_has_its_style_and_leads_back_through_the_login(fleet, page):
    with page.context.browser.new_context(base_url=fleet.airflow.url) as context:
        visitor = context.new_page()
        visitor.goto(TOWN)
        expect(visitor.locator(".empty")).to_have_css("text-align", "center")
        visitor.get_by_role("link", name="Log in").click()
        visitor.locator("input[name=username]").fill("viewer")
        visitor.locator("input[name=password]").fill(fleet.airflow.password)
        visitor.keyboard.press("Enter")
        visitor.wait_for_url(f"{fleet.airflow.url}/plugin/monitor{TOWN}", wait_until="commit")


def test_a_headline_made_of_script_stays_text(fleet, visit, page):
    run = fleet.room.why(fleet.hostile).history[0].run
    for path in (
        TOWN,
        f"{TOWN}/run?name={run}",
        "/monitor/documents?q=script+onerror",
        document_of(fleet, fleet.hostile),
        f"/monitor/why?url={fleet.hostile}",
        f"{TOWN}/workbench",
    ):
        frame = visit(path)
        expect(frame.locator("main")).to_contain_text(SCRIPT)
        expect(frame.locator("main script, main img")).to_have_count(0)
    stored = frame.frame_locator("#page").locator("body")
    expect(stored).to_contain_text(SCRIPT)
    expect(stored.locator("script, img, link, meta, iframe, svg, style, a")).to_have_count(0)
    assert page.evaluate("window.hacked") is None
    assert "/beacon" not in fleet.site.paths()


def test_pages_forbid_inline_script_and_a_stored_page_forbids_all(fleet):
    workbench = fleet.admin.get(f"{TOWN}/workbench")
    warc_ref = re.search('<option value="(.+?)"', workbench.text)[1]
    stored = fleet.admin.get(f"{TOWN}/workbench/page", params={"warc_ref": warc_ref})
    assert "default-src 'none'" in workbench.headers["content-security-policy"]
    assert "unsafe" not in workbench.headers["content-security-policy"]
    assert "script" not in stored.headers["content-security-policy"]
    assert fleet.admin.get(f"{BUSINESS}/workbench/page", params={"warc_ref": warc_ref}).status_code == 404


def test_a_group_is_found_by_its_title(fleet, visit):
    story = next(each for each in fleet.room.documents() if each["pocket"] and each["site"] == "demo")
    title = story["pocket"]["title"]
    frame = visit(f"/monitor/documents?site=demo&group={quote(title.upper())}")
    expect(frame.locator("h2 bdi")).to_have_text(title)
    expect(frame.locator(f".results a[href$='{story['id']}']")).to_be_visible()


def test_a_formula_stays_text_in_csv(fleet):
    text = fleet.admin.get("/monitor/documents.csv?site=gazette&section=town&since=").content.decode(
        "utf-8-sig"
    )
    assert {row["title"] for row in csv.DictReader(io.StringIO(text))} == {f"'{FORMULA}", SCRIPT}


def test_a_logged_out_visitor_gets_nothing(fleet):
    parts = ("filters", "repair", "workbench/page?warc_ref=x", "workbench/selectors?warc_ref=x&element=1")
    others = [
        document_of(fleet, fleet.formula),
        "/monitor/dags/monitor.demo.local",
    ]
    with httpx.Client(base_url=fleet.airflow.url, trust_env=False) as nobody:
        answers = [nobody.get(path) for path in (*PAGES, *others, *(f"{TOWN}/{part}" for part in parts))]
        answers += [retry(nobody), nobody.post(f"{TOWN}/workbench/try?warc_ref=x")]
        assert nobody.get("/monitor/docs").status_code == 404
    assert {answer.status_code for answer in answers} == {401}
    shown = [re.sub(r'next=[^"]*', "", answer.text) for answer in answers]  # the address that they asked for
    assert not any("gazette" in text or "business" in text for text in shown)


def test_neither_a_viewer_nor_another_origin_changes_anything(fleet):
    lost, viewer = fleet.paper_url + fleet.lost.path, fleet.airflow.client("viewer")
    before, shown = fleet.room.why(lost), viewer.get(BUSINESS).text
    assert "HTTP 404" in shown
    assert "<button" not in shown
    refused = [
        retry(viewer),
        retry(fleet.admin, Origin=fleet.paper_url),
        retry(fleet.admin, Origin=fleet.airflow.url, **{"Sec-Fetch-Site": "same-site"}),
        retry(fleet.admin, Accept="*/*"),
    ]
    assert {answer.status_code for answer in refused} == {403}
    assert fleet.room.why(lost) == before


def test_config_errors_of_files_with_no_dag_are_for_those_who_may_read_every_section(fleet):
    assert "Bad Name" in fleet.airflow.client("viewer").get("/monitor/").text
    assert "Bad Name" not in fleet.airflow.client("outsider").get("/monitor/").text


def test_a_user_sees_only_the_sections_of_their_dags(fleet):
    outsider = fleet.airflow.client("outsider")
    for path in ("/monitor/", "/monitor/documents", "/monitor/documents.jsonl"):
        shown = outsider.get(path).text
        assert "demo/business" in shown
        assert "gazette" not in shown
    assert "No section has found" in outsider.get("/monitor/why", params={"url": fleet.formula}).text
    assert outsider.get("/monitor/documents.jsonl?site=gazette").text == ""
    hidden = [
        TOWN,
        f"{TOWN}/workbench",
        f"{TOWN}/repair",
        f"{TOWN}/run?name=x",
        document_of(fleet, fleet.formula),
    ]
    assert {outsider.get(path).status_code for path in hidden} == {404}
    assert retry(outsider, TOWN).status_code == 404


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/monitor/documents?since=yesterday", 400, "since"),
        ("/monitor/documents?group=business-latest", 400, "Choose the site"),
        ("/monitor/documents?q=zq&since=0001-01-01&until=9999-12-31", 200, "No document matches"),
        ("/monitor/documents?q=a+w/5+b", 400, "<code>a NEAR/5 b</code>"),
        ("/monitor/documents?since=2027-01-02&until=2027-01-01", 400, "is later than the last"),
        ("/monitor/documents?site=demo&group=Nowhere", 400, "content group called"),
        ("/monitor/documents?q=%00", 400, "NUL"),
        ("/monitor/?page=0", 400, "page"),
        ("/monitor/dags/monitor_maintenance", 404, "not a section"),
    ],
)
def test_a_wrong_address_gets_an_explanation(fleet, path, status, words):
    answer = fleet.admin.get(path)
    assert answer.status_code == status
    assert words in answer.text


def test_alerts_show_their_health_and_matches_and_a_query_can_be_tried(visit, page):
    frame = visit("/monitor/alerts")
    expect(frame.locator("tr[data-alert]").first).to_contain_text(
        re.compile("Broken.*typo.yaml:1:14", re.DOTALL)
    )
    expect(frame.locator("tr[data-alert=smugglers] .trend span")).to_have_text("2")
    frame.get_by_role("link", name="smugglers").click()
    expect(frame.locator("mark")).to_have_text(["Smugglers", "zeppelin"])

    frame.get_by_role("link", name="Try its query").click()
    expect(frame.locator("main")).to_contain_text("It matches 2 stored documents")
    expect(frame.locator("pre")).to_have_text("query: smugglers OR zeppelin")
    expect(frame.locator("mark")).to_have_count(2)
    frame.get_by_label("Query").fill("a b OR c")
    frame.get_by_role("button", name="Try").click()
    expect(frame.locator("main")).to_contain_text("An alert cannot have this query")
    assert page.evaluate("window.hacked") is None


def test_alerts_show_a_user_only_the_sections_that_they_may_read(fleet):
    outsider = fleet.airflow.client("outsider")

    listed, one, tried = (
        outsider.get(f"/monitor/alerts{more}").text for more in ("", "/smugglers", "?q=smugglers")
    )

    assert re.findall('data-alert="(.*?)"', listed) == ["smugglers"]
    assert re.findall("<mark>(.*?)<", one) == ["zeppelin"]
    assert ("<b>1</b> found" in one, "It matches 0 stored documents" in tried) == (True, True)
    assert outsider.get("/monitor/alerts/dues").status_code == 404
