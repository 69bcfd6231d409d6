"""`make test-airflows`: the pinned Airflow and the newest one, with the FAB auth manager on PostgreSQL."""

import secrets
import sys
from datetime import UTC, datetime, timedelta
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

from airflow_provider_monitor.fetch.chromium import find_chromium
from tests.deployment.installation import PINNED, REPOSITORY, Installation
from tests.live_airflow import SHIPPED_DAGS, LiveAirflow, until
from tests.newspaper import Newspaper, serve, write_configs
from tests.postgres import free_port

pytestmark = pytest.mark.deployment

DAG, SECTION = "monitor.demo.local", "/monitor/sections/demo/local"
FAB = "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager"
PASSWORD = secrets.token_urlsafe()


class FabAirflow(LiveAirflow):
    schedulers = ("scheduler", "triggerer")

    def migrate(self):
        super().migrate()
        for role in ("Admin", "User", "Viewer"):
            names = (f"--{option}={role}" for option in ("username", "firstname", "lastname", "role"))
            self.command("users", "create", *names, f"--email={role}@desk.example", f"--password={PASSWORD}")


@pytest.fixture
def paper(room):
    paper = Newspaper(datetime.now(UTC), quiet=True)
    with serve(paper) as url:
        for file in write_configs(room.configs, url).iterdir():
            if file.stem not in ("_site", "local"):
                file.unlink()
        yield paper


@pytest.fixture(params=[PINNED, ()], ids=["pinned", "newest"])
def airflow(request, tmp_path, room, paper, postgres, monkeypatch):
    user = Installation(tmp_path, request.param)
    user.pip("install", *request.param, f"{REPOSITORY}[postgres]", "apache-airflow-providers-fab", "asyncpg")
    user.pip("check")
    with postgres.database() as database:
        settings = {name: room.environment[name] for name in ("MONITOR_HOME", "MONITOR_STORE")} | {
            "MONITOR_CONFIGS": str(room.configs),
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": database,
            "AIRFLOW__CORE__AUTH_MANAGER": FAB,
        }
        monkeypatch.setattr(sys, "executable", str(user.bin / "python"))
        airflow = FabAirflow(user.home, SHIPPED_DAGS, free_port(), settings)
        with airflow.running():
            airflow.token = airflow.api("/auth/token", {"username": "Admin", "password": PASSWORD})[
                "access_token"
            ]
            yield airflow


@pytest.fixture
def logged_in(airflow):
    """Opens an address as a user who has yet to log in, and returns the page."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(playwright.chromium.executable_path)
        )
        expect.set_options(timeout=120_000)

        def visit(role, address):
            page = browser.new_context(base_url=airflow.url).new_page()
            page.set_default_timeout(120_000)
            page.goto("/")
            page.locator("input[name=username]").fill(role)
            page.locator("input[name=password]").fill(PASSWORD)
            page.keyboard.press("Enter")
            page.get_by_role("link", name="Dags").first.wait_for()
            page.goto(urljoin(airflow.url, address))
            return page

        yield visit


def test_a_watched_section_runs_and_each_role_has_its_pages(airflow, room, paper, logged_in):
    until(lambda: DAG in airflow.dag_ids(), "the DAG to be parsed")
    run = airflow.ended(DAG, "scheduled")[0]
    assert run["state"] == "success"
    story = paper.publish("local")
    until(lambda: room.documents(title=story.title), "the watcher to bring a new story")
    assert {each["state"] for each in airflow.ended(DAG, "asset_triggered")} == {"success"}

    link = airflow.link(run, "fetch_listing")
    viewer = logged_in("Viewer", link)
    expect(viewer.locator("#fetch_listing")).to_be_visible()
    viewer.goto(SECTION)
    expect(viewer.locator("#backfill")).to_contain_text("takes the right to trigger")
    for path in ("/monitor/", "/monitor/documents?q=the", "/monitor/alerts", f"{SECTION}/workbench"):
        assert viewer.goto(path).status == 200

    user, day = logged_in("User", SECTION), paper.now.date() - timedelta(days=10)
    for name in ("since", "until"):
        user.locator(f"[name={name}]").fill(str(day))
    user.get_by_role("button", name="Backfill").click()
    expect(user.locator("#backfill")).to_contain_text("Done")
    assert all(room.documents(title=each.title) for each in paper.stories("local", day))

    airflow.command("roles", "add-perms", "Viewer", "--action", "can_read", "--resource", "Plugins")
    until(lambda: viewer.goto(link) and "/plugin/" in viewer.url, "FAB's cached rights to expire")
    expect(viewer.frame_locator("iframe").locator("#fetch_listing")).to_be_visible()
    expect(viewer.get_by_role("link", name="Monitor", exact=True)).to_be_visible()
