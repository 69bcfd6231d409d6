"""A small fleet with something of everything that the pages show."""

from html import escape

from airflow_provider_monitor.config.loader import load_section
from airflow_provider_monitor.demo.stories import Feature
from airflow_provider_monitor.pipeline.run import Run
from airflow_provider_monitor.pipeline.runner import run_section
from tests.newspaper import write_configs

SCRIPT = '<script>top.hacked = 1</script><img src=x onerror="top.hacked = 1">'
FORMULA = "=SUM(A1:A9) is what the harbour dues come to"
RUN_ID = "manual__2027-01-01T00:00:00+00:00"
_FILTERS = "filters: {title: [article.card], content: [.body]}\n"


def listing(cards, kind="card"):
    shown = (
        f'<article class="{kind}"><h2><a href="{url}">{escape(title)}</a></h2></article>'
        for url, title in cards
    )
    return f"<html><body><main>{''.join(shown)}</main></body></html>"


def article(title, text, more=""):
    title, text = escape(title), escape(text)
    story = f"<article><h1>{title}</h1><div class='body'><p>{text}</p></div></article>"
    return f"<title>{title}</title>{story}{more}"


class Fleet:
    def __init__(self, room, paper, paper_url, site):
        self.room, self.paper, self.site = room, paper, site
        self.paper_url = paper_url
        self.demo = write_configs(room.configs, paper_url)
        self.gazette = room.section(f"url: {site.add('/town/')}\n{_FILTERS}", "gazette/town")
        self.redesigned = room.section(f"url: {site.add('/port/')}\n{_FILTERS}", "gazette/port")
        room.section(f"url: {site.add('/arts/')}\nfilters:\n  titel: [a]\n", "gazette/arts")
        room.section(f"url: {site.add('/old/')}\n", "gazette/Bad Name")
        room.alert("smugglers", "query: smugglers OR zeppelin")
        room.alert("dues", "query: dues\nsites: gazette")
        room.alert("typo", "query: ferry or boat")

    def run(self):
        self._run_demo()
        self._run_hostile()
        self._run_redesigned()

    def _run_demo(self):
        room, paper, path = self.room, self.paper, self.demo / "business.yaml"
        self.gallery = paper.publish("business", Feature.GALLERIES)
        self.edited, self.lost = paper.publish("business"), paper.publish("business")
        paper.overrides[self.lost.path] = 404
        run_section(Run(load_section(path), RUN_ID, room.settings, room.store))
        paper.edit(
            self.edited, "Harbour board thinks again", "The vote was put off until the zeppelin lands."
        )
        room.run(path)
        room.run(self.demo / "local.yaml")

    def _run_hostile(self):
        site = self.site
        live = f"""{SCRIPT}<link rel=stylesheet href="{site.add("/beacon")}"><img src="{site.add("/beacon")}">
            <meta http-equiv=refresh content="0;url=/beacon"><iframe src="{site.add("/beacon")}"></iframe>
            <svg onload="top.hacked = 1"></svg><style>@import "{site.add("/beacon")}";</style>"""
        self.hostile = site.add("/town/1", article(SCRIPT, f"Smugglers wrote {SCRIPT} on the wall.", live))
        self.formula = site.add("/town/2", article(FORMULA, "The dues rise in spring."))
        self.copy = site.add("/town/3", article(FORMULA, "The dues rise in spring."))
        cards = [(self.hostile, SCRIPT), (self.formula, FORMULA), (self.copy, "Dues rise, once more")]
        site.add("/town/", listing(cards) + live)
        self.room.run(self.gazette)

    def _run_redesigned(self):
        titles = {n: f"Berth {n} reopens after a long winter of repairs" for n in range(1, 9)}
        cards = [
            (self.site.add(f"/port/2027/berth-{n}-reopens", article(title, f"{title}.")), title)
            for n, title in titles.items()
        ]
        for kind in ("card", "tile"):
            self.site.add("/port/", listing(cards, kind))
            self.room.run(self.redesigned)
