"""Articles whose page is an empty shell, which a script fills from a second request."""

import json
from collections.abc import Iterator

from airflow_provider_monitor.fetch.browser import MAX_TABS
from benchmarks import paper
from benchmarks.bench import Bench
from benchmarks.contest import Contest
from benchmarks.report import chromium_version
from benchmarks.server import Site

_SHELL = '<div id="app"></div><script src="/app.js"></script>'
_SCRIPT = """
const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
fetch(`/api${location.pathname}`).then(reply => reply.json()).then(story => {
  const body = made("div", {className: "bench-body"});
  body.append(...story.paragraphs.map(textContent => made("p", {textContent})));
  document.title = story.title;
  const heading = made("h1", {className: "bench-title", textContent: story.title});
  document.getElementById("app").append(heading, body);
});
"""


def compare(bench: Bench) -> Iterator[str]:
    site, count = Site(), bench.sized(200)
    site.add("/app.js", _SCRIPT, kind="text/javascript")
    listing = site.add("/news/", paper.listing(_add_story(site, number) for number in range(count)))
    config = {"url": [listing], "filters": paper.FILTERS, "fields": paper.FIELDS}
    contest = Contest(config, count, in_flight=MAX_TABS, browser=True)
    peers = {"scrapy-playwright": "scrapy_browser", "Crawlee": "crawlee_browser"}
    note = f"{MAX_TABS} tabs of {chromium_version()}."
    with site.serving():
        yield contest.against(peers, bench, f"{count:,} pages that need JavaScript", note)


def _add_story(site: Site, number: int) -> paper.Teaser:
    story = {"title": paper.title(number), "paragraphs": paper.paragraphs(number)}
    site.add(f"/api/articles/{number}", json.dumps(story), kind="application/json")
    return paper.Teaser(site.add(f"/articles/{number}", paper.page("News", _SHELL)), story["title"])
