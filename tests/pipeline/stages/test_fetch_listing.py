"""When `auto` renders a listing, and what it then gets."""

import json
import subprocess
import sys

from tests.small_paper import cards, titles_of

AUTO = "fetch: {strategy: auto}\n"


def built_by_script(markup, into="app"):
    escaped = json.dumps(markup).replace("<", "\\u003c")
    return f'<div id="{into}"></div><script>{into}.innerHTML = {escaped}</script>'


def test_a_listing_built_by_script_is_rendered_and_that_is_remembered(room, news, site):
    news.list(["/a", "/b"])
    site.add("/", built_by_script(cards(["/a"])), headers={"ETag": '"shell"'})
    section = news.section(AUTO)
    room.run(section)
    site.add("/", built_by_script(cards(["/b", "/a"])), headers={"ETag": '"shell"'})
    news.requests()

    assert room.run(section).findings == []
    assert room.titles() == titles_of("/a", "/b")
    assert news.requests().count("/") == 1


def test_endless_scroll_keeps_stories_that_the_page_drops(room, news, site):
    news.list(["/n1", "/n2", "/n3"])
    site.add(
        "/",
        """<ul id="list"></ul><div style="height: 4000px"></div><script>
        let n = 0;
        const show = () => { list.innerHTML = `<li class="story"><a href="/n${++n}">Story ${n}</a></li>` };
        show();
        onscroll = () => { if (scrollY > 2000 && n < 3) { show(); scrollTo(0, 0) } };
        </script>""",
    )

    room.run(news.section(AUTO + "pagination: {scroll: true}"))

    assert room.titles() == titles_of("/n1", "/n2", "/n3")


def test_a_section_that_needs_no_browser_imports_neither_playwright_nor_airflow(room, demo):
    script = """
import atexit, sys
from airflow_provider_monitor.cli.app import main
heavy = {"playwright", "airflow", "dateparser", "bleach"}
atexit.register(lambda: print(sorted(heavy & set(sys.modules))))
main()
"""
    command = [sys.executable, "-c", script, "run", demo / "local.yaml", demo / "business.yaml"]

    done = subprocess.run(command, env=room.environment, capture_output=True, text=True, check=True)

    assert done.stdout.splitlines()[-1] == "[]"


def test_a_shell_whose_scripts_once_showed_nothing_is_rendered_again_at_the_next_poll(room, news, site):
    news.list(["/a"])
    site.add("/", built_by_script(""))
    section = news.section(AUTO)
    assert room.run(section).broken
    site.add("/", built_by_script(cards(["/a"])))

    assert room.run(section).findings == []
    assert room.titles() == titles_of("/a")
